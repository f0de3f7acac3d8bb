"""Parton densities and the strong coupling beside the LHAPDF library, at random points within and beyond the grid."""

import argparse
import json
import math
import os
import random
import tempfile
from pathlib import Path

from ..runs import Kaon, output_of, print_header, print_row

PARTONS = {"t~": -6, "b~": -5, "c~": -4, "s~": -3, "u~": -2, "d~": -1, "g": 21}
PARTONS |= {"d": 1, "u": 2, "s": 3, "c": 4, "b": 5, "t": 6, "a": 22}

EVALUATE = """
import json, sys, lhapdf
lhapdf.setVerbosity(0)
pdf = lhapdf.mkPDF(sys.argv[1], 0)
points, codes = json.load(sys.stdin)
print(json.dumps([[pdf.xfxQ(code, x, q) for code in codes] + [pdf.alphasQ(q)] for x, q in points]))
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("python", type=Path, help="a Python that can import lhapdf")
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET", help="a set's folder, with its .info file")
    parser.add_argument("--points", type=int, default=2000)
    parser.add_argument("--rtol", type=float, default=1e-8, help="exit with 1 above this difference in a density")


def compare(kaon: Kaon, arguments: argparse.Namespace, folder: Path) -> bool:
    draw = random.Random(1)
    fractions = [math.exp(-25 * draw.random() ** 3) for _ in range(arguments.points)]
    points = [(x, 0.8 * 10 ** draw.uniform(0, 5.5)) for x in fractions]
    os.environ["LHAPDF_DATA_PATH"] = str(folder.parent)
    command = [arguments.python, "-c", EVALUATE, folder.name]
    theirs = json.loads(output_of(command, text_in=json.dumps([points, list(PARTONS.values())])))
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(f"{x!r} {scale!r}\n" for x, scale in points)
        file.flush()
        ours = kaon("pdf", folder, "--points", file.name)["points"]
    density = coupling = 0.0
    for point, row in zip(ours, theirs, strict=True):
        # Where a density crosses zero, only the difference means anything.
        differences = (abs(point[name] - x) / max(abs(x), 1e-6) for name, x in zip(PARTONS, row, strict=False))
        density = max(density, *differences)
        # Above 1 TeV, LHAPDF freezes a coupling that it has solved for.
        if 2 < point["scale"] < 1000:
            coupling = max(coupling, abs((point["alpha_s"] or math.inf) / row[-1] - 1))
    print_row(folder.name, len(points), f"{density:.1e}", f"{coupling:.1e}")
    return bool(density <= arguments.rtol)


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    print_header("Set", "Points", "Largest difference in x f", "In alpha_s, 2 GeV to 1 TeV")
    results = [compare(kaon, arguments, folder.resolve()) for folder in arguments.sets]
    return 0 if all(results) else 1
