"""Production cards beside MadEvent, from script to file. MadGraph runs the scripts, and seeks models in PYTHONPATH."""

import argparse
import math
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from kaon.plot.lhe import Event, EventFile, mass_of

from ..runs import Kaon, output_of, print_header, print_row, stay_on_one_core, with_cpu_seconds
from .madevent import same_shape

OBSERVABLES: dict[str, Callable[[Event], float]] = {
    "scale": lambda event: float(f"{event.scale:.5g}"),
    "mass": lambda event: float(f"{mass_of(event.outgoing):.5g}"),
    "sum of pT": lambda event: round(sum(particle.transverse for particle in event.outgoing), 3),
    "largest rapidity": lambda event: max(abs(particle.rapidity) for particle in event.outgoing),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mg5", type=Path, help="MadGraph's bin/mg5_aMC")
    parser.add_argument("scripts", nargs="+", type=Path, metavar="NAME_proc_card.dat", help="with a run card beside it")
    parser.add_argument("--pdf", type=Path, required=True, help="NNPDF23_lo_as_0130_qed, which MadEvent has built in")
    parser.add_argument("--events", type=int, default=5000)
    parser.add_argument("--most-jets", type=int, default=2, help="leave out added processes with more")
    parser.add_argument("--madspin", action="store_true", help="take the MadSpin cards too")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work there, and leave both sides' files")


def process_lines(script: Path, most_jets: int) -> list[str]:
    lines = [line.partition("#")[0].strip() for line in script.read_text().replace("\\\n", "").splitlines()]
    return [
        line
        for line in lines
        if line.startswith(("import", "define", "generate"))
        or (line.startswith("add") and line.partition(",")[0].split().count("j") <= most_jets)
    ]


def copy_cards(arguments: argparse.Namespace, script: Path, folder: Path) -> None:
    """Both sides get the same copies, with MadEvent's own PDF and without further weights."""
    (folder / "proc_card.dat").write_text("\n".join(process_lines(script, arguments.most_jets)) + "\n")
    for kind in ["run_card", "param_card", "customizecards", *["madspin_card"] * arguments.madspin]:
        card = script.with_name(script.name.replace("proc_card", kind))
        if card.exists():
            shutil.copyfile(card, folder / f"{kind}.dat")
    settings = {"pdlabel": "nn23lo1", "gridpack": False, "nevents": arguments.events, "iseed": 7, "use_syst": False}
    replaced = "|".join([*settings, "lhaid", "reweight_pdf"])
    kept = re.sub(rf"(?mi)^[^#=\n]*=\s*({replaced})\b.*$", "", (folder / "run_card.dat").read_text())
    (folder / "run_card.dat").write_text(kept + "".join(f"\n{value} = {key}" for key, value in settings.items()) + "\n")


def run_madgraph(mg5: Path, folder: Path) -> tuple[EventFile, float, float, float]:
    """The events, their cross section, its relative error, and the CPU seconds."""
    decays = folder / "madspin_card.dat"
    lines = ["set run_mode 0", "set nb_core 1", "set automatic_html_opening False", "set crash_on_error True"]
    lines += [*(folder / "proc_card.dat").read_text().splitlines(), "output me -f -nojpeg", "launch"]
    lines += ["shower=OFF", "analysis=OFF", *["madspin=ON"] * decays.exists(), "done"]
    if decays.exists():
        decays.write_text(re.sub(r"(?m)^set (ms_dir|max_running).*$", "", decays.read_text()))
    lines += [str(card) for card in (folder / "run_card.dat", folder / "param_card.dat", decays) if card.exists()]
    if (folder / "customizecards.dat").exists():
        lines += filter(None, (folder / "customizecards.dat").read_text().splitlines())
    (folder / "script").write_text("\n".join([*lines, "done"]) + "\n")
    log, seconds = with_cpu_seconds(lambda: output_of([sys.executable, mg5.resolve(), "script"], folder))
    found = re.search(r"Cross-section :\s+(\S+) \+- (\S+)", log)
    if not found:
        raise ChildProcessError(f"MadEvent gave no result:\n{log[-2000:]}")
    files = [EventFile(path) for path in sorted(folder.glob("me/Events/*/unweighted_events.lhe.gz"))]
    ratio = next(iter(files[-1])).weight / next(iter(files[0])).weight
    return files[-1], float(found[1]) * ratio, abs(float(found[2]) / float(found[1])), seconds


def compare(kaon: Kaon, arguments: argparse.Namespace, script: Path, folder: Path) -> tuple[bool, float]:
    copy_cards(arguments, script, folder)
    their_file, value, error, their_seconds = run_madgraph(arguments.mg5, folder)
    command = ["run", folder / "proc_card.dat", "--pdf", arguments.pdf, "-o", folder / "kaon.lhe.gz"]
    runs = [with_cpu_seconds(lambda: kaon(*command)) for _ in range(arguments.rounds)]
    report, our_seconds = runs[0][0], median(seconds for _, seconds in runs)
    excess = report["cross_section_pb"] / value - 1
    error = math.hypot(error, report["error_pb"] / value)
    ours, theirs = list(EventFile(folder / "kaon.lhe.gz")), list(their_file)
    print_row(
        f"`{script.name.removesuffix('_proc_card.dat')}`",
        f"{value:.4g}",
        f"{100 * excess:+.2f} +- {100 * error:.2f}",
        *[same_shape(ours, theirs, observable) for observable in OBSERVABLES.values()],
        f"{our_seconds:.2f}",
        f"{their_seconds:.0f}",
        f"{their_seconds / our_seconds:.0f}",
    )
    return bool(abs(excess) < 2 * error + 0.005), their_seconds / our_seconds


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    stay_on_one_core()
    shapes = [f"p: {name}" for name in OBSERVABLES]
    print_header("Card", "MadEvent, pb", "Kaon above it, %", *shapes, "Kaon, CPU s", "MadEvent, CPU s", "Ratio")
    results = []
    for script in arguments.scripts:
        if arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=script.stem, dir=arguments.keep)).resolve()
        try:
            results.append(compare(kaon, arguments, script, folder))
        finally:
            if not arguments.keep:
                shutil.rmtree(folder)
    print(f"\nThe median ratio is {median(ratio for _, ratio in results):.0f}.")
    return 0 if all(agrees for agrees, _ in results) else 1
