"""Runs a MadEvent folder with its own Fortran and with Kaon in its place, from the same seed."""

import argparse
import math
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

from ..events.madevent import setting
from ..runs import Kaon, output_of, print_header, print_row, with_cpu_seconds

BOTH_QUIETLY = "-1"
# bin/madevent overlooks a folder's plug-in, and bin/generate_events takes no file of commands.
WITH_PLUG_IN = """
import os, sys
sys.path += [os.path.abspath("bin"), os.path.abspath("bin/internal")]
import launch_plugin
interface = launch_plugin.MEINTERFACE(me_dir=os.getcwd(), force_run=True)
interface.use_rawinput = interface.haspiping = False
interface.run_cmd("import command commands")
interface.run_cmd("quit")
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mg5", type=Path, help="MadGraph's bin/mg5_aMC")
    parser.add_argument("processes", nargs="+", metavar="PROCESS", help="or a process folder, which is copied")
    parser.add_argument("--model", default="sm", help="one of MadGraph's, or a UFO folder, with its restriction")
    parser.add_argument("--events", type=int, default=1000)
    parser.add_argument("--points", type=int, help="make no events, and survey with this many points a channel")
    parser.add_argument("--set", type=setting, action="append", default=[], metavar="KEY=VALUE", help="in the run card")
    parser.add_argument("--rtol", type=float, default=1e-9, help="exit with 1 above this difference in an event")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work there, and leave the folder")


def write_folder(mg5: Path, process: str, model: str, top: Path) -> Path:
    name = Path(model).name
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError(f"MadGraph takes no model named like {model}")
    # A link keeps a model's path out of MadGraph's command language.
    if (own := Path(model).with_name(name.partition("-")[0])).is_dir():
        (top / own.name).symlink_to(own.resolve())
        name = f"./{name}"
    commands = ["set auto_update 0", f"import model {name}", f"generate {process}", "output me -f -nojpeg", ""]
    (top / "commands").write_text("\n".join(commands))
    log = output_of([sys.executable, mg5.resolve(), "commands"], top)
    if not (top / "me" / "SubProcesses" / "subproc.mg").exists():
        raise ChildProcessError(f"MadGraph wrote no folder for {process}:\n{log[-2000:]}")
    return top / "me"


def launch(folder: Path, name: str, arguments: argparse.Namespace, settings: list[str]) -> tuple[float, float, float]:
    """The cross section or width, its error, and the CPU seconds to compile and run."""
    settings = [f"nevents={arguments.events}", "iseed=1", "use_syst=False", *arguments.set, *settings]
    answers = [f"set {text.replace('=', ' ')}" for text in settings]
    commands = [f"launch {name}", "0", *answers, "0"]
    if arguments.points:
        commands = ["edit_cards", *answers, "0", f"survey {name} --points={arguments.points} --iterations=3"]
    (folder / "commands").write_text("\n".join(["set automatic_html_opening False", "set run_mode 0", *commands, ""]))
    program = (
        ["-c", WITH_PLUG_IN] if (folder / "bin/internal/launch_plugin.py").exists() else ["bin/madevent", "commands"]
    )
    log, seconds = with_cpu_seconds(lambda: output_of([sys.executable, *program], folder))
    result = folder / "SubProcesses" / "results.dat"
    if not result.exists() or "Error" in log:
        raise ChildProcessError(f"MadEvent gave no result:\n{log[-3000:]}")
    words = result.read_text().split()
    result.unlink()
    return float(words[0]), float(words[1]), seconds


def differences_in_logs(folder: Path) -> tuple[int, float]:
    """The number of events that both computed in the jobs' last runs, and the largest difference of their values."""
    logs = "".join(path.read_text() for path in folder.glob("SubProcesses/P*/G*/*log.txt"))
    if "[MERATIOS]" in logs:
        counts = re.findall(r"NENTRIES = *(\d+)", logs)
        differences = re.findall(r"Fortran: M(?:IN|AX) = .* = 1 [-+] (\S+)", logs)
        # A negative number does not fit its field. It is nearer to zero than the other end of the range.
        return sum(map(int, counts)), max(float(word) for word in differences if "*" not in word)
    lines = re.findall(r"(\d+) events beside the Fortran.* value (\S+), .* channels (\S+),", logs)
    return sum(int(line[0]) for line in lines), max(float(word) for line in lines for word in line[1:])


def compare(kaon: Kaon, arguments: argparse.Namespace, text: str, top: Path) -> bool:
    if Path(text).is_dir():
        name, folder = Path(text).name, shutil.copytree(text, top / "me", symlinks=True)
    elif re.fullmatch(r"[\w+~>,(){}/$|<=^ -]+", text):
        name, folder = text, write_folder(arguments.mg5, text, arguments.model, top)
    else:
        raise FileNotFoundError(f"{text!r} is neither a process nor a folder")
    has_cudacpp = (folder / "SubProcesses" / "cudacpp.mk").exists()
    theirs = launch(folder, "fortran", arguments, ["cudacpp_backend=fortran"] if has_cudacpp else [])
    kaon("library", "--madevent", folder)
    settings = ["cudacpp_backend=cpp"] if has_cudacpp else ["hel_recycling=False"]
    ours = launch(folder, "kaon", arguments, settings)
    for log in folder.glob("SubProcesses/P*/G*/*log.txt"):
        log.unlink()
    with mock.patch.dict(os.environ, CUDACPP_RUNTIME_FBRIDGEMODE=BOTH_QUIETLY):
        launch(folder, "both", arguments, settings)
    events, difference = differences_in_logs(folder)
    pull = (ours[0] - theirs[0]) / math.hypot(ours[1], theirs[1])
    passed = abs(pull) < 3 and difference <= arguments.rtol
    results = [f"{value:.6g} +- {error:.2g}" for value, error, _ in (ours, theirs)]
    cells = [f"{pull:+.1f}", events, f"{difference:.1e}", f"{ours[2]:.0f}", f"{theirs[2]:.0f}"]
    print_row(f"`{name}`", *results, *cells, "passed" if passed else "FAILED")
    return passed


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    times = ["Kaon, CPU s", "Fortran, CPU s"]
    print_header("Process", "Kaon", "Fortran", "Pull", "Events compared", "Largest difference", *times, "Verdict")
    passed = True
    for process in arguments.processes:
        with tempfile.TemporaryDirectory() as folder:
            if arguments.keep:
                arguments.keep.mkdir(parents=True, exist_ok=True)
            top = Path(tempfile.mkdtemp(dir=arguments.keep or folder))
            passed = compare(kaon, arguments, process, top) and passed
    return 0 if passed else 1
