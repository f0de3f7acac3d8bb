"""Runs programs and summarises their rounds."""

import json
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

CHECKOUT = Path(__file__).resolve().parents[2]
PEER_PROGRAMS = Path(__file__).resolve().with_name("peer_programs")

Result = TypeVar("Result")


def output_of(command: Sequence[object], folder: Path | None = None, text_in: str = "", highest_status: int = 0) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, cwd=folder, input=text_in, capture_output=True, text=True, check=False)
    if not 0 <= result.returncode <= highest_status:
        raise subprocess.CalledProcessError(result.returncode, words, result.stdout, result.stderr)
    return result.stdout


def with_cpu_seconds(work: Callable[[], Result]) -> tuple[Result, float]:
    """With the processor time of the programs that it runs."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    result = work()
    return result, used() - before


def launcher(mpirun: object, ranks: int) -> list[object]:
    return [mpirun, "-n", ranks] if ranks > 1 else []


def stay_on_one_core() -> None:
    """Programs started from now on inherit it."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


@dataclass
class Kaon:
    path: Path

    def __call__(self, *arguments: object, ranks: int = 1, threads: int = 1) -> Any:
        """Returns the JSON report, also when a tolerance was missed."""
        command = [*launcher("mpirun", ranks), self.path.resolve(), *arguments, "--threads", threads, "--json"]
        return json.loads(output_of(command, highest_status=1))

    def timed_rate(self, process: str, *options: object, ranks: int = 1, threads: int = 1) -> Callable[[], float]:
        """A measurement of events a second that lasts about half a second."""

        def rate(events: int) -> float:
            return float(
                self("me", process, "--events", events, *options, ranks=ranks, threads=threads)["events_per_second"]
            )

        batch = 64 * ranks * threads
        events = batch * max(1, round(rate(max(batch, round(0.1 * rate(batch)))) / 2 / batch))
        return lambda: rate(events)


@dataclass
class Rates:
    """Kaon's and the other side's, round by round."""

    ours: list[float]
    theirs: list[float]

    @classmethod
    def take_turns(cls, ours: Callable[[], float], theirs: Callable[[], float], rounds: int) -> "Rates":
        pairs = [(ours(), theirs()) for _ in range(rounds)]
        return cls([pair[0] for pair in pairs], [pair[1] for pair in pairs])

    def cells(self) -> list[str]:
        ratios = [mine / other for mine, other in zip(self.ours, self.theirs, strict=True)]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        return [f"{median(self.ours):.3g}", f"{median(self.theirs):.3g}", f"{median(ratios):.2f}", spread]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def status_of_all(processes: Sequence[str], passes: Callable[[str, Path], bool]) -> int:
    """Checks each process in a temporary folder of its own, also after one has failed. Zero if all pass."""
    verdicts = []
    for process in processes:
        with tempfile.TemporaryDirectory() as folder:
            verdicts.append(passes(process, Path(folder)))
    return 0 if all(verdicts) else 1
