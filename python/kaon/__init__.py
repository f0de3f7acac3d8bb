"""Sparse solvers, PDEs, matrix elements and events, on threads, MPI ranks and GPUs.

    result = kaon.solve(A, b)                        # SciPy sparse and NumPy
    heat = kaon.pde("plate_heat.toml")               # heat.points, heat.cells, heat.u
    values = kaon.Process("g g > t t~ g")(momenta)   # momenta[event, particle, 4]
    run = kaon.generate("e+ e- > z h", sqrt_s=250, events=1000)

docs/python.md is the manual.
"""

from . import _core, plot
from .cases import Solution, pde
from .commands import info
from .errors import Error, InputError, KaonWarning, NotConverged
from .events import Run, generate, run
from .models import Decay, Model, Particle
from .processes import Process
from .report import Report
from .solvers import Solver, SolveResult, preconditioner, solve

__version__ = _core.version

__all__ = [
    "Decay",
    "Error",
    "InputError",
    "KaonWarning",
    "Model",
    "NotConverged",
    "Particle",
    "Process",
    "Report",
    "Run",
    "Solution",
    "SolveResult",
    "Solver",
    "generate",
    "info",
    "pde",
    "plot",
    "preconditioner",
    "run",
    "solve",
]
