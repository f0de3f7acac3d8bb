"""A bracket's stresses, from the mesh to the file, beside scikit-fem with PyAMG on one core."""

import argparse
import json
import tempfile
from pathlib import Path

from ..runs import (
    CHECKOUT,
    PEER_PROGRAMS,
    Kaon,
    Rates,
    output_of,
    print_header,
    print_row,
    stay_on_one_core,
    with_cpu_seconds,
)

PARTS = CHECKOUT / "inputs" / "parts"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("python", type=Path, help="a Python that can import skfem, pyamg, meshio and gmsh")
    parser.add_argument(
        "--size", type=float, default=0.00118, help="of the cells, in metres; the default gives a million unknowns"
    )


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    stay_on_one_core()

    def peer(*words: object) -> str:
        return output_of([arguments.python, PEER_PROGRAMS / "bracket_peer.py", *words])

    with tempfile.TemporaryDirectory() as folder:
        mesh, output = Path(folder) / "bracket.msh", Path(folder) / "u.vtu"
        peer("mesh", PARTS / "bracket.geo", arguments.size, mesh)
        case = ["pde", PARTS / "bracket.toml", "--mesh", mesh, "--refine", 0, "-o", output]
        rounds = [
            (with_cpu_seconds(lambda: kaon(*case)), with_cpu_seconds(lambda: json.loads(peer("solve", mesh, output))))
            for _ in range(arguments.rounds)
        ]
    print_header("Program", "Unknowns", "Iterations", "Greatest displacement", "Greatest von Mises stress", "Seconds")
    for name, (report, _) in zip(["Kaon", "scikit-fem"], rounds[-1], strict=True):
        phases = ", ".join(f"{phase} {seconds:.3g}" for phase, seconds in report["seconds"].items())
        figures = [f"{report[key]:.8g}" for key in ("unknowns", "linear_iterations", "max_u", "max_von_mises")]
        print_row(name, *figures, phases)
    print()
    print_header("scikit-fem's processor seconds", "Kaon's", "Ratio", "Range")
    print_row(*Rates([theirs[1] for _, theirs in rounds], [ours[1] for ours, _ in rounds]).cells())
    return 0
