"""Runs jobs, and keeps each one's record as a file of its own, so that a study can be stopped, resumed and shared."""

import json
import os
import shlex
import subprocess
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from .model import Steps
from .workloads import WORKLOADS, Report


class StudyError(Exception):
    """Bad usage or input, or a job that failed."""


@dataclass(frozen=True)
class Point:
    job: str
    # "weak" and "strong" are timed. "count" may share cores, and serves for its steps alone.
    mode: str
    # For each core, but in strong scaling for all together.
    size: int
    ranks: int
    threads: int
    repeat: int = 0
    # A GPU counts as one core, however many host threads serve it. A stored record may lack this key, and must still
    # count as a repeat of the same point.
    on_gpus: bool = field(default=False, compare=False)

    @property
    def kernel_threads(self) -> int:
        return 1 if self.on_gpus else self.threads

    @property
    def cores(self) -> int:
        return self.ranks * self.kernel_threads

    @property
    def whole_size(self) -> int:
        return self.size if self.mode == "strong" else self.size * self.cores

    @property
    def name(self) -> str:
        return f"{self.job}-{self.mode}-{self.size}-{self.ranks}x{self.threads}-{self.repeat}"


@dataclass(frozen=True)
class Record:
    point: Point
    work: float
    seconds: float
    # The Steps, of which a timed run has the first three.
    messages: float
    bytes: float
    reductions: float
    exchanges: float = 0
    launches: float = 0
    copies: float = 0
    copied_bytes: float = 0
    # The bytes in its output file.
    written: int = 0

    @property
    def steps(self) -> Steps:
        return Steps(**{step.name: getattr(self, step.name) for step in fields(Steps)})


def report_of(command: list[str], environment: dict[str, str] | None = None) -> Report:
    """Exit status 1, a missed tolerance, still has a report."""
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=os.environ | (environment or {})
    )
    try:
        if result.returncode in (0, 1):
            return dict(json.JSONDecoder().raw_decode(result.stdout, result.stdout.index("{\n"))[0])
    except ValueError:
        pass
    raise StudyError(f"{shlex.join(command)} failed with status {result.returncode}:\n{result.stderr[-2000:]}")


def default_launcher(kaon: Path, shares_cores: bool) -> str:
    is_open_mpi = "Open MPI" in report_of([str(kaon), "info", "--json"])["mpi"]
    if shares_cores:
        sharing = " --oversubscribe --mca mpi_yield_when_idle 1" if is_open_mpi else ""
        return "mpirun -n {ranks}" + sharing
    return "mpirun -n {ranks} " + ("--map-by slot:PE={threads}" if is_open_mpi else "-bind-to core:{threads}")


def launched(launcher: str, ranks: int, threads: int, words: list[object]) -> list[str]:
    """The command that runs the program's `words` for a JSON report."""
    start = [word.replace("{ranks}", str(ranks)).replace("{threads}", str(threads)) for word in shlex.split(launcher)]
    return [*start, *map(str, [*words, "--threads", threads, "--json"])]


def runs_on_gpus(kaon: Path, launcher: str, ranks: int, threads: int) -> bool:
    return report_of(launched(launcher, ranks, threads, [kaon, "info"]))["backend"] not in ("openmp", "serial")


def measure(kaon: Path, launcher: str, point: Point, scratch: Path) -> Record:
    workload = WORKLOADS[point.job]
    command = launched(launcher, point.ranks, point.threads, [kaon, *workload.arguments(point.whole_size, scratch)])
    environment = {"OMP_NUM_THREADS": str(point.threads)}
    if point.mode == "count":
        command.append("--profile")
        # A CPU then copies its messages as a GPU does whose MPI cannot read its memory.
        environment["KAON_GPU_AWARE_MPI"] = os.environ.get("KAON_GPU_AWARE_MPI", "0")
    try:
        report = report_of(command, environment)
        written = scratch.stat().st_size if scratch.exists() else 0
    finally:
        scratch.unlink(missing_ok=True)
    if (report["ranks"], report["threads"]) != (point.ranks, point.kernel_threads):
        raise StudyError(
            f"{shlex.join(command)} ran on {report['ranks']} ranks of {report['threads']} threads, not {point.ranks} "
            f"of {point.kernel_threads}. The launcher must suit Kaon's MPI, and threads need a back end that has them."
        )
    if point.job == "multigrid" and not report["converged"]:
        raise StudyError(f"{shlex.join(command)} did not converge: {report['message']}")
    work = workload.work(point.whole_size, report)
    return Record(point, work, workload.seconds(report), **asdict(Steps.of(report)), written=written)


def run_missing(kaon: Path, launcher: str, points: list[Point], folder: Path) -> None:
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    for point in points:
        path = folder.resolve() / "runs" / f"{point.name}.json"
        if path.exists():
            print(f"{point.name}: kept from before", flush=True)
            continue
        record = measure(kaon, launcher, point, path.with_suffix(".lhe.gz"))
        path.with_suffix(".partial").write_text(json.dumps(asdict(record)) + "\n")
        path.with_suffix(".partial").rename(path)
        outcome = f"{record.messages} messages" if point.mode == "count" else f"{record.seconds:.3g} s"
        print(f"{point.name}: {outcome}", flush=True)


def read_records(folder: Path, *modes: str) -> list[Record]:
    records = []
    for path in sorted(folder.joinpath("runs").glob("*.json")):
        try:
            stored = json.loads(path.read_text())
            record = Record(Point(**stored.pop("point")), **stored)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise StudyError(f"{path} is not the record of a run; delete it to have it measured again") from None
        if record.point.mode in modes and record.point.job in WORKLOADS:
            records.append(record)
    return records
