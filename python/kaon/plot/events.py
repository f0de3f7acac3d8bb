"""Distributions from Les Houches event files: each particle's pT and rapidity, the first one's angle, and masses."""

import itertools
import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from .files import labels_of
from .lhe import EventFile, Particle, mass_of

# In the order of the panels. Flavours that a multiparticle sums over share a name.
NAMES = {6: "t", -6: "t~", 24: "w+", -24: "w-", 23: "z", 25: "h", 5: "b", -5: "b~", 15: "ta-", -15: "ta+", 11: "l-"}
NAMES |= {13: "l-", -11: "l+", -13: "l+", 12: "vl", 14: "vl", 16: "vl", -12: "vl~", -14: "vl~", -16: "vl~", 22: "a"}
NAMES |= dict.fromkeys([21, 1, 2, 3, 4, -1, -2, -3, -4], "j")
ORDER = {name: place for place, name in enumerate(NAMES.values())}
MOST_PANELS = 24


def named(outgoing: list[Particle]) -> Iterator[tuple[str, Particle]]:
    """Particles of one name are numbered from the hardest."""
    by_name = defaultdict(list)
    for particle in sorted(outgoing, key=lambda particle: -particle.transverse):
        by_name[NAMES.get(particle.pdg, str(particle.pdg))].append(particle)
    for name in sorted(by_name, key=lambda name: (ORDER.get(name, -1), name)):
        for rank, particle in enumerate(by_name[name], 1):
            yield name + (str(rank) if len(by_name[name]) > 1 else ""), particle


def observables(outgoing: list[Particle]) -> dict[str, float]:
    particles = list(named(outgoing))
    values = {f"cos({name})": particle.cosine for name, particle in particles[:1]}
    for name, particle in particles:
        values |= {f"pt({name})": particle.transverse, f"y({name})": particle.rapidity}
    if len(particles) > 2:
        values["m(all)"] = mass_of(outgoing)
    for (first, p), (second, q) in itertools.combinations(particles, 2):
        values[f"m({first} {second})"] = mass_of([p, q])
    return values


class Sample:
    """A file's values and weights by observable."""

    def __init__(self, path: Path) -> None:
        file = EventFile(path)
        self.pairs: dict[str, array[float]] = defaultdict(lambda: array("d"))
        weights = 0.0
        for event in file:
            weights += event.weight
            for name, value in observables(event.outgoing).items():
                if math.isfinite(value):
                    self.pairs[name].extend((value, event.weight))
        if weights == 0:
            raise InputError(f"{path} has no events with weight")
        self.scale = file.total / weights
        self.unit = "GeV" if file.is_decay else "pb"

    def column(self, name: str, index: int) -> np.ndarray:
        return np.array(self.pairs.get(name, []))[index::2]


def draw_panel(axes: Axes, name: str, samples: dict[str, Sample], bins: int) -> None:
    in_gev = name.startswith(("pt", "m"))
    values = np.concatenate([sample.column(name, 0) for sample in samples.values()])
    # A few far outliers would leave the rest in the first bin.
    edges = np.linspace(values.min(), np.quantile(values, 0.999) if in_gev else values.max(), bins + 1)
    if edges[-1] - edges[0] < 1e-6 * (1 + abs(edges[0])):
        edges = edges[0] + np.linspace(-1, 1, 2 * (bins // 2) + 2)
    for label, sample in samples.items():
        found, weights = sample.column(name, 0), sample.column(name, 1) * sample.scale / (edges[1] - edges[0])
        heights = np.histogram(found, edges, weights=weights)[0]
        errors = np.sqrt(np.histogram(found, edges, weights=weights**2)[0])
        # A bar that reached zero would have no end on a logarithmic axis.
        errors = np.array([np.minimum(errors, 0.8 * abs(heights)) if in_gev else errors, errors])
        steps = axes.stairs(heights, edges, label=label)
        axes.errorbar((edges[1:] + edges[:-1]) / 2, heights, errors, fmt="none", color=steps.get_edgecolor(), lw=0.7)
    unit = next(iter(samples.values())).unit
    axes.set(xlabel=name + (" [GeV]" if in_gev else ""), ylabel=unit + (" / GeV" if in_gev else ""))
    axes.set_yscale("log" if in_gev else "linear")


def draw(files: Sequence[Path], bins: int, only: Sequence[str]) -> Figure:
    if not 1 <= bins <= 10000:
        raise InputError(f"the number of bins must be from 1 to 10000, not {bins}")
    samples = {label: Sample(path) for label, path in zip(labels_of(files), files, strict=True)}
    known = list(dict.fromkeys(name for sample in samples.values() for name in sample.pairs))
    names = only or known[:MOST_PANELS]
    for name in names:
        if name not in known:
            raise InputError(f"unknown panel {name!r}; the choices are {', '.join(known)}")
    if not names:
        raise InputError("the events have no outgoing particles")
    columns = min(math.ceil(math.sqrt(len(names))), 4)
    rows = math.ceil(len(names) / columns)
    figure = Figure(figsize=(4.2 * columns, 3.1 * rows), layout="constrained")
    for index, name in enumerate(names, 1):
        draw_panel(figure.add_subplot(rows, columns, index), name, samples, bins)
    figure.axes[0].legend(fontsize="small")
    return figure
