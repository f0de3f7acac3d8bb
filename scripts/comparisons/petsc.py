"""CG with Jacobi beside PETSc's: set-up plus solve, and peak memory."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from .runs import Kaon, Rates, launcher, output_of, print_header, print_row, stay_on_one_core

DRIVER_PROBLEMS = ("poisson7", "poisson27", "aniso")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("driver", type=Path, help="a built PETSc driver; docs/performance.md gives its interface")
    parser.add_argument("matrices", nargs="*", default=["poisson7:128", "jump:128"], metavar="MATRIX")
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--mpirun", default="mpirun", help="the one that belongs to PETSc's MPI")
    parser.add_argument("--max-iterations", type=int, default=500, help="for both sides")


def compare(kaon: Kaon, arguments: argparse.Namespace, matrix: str, folder: Path) -> None:
    kind, _, size = matrix.partition(":")
    ours: object = matrix
    theirs: list[object] = ["-problem", kind, "-n", size]
    if kind not in DRIVER_PROBLEMS:
        ours = folder / "matrix.petsc"
        theirs = ["-f", ours]
        kaon("matrix", matrix, "-o", ours)
    last: dict[str, Any] = {}

    def our_rate() -> float:
        options = ["--method", "cg", "--pc", "jacobi", "--max-iterations", arguments.max_iterations]
        last["ours"] = report = kaon("solve", ours, *options, ranks=arguments.ranks)
        return 1 / float(report["seconds"]["setup"] + report["seconds"]["solve"])

    def their_rate() -> float:
        method = ["-ksp_type", "cg", "-pc_type", "jacobi", "-ksp_norm_type", "unpreconditioned"]
        limits = ["-ksp_rtol", 1e-8, "-ksp_max_it", arguments.max_iterations]
        command = [arguments.driver.resolve(), *theirs, *method, *limits]
        last["theirs"] = report = json.loads(output_of([*launcher(arguments.mpirun, arguments.ranks), *command]))
        return 1 / float(report["setup_s"] + report["solve_s"])

    rates = Rates.take_turns(our_rate, their_rate, arguments.rounds)
    our_median, their_median, ratio, spread = rates.cells()

    def both(key: str) -> str:
        return f"{last['ours'][key]:.0f}; {last['theirs'][key]:.0f}"

    seconds = f"{1 / float(our_median):.2f}; {1 / float(their_median):.2f}"
    print_row(f"`{matrix}`", arguments.ranks, both("iterations"), seconds, ratio, spread, both("peak_mib"))


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    if arguments.ranks == 1:
        stay_on_one_core()
    print_header("Matrix", "Ranks", "Iterations (Kaon; PETSc)", "Seconds", "Speed ratio", "Range", "Peak MiB")
    for matrix in arguments.matrices:
        with tempfile.TemporaryDirectory() as folder:
            compare(kaon, arguments, matrix, Path(folder))
    return 0
