"""Draws Les Houches event files over each other, or the residuals that kaon solve --history wrote."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from ..errors import InputError
from . import draw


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="several are drawn together")
    parser.add_argument(
        "-o", "--output", type=Path, help="a .png, .pdf or .svg (default: the first file's name, as .png)"
    )
    parser.add_argument("--bins", type=int, default=40, help="in each histogram of events (default: 40)")
    parser.add_argument(
        "--only", action="append", default=[], metavar="NAME", help="a panel, such as 'm(t t~)'; may be repeated"
    )
    arguments = parser.parse_intermixed_args()
    files = arguments.files
    # The kind may be named first, although the content tells it.
    if len(files) > 1 and str(files[0]) in ("events", "history") and not files[0].is_file():
        files = files[1:]
    output = arguments.output or Path(Path(files[0].name.removesuffix(".gz")).stem + ".png")
    try:
        check_output(output, files)
        save(draw(*files, bins=arguments.bins, only=arguments.only), output)
    except (InputError, OSError) as error:
        print(f"plot: {error}", file=sys.stderr)
        return 2
    print(f"Wrote {output}")
    return 0
