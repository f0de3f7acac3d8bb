"""Draws event files and residual histories, from Python or as the command kaon-plot.

Nothing here may need the compiled module, since scripts/plot runs in a checkout that has none.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from .files import numbered_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw(*files: str | os.PathLike[str], bins: int = 40, only: Sequence[str] = ()) -> "Figure":
    """Les Houches event files over each other, or the files of `kaon solve --history`.

    Args:
        bins: In each histogram of events.
        only: The panels of events to draw, such as ["m(t t~)", "pt(j)"]. The default is all.

    Raises:
        InputError: A file cannot be read, or a panel is unknown.
    """
    # Matplotlib is slow to import, and `import kaon` should not wait for it.
    from . import events, history

    if not files:
        raise TypeError("draw() needs a file")
    paths = [Path(file) for file in files]
    _, first_line = next(numbered_lines(paths[0]), (0, ""))
    if first_line.startswith("<"):
        return events.draw(paths, bins, [only] if isinstance(only, str) else only)
    if only:
        raise InputError(f"{paths[0]} is no event file, so it has no panels to choose from")
    return history.draw(paths)
