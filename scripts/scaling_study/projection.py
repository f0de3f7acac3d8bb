"""Weak scaling on many GPUs, projected from counted messages. docs/clusters.md states the model."""

import math
from dataclasses import dataclass

from .runs import Record, StudyError
from .workloads import WORKLOADS


@dataclass(frozen=True)
class Network:
    latency_seconds: float
    bytes_a_second: float


@dataclass
class Projected:
    job: str
    size: int
    gpus: int
    counted_ranks: int
    messages: float
    bytes: float
    reductions: float
    latency_seconds: float
    bytes_a_second: float
    compute_seconds: float
    projected_seconds: float
    projected_efficiency: float


def extrapolated(counts: list[Record], field: str, nearest: Record, doublings: float) -> float:
    """The nearest count, and for each doubling of the problem what the last two counts show that it adds."""
    before, last = counts[-2:]
    slope = (getattr(last, field) - getattr(before, field)) / math.log2(last.point.ranks / before.point.ranks)
    return float(getattr(nearest, field) + max(slope, 0) * max(doublings, 0))


def project_one(counts: list[Record], size: int, seconds: float, gpus: int, network: Network) -> Projected:
    job = counts[0].point.job
    nearest = next((count for count in counts if count.point.ranks >= gpus), counts[-1])
    growth = size / nearest.point.size
    doublings = math.log2(growth * gpus / nearest.point.ranks)
    reductions = extrapolated(counts, "reductions", nearest, doublings)
    if gpus == 1:
        messages = volume = reductions = 0.0
    elif WORKLOADS[job].writes_files:
        messages = nearest.messages
        volume = (nearest.bytes + nearest.written / nearest.point.ranks) * growth
    else:
        messages = extrapolated(counts, "messages", nearest, doublings)
        volume = nearest.bytes * growth ** (2 / 3)
    hops = messages + reductions * 2 * math.log2(gpus)
    total = seconds + hops * network.latency_seconds + volume / network.bytes_a_second
    traffic = (nearest.point.ranks, messages, volume, reductions)
    return Projected(
        job, size, gpus, *traffic, network.latency_seconds, network.bytes_a_second, seconds, total, seconds / total
    )


def project(records: list[Record], job: str, size: int, seconds: float, most: int, network: Network) -> list[Projected]:
    """`size` and `seconds` are those of the job on one GPU."""
    counts = [record for record in records if record.point.job == job and record.point.ranks > 1]
    largest = max((count.point.size for count in counts), default=0)
    counts = sorted((count for count in counts if count.point.size == largest), key=lambda count: count.point.ranks)
    if len(counts) < 2:
        raise StudyError(f"{job} needs counts on two numbers of ranks above 1; run scripts/scaling count first")
    numbers = sorted({most, *(2**power for power in range(most.bit_length()))})
    return [project_one(counts, size, seconds, gpus, network) for gpus in numbers]
