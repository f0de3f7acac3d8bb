"""Draws the efficiencies."""

from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .efficiency import Measured
from .projection import Projected
from .workloads import WORKLOADS


def colour_of(job: str) -> str:
    return "black" if job == "triad" else f"C{list(WORKLOADS).index(job)}"


def finish(axes: Axes, title: str, across: str) -> None:
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(title=title, xlabel=across, ylabel="Efficiency", ylim=(0, max(1.05, axes.get_ylim()[1])))
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")


def draw_measured(rows: list[Measured], path: Path) -> None:
    modes = sorted({row.mode for row in rows}, reverse=True)
    figure = Figure(figsize=(5.5 * len(modes), 4.2), layout="constrained")
    for column, mode in enumerate(modes, 1):
        axes = figure.add_subplot(1, len(modes), column)
        curves: dict[tuple[str, int, int], list[Measured]] = defaultdict(list)
        for row in rows:
            # The triad has no size, so its one curve is the yardstick of both modes.
            if row.mode == mode or row.job == "triad":
                curves[row.job, row.size, row.threads].append(row)
        thread_counts = sorted({threads for _, _, threads in curves})
        for (job, size, threads), curve in curves.items():
            label = WORKLOADS[job].title + (f", {threads} threads a rank" if threads > 1 else "")
            if any(other[0] == job and other[1] != size for other in curves):
                label += f", {size} {WORKLOADS[job].items}"
            axes.plot(
                [row.cores for row in curve],
                [row.efficiency for row in curve],
                color=colour_of(job),
                marker="os^Dv"[thread_counts.index(threads) % 5],
                linestyle="-" if threads == thread_counts[0] else ":",
                label=label,
            )
        finish(axes, f"{mode.capitalize()} scaling, measured", "Cores or GPUs")
    figure.savefig(path, dpi=110)


def draw_projected(rows: list[Projected], path: Path) -> None:
    figure = Figure(figsize=(6.5, 4.2), layout="constrained")
    axes = figure.add_subplot()
    for job, size in dict.fromkeys((row.job, row.size) for row in rows):
        curve = [row for row in rows if (row.job, row.size) == (job, size)]
        label = f"{WORKLOADS[job].title}, {size:.3g} {WORKLOADS[job].items} a GPU"
        efficiencies = [row.projected_efficiency for row in curve]
        axes.plot([row.gpus for row in curve], efficiencies, "--", color=colour_of(job), label=label)
    network = f"{rows[0].latency_seconds * 1e6:g} µs a message, {rows[0].bytes_a_second / 1e9:g} GB/s"
    finish(axes, f"Weak scaling: a PROJECTION, not a measurement\n{network}", "GPUs")
    figure.savefig(path, dpi=110)
