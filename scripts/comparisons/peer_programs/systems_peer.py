"""PETSc's side of `scripts/compare systems`. It takes JSON that maps names to files, and PETSc's options."""

import json
import resource
import sys
import time
from typing import Any

import scipy.io
from petsc4py import PETSc


def peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def load_matrix(path: str) -> Any:
    if path.endswith(".petsc"):
        return PETSc.Mat().load(PETSc.Viewer().createBinary(path))
    rows = scipy.io.mmread(path).tocsr()
    return PETSc.Mat().createAIJ(rows.shape, csr=(rows.indptr, rows.indices, rows.data))


def vector_of(values: Any, block_size: int = 1) -> Any:
    return PETSc.Vec().createWithArray(values.astype(PETSc.ScalarType).ravel(), bsize=block_size)


def rows_of(chosen: Any) -> Any:
    return PETSc.IS().createGeneral(chosen.nonzero()[0].astype(PETSc.IntType))


def as_elasticity(matrix: Any, b: Any, fields: Any, coordinates: Any) -> Any:
    """Returns the matrix node by node with its rigid-body modes, and reorders b to match."""
    axes = coordinates.shape[1]
    if fields[1] == fields[0]:
        order = PETSc.IS().createGeneral(fields.argsort(kind="stable").reshape(axes, -1).T.astype(PETSc.IntType, "C"))
        original, matrix = matrix, matrix.permute(order, order)
        original.destroy()
        b.permute(order)
    matrix.setBlockSize(axes)
    matrix.setOption(PETSc.Mat.Option.SPD, True)
    matrix.setNearNullSpace(PETSc.NullSpace().createRigidBody(vector_of(coordinates, axes)))
    return matrix


def main() -> None:
    files = json.loads(sys.argv[1])
    PETSc.Options().insertString(f"-ksp_rtol 1e-8 {sys.argv[2]}")
    before = peak_mib()
    matrix, b = load_matrix(files["A"]), vector_of(scipy.io.mmread(files["b"]))
    tables = {name: scipy.io.mmread(files[name]) for name in ("fields", "coordinates") if name in files}
    extras = {name: load_matrix(files[name]) for name in ("schur", "blocks", "gradient") if name in files}
    is_elasticity = len(tables) == 2
    if is_elasticity:
        matrix = as_elasticity(matrix, b, tables["fields"].ravel(), tables["coordinates"])
    if "constant" in files:
        matrix.setNullSpace(PETSc.NullSpace().create(constant=True))
    x = b.duplicate()

    start = time.perf_counter()
    solver = PETSc.KSP().create()
    solver.setOperators(matrix, extras.get("blocks", matrix))
    solver.setFromOptions()
    if "fields" in tables and not is_elasticity:
        fields = tables["fields"].ravel()
        solver.pc.setFieldSplitIS(*[(str(field), rows_of(fields == field)) for field in range(int(fields.max()) + 1)])
    if "schur" in extras:
        solver.pc.setFieldSplitSchurPreType(PETSc.PC.FieldSplitSchurPreType.USER, -extras["schur"])
    if "gradient" in extras:
        solver.pc.setHYPREDiscreteGradient(extras["gradient"])
        solver.pc.setCoordinates(tables["coordinates"])
    solver.solve(b, x)
    seconds = time.perf_counter() - start

    residual = (matrix * x - b).norm() / b.norm()
    figures = {"iterations": solver.its, "relative_residual": residual, "peak_mib": peak_mib() - before}
    print(json.dumps({"seconds": seconds, **figures}))


if __name__ == "__main__":
    main()
