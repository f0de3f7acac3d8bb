"""Has MadSpace load the libraries of `kaon library`, all at once, and compares what it gets with `kaon me`.

With --mg5, MadSpace's own generator also writes an event file, whose cross section is compared with `kaon generate`'s.
Both cut on jets alone, so the process must need no other cut.
"""

import argparse
import json
import math
import tempfile
from pathlib import Path

from kaon.plot.lhe import EventFile

from ..runs import CHECKOUT, PEER_PROGRAMS, Kaon, output_of, print_header, print_row

CARD = CHECKOUT / "inputs" / "param_card.dat"
GENERATOR = PEER_PROGRAMS / "madspace_client.py"
CUTS = {"ptj": 50, "drjj": 0.4}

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
    shares = Element(library, [Element.momenta_in], [Element.diagram_amp2_out])(momenta)
    print("result", json.dumps({
        "difference": numpy.abs(numpy.array([alone, values]) / table[:, -1] - 1).max(),
        "drawn": bool(flows.min() >= 0 and 0 <= helicities.min() <= helicities.max() < library.helicity_count()),
        "diagrams": library.diagram_count(),
        "shared": bool(shares.min() >= 0 and numpy.allclose(shares.sum(axis=1), 1))}))
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("python", type=Path, help="a Python that can import madspace and numpy")
    parser.add_argument("processes", nargs="+", metavar="PROCESS")
    parser.add_argument("--card", type=Path, default=CARD, help="an SLHA card for both sides")
    parser.add_argument("--events", type=int, default=5001)
    parser.add_argument("--rtol", type=float, default=1e-10, help="exit with 1 above this difference")
    parser.add_argument("--mg5", type=Path, help="MadGraph's bin/mg5_aMC, whose classes describe the process")
    parser.add_argument("--sqrt-s", type=float, default=1500, help="of the partons, for --mg5")


def compare_generators(kaon: Kaon, arguments: argparse.Namespace, text: str, folder: Path) -> bool:
    card = ["--card", arguments.card]
    library, events = folder / "libprocess.so", folder / "events.lhe"
    # Only a process that Kaon has parsed goes into MadGraph's command language.
    process = kaon("library", text, *card, "--zero-t-channel-widths", "-o", library)["process"]
    paths = {"mg5": arguments.mg5, "card": arguments.card, "library": library, "output": events}
    job = {name: str(path.resolve()) for name, path in paths.items()} | CUTS
    job_text = json.dumps({**job, "process": process, "sqrt_s": arguments.sqrt_s, "events": arguments.events})
    # -P keeps this folder's modules from hiding MadSpace and MadGraph.
    output = output_of([arguments.python.absolute(), "-P", GENERATOR, job_text], folder)
    theirs = json.loads(output.rpartition("result")[2])
    settings = [word for key, value in (CUTS | {"etaj": -1}).items() for word in ("--set", f"{key}={value}")]
    ours = kaon("generate", process, *card, "--sqrt-s", arguments.sqrt_s, "--scale", 91.188, *settings, "--rtol", 0.003)
    pull = (theirs["cross_section_pb"] - ours["cross_section_pb"]) / math.hypot(theirs["error_pb"], ours["error_pb"])
    count = sum(1 for _ in EventFile(events))
    passed = bool(abs(pull) < 3 and count == arguments.events)
    results = [f"{result['cross_section_pb']:.5g} +- {result['error_pb']:.2g}" for result in (theirs, ours)]
    print_row(f"`{process}`", *results, f"{pull:+.1f}", count, "passed" if passed else "FAILED")
    return passed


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
    verdicts = [result["difference"] <= arguments.rtol and result["drawn"] and result["shared"] for result in results]
    for process, result, passed in zip(arguments.processes, results, verdicts, strict=True):
        print_row(f"`{process}`", f"{result['difference']:.1e}", result["diagrams"], "passed" if passed else "FAILED")
    if arguments.mg5:
        print()
        print_header("Process", "MadSpace through UMAMI, pb", "kaon generate, pb", "Pull", "Events", "Verdict")
        for process in arguments.processes:
            with tempfile.TemporaryDirectory() as folder:
                verdicts.append(compare_generators(kaon, arguments, process, Path(folder)))
    return 0 if all(verdicts) else 1
