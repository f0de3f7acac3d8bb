"""The Python package beside the program, and its solve of a SciPy matrix beside PyAMG's, on one core."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..runs import Kaon, Rates, output_of, print_header, print_row, stay_on_one_core

SOLVE = """
import sys, time, numpy, pyamg, kaon
A = pyamg.gallery.poisson((int(sys.argv[2]),) * 3, format="csr")
b = numpy.ones(A.shape[0])
solvers = {
    "kaon.solve": lambda: kaon.solve(A, b).x,
    "kaon.Solver": lambda: kaon.Solver(A).solve(b).x,
    "smoothed_aggregation_solver": lambda: pyamg.smoothed_aggregation_solver(A).solve(b, tol=1e-8, accel="cg"),
    "ruge_stuben_solver": lambda: pyamg.ruge_stuben_solver(A).solve(b, tol=1e-8, accel="cg"),
}
kaon.info()
start = time.perf_counter()
x = solvers[sys.argv[1]]()
print(time.perf_counter() - start)
assert numpy.linalg.norm(b - A @ x) < 2e-8 * numpy.linalg.norm(b)
"""

EVALUATE = """
import sys, time, kaon
process = kaon.Process(sys.argv[1])
momenta = process.random_momenta(int(sys.argv[2]))
start = time.perf_counter()
for _ in range(int(sys.argv[3])):
    process(momenta)
print(int(sys.argv[3]) * len(momenta) / (time.perf_counter() - start))
"""

# In one call. The first two arrays are larger than a cache, whereas the program evaluates what it has just drawn.
EVENTS = {"g g > t t~": 1_000_000, "g g > t t~ g": 200_000, "g g > t t~ g g": 25_000}
CALLS = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("python", type=Path, help="a Python that can import kaon and pyamg")
    parser.add_argument("--points", type=int, default=100, help="along an axis of poisson7")
    parser.add_argument("--only", choices=["program", "pyamg", "me"], help="one of the three comparisons")


def second_of_two(measure: Callable[[], float]) -> Callable[[], float]:
    """A virtual machine is slow to touch memory that its last process did not use, which would hit the larger side."""
    return lambda: (measure(), measure())[1]


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    stay_on_one_core()

    def measure(script: str, *words: object) -> float:
        return float(output_of([arguments.python, "-c", script, *words]))

    def solve_in_python(name: str) -> float:
        return measure(SOLVE, name, arguments.points)

    def solve_in_program() -> float:
        """Neither side counts making the matrix, or starting MPI."""
        seconds = kaon("solve", f"poisson7:{arguments.points}")["seconds"]
        return float(seconds["setup"] + seconds["solve"])

    def evaluate_in_program(process: str) -> float:
        return float(kaon("me", process, "--events", CALLS * EVENTS[process])["events_per_second"])

    print_header("First", "Second", "Unit", "First", "Second", "Ratio", "Range")
    if arguments.only in (None, "program"):
        for name in ("kaon.solve", "kaon.Solver"):
            ours = second_of_two(partial(solve_in_python, name))
            times = Rates.take_turns(ours, second_of_two(solve_in_program), arguments.rounds)
            print_row(name, "kaon solve", "s", *times.cells())
    if arguments.only in (None, "pyamg"):
        for name in ("smoothed_aggregation_solver", "ruge_stuben_solver"):
            ours = partial(solve_in_python, "kaon.solve")
            times = Rates.take_turns(partial(solve_in_python, name), ours, arguments.rounds)
            print_row(f"pyamg.{name}", "kaon.solve", "s", *times.cells())
    if arguments.only in (None, "me"):
        for process, events in EVENTS.items():
            ours = partial(measure, EVALUATE, process, events, CALLS)
            rates = Rates.take_turns(ours, partial(evaluate_in_program, process), arguments.rounds)
            print_row(f"kaon.Process, {process}", "kaon me", "events/s", *rates.cells())
    return 0
