"""Values and rates beside MadGraph's Fortran standalone, which is generated and compiled with -O2 for each process."""

import argparse
import re
import shutil
import sys
from pathlib import Path

from ..runs import CHECKOUT, Kaon, Rates, output_of, print_header, print_row, status_of_all, stay_on_one_core

DRIVER = CHECKOUT / "benchmarks" / "madgraph_driver.f"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mg5", type=Path, help="MadGraph's bin/mg5_aMC")
    parser.add_argument("processes", nargs="+", metavar="PROCESS")
    parser.add_argument("--model", default="sm", help="sm, or a UFO folder with its restriction, for both sides")
    parser.add_argument("--card", type=Path, help="an SLHA card for both sides")
    parser.add_argument("--events", type=int, default=32, help="how many points to compare")
    parser.add_argument("--rtol", type=float, default=1e-10, help="exit with 1 above this difference")
    parser.add_argument("--no-timing", action="store_true")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="keep the points with MadGraph's values there")


def write_standalone(mg5: Path, process: str, card: Path | None, folder: Path, model: str = "sm") -> Path:
    """Returns the process's matrix.f."""
    # A link keeps the model's path out of MadGraph's command language.
    name, dash, restriction = Path(model).name.partition("-")
    if not re.fullmatch(r"[\w-]+", name + dash + restriction):
        raise ValueError(f"MadGraph takes no model named like {model}")
    if name != "sm":
        (folder / name).symlink_to(Path(model).with_name(name).resolve())
    imported = ("" if name == "sm" else "./") + name + dash + restriction
    commands = [
        "set auto_update 0",
        f"import model {imported}",
        f"generate {process}",
        "output standalone standalone -f",
    ]
    (folder / "commands").write_text("\n".join([*commands, ""]))
    output_of([sys.executable, mg5.resolve(), "commands"], folder)
    subprocesses = list(folder.glob("standalone/SubProcesses/P*"))
    if len(subprocesses) != 1:
        raise FileNotFoundError(f"MadGraph made {len(subprocesses)} subprocesses for {process}")
    shutil.copy(card or folder / "standalone" / "Cards" / "param_card.dat", folder / "param_card.dat")
    shutil.copy(folder / "standalone" / "Cards" / "ident_card.dat", folder)
    return subprocesses[0] / "matrix.f"


def build_driver(own_files: list[Path], matrix: Path, folder: Path) -> Path:
    source = folder / "standalone" / "Source"
    sources = [*own_files, matrix, *source.glob("DHELAS/*.f")]
    flags = ["-O2", "-w", "-ffixed-line-length-132", "-I", matrix.parent, "-I", source / "MODEL"]
    output_of(["gfortran", *flags, *sources, "-Lstandalone/lib", "-lmodel", "-o", "driver"], folder)
    return folder / "driver"


def compare(kaon: Kaon, arguments: argparse.Namespace, text: str, folder: Path) -> bool:
    model = ["--model", arguments.model, *(["--card", arguments.card] if arguments.card else [])]
    points = folder / "points.txt"
    # Only a process that Kaon has parsed goes into MadGraph's command language.
    process = kaon("me", text, *model, "--events", arguments.events, "--save-momenta", points)["process"]
    momenta = [line.rsplit(maxsplit=1)[0] for line in points.read_text().splitlines() if not line.startswith("#")]
    driver = build_driver(
        [DRIVER], write_standalone(arguments.mg5, process, arguments.card, folder, arguments.model), folder
    )

    def run_driver(seconds: float) -> list[str]:
        lines = output_of([driver], folder, "\n".join([f"{len(momenta)} {seconds}", *momenta, ""])).splitlines()
        return [line.split()[1] for line in lines if line.startswith("result")]

    lines = [f"{point} {value}" for point, value in zip(momenta, run_driver(0)[:-1], strict=True)]
    points.write_text("\n".join([f"# process: {process}", *lines, ""]))
    if arguments.save:
        shutil.copy(points, arguments.save / (process.replace("/", "without").replace(" ", "_") + ".txt"))
    check = kaon("me", process, *model, "--momenta", points, "--check", "--rtol", arguments.rtol)
    cells = [""] * 4
    if not arguments.no_timing:
        cells = Rates.take_turns(
            kaon.timed_rate(process, *model), lambda: float(run_driver(0.5)[-1]), arguments.rounds
        ).cells()
    print_row(
        f"`{process}`",
        f"{check['max_relative_difference'] or 0:.1e}" + ("" if check["check_passed"] else " FAILED"),
        *cells,
    )
    return bool(check["check_passed"])


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    stay_on_one_core()
    print_header("Process", "Largest difference", "Kaon", "MadGraph", "Ratio", "Range")
    return status_of_all(arguments.processes, lambda process, folder: compare(kaon, arguments, process, folder))
