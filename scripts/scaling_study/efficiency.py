"""Rates and parallel efficiencies from the records of timed runs."""

from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import median

from .runs import Point, Record
from .workloads import WORKLOADS


@dataclass
class Measured:
    job: str
    mode: str
    size: int
    ranks: int
    threads: int
    cores: int
    repeats: int
    seconds: float
    rate: float
    unit: str
    # The rate for each core, over that of the same job, mode and size on the fewest cores.
    efficiency: float


def efficiencies(records: list[Record]) -> list[Measured]:
    repeats: dict[Point, list[Record]] = defaultdict(list)
    for record in records:
        repeats[replace(record.point, repeat=0)].append(record)
    jobs = list(WORKLOADS)
    rows = []
    baselines: dict[tuple[str, str, int], float] = {}
    for at in sorted(repeats, key=lambda at: (at.mode, jobs.index(at.job), at.size, at.cores, at.threads)):
        seconds = median(run.seconds for run in repeats[at])
        rate = median(run.work / run.seconds for run in repeats[at])
        efficiency = rate / at.cores / baselines.setdefault((at.job, at.mode, at.size), rate / at.cores)
        place = (at.job, at.mode, at.size, at.ranks, at.threads, at.cores)
        rows.append(Measured(*place, len(repeats[at]), seconds, rate, f"{WORKLOADS[at.job].unit}/s", efficiency))
    return rows
