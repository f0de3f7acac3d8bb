"""Stands in for the package kaon, so that scripts can import kaon.plot from a checkout in which nothing is compiled."""

from pathlib import Path

__path__ = [str(Path(__file__).resolve().parents[1] / "python" / "kaon")]
