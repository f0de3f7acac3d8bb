"""Cross sections and unweighted events."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._held_files import HeldFile
from ._ranks import Communicator
from .commands import judge, run_command, texts_of
from .errors import InputError
from .models import FilePath, Model
from .report import Report

Events: TypeAlias = "np.recarray[Any, Any]"

# The compiled module's two tables, which hold nothing but doubles.
_HEAD = np.dtype(
    [(name, float) for name in ["count", "process", "weight", "scale", "renormalisation_scale", "alpha_s", "alpha_qed"]]
)
_PARTICLE = np.dtype(
    [
        *[(name, float) for name in ("pdg", "status", "mother")],
        ("colours", float, 2),
        ("momenta", float, 4),
        *[(name, float) for name in ("mass", "helicity", "lifetime", "jet_scale")],
    ]
)
_WHOLE = {"process", "pdg", "status", "mother", "colours", "helicity"}
_RESONANCE_STATUS = 2
_RESONANCE_FIELDS = ("pdg", "mother", "colours", "momenta", "mass")


def _event_records(arrays: dict[str, NDArray[np.float64]], weight_count: int) -> Events:
    """Les Houches lists resonances only in the events that have them, so here they stand apart from the particles."""
    heads, rows = arrays["heads"].view(_HEAD), arrays["particles"].view(_PARTICLE)
    counts = heads["count"].astype(np.int64)
    event_of = np.repeat(np.arange(len(heads)), counts)
    first_of = (np.cumsum(counts) - counts)[event_of]
    is_resonance = rows["status"] == _RESONANCE_STATUS
    earlier = np.cumsum(is_resonance) - is_resonance
    resonances_before = earlier - earlier[first_of]
    place = np.where(is_resonance, resonances_before, np.arange(len(rows)) - first_of - resonances_before)
    mother = first_of + np.maximum(rows["mother"].astype(np.int64) - 1, 0)
    rows["mother"] = np.where((rows["mother"] > 0) & is_resonance[mother], place[mother], -1)

    of_events = (_HEAD.names or ())[1:]
    groups = [("", ~is_resonance, _PARTICLE.names or ()), ("resonance_", is_resonance, _RESONANCE_FIELDS)]
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(of_events, ())
    shapes["weights"] = (weight_count,)
    for prefix, chosen, names in groups:
        most = int(place[chosen].max(initial=-1)) + 1
        shapes |= {prefix + name: (most, *_PARTICLE[name].shape) for name in names}
    layout = [
        (name, np.int32 if name.removeprefix("resonance_") in _WHOLE else float, shape)
        for name, shape in shapes.items()
    ]
    events = np.zeros(len(heads), np.dtype(layout, align=True))
    for name in of_events:
        events[name] = heads[name]
    events["weights"] = arrays["weights"].reshape(len(heads), weight_count)
    for prefix, chosen, names in groups:
        events[prefix + "mother"] = -1
        where = event_of[chosen], place[chosen]
        for name in names:
            events[prefix + name][where] = rows[name][chosen]
    return events.view(np.recarray)


class Run(Report):
    """A cross section and its events, with what `kaon generate --json` reports."""

    #: With its statistical error. A decay has `width_gev` and `error_gev` instead.
    cross_section_pb: float
    error_pb: float
    #: The seed with which the run can be repeated.
    seed: int
    #: The cuts in force, defaults included.
    cuts: dict[str, Any]
    _events: "Events | None" = None

    @property
    def events(self) -> Events:
        """This rank's events, as a NumPy record array. `report["events"]` is their number over all ranks.

        - For each event: `weight`, `process`, `scale`, `renormalisation_scale`, `alpha_s`, `alpha_qed`, and the
          further `weights` that `weight_labels` describes.
        - As [event, particle], the incoming particles first: `pdg`, `status` (-1 or 1), `momenta` (E px py pz),
          `mass`, `helicity`, `colours`, `lifetime`, `jet_scale`, and `mother`, which is a resonance's place or -1.
        - As [event, resonance]: `resonance_pdg`, `resonance_momenta`, `resonance_mass`, `resonance_colours` and
          `resonance_mother`.

        An event with fewer particles or resonances than others is filled up with zeros.
        """
        if self._events is None:
            raise InputError("this run kept no events; pass events=N without an output, or keep_events=True")
        return self._events


def _run(command: str, arguments: Sequence[object], comm: Communicator, keeps: bool, options: dict[str, Any]) -> Run:
    model = options.get("model")
    if isinstance(model, Model):
        for name in ("card", "complex_mass", "models"):
            if name in options:
                raise InputError(f"{name} must be given to the Model itself")
        options |= model._options
        if command == "run" and options["card"] is None:
            # A card beside the script would otherwise take the place of the model's own values.
            options["card"] = HeldFile("the model's card", model.card.encode())
        options["set"] = [*model._settings, *texts_of(options.get("set"), "set")]
        options["define"] = [*model._definitions, *texts_of(options.get("define"), "define")]
    outcome = run_command(command, arguments, options, comm, keeps, model._handle if isinstance(model, Model) else None)
    result = Run(outcome.report)
    if keeps:
        result._events = _event_records(outcome.arrays, result.weights)
    judge(result)
    return result


def generate(
    process: str | Sequence[str],
    *more: str,
    model: Model | FilePath | None = None,
    sqrt_s: float | None = None,
    events: int | None = None,
    output: FilePath | None = None,
    keep_events: bool | None = None,
    comm: Communicator = None,
    **options: Any,
) -> Run:
    """Integrates a cross section or width, and makes unweighted events, as `kaon generate` does.

    Args:
        process: In MadGraph's syntax, such as "p p > t t~ j". Several add up.
        model: A `Model`, or its name. The default is "sm".
        sqrt_s: The beams' energy in GeV.
        events: How many to make. Without it or `output`, there is only the cross section.
        output: A .lhe, .lhe.gz or .hdf5 file for the events, which then are not kept in memory.
        keep_events: Whether the result has the events as arrays, whatever the two before say.
        comm: An mpi4py communicator whose ranks share the work. Each gets some of the events.
        options: The others of `kaon generate`, with `_` for `-`, such as `pdf`, `seed`, `rtol`, `scale`, `run_card`,
            `card`, `madspin_card`, `save_grid`, or `set={"ptj": 30, "mt": 172.5}`.

    Raises:
        NotConverged: The tolerance is out of reach.
        InputError: A process, a card or an option is wrong, or the integral diverges.
    """
    keeps = events is not None and output is None if keep_events is None else keep_events
    options.update(model=model, sqrt_s=sqrt_s, events=events, output=output)
    return _run("generate", [*texts_of(process, "the process"), *more], comm, bool(keeps), options)


def run(
    script: FilePath,
    *,
    output: FilePath | None = None,
    keep_events: bool | None = None,
    comm: Communicator = None,
    **options: Any,
) -> Run:
    """Follows a MadGraph script with the cards beside it, as `kaon run` does.

    The keywords are those of `generate`, and override the cards. The run card's number of events is made, and kept as
    arrays unless there is an `output`.
    """
    keeps = output is None if keep_events is None else keep_events
    return _run("run", [script], comm, bool(keeps), options | {"output": output})
