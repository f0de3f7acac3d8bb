"""Partial differential equations, from case files."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._ranks import Communicator
from .commands import judge, run_command
from .report import Report

# From VTK's numbers to meshio's names.
_CELL_TYPES = {3: "line", 5: "triangle", 9: "quad", 10: "tetra", 12: "hexahedron", 22: "triangle6", 24: "tetra10"}


class Solution(Report):
    """A case's solution as its .vtu file would have it, with what `kaon pde --json` reports.

    On several ranks, each has its own cells and their points. A failed run has no arrays.
    """

    #: As [point, x y z].
    points: NDArray[np.float64]
    #: As [cell, corner], in VTK's order. `report["cells"]` is the number of a mesh's cells over all ranks.
    cells: NDArray[np.int64]
    #: meshio's name, such as "triangle" or "tetra10".
    cell_type: str
    #: Each cell's region, or None if the mesh has none.
    regions: NDArray[np.int64] | None
    #: By name, as [point] or [point, component]. Each is an attribute too, such as `u` or `density`.
    fields: dict[str, NDArray[np.float64]]
    #: For each of the last points, which are copies of other ranks', its number among all ranks' own points.
    ghosts: NDArray[np.int64]
    converged: bool
    unknowns: int

    def _take(self, arrays: dict[str, NDArray[np.float64]]) -> None:
        cell_type, corners = arrays["cell_kind"].astype(int)
        self.points = arrays["points"].reshape(-1, 3)
        self.cells = arrays["cells"].astype(np.int64).reshape(-1, corners)
        self.cell_type = _CELL_TYPES[cell_type]
        self.ghosts = arrays["ghosts"].astype(np.int64)
        self.regions = arrays["regions"].astype(np.int64) if "regions" in arrays else None
        self.fields = {}
        for key, values in arrays.items():
            if key.startswith("field "):
                _, components, name = key.split()
                self.fields[name] = values if components == "1" else values.reshape(-1, int(components))
        vars(self).update(self.fields)


def pde(case: str | os.PathLike[str], *, comm: Communicator = None, **options: Any) -> Solution:
    """Solves a case file, or a built-in case such as "bratu", as `kaon pde` does.

    Args:
        case: A TOML file, or the name of a built-in case.
        comm: An mpi4py communicator whose ranks share the work.
        options: Those of `kaon pde`, with `_` for `-`, such as `order=2`, `refine=1`, `grid=(65, 65)`,
            `mesh="part.msh"`, `end_time=0.5`, `set={"k": 3}` for the case's definitions, or `output="u.vtu"`.

    Raises:
        NotConverged: No solution was found.
        InputError: The case, its mesh or an option is wrong.
    """
    if isinstance(options.get("grid"), list | tuple):
        options["grid"] = "x".join(str(points) for points in options["grid"])
    outcome = run_command("pde", [case], options, comm, keeps=True)
    solution = Solution(outcome.report)
    if solution.converged:
        solution._take(outcome.arrays)
    judge(solution)
    return solution
