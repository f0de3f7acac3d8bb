"""Sparse matrices and the hints that go with them, as the compiled module takes them."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._arrays import Array, PyTorch, is_a, library_of
from .errors import InputError

#: A sparse matrix or array of SciPy or CuPy, or a sparse tensor of PyTorch, in any format; or a dense one.
Matrix: TypeAlias = Any


class Rows(NamedTuple):
    """Compressed sparse rows."""

    offsets: Array
    columns: Array
    real: Array
    imaginary: Array | None
    column_count: int

    @property
    def row_count(self) -> int:
        return len(self.offsets) - 1


def _as_csr(matrix: Matrix, name: str) -> Matrix:
    if hasattr(matrix, "tocsr"):
        # SciPy's conversions trust indices that may have been changed since it last looked at them.
        form = getattr(matrix, "format", "")
        if form in ("csc", "bsr") and hasattr(matrix, "check_format"):
            matrix.check_format()
        elif form == "coo":
            matrix = type(matrix)((matrix.data, (matrix.row, matrix.col)), shape=matrix.shape)
        return matrix.tocsr()
    if hasattr(matrix, "matvec"):
        raise TypeError(f"{name} must have entries, from which Kaon makes a preconditioner; an operator has none")
    library = library_of(matrix)
    if isinstance(library, PyTorch):
        return matrix.to_sparse_csr()
    dense = library.on_host(library.numbers(matrix, name))
    if dense.ndim != 2:
        raise InputError(f"{name} must have two dimensions, not the shape {dense.shape}")
    from scipy.sparse import csr_matrix

    return csr_matrix(dense)


def rows_of(matrix: Matrix, name: str) -> Rows:
    if len(getattr(matrix, "shape", "mn")) != 2:
        raise InputError(f"{name} must have two dimensions, not the shape {tuple(matrix.shape)}")
    csr = _as_csr(matrix, name)
    if is_a(csr, "torch", "Tensor"):
        offsets, columns, values = csr.crow_indices(), csr.col_indices(), csr.values()
    else:
        offsets, columns, values = csr.indptr, csr.indices[: csr.nnz], csr.data[: csr.nnz]
    library = library_of(values)
    values = library.numbers(values, name)
    if len(offsets) != csr.shape[0] + 1 or values.ndim != 1:
        raise InputError(f"{name} has {len(offsets)} offsets and {tuple(values.shape)} values for {csr.shape[0]} rows")
    imaginary = library.packed(values.imag) if library.is_complex(values) else None
    offsets, columns = (library.packed(library.indices(array, name)) for array in (offsets, columns))
    return Rows(offsets, columns, library.packed(values.real), imaginary, csr.shape[1])


class Hints(NamedTuple):
    block_size: int
    near_null_space: list[Array]
    coordinates: list[Array]
    fields: list[Array]
    gradient: Rows | None


def _columns_of(table: Array | None, name: str, counts: range, rows: int | None = None) -> list[Array]:
    if table is None:
        return []
    library = library_of(table)
    array = library.real_numbers(table, name)
    shape = tuple(array.shape)
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2 or array.shape[1] not in counts or rows not in (None, array.shape[0]):
        width = f"{counts[0]} to {counts[-1]} columns" if len(counts) > 1 else "one column"
        length = "a row for each node" if rows is None else f"{rows} rows"
        raise InputError(f"{name} must have {length} and {width}, not the shape {shape}")
    return [library.packed(column) for column in array.T]


def take_hints(options: dict[str, Any], rows: int) -> Hints:
    """Removes them from a solver's keywords."""
    block_size, modes, coordinates, fields, gradient = (options.pop(name, None) for name in Hints._fields)
    if block_size is not None and not (isinstance(block_size, int | np.integer) and 1 <= block_size <= 16):
        raise InputError(f"block_size must be a whole number from 1 to 16, not {block_size!r}")
    if gradient is not None and coordinates is None:
        raise InputError("gradient needs the coordinates of the nodes")
    edges = None if gradient is None else rows_of(gradient, "gradient")
    if edges is not None and edges.imaginary is not None:
        raise TypeError("gradient must be real, not complex")
    return Hints(
        int(block_size or 0),
        _columns_of(modes, "near_null_space", range(1, 17), rows),
        _columns_of(coordinates, "coordinates", range(2, 4)),
        _columns_of(fields, "fields", range(1, 2), rows),
        edges,
    )
