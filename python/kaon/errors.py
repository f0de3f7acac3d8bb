"""Kaon's exceptions and warnings."""

import inspect
import warnings
from collections.abc import Iterable
from typing import Any


class Error(Exception):
    """The base of Kaon's exceptions."""


class InputError(Error, ValueError):
    """Bad usage or input, for which the program would exit with status 2."""


class NotConverged(Error, RuntimeError):
    """The work ran, but missed its tolerance. `result` is what the call would have returned."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


class KaonWarning(UserWarning):
    """A reason to doubt a result, or a departure from what was asked."""


def warn(sentences: Iterable[str]) -> None:
    """Issues each in the name of the nearest caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for sentence in sentences:
        warnings.warn(sentence.removeprefix("warning: "), KaonWarning, stacklevel=level)
