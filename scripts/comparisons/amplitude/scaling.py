"""Matrix elements a second beside Kaon's own rate: on more threads, on more ranks, and in mixed precision."""

import argparse

from ..runs import Kaon, Rates, print_header, print_row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("processes", nargs="*", default=["g g > t t~ g g"], metavar="PROCESS")
    parser.add_argument("--cores", type=int, default=2)


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    print_header("Process", "With", "Rate", "One core, double", "Ratio", "Range")
    for process in arguments.processes:
        baseline = kaon.timed_rate(process)
        variants = {
            f"{arguments.cores} threads": kaon.timed_rate(process, threads=arguments.cores),
            f"{arguments.cores} ranks": kaon.timed_rate(process, ranks=arguments.cores),
            "mixed precision": kaon.timed_rate(process, "--precision", "mixed"),
        }
        for name, variant in variants.items():
            print_row(f"`{process}`", name, *Rates.take_turns(variant, baseline, arguments.rounds).cells())
    return 0
