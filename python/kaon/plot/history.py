"""The residual by iteration, from the files that kaon solve --history writes."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..errors import InputError
from .files import labels_of, numbered_lines


def read_history(path: Path) -> tuple[list[float], list[float]]:
    iterations, residuals = [], []
    columns = None
    for number, line in numbered_lines(path):
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=";" if ";" in line else ","))]
        if line.startswith("#") or not any(cells):
            continue
        if columns is None:
            names = [cell.lower() for cell in cells]
            if "iteration" not in names or "relative_residual" not in names:
                raise InputError(f"{path}, line {number}: expected the header 'iteration,relative_residual'")
            columns = names.index("iteration"), names.index("relative_residual")
            continue
        try:
            iteration, residual = (float(cells[column].replace(",", ".")) for column in columns)
        except (ValueError, IndexError):
            raise InputError(f"{path}, line {number}: expected an iteration and a residual: {line[:60]!r}") from None
        iterations.append(iteration)
        residuals.append(residual)
    if not iterations:
        raise InputError(f"{path} has no iterations")
    return iterations, residuals


def draw(files: Sequence[Path]) -> Figure:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.add_subplot(yscale="log", xlabel="Iteration", ylabel="Relative residual")
    for path, label in zip(files, labels_of(files), strict=True):
        iterations, residuals = read_history(path)
        # A logarithmic axis has no place for an exact solution or a breakdown, so the legend tells of them.
        shown = [residual if 0 < residual < math.inf else math.nan for residual in residuals]
        ending = f" (ends at {residuals[-1]:g})" if math.isnan(shown[-1]) else ""
        axes.plot(iterations, shown, marker="." if len(shown) < 60 else "", label=label + ending)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
