"""Matrix elements a second from `kaon codegen`, beside the table's, on one core or GPU."""

import argparse
import json
import tempfile
from pathlib import Path

from ..runs import Kaon, Rates, output_of, print_header, print_row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("processes", nargs="*", default=["e+ e- > mu+ mu-", "g g > t t~"], metavar="PROCESS")


def compare(kaon: Kaon, process: str, rounds: int, folder: Path) -> None:
    project = folder / "project"
    kaon("codegen", process, "-o", project)
    report = kaon("me", process, "--events", 1000, "--save-momenta", project / "points.txt")
    output_of(["cmake", "-B", "build"], project)
    output_of(["cmake", "--build", "build", "--parallel"], project)
    batch = 8192 if report["backend"] in ("openmp", "serial") else 1 << 22

    def rate() -> float:
        return float(json.loads(output_of(["build/check", "points.txt", batch], project))["events_per_second"])

    print_row(f"`{process}`", *Rates.take_turns(rate, kaon.timed_rate(process), rounds).cells())


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    print_header("Process", "Generated", "Table", "Ratio", "Range")
    for process in arguments.processes:
        with tempfile.TemporaryDirectory() as folder:
            compare(kaon, process, arguments.rounds, Path(folder))
    return 0
