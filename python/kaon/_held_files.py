"""Files as they once were, for the compiled module, which reads only by name."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .errors import InputError


class HeldFile(NamedTuple):
    name: str
    contents: bytes

    @classmethod
    def read(cls, name: str) -> "HeldFile":
        try:
            return cls(name, Path(name).read_bytes())
        except OSError as error:
            raise InputError(f"cannot read '{name}': {error.strerror}") from None

    @contextmanager
    def on_disk(self) -> Iterator[str]:
        """The path of a copy. An error about it names the original."""
        with tempfile.TemporaryDirectory(prefix="kaon-") as folder:
            copy = Path(folder, Path(self.name).name)
            copy.write_bytes(self.contents)
            try:
                yield str(copy)
            except InputError as error:
                raise InputError(str(error).replace(str(copy), self.name)) from None
