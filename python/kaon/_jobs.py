"""Waits for the compiled module's jobs, which run on a thread of their own."""

import atexit
import json
import re
import select
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from .errors import InputError

# Not every interruption wakes a system call; IDLE's does not.
_MILLISECONDS_BETWEEN_LOOKS = 100
# After Ctrl-C. A job that needs longer ends in the background, and the next one waits for it.
_MILLISECONDS_TO_STOP = 1000

_CHOICES = "auto|none|jacobi|chebyshev|ilu|amg|block|maxwell|direct|cg|pipecg|gmres|bicgstab|minres"
# A flag is a word of its own, unlike the start of `--a/b` or `--a.lhe`. Those of mpirun are no keywords.
_FLAG = (
    rf"(?<![^\s(])(?:--(?P<option>pc|method) (?P<choice>{_CHOICES})|--(?!bind-to|map-by)(?P<name>[a-z][a-z-]*)"
    r"|(?<=without )(?P<output>-o))(?==|[.,;:)]*(?:\s|$))"
)
_QUOTED = r"(?<![^\s(])'[^'\n]*'(?!\w)"

atexit.register(_core.close)


class Outcome(NamedTuple):
    report: dict[str, Any]
    arrays: dict[str, NDArray[np.float64]]
    made: _core.Handle


def _keyword_for(found: re.Match[str]) -> str:
    if found["option"]:
        return f'{found["option"]}="{found["choice"]}"'
    if found["name"]:
        return found["name"].replace("-", "_")
    return "output" if found["output"] else found[0]


def with_keywords(message: str, given: Sequence[str]) -> str:
    """The program's `--max-iterations` is `max_iterations` here, and its `--pc auto` is `pc="auto"`.

    Quotations, and the texts that the user has `given`, stay as they are.
    """
    kept = [re.escape(text) for text in sorted(given, key=len, reverse=True) if re.search("--[a-z]|-o", text)]
    return re.sub("|".join([*kept, _QUOTED, _FLAG]), _keyword_for, message)


def wait(job: _core.Job, given: Sequence[str] = ()) -> Outcome:
    """Other threads and signal handlers run meanwhile. An exception from a handler gives the job up.

    `given` has the user's paths, which the job's messages may repeat.
    """
    ending = select.poll()
    ending.register(job, select.POLLIN)
    try:
        while not ending.poll(_MILLISECONDS_BETWEEN_LOOKS):
            pass
    except BaseException:
        job.give_up()
        ending.poll(_MILLISECONDS_TO_STOP)
        raise
    try:
        text, arrays, made = job.results()
    except InputError as error:
        raise InputError(with_keywords(str(error), given)) from None
    finally:
        # A traceback would keep the job, and with it the caller's arrays.
        del job
    report = json.loads(text)
    for key in ("message", "summary"):
        if key in report:
            report[key] = with_keywords(report[key], given)
    for key in ("warnings", "notes"):
        if key in report:
            report[key] = [with_keywords(sentence, given) for sentence in report[key]]
    return Outcome(report, arrays, made)
