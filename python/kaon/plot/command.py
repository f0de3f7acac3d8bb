"""Draws Kaon's output files. The kind may be left out: it then follows from the first file."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from matplotlib.figure import Figure

from . import events, history
from .files import InputError, numbered_lines

KINDS: dict[str, ModuleType] = {"events": events, "history": history}


def kind_of(path: Path) -> str:
    return "events" if next(numbered_lines(path), (0, ""))[1].startswith("<") else "history"


def with_kind(words: list[str]) -> list[str]:
    if not words or words[0] in [*KINDS, "-h", "--help"]:
        return words
    names = [word for before, word in zip(["", *words], words, strict=False) if "-" not in (before[:1], word[:1])]
    return [kind_of(Path(names[0])) if names else "history", *words]


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    formats = Figure().canvas.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats:
        raise InputError(f"{path} should end in one of .{', .'.join(sorted(formats))}")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.resolve() in [source.resolve() for source in inputs]:
        raise InputError(f"{path} is also an input")


def save(figure: Figure, path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=130)
    path.write_bytes(picture.getvalue())


def main() -> int:
    parser = argparse.ArgumentParser(prog="plot", description=__doc__)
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
