"""Checks that a library numbers diagrams, configurations and colour flows as MadGraph does for the same process.

In a subprocess's folder a library takes MadGraph's own tables, and anywhere else it finds the numbers itself. So the
two must give the same values and draws for every channel.
"""

import argparse
import contextlib
import ctypes
import re
import shutil
from ctypes import byref, c_double, c_int, c_void_p
from pathlib import Path

from ..runs import Kaon, print_header, print_row, status_of_all
from .madevent_folder import write_folder

EVENTS = 16
UMAMI_DIAGRAM_COUNT = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mg5", type=Path, help="MadGraph's bin/mg5_aMC")
    parser.add_argument("processes", nargs="+", metavar="PROCESS")
    parser.add_argument("--model", default="sm", help="one of MadGraph's, or a UFO folder, with its restriction")


def outcomes(path: Path, momenta: list[float], diagrams: list[int], folder: Path) -> tuple[list[float], list[int]]:
    """The values and the draws for each channel, with the flow of its own and then of the last configuration."""
    library, handle = ctypes.CDLL(str(path)), c_void_p()
    randoms = (c_double * EVENTS)(*[(event + 0.5) / EVENTS for event in range(EVENTS)])
    inputs = [(c_double * len(momenta))(*momenta), (c_double * EVENTS)(*[1.2] * EVENTS), randoms, randoms]
    values, helicities, flows = (c_double * EVENTS)(), (c_int * EVENTS)(), (c_int * EVENTS)()
    all_values: list[float] = []
    all_draws: list[int] = []
    with contextlib.chdir(folder):
        sizes = (EVENTS, len(momenta) // EVENTS // 4, 4)
        library.fbridgecreate_(byref(handle), *[byref(c_int(size)) for size in sizes])
        for numbers in [(diagram, 0) for diagram in diagrams] + [(diagrams[0], len(diagrams))]:
            channels = [(c_int * EVENTS)(*[number] * EVENTS) for number in numbers]
            library.fbridgesequence_(byref(handle), *inputs, *channels, values, helicities, flows, byref(c_int(0)))
            all_values += values
            all_draws += [*helicities, *flows]
    library.fbridgedelete_(byref(handle))
    return all_values, all_draws


def compare(kaon: Kaon, arguments: argparse.Namespace, text: str, top: Path) -> bool:
    model = ["--model", arguments.model, "--models", arguments.mg5.resolve().parents[1] / "models"]
    library, points = top / "libprocess.so", top / "points.txt"
    # Only a process that Kaon has parsed goes into MadGraph's command language.
    process = kaon("library", text, *model, "-o", library)["process"]
    folder = write_folder(arguments.mg5, process, arguments.model, top)
    card = folder / "Cards" / "param_card.dat"
    kaon("me", process, *model, "--card", card, "--events", EVENTS, "--save-momenta", points)
    rows = [line.split()[:-1] for line in points.read_text().splitlines() if not line.startswith("#")]
    momenta = [float(word) for row in rows for word in row]

    (subprocess,) = folder.glob("SubProcesses/P*")
    diagrams = [int(word) for word in re.findall(r"/(\d+)/", (subprocess / "config_subproc_map.inc").read_text())]
    their_count = int(re.findall(r"NDIAGS=(\d+)", next(subprocess.glob("matrix1*.f")).read_text())[0])
    our_count = c_int()
    ctypes.CDLL(str(library)).umami_get_meta(UMAMI_DIAGRAM_COUNT, byref(our_count))
    shutil.copytree(card.parent, top / "elsewhere" / "Cards")
    theirs = outcomes(library, momenta, diagrams, subprocess)
    ours = outcomes(library, momenta, diagrams, top / "elsewhere" / "Cards")
    passed = ours == theirs and our_count.value == their_count
    print_row(f"`{process}`", our_count.value, their_count, len(diagrams), "passed" if passed else "FAILED")
    return passed


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    print_header("Process", "Kaon's diagrams", "MadGraph's", "Channels", "Verdict")
    return status_of_all(arguments.processes, lambda process, folder: compare(kaon, arguments, process, folder))
