"""Sparse linear systems."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, library_of, numbers_in
from ._jobs import Outcome, wait
from ._matrices import Hints, Matrix, Rows, rows_of, take_hints
from ._ranks import Communicator, Ranks
from .commands import text_of
from .errors import InputError, NotConverged, warn
from .report import Report

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator


class SolveResult(Report):
    """The solution, with what `kaon solve --json` reports of it."""

    #: Of the shape and the array library of b. After a failure it is the last iterate.
    x: Array
    converged: bool
    #: Over all methods that were tried, and all right-hand sides.
    iterations: int
    #: |b - A x| / |b|, recomputed; the largest of any right-hand side.
    relative_residual: float
    #: The relative residual at the start and after each iteration. Right-hand sides follow each other.
    history: NDArray[np.float64]
    #: "converged", or why the solve ended without.
    reason: str
    #: The Krylov method and the preconditioner that were used in the end.
    method: str
    pc: str
    #: The whole tree of options that was used, which the keyword `solver` takes.
    solver: dict[str, Any]


def _named_values(tree: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        name = prefix + str(key).replace("_", "-")
        if isinstance(value, Mapping):
            yield from _named_values(value, name + ".")
        elif value is not None:
            yield name, text_of(value, name)


class _System:
    """A matrix and a solver's keywords, as the compiled module takes them."""

    def __init__(self, matrix: Matrix, options: dict[str, Any], common: dict[str, object]) -> None:
        self.rows: Rows = rows_of(matrix, "A")
        self.hints: Hints = take_hints(options, self.rows.row_count)
        tree = options.pop("solver", None)
        if isinstance(tree, Mapping):
            self.options = ("", [*_named_values(tree), *_named_values(options)])
        else:
            self.options = ("" if tree is None else text_of(os.fspath(tree), "solver"), [*_named_values(options)])
        block_size, *tables, gradient = self.hints
        common.update(complex=self.rows.imaginary is not None, columns=self.rows.column_count, options=self.options)
        common["hints"] = block_size, [len(table) for table in tables], gradient and gradient.column_count


class _Vectors:
    """Right-hand sides and solutions as [column][part][row]. A real matrix takes each part for a column."""

    def __init__(self, b: Array, x0: Array | None, rows: int, has_complex_matrix: bool) -> None:
        library = self.library = library_of(b)
        b = library.numbers(b, "b")
        self.shape = tuple(b.shape)
        if b.ndim not in (1, 2) or self.shape[0] != rows or 0 in self.shape[1:]:
            raise InputError(f"b must have the shape ({rows},) or ({rows}, columns), not {self.shape}")
        self.columns: int = self.shape[1] if b.ndim == 2 else 1
        self.is_complex = has_complex_matrix or library.is_complex(b)
        self.solves = self.columns * (2 if self.is_complex and not has_complex_matrix else 1)
        self.b = library.packed(self._parts_of(b) if self.is_complex else b.reshape(rows, self.columns).T)
        if x0 is None:
            self.x = library.packed(library.zeros(*self.b.shape))
            return
        x0 = numbers_in(library, x0, "x0")
        if tuple(x0.shape) not in (self.shape, (rows,)):
            raise InputError(f"x0 must have the shape of b, {self.shape}, not {tuple(x0.shape)}")
        if library.is_complex(x0) and not self.is_complex:
            raise InputError("x0 is complex, but the system is real")
        self.x = library.packed(self._parts_of(x0))

    def _parts_of(self, vectors: Array) -> Array:
        parts = self.library.zeros(self.columns, 2 if self.is_complex else 1, self.shape[0])
        by_column = vectors.T if vectors.ndim == 2 else vectors
        parts[:, 0] = by_column.real
        if self.library.is_complex(vectors):
            parts[:, 1] = by_column.imag
        return parts

    def solution(self) -> Array:
        by_column = self.x[:, 0] + 1j * self.x[:, 1] if self.is_complex else self.x.reshape(self.columns, self.shape[0])
        return by_column.T if len(self.shape) == 2 else by_column[0]


def _result_of(outcome: Outcome, vectors: _Vectors) -> SolveResult:
    result = SolveResult(outcome.report)
    result.x, result.history = vectors.solution(), outcome.arrays["history"]
    warn(sentence for sentence in result.warnings if sentence != result.message)
    if not result.converged:
        raise NotConverged(result.message, result)
    return result


def solve(A: Matrix, b: Array, x0: Array | None = None, *, comm: Communicator = None, **options: Any) -> SolveResult:
    """Solves A x = b. Kaon inspects the matrix, chooses a method, and moves on to stronger ones if that stalls.

    Args:
        A: A square matrix, real or complex, in any sparse format of SciPy, CuPy or PyTorch. CSR is used where it lies.
        b: A vector, or several as columns.
        x0: The starting guess, which is left as it is. The default is zero.
        comm: An mpi4py communicator. Each rank then gives the next rows of A, with global column numbers, and the same
            rows of b, and gets those of x.
        options: Those of `kaon solve`, and the hints:

            - `rtol` (1e-8), `atol` (0) and `max_iterations` (20000);
            - `method`: "auto", "cg", "pipecg", "gmres", "bicgstab" or "minres";
            - `pc`: "auto", "none", "jacobi", "chebyshev", "ilu", "amg", "block", "maxwell" or "direct";
            - `restart`, `fill`, `overlap`, `repartition`, `complement`, and inner solvers as in `primal={"pc": "amg"}`;
            - `solver`: a whole tree of options, as a TOML file or a dictionary, which the others override;
            - `block_size`, `coordinates[node, axis]`, `near_null_space[row, vector]`, `fields[row]`, and for edge
              elements the sparse `gradient[edge, node]`.

    Raises:
        NotConverged: The recomputed residual misses the tolerance. The exception's `result` has the last iterate.
        InputError: A shape, a value or an option is wrong.
    """
    ranks = Ranks(comm)
    with ranks.agreeing() as common:
        system = _System(A, options, common)
        vectors = _Vectors(b, x0, system.rows.row_count, system.rows.imaginary is not None)
        common["solves"] = vectors.solves
    arguments = system.rows, system.options, system.hints, vectors.solves, vectors.b, vectors.x
    return _result_of(wait(_core.solve_once(ranks.session, *arguments), [system.options[0]]), vectors)


class Solver:
    """One set-up for many right-hand sides, and for matrices whose values change.

    It takes the arguments of `solve`, and keeps its own copy of the matrix. With `comm`, all methods are collective.
    """

    def __init__(self, A: Matrix, *, comm: Communicator = None, **options: Any) -> None:
        self._set_up(A, comm, options, only_preconditions=False)

    def _set_up(self, A: Matrix, comm: Communicator, options: dict[str, Any], only_preconditions: bool) -> None:
        self._ranks = Ranks(comm)
        with self._ranks.agreeing() as common:
            system = _System(A, options, common)
        arguments = system.rows, system.options, system.hints, only_preconditions
        report, _, self._handle = wait(_core.make_solver(self._ranks.session, *arguments), [system.options[0]])
        self._is_complex = system.rows.imaginary is not None
        self._shape = (system.rows.row_count, system.rows.column_count)
        warn(report["warnings"])

    @property
    def shape(self) -> tuple[int, int]:
        """That of the matrix, or of this rank's rows."""
        return self._shape

    def solve(self, b: Array, x0: Array | None = None) -> SolveResult:
        """As `kaon.solve`."""
        vectors = self._vectors_of(b, x0)
        return _result_of(wait(_core.solve(self._handle, vectors.solves, vectors.b, vectors.x)), vectors)

    def set_values(self, A: Matrix) -> bool:
        """Takes another matrix of the same shape, and tells whether the set-up was reused.

        It is if the entries stand in the same places and order. Multigrid then keeps its aggregates.
        """
        with self._ranks.agreeing() as common:
            rows = rows_of(A, "A")
            if (rows.row_count, rows.column_count) != self._shape:
                raise InputError(f"A has the shape {rows.row_count, rows.column_count}, not {self._shape} as before")
            if rows.imaginary is not None and not self._is_complex:
                raise InputError("A is complex, but the solver was made for a real matrix")
            common["complex"] = rows.imaginary is not None
        return bool(wait(_core.set_values(self._handle, rows)).report["reused"])

    def precondition(self, r: Array) -> Array:
        """Applies the preconditioner once, which gives about A^-1 r. It is the same linear map at each call.

        The solver's own need not be, so the first call sets up another, in double precision.
        """
        vectors = self._vectors_of(r, None)
        warn(wait(_core.precondition(self._handle, vectors.solves, vectors.b, vectors.x)).report["warnings"])
        return vectors.solution()

    def aspreconditioner(self) -> "LinearOperator[Any]":
        """`precondition` as the operator `M` of scipy.sparse.linalg's solvers. It follows `set_values`."""
        from scipy.sparse.linalg import LinearOperator

        if self._ranks.size > 1:
            raise InputError("SciPy's solvers work on one rank; call precondition() from a distributed method")
        kind = complex if self._is_complex else float
        return LinearOperator(self._shape, matvec=self.precondition, matmat=self.precondition, dtype=kind)

    def _vectors_of(self, b: Array, x0: Array | None) -> _Vectors:
        with self._ranks.agreeing() as common:
            vectors = _Vectors(b, x0, self._shape[0], self._is_complex)
            common["solves"] = vectors.solves
        return vectors


def preconditioner(A: Matrix, **options: Any) -> "LinearOperator[Any]":
    """`Solver(A, **options).aspreconditioner()`, without the time and the memory for the solver itself.

    `method` names SciPy's method. With "cg" or "minres" the operator is symmetric and definite, as those need.
    """
    solver = Solver.__new__(Solver)
    solver._set_up(A, None, options, only_preconditions=True)
    return solver.aspreconditioner()
