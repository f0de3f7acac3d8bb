"""Opens and names the files to draw."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, of a plain or compressed file."""
    try:
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as text:
                yield from ((number, line.strip()) for number, line in enumerate(text, 1) if not line.isspace())
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"cannot read {path}: its compressed data is truncated or damaged") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def labels_of(paths: Sequence[Path]) -> list[str]:
    """Short names for a legend, which would take dollars for mathematics and hide a name that starts with '_'."""
    names = [path.name for path in paths]
    if len(set(names)) < len(names):
        names = [str(path) for path in paths]
    return [" " + name.replace("$", r"\$") for name in names]
