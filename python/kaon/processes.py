"""Matrix elements at tree level."""

import math
import operator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, Library, library_of, numbers_in
from ._jobs import wait
from .commands import text_of
from .errors import InputError, warn
from .models import FilePath, Model, Particle


def _warn_of_poles(events: int) -> None:
    if events:
        warn([f"{events} events lie on a pole or overflow, and their values are not finite"])


class Process:
    """A process's squared amplitude, compiled once and then called with any number of events.

    It is summed over helicities and colours, averaged over the initial ones, and divided by the permutations of
    identical outgoing particles, as in MadGraph. Nothing here communicates, so each rank may have its own events.

    Args:
        process: In MadGraph's syntax and without multiparticles, such as "u u~ > z g, z > e+ e-".
        model: A `Model`, or its name.
        precision: "double", or "mixed", which is faster for large processes and less accurate.
        model_options: For `Model`, such as `card` or `parameters`.
    """

    #: The process as Kaon read it.
    name: str
    #: In the order of the momenta. The products of a decay take their parent's place.
    particles: tuple[Particle, ...]
    #: How many of the first particles are incoming.
    incoming: int
    model: Model

    def __init__(
        self, process: str, model: Model | FilePath = "sm", *, precision: str = "double", **model_options: Any
    ) -> None:
        if isinstance(model, Model) and model_options:
            raise InputError(f"{', '.join(model_options)} must be given to the Model itself")
        self.model = model if isinstance(model, Model) else Model(model, **model_options)
        texts = text_of(process, "the process"), text_of(precision, "precision")
        report, _, self._handle = wait(_core.make_process(self.model._handle, *texts))
        self.name, self.incoming = report["name"], report["incoming"]
        self.particles = tuple(Particle(**entry) for entry in report["particles"])
        self._event_shape = (len(self.particles), 4)

    def __call__(self, momenta: Array, alpha_s: Array | None = None) -> Array:
        """Each event's value in GeV^(8 - 2 particles), in an array of the library that the momenta came from.

        Args:
            momenta: As [event, particle, E px py pz] in GeV. One event needs no first axis, and there may be several.
                Rounded momenta are put back on shell where that matters.
            alpha_s: The strong coupling of each event, or of all. The default is the model's.

        Raises:
            InputError: An event is off shell, unconserved or not finite.
        """
        library, events, momenta, alpha_s = self._checked(momenta, alpha_s)
        values = library.packed(library.zeros(math.prod(events)))
        wait(_core.evaluate(self._handle, momenta, alpha_s, values))
        if not math.isfinite(values.sum()):
            _warn_of_poles(int((~library.module.isfinite(values)).sum()))
        return values.reshape(events)[()]

    def by_helicity(self, momenta: Array, alpha_s: Array | None = None) -> Array:
        """The values as [event, combination], for the combinations of `helicities`. They add up to those of a call."""
        library, events, momenta, alpha_s = self._checked(momenta, alpha_s)
        values = np.zeros((*events, len(self.helicities)))
        wait(_core.evaluate_helicities(self._handle, momenta, alpha_s, values))
        _warn_of_poles(int((~np.isfinite(values.sum(axis=-1))).sum()))
        return numbers_in(library, values, "values")

    @cached_property
    def helicities(self) -> NDArray[np.int64]:
        """As [combination, particle]. A fermion's is doubled, so that 1 stands for 1/2."""
        helicities = wait(_core.list_helicities(self._handle)).arrays["helicities"].astype(np.int64)
        helicities.flags.writeable = False
        return helicities.reshape(-1, self._event_shape[0])

    def random_momenta(self, events: int, sqrt_s: float = 1500, seed: int = 1) -> NDArray[np.float64]:
        """Points of flat phase space for tests and timings: those of `kaon me`, as [event, particle, E px py pz]."""
        if operator.index(events) < 0 or not 0 <= operator.index(seed) < 2**63 or not math.isfinite(sqrt_s):
            raise InputError("events and seed must not be negative, and sqrt_s must be finite")
        momenta = np.empty((events, *self._event_shape))
        wait(_core.draw_momenta(self._handle, float(sqrt_s), int(seed), momenta))
        return momenta

    def _checked(self, momenta: Array, alpha_s: Array | None) -> tuple[Library, tuple[int, ...], Array, Array | None]:
        library = library_of(momenta)
        momenta = library.real_numbers(momenta, "momenta")
        shape = tuple(momenta.shape)
        events = shape[:-2]
        if shape[-2:] != self._event_shape:
            raise InputError(
                f"momenta for {self.name} must have the shape (events, {len(self.particles)}, 4), not {shape}"
            )
        if alpha_s is not None:
            alpha_s = library.real_numbers(numbers_in(library, alpha_s, "alpha_s"), "alpha_s")
            if tuple(alpha_s.shape) not in (events, ()):
                raise InputError(f"alpha_s must be one number or have the shape {events}, not {tuple(alpha_s.shape)}")
            if not ((alpha_s >= 0) & (alpha_s < math.inf)).all():
                raise InputError("alpha_s must be finite, and not negative")
            alpha_s = library.packed(library.module.broadcast_to(alpha_s, events).reshape(-1))
        return library, events, library.packed(momenta), alpha_s

    def __repr__(self) -> str:
        return f"<kaon.Process {self.name!r} in {self.model.name!r}>"
