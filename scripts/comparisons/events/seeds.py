"""The scatter of kaon generate's result over seeds, beside the error that it quotes."""

import argparse
import math
from statistics import fmean, stdev

from ..runs import Kaon, print_header, print_row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("seeds", type=int, help="how many, counting from 1")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the process and options of kaon generate")


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    reports = [kaon("generate", *arguments.command, "--seed", seed + 1) for seed in range(max(arguments.seeds, 2))]
    values = [report.get("width_gev", report["cross_section_pb"]) for report in reports]
    errors = [report.get("error_gev", report["error_pb"]) for report in reports]
    mean = fmean(values)
    freedom = len(values) - 1
    chi_squared = sum(((value - mean) / error) ** 2 for value, error in zip(values, errors, strict=True))
    ratio = stdev(values) / math.sqrt(fmean(error**2 for error in errors))
    print_header("Process", "Seeds", "Mean", "Scatter over quoted error", "chi²")
    print_row(
        f"`{reports[0]['process']}`",
        len(values),
        f"{mean:.6g} +- {stdev(values) / math.sqrt(len(values)):.2g}",
        f"{ratio:.2f} +- {ratio / math.sqrt(2 * freedom):.2f}",
        f"{chi_squared:.0f}",
    )
    return 0 if abs(ratio - 1) < 3 / math.sqrt(2 * freedom) else 1
