"""Results, with the keys of the program's JSON."""

import math
from typing import Any


class Report:
    """What a command reports. Each key of its `--json` is an attribute, and `report` has them all as a dictionary."""

    #: The sentences that were also issued as KaonWarning, or that explain a failure.
    warnings: list[str]
    #: What the program would print.
    summary: str

    def __init__(self, report: dict[str, Any]) -> None:
        self.summary = report.pop("summary", "")
        self.report = report

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("report", {}):
            raise AttributeError(f"this {type(self).__name__} has no {name!r}")
        # JSON has no way to write a number that is not finite.
        return math.nan if self.report[name] is None else self.report[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.report]

    def __repr__(self) -> str:
        return "\n  ".join([f"<kaon.{type(self).__name__}>", *self.summary.splitlines()])
