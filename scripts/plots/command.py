"""The command line of scripts/plot."""

import argparse
import sys
from pathlib import Path
from types import ModuleType

from . import history
from .files import InputError, check_output, save

KINDS: dict[str, ModuleType] = {"history": history}


def with_kind(words: list[str]) -> list[str]:
    if not words or words[0] in [*KINDS, "-h", "--help"]:
        return words
    return ["history", *words]


def main(description: str | None) -> int:
    parser = argparse.ArgumentParser(prog="plot", description=description)
    commands = parser.add_subparsers(required=True, metavar="KIND")
    for name, module in KINDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.add_argument("files", nargs="+", type=Path, metavar="FILE", help="several are drawn together")
        command.add_argument("-o", "--output", type=Path, help="a .png, .pdf or .svg (default: the first file's name)")
        module.add_arguments(command)
        command.set_defaults(draw=module.draw)
    try:
        arguments = parser.parse_args(with_kind(sys.argv[1:]))
        output = arguments.output or Path(Path(arguments.files[0].name.removesuffix(".gz")).stem + ".png")
        check_output(output, arguments.files)
        save(arguments.draw(arguments), output)
    except (InputError, OSError) as error:
        print(f"plot: {error}", file=sys.stderr)
        return 2
    print(f"Wrote {output}")
    return 0
