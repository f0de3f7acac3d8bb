"""The jobs whose scaling is measured: the command for a size, and the work and time in its report."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CG_ITERATIONS = 200
DG_STEPS = 10

Report = dict[str, Any]


@dataclass(frozen=True)
class Workload:
    title: str
    # What a size counts, and the size for one core that leaves the caches and takes a few seconds at most.
    items: str
    default_size: int
    # From the whole size, and a scratch file that the job may write.
    arguments: Callable[[int, Path], list[object]]
    # From that size and the report. Sizes are rounded to cubes, so the work is what was really done.
    work: Callable[[int, Report], float]
    unit: str
    stages: tuple[str, ...]
    # A rank sends either the surface of its box to its neighbours, or all that it makes to a file server.
    writes_files: bool = False

    def seconds(self, report: Report) -> float:
        return float(sum(report["seconds"][stage] for stage in self.stages))


def side_of(size: float) -> int:
    return max(2, round(size ** (1 / 3)))


def cg(size: int, _: Path) -> list[object]:
    limits = ["--rtol", 1e-30, "--max-iterations", CG_ITERATIONS]
    return ["solve", f"poisson7:{side_of(size)}:boxes", "--method", "cg", "--pc", "jacobi", *limits]


def multigrid(size: int, _: Path) -> list[object]:
    return ["solve", f"poisson7:{side_of(size)}:boxes", "--pc", "amg"]


def dg(size: int, _: Path) -> list[object]:
    grid = "x".join([str(side_of(size) + 1)] * 3)
    return ["pde", "euler", "--discretization", "dg", "--order", 3, "--grid", grid, "--steps", DG_STEPS]


def events(size: int, scratch: Path) -> list[object]:
    beams = ["--sqrt-s", 13000, "--pdf", ROOT / "inputs" / "toy_proton", "--set", "ptj=30"]
    return ["generate", "p p > t t~ j", *beams, "--rtol", 0.01, "--events", size, "-o", scratch]


WORKLOADS = {
    "cg": Workload(
        "CG with Jacobi",
        "rows",
        500_000,
        cg,
        lambda _, report: report["rows"] * report["iterations"],
        "row updates",
        ("solve",),
    ),
    "multigrid": Workload(
        "Multigrid", "rows", 1_000_000, multigrid, lambda _, report: report["rows"], "rows", ("setup", "solve")
    ),
    "dg": Workload(
        "DG, Euler", "cubes", 4096, dg, lambda size, _: side_of(size) ** 3 * DG_STEPS, "cube steps", ("solve",)
    ),
    "events": Workload(
        "Events", "events", 200_000, events, lambda _, report: report["events"], "events", ("unweight", "write"), True
    ),
    # The triad chooses its own size, and reports a rate.
    "triad": Workload(
        "Triad",
        "",
        0,
        lambda *_: ["bench", "triad"],
        lambda _, report: 1e9 * report["triad_gb_s"] * report["seconds"]["total"],
        "bytes",
        ("total",),
    ),
}
