"""The MPI ranks that share a piece of work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

from . import _core
from ._jobs import wait
from .errors import InputError

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Communicator: TypeAlias = "Intracomm | None"


def _fortran_handle(comm: "Intracomm") -> int:
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(comm, mpi.Intracomm):
        raise TypeError(f"comm must be an intracommunicator of mpi4py, not {type(comm).__name__}")
    theirs, ours = (
        text.strip("\0").splitlines()[0].partition(",")[0] for text in (mpi.Get_library_version(), _core.mpi_library())
    )
    if theirs != ours:
        raise InputError(f"mpi4py runs on {theirs}, but Kaon was built for {ours}")
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise InputError("comm was given, but MPI is not running")
    if comm == mpi.COMM_NULL:
        raise InputError("comm is the null communicator")
    return int(comm.py2f())


class Ranks:
    """Those of a communicator, or this process alone. Making one is collective."""

    def __init__(self, comm: Communicator = None) -> None:
        report = wait(_core.open_session(None if comm is None else _fortran_handle(comm))).report
        self.session: int = report["session"]
        self.size: int = report["size"]

    @contextmanager
    def agreeing(self) -> Iterator[dict[str, object]]:
        """Around the checks of a collective call's arguments, since the others would wait for a rank that raised alone.

        What the block enters in the dictionary must be the same on all ranks.
        """
        common: dict[str, object] = {}
        if self.size == 1:
            yield common
            return
        try:
            yield common
        except Exception as error:
            try:
                wait(_core.agree(self.session, ascii(error), ""))
            except InputError:
                raise error from None
        wait(_core.agree(self.session, "", ascii(common)))
