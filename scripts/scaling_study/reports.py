"""Turns a study's records into tables, CSV files and plots."""

import csv
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from .efficiency import Measured, efficiencies
from .projection import Cluster, Projected, project
from .runs import StudyError, read_records
from .workloads import ROOT


def require_matplotlib(words: list[str]) -> None:
    """If this Python lacks it, starts the script again, with `words`, in one that has it."""
    if find_spec("matplotlib") is None:
        sys.stdout.flush()
        python = ROOT / "scripts" / "python"
        os.execv(python, [str(python), str(ROOT / "scripts" / "scaling"), *words])


def write_csv(rows: Sequence[Measured | Projected], path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(asdict(rows[0])), lineterminator="\n")
        writer.writeheader()
        for row in map(asdict, rows):
            writer.writerow({key: f"{cell:.4g}" if isinstance(cell, float) else cell for key, cell in row.items()})


def report_measured(folder: Path) -> None:
    rows = efficiencies(read_records(folder, "weak", "strong"))
    if not rows:
        raise StudyError(f"{folder} has no timed runs")
    require_matplotlib(["report", "--", str(folder)])
    from .figures import draw_measured

    print(f"{'job':<10} {'mode':<7} {'size':>10} {'ranks':>6} {'threads':>7} {'seconds':>8} {'efficiency':>10}")
    for row in rows:
        print(
            f"{row.job:<10} {row.mode:<7} {row.size:>10} {row.ranks:>6} {row.threads:>7} {row.seconds:>8.3g} "
            f"{row.efficiency:>10.0%}"
        )
    write_csv(rows, folder / "scaling.csv")
    draw_measured(rows, folder / "scaling.png")
    print(f"Wrote scaling.csv and scaling.png in {folder}")


def report_projected(folder: Path, on_one_gpu: list[tuple[str, int, float]], gpus: int, cluster: Cluster) -> None:
    counts = read_records(folder, "count")
    rows = [row for job, size, seconds in on_one_gpu for row in project(counts, job, size, seconds, gpus, cluster)]
    require_matplotlib(sys.argv[1:])
    from .figures import draw_projected

    print(f"A projection, not a measurement, of weak scaling to {gpus} GPUs:")
    print(
        f"{'job':<10} {'size':>10} {'exchanges':>9} {'messages':>9} {'MB':>7} {'reductions':>10} {'network':>8} "
        f"{'host':>8} {'seconds':>8} {'efficiency':>10}"
    )
    for row in rows:
        if row.gpus == gpus:
            print(
                f"{row.job:<10} {row.size:>10} {row.exchanges:>9.0f} {row.messages:>9.0f} {row.bytes / 1e6:>7.1f} "
                f"{row.reductions:>10.0f} {row.network_seconds:>8.3g} {row.host_seconds:>8.3g} "
                f"{row.projected_seconds:>8.3g} {row.projected_efficiency:>10.0%}"
            )
    write_csv(rows, folder / "projection.csv")
    draw_projected(rows, folder / "projection.png")
    print(f"Wrote projection.csv and projection.png in {folder}")
