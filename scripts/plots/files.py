"""Opens the files to draw, and saves the picture."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure


class InputError(Exception):
    """Bad usage or input."""


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, of a plain or compressed file."""
    with path.open("rb") as raw:
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        try:
            with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as text:
                yield from ((number, line.strip()) for number, line in enumerate(text, 1) if not line.isspace())
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError(f"cannot read {path}: its compressed data is truncated or damaged") from None


def labels_of(paths: Sequence[Path]) -> list[str]:
    """Short names for a legend, which would take dollars for mathematics and hide a name that starts with '_'."""
    names = [path.name for path in paths]
    if len(set(names)) < len(names):
        names = [str(path) for path in paths]
    return [" " + name.replace("$", r"\$") for name in names]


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
