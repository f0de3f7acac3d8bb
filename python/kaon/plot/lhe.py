"""Reads the weights and outgoing particles of a Les Houches event file."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .files import numbered_lines


class Particle(NamedTuple):
    pdg: int
    x: float
    y: float
    z: float
    energy: float

    @property
    def transverse(self) -> float:
        return math.hypot(self.x, self.y)

    @property
    def rapidity(self) -> float:
        forward, backward = self.energy + self.z, self.energy - self.z
        return math.log(forward / backward) / 2 if min(forward, backward) > 0 else math.nan

    @property
    def cosine(self) -> float:
        length = math.hypot(self.x, self.y, self.z)
        return self.z / length if length > 0 else math.nan


class Event(NamedTuple):
    weight: float
    outgoing: list[Particle]
    scale: float


def mass_of(particles: Iterable[Particle]) -> float:
    _, x, y, z, energy = (sum(column) for column in zip(*particles, strict=True))
    return math.sqrt(max(energy**2 - x**2 - y**2 - z**2, 0))


class EventFile:
    """Iterating reads the events one by one. `total` is the cross section or width once the first has been read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.total = math.nan
        self.is_decay = False

    def __iter__(self) -> Iterator[Event]:
        lines = numbered_lines(self.path)
        for _, line in lines:
            tag = line.partition(">")[0].split(maxsplit=1)[:1]
            if tag == ["<init"]:
                beams = self._numbers(lines, 10)
                self.is_decay = beams[1] == 0
                self.total = sum(self._numbers(lines, 4)[0] for _ in range(int(beams[9])))
            elif tag == ["<event"]:
                head = self._numbers(lines, 6)
                rows = [self._numbers(lines, 13) for _ in range(int(head[0]))]
                yield Event(head[2], [Particle(int(row[0]), *row[6:10]) for row in rows if row[1] == 1], head[3])
            elif tag == ["</LesHouchesEvents"] and not math.isnan(self.total):
                return
        problem = "is no Les Houches file: it has no <init>" if math.isnan(self.total) else "is cut short"
        raise InputError(f"{self.path} {problem}")

    def _numbers(self, lines: Iterator[tuple[int, str]], count: int) -> list[float]:
        for number, line in lines:
            if line.startswith("#"):
                continue
            try:
                values = [float(word) for word in line.lower().replace("d", "e").split()[:count]]
            except ValueError:
                values = []
            if len(values) < count or not math.isfinite(sum(values)):
                raise InputError(f"{self.path}, line {number}: expected {count} numbers: {line[:60]!r}")
            return values
        raise InputError(f"{self.path} is cut short")
