"""Waits for the compiled module's jobs, which run on a thread of their own."""

import atexit
import json
import re
import select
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
_FLAG = re.compile(rf"(?<![^\s(])--(?:(pc|method) ({_CHOICES})\b|([a-z][a-z-]*))")

atexit.register(_core.close)


class Outcome(NamedTuple):
    report: dict[str, Any]
    arrays: dict[str, NDArray[np.float64]]
    made: _core.Handle


def with_keywords(message: str) -> str:
    """The program's `--max-iterations` is `max_iterations` here, and its `--pc auto` is `pc="auto"`."""
    message = re.sub(r"(?<= )-o\b", "--output", message)
    return _FLAG.sub(lambda flag: f'{flag[1]}="{flag[2]}"' if flag[1] else flag[3].replace("-", "_"), message)


def wait(job: _core.Job) -> Outcome:
    """Other threads and signal handlers run meanwhile. An exception from a handler gives the job up."""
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
        raise InputError(with_keywords(str(error))) from None
    finally:
        # A traceback would keep the job, and with it the caller's arrays.
        del job
    report = json.loads(text)
    for key in ("message", "summary"):
        if key in report:
            report[key] = with_keywords(report[key])
    for key in ("warnings", "notes"):
        if key in report:
            report[key] = [with_keywords(sentence) for sentence in report[key]]
    return Outcome(report, arrays, made)
