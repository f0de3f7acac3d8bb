"""Draws event files and residual histories, from Python or as the command kaon-plot.

Nothing here needs the compiled module, so a checkout's scripts use this folder as their package `plots`.
"""

import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw(*files: str | os.PathLike[str], bins: int = 40, only: Sequence[str] = ()) -> "Figure":
    """Les Houches event files over each other, or the files of `kaon solve --history`.

    Args:
        bins: In each histogram of events.
        only: The panels to draw, such as ["m(t t~)", "pt(j)"]. The default is all.
    """
    from .command import KINDS, kind_of

    if not files:
        raise TypeError("draw() needs a file")
    paths = [Path(file) for file in files]
    panels = [only] if isinstance(only, str) else list(only)
    figure: Figure = KINDS[kind_of(paths[0])].draw(Namespace(files=paths, bins=bins, only=panels))
    return figure
