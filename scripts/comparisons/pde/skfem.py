"""Assembly of Poisson's P1 stiffness matrix on a million tetrahedra beside scikit-fem, on one core."""

import argparse
from pathlib import Path

from ..runs import Kaon, Rates, output_of, print_header, print_row, stay_on_one_core

ASSEMBLE = """
import sys, time, numpy, skfem
from skfem.models.poisson import laplace
axis = numpy.linspace(0, 1, int(sys.argv[1]) + 1)
mesh = skfem.MeshTet.init_tensor(axis, axis, axis)
intorder = int(sys.argv[2]) or None
fastest = float("inf")
for _ in range(2):
    start = time.perf_counter()
    laplace.assemble(skfem.Basis(mesh, skfem.ElementTetP1(), intorder=intorder))
    fastest = min(fastest, time.perf_counter() - start)
print(mesh.nelements / fastest)
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("python", type=Path, help="a Python that can import skfem")
    parser.add_argument("--cubes", type=int, default=55, help="along an axis; each is six tetrahedra")


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    stay_on_one_core()

    def ours(kernel: str) -> float:
        return float(kaon("bench", kernel, "--entries", 12 * arguments.cubes**3)["kernels"][0]["items_per_second"])

    def theirs(intorder: int) -> float:
        return float(output_of([arguments.python, "-c", ASSEMBLE, arguments.cubes, intorder]))

    default, one_point, fresh, repeated = [], [], [], []
    for _ in range(arguments.rounds):
        default.append(theirs(0))
        one_point.append(theirs(1))
        fresh.append(ours("fem-assembly"))
        repeated.append(ours("fem-jacobian"))
    print_header("Kaon starts from", "scikit-fem's quadrature", "Kaon", "scikit-fem", "Ratio", "Range")
    for start, rates in [("The mesh", fresh), ("A known pattern", repeated)]:
        for quadrature, peer in [("Its default", default), ("One point", one_point)]:
            print_row(start, quadrature, *Rates(rates, peer).cells())
    return 0
