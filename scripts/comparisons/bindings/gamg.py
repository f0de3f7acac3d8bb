"""Other people's PETSc programs, unchanged, with -pc_type kaon beside -pc_type gamg."""

import argparse
import math
import os
import re
import sys
import tempfile
import time
from array import array
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from ..runs import Kaon, Rates, launcher, output_of, print_header, print_row, stay_on_one_core

# The demo has no option for its mesh, so the function that makes it is given another number of cells.
RESIZED_DEMO = """
import runpy, sys, dolfinx.mesh
box = dolfinx.mesh.create_box
dolfinx.mesh.create_box = lambda comm, corners, cells, *rest: box(comm, corners, [int(sys.argv[2])] * 3, *rest)
runpy.run_path(sys.argv[1])
"""
# It also assigns -pc_type itself. After this line of an options file, such an assignment goes to another name.
KEEP_PC_TYPE = "alias -pc_type -ignored_pc_type\n"
# The two preconditioners' own norms differ, so both stop at the same true residual.
STOP = ("ksp_rtol 1e-8", "ksp_norm_type unpreconditioned", "ksp_error_if_not_converged", "ksp_converged_reason")
NAMES = ("linear", "nonlinear", "elasticity", "plane-elasticity", "petsc4py", "fenics")


@dataclass
class Program:
    title: str
    command: list[object]
    prefix: str = ""
    answer: str = "ksp_view_solution"
    # FEniCS's partitioner may number the unknowns differently in each run, so their sorted values are compared.
    has_fixed_order: bool = True


@dataclass
class Outcome:
    iterations: int
    solver_seconds: float
    whole_seconds: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("programs", nargs="*", default=NAMES, metavar="PROGRAM", help=f"of {', '.join(NAMES)}")
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--unknowns", type=float, default=1e6)
    parser.add_argument("--python", default="/usr/bin/python3", help="one that can import petsc4py and dolfinx")
    for name, path in [
        ("tutorials", "/usr/share/petsc/3.18/share/petsc/examples/src"),
        ("petsc4py-demos", "/usr/share/doc/python-petsc4py-doc/examples/demo"),
        ("fenics-demos", "/usr/share/dolfinx/demo-python"),
    ]:
        parser.add_argument(f"--{name}", type=Path, default=Path(path), help="(default: %(default)s)")


def prepare(name: str, arguments: argparse.Namespace, folder: Path) -> Program:
    def side(dimensions: int, unknowns_in_node: int = 1) -> int:
        return math.ceil(math.pow(arguments.unknowns / unknowns_in_node, 1 / dimensions) - 1e-9)

    def tutorial(source: str, options: str) -> Program:
        flags = output_of(["pkg-config", "--cflags", "--libs", "PETSc"]).split()
        output_of(["mpicc", "-O2", arguments.tutorials / source, "-o", folder / name, *flags, "-lm"])
        return Program(f"`{source}`", [folder / name, *options.split()])

    if name == "linear":
        return tutorial("ksp/ksp/tutorials/ex45.c", " ".join(f"-da_grid_{axis} {side(3)}" for axis in "xyz"))
    if name == "nonlinear":
        program = tutorial("snes/tutorials/ex5.c", f"-mms 0 -da_grid_x {side(2)} -da_grid_y {side(2)}")
        program.answer = "snes_view_solution"
        return program
    if name == "elasticity":
        return tutorial("ksp/ksp/tutorials/ex56.c", f"-ne {side(3, 3) - 1} -ksp_type cg")
    if name == "plane-elasticity":
        cells = side(2, 2) - 1
        program = tutorial("ksp/ksp/tutorials/ex49.c", f"-mx {cells} -my {cells} -no_view -elas_ksp_type cg")
        program.prefix = "elas_"
        return program
    if name == "petsc4py":
        script = arguments.petsc4py_demos.resolve() / "petsc-examples/ksp/ex2.py"
        return Program("petsc4py's `ex2.py`", [arguments.python, script, "-m", side(2), "-n", side(2)])
    demo = arguments.fenics_demos.resolve() / "demo_elasticity.py"
    command = [arguments.python, "-c", RESIZED_DEMO, demo, side(3, 3) - 1]
    return Program("FEniCS's `demo_elasticity.py`", command, has_fixed_order=False)


def measure(program: Program, kind: str, plugin: Path, ranks: int, folder: Path) -> Outcome:
    settings = [f"pc_type {kind}", *STOP, f"{program.answer} binary:{kind}.petsc"]
    options = [f"-{program.prefix}{setting}" for setting in settings]
    (folder / "alias.txt").write_text(KEEP_PC_TYPE)
    os.environ["PETSC_OPTIONS"] = f'-dll_append "{plugin}" {" ".join(options)} -log_view -options_file alias.txt'
    start = time.perf_counter()
    log = output_of([*launcher("mpirun", ranks), *program.command], folder)
    whole_seconds = time.perf_counter() - start
    # A line of the log has an event's name, its count and that count's spread, and then its time.
    seconds = re.findall(r"(?m)^(?:PCSetUp|KSPSolve) +\d+ \S+ (\S+)", log)
    iterations = re.findall(r"converged due to \w+ iterations (\d+)", log)
    return Outcome(sum(map(int, iterations)), sum(map(float, seconds)), whole_seconds)


def read_vector(path: Path) -> "array[float]":
    """PETSc writes two 32-bit integers and then the entries, all big-endian."""
    entries = array("d", path.read_bytes()[8:])
    if sys.byteorder == "little":
        entries.byteswap()
    return entries


def compare(program: Program, plugin: Path, arguments: argparse.Namespace, folder: Path) -> None:
    ours, theirs = [], []
    for _ in range(arguments.rounds):
        ours.append(measure(program, "kaon", plugin, arguments.ranks, folder))
        theirs.append(measure(program, "gamg", plugin, arguments.ranks, folder))
    rates = Rates([1 / outcome.solver_seconds for outcome in ours], [1 / outcome.solver_seconds for outcome in theirs])

    def both(field: str, digits: int) -> str:
        return "; ".join(f"{median(getattr(outcome, field) for outcome in side):.{digits}f}" for side in (ours, theirs))

    arrange = list if program.has_fixed_order else sorted
    mine, other = (arrange(read_vector(folder / f"{kind}.petsc")) for kind in ("kaon", "gamg"))
    difference = math.dist(mine, other) / math.hypot(*other)
    solver = [both("iterations", 0), both("solver_seconds", 2), *rates.cells()[2:]]
    print_row(program.title, len(mine), arguments.ranks, *solver, both("whole_seconds", 1), f"{difference:.0e}")


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    if unknown := set(arguments.programs) - set(NAMES):
        sys.exit(f"compare: there is no program {unknown.pop()}; the choices are {', '.join(NAMES)}")
    if arguments.ranks == 1:
        stay_on_one_core()
    solver = ["Iterations (Kaon; GAMG)", "Set-up and solve, seconds", "Speed ratio", "Range"]
    print_header("Program", "Unknowns", "Ranks", *solver, "Whole program, seconds", "Difference of the answers")
    for name in arguments.programs:
        with tempfile.TemporaryDirectory() as folder:
            program = prepare(name, arguments, Path(folder))
            compare(program, kaon.path.resolve().with_name("libkaon_petsc.so"), arguments, Path(folder))
    return 0
