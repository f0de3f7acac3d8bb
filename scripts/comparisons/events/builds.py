"""kaon generate beside another build of Kaon, from command to compressed file, on one core or GPU."""

import argparse
import math
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from kaon.plot.lhe import EventFile

from ..runs import Kaon, print_header, print_row
from .cards import OBSERVABLES
from .madevent import same_shape


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("other", type=Path, help="the other build's program")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the process and options of kaon generate")


def timed_run(kaon: Kaon, command: list[str], seed: int, path: Path) -> Any:
    start = time.perf_counter()
    report = kaon("generate", *command, "--seed", seed, "-o", path)
    return report | {"wall": time.perf_counter() - start}


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    """Each round has another seed, since the time depends on the largest weights that a run meets."""
    builds = (kaon, Kaon(arguments.other))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{side}.lhe.gz") for side in range(2)]
        rounds = [
            [timed_run(build, arguments.command, seed + 1, path) for build, path in zip(builds, paths, strict=True)]
            for seed in range(arguments.rounds)
        ]
        ours, theirs = (list(EventFile(path)) for path in paths)
    totals = [sum(reports[side]["cross_section_pb"] for reports in rounds) for side in range(2)]
    excess = totals[0] / totals[1] - 1
    error = math.hypot(*(report["error_pb"] for reports in rounds for report in reports)) / totals[1]
    seconds = [median(reports[side]["wall"] for reports in rounds) for side in range(2)]
    print_header("Process", "Seconds", "The other's", "Ratio", "Above the other, %", "Least p of the shapes")
    print_row(
        f"`{rounds[0][0]['process']}`",
        *[f"{value:.3g}" for value in (*seconds, seconds[1] / seconds[0])],
        f"{100 * excess:+.2f} +- {100 * error:.2f}",
        min(same_shape(ours, theirs, observable) for observable in OBSERVABLES.values()),
    )
    return 0 if abs(excess) < 3.5 * error else 1
