"""Has one Fortran program evaluate the same events with MadGraph's Fortran and through Kaon's fbridge calls."""

import argparse
import shutil
from pathlib import Path

from ..amplitude.madgraph import DRIVER, build_driver, write_standalone
from ..runs import Kaon, output_of, print_header, print_row, status_of_all

COLOUR_SUM = "      MATRIX = 0.D0\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mg5", type=Path, help="MadGraph's bin/mg5_aMC")
    parser.add_argument("processes", nargs="+", metavar="PROCESS")
    parser.add_argument("--card", type=Path, help="an SLHA card for both sides")
    parser.add_argument("--events", type=int, default=201)
    parser.add_argument("--rtol", type=float, default=1e-10, help="exit with 1 above this difference")


def compare(kaon: Kaon, arguments: argparse.Namespace, text: str, top: Path) -> bool:
    folder = top / "work"
    folder.mkdir()
    card = ["--card", arguments.card] if arguments.card else []
    library = folder / "libprocess.so"
    # Only a process that Kaon has parsed goes into MadGraph's command language.
    process = kaon("library", text, *card, "-o", library)["process"]
    points = folder / "points.txt"
    kaon("me", process, *card, "--events", arguments.events, "--save-momenta", points)
    momenta = [line.rsplit(maxsplit=1)[0] for line in points.read_text().splitlines() if not line.startswith("#")]

    matrix = write_standalone(arguments.mg5, process, arguments.card, folder)
    matrix.write_text(matrix.read_text().replace(COLOUR_SUM, f"      CALL RECORD_FLOWS(JAMP, NCOLOR)\n{COLOUR_SUM}"))
    (top / "Cards").mkdir()
    shutil.copy(folder / "param_card.dat", top / "Cards")
    driver = build_driver([DRIVER.with_name("fbridge_driver.f"), library], matrix, folder)
    output = output_of([driver], folder, "\n".join([str(len(momenta)), *momenta, ""]))
    difference, helicities, flows = (float(word) for word in output.rpartition("result")[2].split())
    # MadGraph draws a flow from sums over helicities, and Kaon at the chosen one, so flows may differ.
    passed = bool(difference <= arguments.rtol and helicities == len(momenta))
    shares = [f"{count:.0f} of {len(momenta)}" for count in (helicities, flows)]
    print_row(f"`{process}`", f"{difference:.1e}", *shares, "passed" if passed else "FAILED")
    return passed


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    print_header("Process", "Largest difference", "Same helicity", "Same colour flow", "Verdict")
    return status_of_all(arguments.processes, lambda process, folder: compare(kaon, arguments, process, folder))
