"""Checks the projection's model on runs that can be measured, with the costs of this machine's own steps."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from .model import Machine, Steps
from .runs import default_launcher, launched, report_of
from .workloads import WORKLOADS, Report


def run_job(arguments: argparse.Namespace, job: str, size: int, ranks: int, *options: str) -> Report:
    """One rank starts without the launcher, which would bind all runs at a time to the same core."""
    words = [arguments.kaon, *WORKLOADS[job].arguments(size, Path(os.devnull)), *options]
    return report_of(launched(arguments.launcher if ranks > 1 else "", ranks, 1, words), {"OMP_NUM_THREADS": "1"})


def seconds_apart(arguments: argparse.Namespace, job: str, size: int, ranks: int) -> float:
    """The ranks' work without any talk. They still compete for the memory's bandwidth, or for the one GPU."""
    seconds = WORKLOADS[job].seconds
    if arguments.one_device:
        return seconds(run_job(arguments, job, size * ranks, 1))
    with ThreadPoolExecutor(ranks) as pool:
        return max(pool.map(lambda _: seconds(run_job(arguments, job, size, 1)), range(ranks)))


def check(arguments: argparse.Namespace) -> None:
    arguments.launcher = arguments.launcher or default_launcher(arguments.kaon, shares_cores=False)
    sizes = {job: WORKLOADS[job].default_size for job in arguments.jobs} | dict(arguments.size)
    alone = {job: Steps.of(run_job(arguments, job, sizes[job], 1, "--profile")) for job in arguments.jobs}
    print(f"{'job':<10} {'ranks':>5} {'apart':>8} {'network':>8} {'host':>8} {'predicted':>9} {'measured':>8} error")
    for ranks in arguments.ranks:
        words = [arguments.kaon, "bench", *Machine.BENCHMARKS, "--entries", 2**23]
        machine = Machine.of(report_of(launched(arguments.launcher, ranks, 1, words), {"OMP_NUM_THREADS": "1"}))
        for job in arguments.jobs:
            size, seconds = sizes[job], WORKLOADS[job].seconds
            steps = Steps.of(run_job(arguments, job, size * ranks, ranks, "--profile"))
            # On a shared GPU even the waits that one rank alone has take a turn of the others.
            steps = steps if arguments.one_device else steps.beyond(alone[job])
            rounds = [
                (seconds_apart(arguments, job, size, ranks), seconds(run_job(arguments, job, size * ranks, ranks)))
                for _ in range(arguments.repeats)
            ]
            apart, measured = map(median, zip(*rounds, strict=True))
            network, host = machine.network_seconds(steps), machine.host_seconds(steps)
            predicted = apart + network + host
            print(
                f"{job:<10} {ranks:>5} {apart:>8.3g} {network:>8.3g} {host:>8.3g} {predicted:>9.3g} {measured:>8.3g} "
                f"{predicted / measured - 1:>+5.0%}",
                flush=True,
            )
