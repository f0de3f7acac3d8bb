"""Linear solves beside PETSc and hypre: set-up plus solve, and peak memory."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from ..runs import Kaon, Rates, launcher, output_of, print_header, print_row, stay_on_one_core

DRIVER_PROBLEMS = ("poisson7", "poisson27", "aniso")
BOOMERAMG = "-pc_type hypre -pc_hypre_type boomeramg"
BOOMERAMG_TUNING = (
    "coarsen_type HMIS",
    "interp_type ext+i",
    "P_max 4",
    "agg_nl 1",
    "strong_threshold 0.25",
    "no_CF",
    "relax_type_down l1-Gauss-Seidel",
    "relax_type_up backward-l1-Gauss-Seidel",
)
PRECONDITIONERS = {
    "jacobi": "-pc_type jacobi",
    "ilu": "-pc_type bjacobi -sub_pc_type {incomplete}",
    "gamg": "-pc_type gamg",
    "boomeramg": BOOMERAMG,
    "boomeramg_tuned_gs": BOOMERAMG + "".join(f" -pc_hypre_boomeramg_{setting}" for setting in BOOMERAMG_TUNING),
}
FACTORISATIONS = {
    "cholmod": "-pc_type cholesky -pc_factor_mat_solver_type cholmod",
    # MUMPS orders the matrix with METIS.
    "mumps_ldlt": "-pc_type cholesky -pc_factor_mat_solver_type mumps -mat_mumps_icntl_28 1 -mat_mumps_icntl_7 5",
    "mumps_lu": "-pc_type lu -pc_factor_mat_solver_type mumps",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("driver", type=Path, help="a built PETSc driver; docs/performance.md gives its interface")
    parser.add_argument("matrices", nargs="*", default=["poisson7:128", "jump:128"], metavar="MATRIX")
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--mpirun", default="mpirun", help="the one that belongs to PETSc's MPI")
    parser.add_argument("--max-iterations", type=int, default=500, help="for both sides")
    parser.add_argument("--pc", default="auto", help="Kaon's preconditioner, with --against")
    parser.add_argument(
        "--against",
        action="append",
        choices=[*PRECONDITIONERS, *FACTORISATIONS],
        help="PETSc's preconditioner, beside Kaon with no options; may be repeated (default: both use CG with Jacobi)",
    )


def their_options(against: str, is_symmetric: bool, max_iterations: int) -> list[str]:
    if against in FACTORISATIONS:
        return f"-ksp_type preonly {FACTORISATIONS[against]}".split()
    method = "-ksp_type cg" if is_symmetric else "-ksp_type gmres -ksp_pc_side right"
    preconditioner = PRECONDITIONERS[against].format(incomplete="icc" if is_symmetric else "ilu")
    stop = f"-ksp_norm_type unpreconditioned -ksp_rtol 1e-8 -ksp_max_it {max_iterations}"
    return f"{method} {preconditioner} {stop}".split()


def compare(kaon: Kaon, arguments: argparse.Namespace, name: str, ours: list[object], theirs: list[object]) -> None:
    last: dict[str, Any] = {}

    def our_rate() -> float:
        last["ours"] = report = kaon(
            "solve", *ours, "--max-iterations", arguments.max_iterations, ranks=arguments.ranks
        )
        return 1 / float(report["seconds"]["setup"] + report["seconds"]["solve"])

    def their_rate() -> float:
        command = [arguments.driver.resolve(), *theirs]
        last["theirs"] = report = json.loads(output_of([*launcher(arguments.mpirun, arguments.ranks), *command]))
        return 1 / float(report["setup_s"] + report["solve_s"])

    rates = Rates.take_turns(our_rate, their_rate, arguments.rounds)
    our_median, their_median, ratio, spread = rates.cells()

    def both(key: str) -> str:
        return f"{last['ours'][key]:.0f}; {last['theirs'][key]:.0f}"

    seconds = f"{1 / float(our_median):.2f}; {1 / float(their_median):.2f}"
    residuals = f"{last['ours']['relative_residual']:.0e}; {last['theirs']['true_rel_residual']:.0e}"
    print_row(name, arguments.ranks, both("iterations"), seconds, ratio, spread, both("peak_mib"), residuals)


def compare_on(kaon: Kaon, arguments: argparse.Namespace, matrix: str, folder: Path) -> None:
    kind, _, size = matrix.partition(":")
    ours: object = matrix
    theirs: list[object] = ["-problem", kind, "-n", size]
    is_symmetric = True
    if kind not in DRIVER_PROBLEMS:
        ours = folder / "matrix.petsc"
        theirs = ["-f", ours]
        is_symmetric = kaon("matrix", matrix, "-o", ours)["symmetric"]
    if not arguments.against:
        their_command = [*theirs, *their_options("jacobi", True, arguments.max_iterations)]
        compare(kaon, arguments, f"`{matrix}`", [ours, "--method", "cg", "--pc", "jacobi"], their_command)
    for against in arguments.against or []:
        their_command = [*theirs, *their_options(against, is_symmetric, arguments.max_iterations)]
        compare(kaon, arguments, f"`{matrix}`, {against}", [ours, "--pc", arguments.pc], their_command)


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    if arguments.ranks == 1:
        stay_on_one_core()
    print_header(
        "Matrix", "Ranks", "Iterations (Kaon; PETSc)", "Seconds", "Speed ratio", "Range", "Peak MiB", "Residual"
    )
    for matrix in arguments.matrices:
        with tempfile.TemporaryDirectory() as folder:
            compare_on(kaon, arguments, matrix, Path(folder))
    return 0
