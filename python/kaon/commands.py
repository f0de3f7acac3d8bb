"""Runs the program's commands within this process, with keywords for their options."""

import hashlib
import numbers
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import numpy as np

from . import _core
from ._held_files import HeldFile
from ._jobs import Outcome, wait
from ._ranks import Communicator, Ranks
from .errors import InputError, NotConverged, warn
from .report import Report

_WITHOUT_KEYWORD = {"threads": "set OMP_NUM_THREADS before the first call", "json": "the result's `report` has it"}


def text_of(value: object, name: str) -> str:
    """One value as the command line would have it."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Real):
        return str(int(value)) if isinstance(value, numbers.Integral) else repr(float(value))
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a number, a text or a path, not {type(value).__name__}")
    text = os.fsdecode(value)
    if "\0" in text:
        raise InputError(f"{name} has a null character")
    return text


def texts_of(values: object, name: str) -> list[str]:
    """The values of an option that may be repeated. A dictionary's are KEY=VALUE."""
    if isinstance(values, Mapping):
        return [f"{text_of(key, name)}={text_of(value, f'{name}[{key!r}]')}" for key, value in values.items()]
    if isinstance(values, list | tuple):
        return [text_of(value, name) for value in values]
    return [] if values is None else [text_of(values, name)]


def _option_words(options: Mapping[str, object]) -> list[str]:
    words = []
    for name, values in options.items():
        if name in _WITHOUT_KEYWORD or not re.fullmatch(r"[a-z_]+", name):
            raise InputError(f"there is no keyword {name!r}; {_WITHOUT_KEYWORD.get(name, 'see help(kaon)')}")
        for text in texts_of(values, name):
            if not text:
                raise InputError(f"{name} needs a value that is not empty")
            words.append(f"--{name.replace('_', '-')}={text}")
    return words


def run_command(
    command: str,
    arguments: Sequence[object],
    options: Mapping[str, object],
    comm: Communicator,
    keeps: bool,
    model: _core.Handle | None = None,
) -> Outcome:
    """If it `keeps` them, the outcome has this rank's events or solution as arrays.

    `model` is the one that the options name, as it was read earlier.
    """
    ranks = Ranks(comm)
    held = {name: value for name, value in options.items() if isinstance(value, HeldFile)}
    with ExitStack() as copies:
        with ranks.agreeing() as common:
            texts = [text_of(argument, f"the argument of {command}") for argument in arguments]
            # A file's name must not be taken for an option.
            words = [command, *("./" + text if text.startswith("-") else text for text in texts)]
            flags = _option_words({name: value for name, value in options.items() if name not in held})
            # Each rank has its own copies, so they are compared by what they hold.
            digests = {name: hashlib.sha256(file.contents).hexdigest() for name, file in held.items()}
            common.update(command=words + flags, files=digests, keeps=keeps)
            paths = {name: copies.enter_context(file.on_disk()) for name, file in held.items()}
            flags += _option_words(paths)
        job = _core.run_command(ranks.session, [os.fsencode(word) for word in words + flags], model, keeps)
        outcome = wait(job, [*texts, *(flag.partition("=")[2] for flag in flags)])
    for name, path in paths.items():
        outcome.report["warnings"] = [text.replace(path, held[name].name) for text in outcome.report["warnings"]]
    return outcome


def judge(result: Report) -> None:
    """Issues a command's warnings, and raises where the program would exit with status 1."""
    status = result.report.pop("status")
    failure = result.report.get("message", " ".join(result.warnings)) if status != 0 else None
    warn(sentence for sentence in result.warnings if sentence != failure)
    if failure is not None:
        raise NotConverged(failure, result)


def info(*, comm: Communicator = None) -> Report:
    """As `kaon info`: the versions, the back end, the optional libraries, and each rank's cores and device."""
    result = Report(run_command("info", [], {}, comm, keeps=False).report)
    judge(result)
    return result
