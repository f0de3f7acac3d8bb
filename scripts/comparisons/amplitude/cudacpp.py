"""Matrix elements a second on one core, beside CUDACPP's standalone check programs."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from ..runs import Kaon, Rates, output_of, print_header, print_row, stay_on_one_core

PARTICLE = re.compile(r"(?:mu|ta|e|w)[pm]|v[emt]x?|[udscbt]x?|[gazh]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, help="a built check_cpp.exe, or a folder with some below it")
    parser.add_argument("--precision", default="double", help="Kaon's")


def process_of(program: Path) -> str:
    """Reads it from a folder name such as P1_Sigma_sm_gg_ttxg."""
    sides = [PARTICLE.findall(side) for side in program.parent.name.split("_")[-2:]]
    charges = {"x": "~", "p": "+", "m": "-"}

    def name(code: str) -> str:
        return code if code == "vm" else code[:-1] + charges.get(code[-1], code[-1])

    return " > ".join(" ".join(name(code) for code in side) for side in sides)


def timed_rate(program: Path) -> Callable[[], float]:
    def rate(blocks: int, iterations: int) -> float:
        text = output_of([program, "-p", blocks, 32, iterations], program.parent)
        return float(re.findall(r"^EvtsPerSec\[MECalcOnly\].*?= \( *(\S+)", text, re.MULTILINE)[0])

    total_blocks = max(1, round(rate(1, 1) / 2 / 32))
    blocks = min(total_blocks, 512)
    return lambda: rate(blocks, total_blocks // blocks)


def run(kaon: Kaon, arguments: argparse.Namespace) -> int:
    path = arguments.path.resolve()
    programs = [path] if path.is_file() else sorted(path.rglob("check_cpp.exe"))
    if not programs:
        raise FileNotFoundError(f"there is no check_cpp.exe in {path}")
    stay_on_one_core()
    print_header("Process", "Kaon", "CUDACPP", "Ratio", "Range")
    for program in programs:
        process = process_of(program)
        ours = kaon.timed_rate(process, "--precision", arguments.precision)
        print_row(f"`{process}`", *Rates.take_turns(ours, timed_rate(program), arguments.rounds).cells())
    return 0
