"""Runs in the peer's Python. `mesh GEOMETRY SIZE OUT` meshes the bracket, and `solve MESH OUT` does Kaon's job."""

import json
import sys
import time
from importlib import import_module
from typing import Any

# Only the peer's Python has these, and they have no annotations.
meshio, np, sparse, skfem = map(import_module, ["meshio", "numpy", "scipy.sparse", "skfem"])
elasticity = import_module("skfem.models.elasticity")

LAME, SHEAR = elasticity.lame_parameters(210e9, 0.3)
ELEMENT = skfem.ElementVector(skfem.ElementTetP2())
# Batches that fit the cache are faster than one assembly of all cells, and take a fraction of its memory.
CELLS_IN_BATCH = 4000


def make_mesh(geometry: str, size: float, path: str) -> None:
    gmsh = import_module("gmsh")
    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    gmsh.open(geometry)
    # meshio cannot read version 4.2.
    for name, value in {"MeshSizeMax": size, "ElementOrder": 1, "HighOrderOptimize": 0, "MshFileVersion": 4.1}.items():
        gmsh.option.setNumber(f"Mesh.{name}", value)
    gmsh.model.mesh.generate(3)
    gmsh.write(path)


def batches(mesh: Any, dofs: Any, **options: Any) -> Any:
    for first in range(0, mesh.nelements, CELLS_IN_BATCH):
        cells = np.arange(first, min(first + CELLS_IN_BATCH, mesh.nelements))
        yield skfem.Basis(mesh, ELEMENT, elements=cells, dofs=dofs, disable_doflocs=True, **options)


def stiffness(mesh: Any, dofs: Any) -> Any:
    form = elasticity.linear_elasticity(LAME, SHEAR)
    parts = [form.assemble(basis).tocoo() for basis in batches(mesh, dofs, intorder=2)]
    values, rows, columns = (np.concatenate([getattr(part, name) for part in parts]) for name in ("data", "row", "col"))
    return sparse.csr_matrix((values, (rows, columns)), shape=(dofs.N, dofs.N))


def stresses(mesh: Any, dofs: Any, u: Any) -> Any:
    """The mean over each node's cells."""
    sums = np.zeros((dofs.N // 3, 3, 3))
    for basis in batches(mesh, dofs, quadrature=(skfem.ElementTetP2.doflocs.T, np.ones(10))):
        gradient: Any = sum(
            u[rows][:, None] * shape[0].grad for rows, shape in zip(basis.element_dofs, basis.basis, strict=True)
        )
        np.add.at(sums, basis.element_dofs[::3] // 3, gradient.T)
    mean = sums / np.bincount(dofs.element_dofs[::3].ravel() // 3)[:, None, None]
    return SHEAR * (mean + mean.swapaxes(1, 2)) + LAME * np.trace(mean, axis1=1, axis2=2)[:, None, None] * np.eye(3)


def solve(mesh_path: str, output: str) -> dict[str, Any]:
    marks = [time.process_time()]
    source = meshio.read(mesh_path, "gmsh")
    mesh = skfem.MeshTet(source.points.T.copy(), source.cells_dict["tetra"].T.copy())
    dofs = skfem.assembly.Dofs(mesh, ELEMENT)
    places = np.hstack([mesh.p, mesh.p[:, mesh.edges].mean(axis=1)]).T
    facets = mesh.facets_satisfying(lambda x: x[0] > places[:, 0].max() - 1e-9, boundaries_only=True)
    tip = skfem.FacetBasis(mesh, ELEMENT, facets=facets, dofs=dofs, disable_doflocs=True)
    load = skfem.LinearForm(lambda v, _: -1e6 * v[2]).assemble(tip)
    is_free = places[:, 0] > 1e-9
    free = np.flatnonzero(np.repeat(is_free, 3))
    matrix = stiffness(mesh, dofs)[free][:, free].tobsr((3, 3))
    marks.append(time.process_time())

    turns = [np.cross(axis, places[is_free]).ravel() for axis in np.eye(3)]
    modes = np.column_stack([np.tile(np.eye(3), (is_free.sum(), 1)), *turns])
    multigrid = import_module("pyamg").smoothed_aggregation_solver(matrix, B=modes, max_coarse=300)
    u, residuals = np.zeros(dofs.N), list[float]()
    u[free] = multigrid.solve(load[free], tol=1e-8, maxiter=1000, accel="cg", residuals=residuals)
    marks.append(time.process_time())

    stress = stresses(mesh, dofs, u)
    deviator = stress - np.trace(stress, axis1=1, axis2=2)[:, None, None] * np.eye(3) / 3
    von_mises = np.sqrt(1.5 * (deviator**2).sum(axis=(1, 2)))
    fields = {"u": u.reshape(-1, 3), "stress": stress.reshape(-1, 9)[:, [0, 4, 8, 1, 5, 2]], "von_mises": von_mises}
    meshio.write(output, meshio.Mesh(places, [("tetra10", dofs.element_dofs[::3].T // 3)], fields))
    marks.append(time.process_time())
    return {
        "unknowns": int(dofs.N),
        "linear_iterations": len(residuals) - 1,
        "max_u": np.linalg.norm(fields["u"], axis=1).max(),
        "max_von_mises": von_mises.max(),
        "seconds": dict(zip(["assemble", "solve", "write"], np.diff(marks), strict=True)),
    }


if __name__ == "__main__":
    if sys.argv[1] == "mesh":
        make_mesh(sys.argv[2], float(sys.argv[3]), sys.argv[4])
    else:
        print(json.dumps(solve(sys.argv[2], sys.argv[3])))
