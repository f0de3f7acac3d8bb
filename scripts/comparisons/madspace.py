"""Has MadSpace load the libraries of `kaon library`, all at once, and compares what it gets with `kaon me`."""

import argparse
import json
import tempfile
from pathlib import Path

from .runs import Kaon, output_of, print_header, print_row

CARD = Path(__file__).resolve().parents[2] / "inputs" / "param_card.dat"

CLIENT = """
import json, sys
import madspace, numpy
Element = madspace.MatrixElement
card, *stems = sys.argv[1:]
libraries = [madspace.default_context().load_matrix_element(stem + ".so", card) for stem in stems]
for stem, library in zip(stems, libraries):
    table = numpy.loadtxt(stem + ".txt", ndmin=2)
    momenta = numpy.ascontiguousarray(table[:, :-1]).reshape(len(table), -1, 4)
    alone = Element(library, [Element.momenta_in], [Element.matrix_element_out])(momenta)
    inputs = [Element.momenta_in, Element.random_color_in, Element.random_helicity_in]
    outputs = [Element.matrix_element_out, Element.color_index_out, Element.helicity_index_out]
    values, flows, helicities = Element(library, inputs, outputs)(momenta, *numpy.random.rand(2, len(table)))
    try:
        Element(library, [Element.momenta_in], [Element.diagram_amp2_out])(momenta)
        declined = False
    except (RuntimeError, ValueError) as error:
        declined = "output" in str(error)
    print("result", json.dumps({
        "difference": numpy.abs(numpy.array([alone, values]) / table[:, -1] - 1).max(),
        "drawn": bool(flows.min() >= 0 and 0 <= helicities.min() <= helicities.max() < library.helicity_count()),
        "diagrams": library.diagram_count(),
        "declined": declined}))
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("python", type=Path, help="a Python that can import madspace and numpy")
    parser.add_argument("processes", nargs="+", metavar="PROCESS")
    parser.add_argument("--card", type=Path, default=CARD, help="an SLHA card for both sides")
    parser.add_argument("--events", type=int, default=5001)
    parser.add_argument("--rtol", type=float, default=1e-10, help="exit with 1 above this difference")


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    card = ["--card", arguments.card]
    with tempfile.TemporaryDirectory() as folder:
        stems = [f"{folder}/{index}" for index in range(len(arguments.processes))]
        for stem, process in zip(stems, arguments.processes, strict=True):
            kaon("library", process, *card, "-o", f"{stem}.so")
            kaon("me", process, *card, "--events", arguments.events, "--save-momenta", f"{stem}.txt")
        output = output_of([arguments.python, "-c", CLIENT, arguments.card, *stems])
    results = [json.loads(line.removeprefix("result")) for line in output.splitlines() if line.startswith("result")]
    print_header("Process", "Largest difference", "Diagrams", "Verdict")
    verdicts = [result["difference"] <= arguments.rtol and result["drawn"] and result["declined"] for result in results]
    for process, result, passed in zip(arguments.processes, results, verdicts, strict=True):
        print_row(f"`{process}`", f"{result['difference']:.1e}", result["diagrams"], "passed" if passed else "FAILED")
    return 0 if all(verdicts) else 1
