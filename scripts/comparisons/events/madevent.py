"""Cross sections, distributions and CPU time beside MadEvent. Kaon runs the cards that MadGraph wrote."""

import argparse
import math
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from kaon.plot.lhe import Event, EventFile, mass_of

from ..runs import Kaon, output_of, print_header, print_row, stay_on_one_core, with_cpu_seconds


def setting(text: str) -> str:
    """Only a plain setting goes into MadGraph's command language."""
    if not re.fullmatch(r"\w+=[\w.+{}:,-]+", text):
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mg5", type=Path, help="MadGraph's bin/mg5_aMC")
    parser.add_argument("processes", nargs="+", metavar="PROCESS")
    parser.add_argument("--pdf", type=Path, help="NNPDF23_lo_as_0130_qed, the set that MadEvent has built in")
    parser.add_argument("--sqrt-s", type=float, default=13000)
    parser.add_argument("--scale", type=float, help="a fixed scale (default: half the sum of transverse masses)")
    parser.add_argument("--events", type=int, default=10000)
    parser.add_argument("--set", type=setting, action="append", default=[], metavar="KEY=VALUE", help="for both sides")
    parser.add_argument("--t-channel-widths", action="store_true", help="MadEvent keeps them: for forward leptons")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work there, and leave both sides' files")


def settings_of(arguments: argparse.Namespace, process: str) -> list[str]:
    settings = [f"nevents={arguments.events}", "iseed=1", "use_syst=False", "dynamical_scale_choice=3"]
    beams = process.partition(">")[0].split()
    for beam, particle in enumerate(beams if len(beams) == 2 else [], 1):
        is_hadron = arguments.pdf is not None and not particle.startswith(("e", "mu"))
        settings += [f"lpp{beam}={int(is_hadron)}", f"ebeam{beam}={arguments.sqrt_s / 2}"]
    if len(beams) == 2 and not arguments.pdf:
        settings.append("pdlabel=none")
    if arguments.scale:
        settings += ["fixed_ren_scale=True", "fixed_fac_scale=True"]
        settings += [f"{key}={arguments.scale}" for key in ("scale", "dsqrt_q2fact1", "dsqrt_q2fact2")]
    return [*settings, *arguments.set]


def run_madevent(
    mg5: Path, process: str, settings: list[str], folder: Path, keeps_widths: bool
) -> tuple[float, float, float]:
    """The cross section, its error, and the CPU seconds to compile and run, without those to write the code."""
    quiet = "set auto_update 0\nset automatic_html_opening False\n"
    # MadEvent's default drops the widths of spacelike propagators, which breaks gauge invariance.
    quiet += "set zerowidth_tchannel False\n" if keeps_widths else ""
    (folder / "output").write_text(f"{quiet}generate {process}\noutput me -f -nojpeg\n")
    output_of([sys.executable, mg5.resolve(), "output"], folder)
    answers = "".join(f"set {text.replace('=', ' ')}\n" for text in settings)
    (folder / "launch").write_text(f"set automatic_html_opening False\nset run_mode 0\nlaunch run\n0\n{answers}0\n")
    log, seconds = with_cpu_seconds(lambda: output_of([sys.executable, "me/bin/madevent", "launch"], folder))
    found = re.search(r"(?:Cross-section|Width) :\s+(\S+) \+- (\S+)", log)
    if not found:
        raise ChildProcessError(f"MadEvent gave no result for {process}:\n{log[-2000:]}")
    return float(found[1]), float(found[2]), seconds


def first_pairs_mass(event: Event) -> float:
    """Jets come last and by hardness, since the two programs list them in different orders."""
    jets = sorted((p for p in event.outgoing if p.pdg == 21 or abs(p.pdg) <= 4), key=lambda p: -p.transverse)
    return mass_of([*(p for p in event.outgoing if p not in jets), *jets][:2])


def same_shape(ours: list[Event], theirs: list[Event], observable: Callable[[Event], float]) -> str:
    """Kolmogorov and Smirnov's p-value."""
    steps = []
    sizes = []
    for sign, events in ((1, ours), (-1, theirs)):
        total = sum(event.weight for event in events)
        steps += [(float(f"{observable(event):.7g}"), sign * event.weight / total) for event in events]
        sizes.append(total**2 / sum(event.weight**2 for event in events))
    steps.sort()
    gap = widest = 0.0
    for (value, step), (following, _) in zip(steps, steps[1:], strict=False):
        gap += step
        widest = max(widest, abs(gap)) if following > value else widest
    statistic = max(widest / math.sqrt(1 / sizes[0] + 1 / sizes[1]), 0.1)
    return f"{2 * sum((-1) ** (k - 1) * math.exp(-2 * (k * statistic) ** 2) for k in range(1, 100)):.2f}"


def compare(kaon: Kaon, arguments: argparse.Namespace, text: str, folder: Path) -> bool:
    pdf = ["--pdf", arguments.pdf] if arguments.pdf else []
    cuts = [word for item in arguments.set for word in ("--set", item)]
    # Only a process that Kaon has parsed goes into MadGraph's command language.
    process = kaon("generate", text, "--sqrt-s", arguments.sqrt_s, *pdf, *cuts, "--rtol", 1)["process"]
    value, error, their_seconds = run_madevent(
        arguments.mg5, process, settings_of(arguments, process), folder, arguments.t_channel_widths
    )
    cards = ["--card", folder / "me/Cards/param_card.dat", "--run-card", folder / "me/Cards/run_card.dat"]
    command = ["generate", process, *cards, *pdf, "--seed", 1, "-o", folder / "kaon.lhe.gz"]
    runs = [with_cpu_seconds(lambda: kaon(*command)) for _ in range(arguments.rounds)]
    report, our_seconds = runs[0][0], median(seconds for _, seconds in runs)
    our_value = report.get("width_gev") or report["cross_section_pb"]
    our_error = report.get("error_gev") or report["error_pb"]
    pull = (our_value - value) / math.hypot(our_error, error)
    ours = list(EventFile(folder / "kaon.lhe.gz"))
    theirs = list(EventFile(folder / "me/Events/run/unweighted_events.lhe.gz"))
    print_row(
        f"`{process}`",
        f"{our_value:.5g} +- {our_error:.2g}",
        f"{value:.5g} +- {error:.2g}",
        f"{pull:+.1f}",
        same_shape(ours, theirs, first_pairs_mass),
        same_shape(ours, theirs, lambda event: max(particle.transverse for particle in event.outgoing)),
        same_shape(ours, theirs, lambda event: max(particle.rapidity for particle in event.outgoing)),
        f"{our_seconds:.2f}",
        f"{their_seconds:.0f}",
        f"{their_seconds / our_seconds:.0f}",
    )
    return bool(abs(pull) < 3)


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    stay_on_one_core()
    shapes = ["p: first pair's mass", "p: largest pT", "p: largest rapidity"]
    print_header("Process", "Kaon", "MadEvent", "Pull", *shapes, "Kaon, CPU s", "MadEvent, CPU s", "Ratio")
    passed = True
    for process in arguments.processes:
        if arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
            passed = compare(kaon, arguments, process, Path(tempfile.mkdtemp(dir=arguments.keep))) and passed
        else:
            with tempfile.TemporaryDirectory() as folder:
                passed = compare(kaon, arguments, process, Path(folder)) and passed
    return 0 if passed else 1
