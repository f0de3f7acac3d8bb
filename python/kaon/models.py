"""Models of particle physics."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import NamedTuple, TypeAlias

from . import _core
from ._held_files import HeldFile
from ._jobs import wait
from ._ranks import Ranks
from .commands import text_of, texts_of
from .errors import InputError, warn

FilePath: TypeAlias = str | os.PathLike[str]


class Particle(NamedTuple):
    name: str
    pdg: int
    #: In GeV.
    mass: float
    width: float
    spin: float
    #: The dimension of its colour representation.
    colours: int
    charge: float


class Decay(NamedTuple):
    #: Their PDG codes.
    daughters: tuple[int, ...]
    width_gev: float


class Model:
    """A model with values for its parameters, for `Process`, `generate` and `run`.

    Args:
        name: "sm", "heft", or a UFO model's folder or archive, with "-RESTRICTION" if wanted. It is read now,
            and never run.
        card: An SLHA parameter card, which is read now and kept. The default is the model's own values.
        parameters: Changes to the card, such as {"mt": 172.5, "mass 25": 125, "wt": "auto"}.
        models: Folders in which to look for `name`, before those of KAON_MODELS.
        complex_mass: The complex-mass scheme, in a built-in model.
        define: Multiparticles, such as {"q": "u d s c"}.
    """

    #: Particles and antiparticles by name.
    particles: dict[str, Particle]
    #: The text of the whole parameter card, with the derived masses and widths.
    card: str
    #: The strong coupling, where a call gives none.
    alpha_s: float

    def __init__(
        self,
        name: FilePath = "sm",
        *,
        card: FilePath | None = None,
        parameters: Mapping[str, float | str] | None = None,
        models: FilePath | Sequence[FilePath] = (),
        complex_mass: bool = False,
        define: Mapping[str, str] | None = None,
    ) -> None:
        self.name = text_of(name, "the model")
        held = None if card is None else HeldFile.read(text_of(card, "card"))
        settings, definitions = texts_of(parameters, "parameters"), texts_of(define, "define")
        folders = texts_of(models, "models")
        with held.on_disk() if held else nullcontext("") as path:
            job = _core.load_model(Ranks().session, self.name, folders, bool(complex_mass), definitions, path, settings)
            report, _, self._handle = wait(job, [self.name, *folders, path])
        self.particles = {entry["name"]: Particle(**entry) for entry in report["particles"]}
        self.card, self.alpha_s = report["card"], report["alpha_s"]
        # What tells a run of this model.
        self._options = {"model": report["location"], "card": held, "complex_mass": bool(complex_mass)}
        self._settings, self._definitions = settings, definitions
        warn(sentence.replace(path, held.name) if held else sentence for sentence in report["warnings"])

    def decays(self, particle: str | int) -> list[Decay]:
        """Computes the partial widths of a particle with this name or PDG code at tree level, the largest first."""
        codes = [found.pdg for found in self.particles.values() if particle in (found.name, found.pdg)]
        if not codes:
            raise InputError(f"the model has no particle {particle!r}; it has {' '.join(self.particles)}")
        decays = wait(_core.compute_decays(self._handle, codes[0])).report["decays"]
        return [Decay(tuple(decay["daughters"]), decay["width_gev"]) for decay in decays]

    def __repr__(self) -> str:
        return f"<kaon.Model {self.name!r}, with {len(self.particles)} particles and antiparticles>"
