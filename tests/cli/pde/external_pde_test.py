"""Agreement with the reference values of Bratu's problem, and with scikit-fem on the reference meshes."""

import csv
import unittest

import meshio
import numpy as np
import skfem
from harness import KaonTest, reference_data
from scipy.spatial import KDTree
from skfem.helpers import dot, grad
from skfem.models.elasticity import lame_parameters, linear_elasticity

DATA = reference_data() / "solvers"

CASE = """equation = "diffusion"
rtol = 1e-12
coefficients = { diffusivity = 2, reaction = "3*u", source = "1 + x" }
boundary.default.dirichlet = "x*y + sin(3*x)"
"""

BRACKET = """equation = "elasticity"
order = 2
coefficients = { young = 210e9, poisson = 0.3 }
boundary = { wall.dirichlet = [0, 0, 0], tip.traction = [0, 0, -1e6] }
"""


def table(path):
    with path.open() as file:
        return list(csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t"))


def grid_of(row):
    return "x".join([row["discretisation"].split()[1].partition("^")[0]] * int(row["dim"]))


def solve_with_peer(path, dimension, order):
    source = meshio.read(path)
    cells = source.cells_dict["triangle" if dimension == 2 else "tetra"]
    mesh = (skfem.MeshTri if dimension == 2 else skfem.MeshTet)(source.points[:, :dimension].T.copy(), cells.T.copy())
    elements = {2: (skfem.ElementTriP1, skfem.ElementTriP2), 3: (skfem.ElementTetP1, skfem.ElementTetP2)}
    basis = skfem.Basis(mesh, elements[dimension][order - 1](), intorder=2 * order + 1)
    matrix = skfem.BilinearForm(lambda u, v, _: 2 * dot(grad(u), grad(v)) + 3 * u * v).assemble(basis)
    load = skfem.LinearForm(lambda v, w: (1 + w.x[0]) * v).assemble(basis)
    x, y = basis.doflocs[:2]
    return basis.doflocs.T, skfem.solve(*skfem.condense(matrix, load, x=x * y + np.sin(3 * x), D=basis.get_dofs()))


def bend_with_peer(path):
    """The places, the displacements, and the von Mises stress of the means of the cells' stresses at the nodes."""
    source = meshio.read(path)
    kind, cells = source.cells[-1].type, source.cells[-1].data
    mesh = (skfem.MeshTet if kind == "tetra" else skfem.MeshTet2)(source.points.T.copy(), cells.T.copy())
    element, (lame, shear) = skfem.ElementVector(skfem.ElementTetP2()), lame_parameters(210e9, 0.3)
    basis = skfem.Basis(mesh, element, intorder=2 if kind == "tetra" else 5)
    tip = skfem.FacetBasis(mesh, element, facets=mesh.facets_satisfying(lambda x: x[0] > 0.2 - 1e-9))
    load = skfem.LinearForm(lambda v, _: -1e6 * v[2]).assemble(tip)
    wall = basis.get_dofs(lambda x: x[0] < 1e-9)
    u = skfem.solve(*skfem.condense(linear_elasticity(lame, shear).assemble(basis), load, D=wall))

    at_nodes = skfem.Basis(mesh, element, quadrature=(skfem.ElementTetP2.doflocs.T, np.ones(10)))
    gradient = at_nodes.interpolate(u).grad.T
    nodes = basis.element_dofs[::3] // 3
    strain = np.zeros((len(u) // 3, 3, 3))
    np.add.at(strain, nodes, (gradient + gradient.swapaxes(2, 3)) / 2)
    strain /= np.bincount(nodes.ravel())[:, None, None]
    deviator = 2 * shear * (strain - np.trace(strain, axis1=1, axis2=2)[:, None, None] * np.eye(3) / 3)
    return basis.doflocs.T[::3], u.reshape(-1, 3), np.sqrt(1.5 * (deviator**2).sum(axis=(1, 2)))


class PdeTest(KaonTest):
    def rows(self, quantity):
        rows = [
            row for row in table(DATA / "bratu.tsv") if row["quantity"] == quantity and "^" in row["discretisation"]
        ]
        self.assertTrue(rows)
        return rows

    def test_bratu_values(self):
        for row in self.rows("max_u"):
            for solver, ranks in (("newton", 1), ("fas", 1), ("fas", 3)):
                options = ["--grid", grid_of(row), "--lambda", row["lambda"], "--solver", solver]
                report = self.report("pde", "bratu", *options, ranks=ranks)
                self.assertAlmostEqual(report["max_u"], float(row["value"]), delta=1e-8)

    def test_either_side_of_the_fold(self):
        for row in self.rows("lambda_critical"):
            if grid_of(row) == "65x65x65":
                continue
            for solver in ("newton", "fas"):
                for status, factor in enumerate((1 - 1e-5, 1 + 1e-5)):
                    options = ["--grid", grid_of(row), "--lambda", factor * float(row["value"]), "--solver", solver]
                    report = self.report("pde", "bratu", *options, status=status)
                    self.assertEqual(report["converged"], status == 0)

    def test_meshes(self):
        case = self.write("case.toml", CASE)
        for row in table(next((DATA / "meshes").glob("*.tsv"))):
            path, dimension = DATA / "meshes" / row["file"], int(row["dim"])
            for order, ranks in ((1, 1), (2, 4)):
                with self.subTest(row["file"], order=order):
                    report = self.report("pde", case, "--mesh", path, "--order", order, "-o", "u.vtu", ranks=ranks)
                    self.assertAlmostEqual(report["domain_measure"], float(row["area_or_volume"]), delta=1e-11)
                    ours = meshio.read(self.folder / "u.vtu")
                    places, theirs = solve_with_peer(path, dimension, order)
                    distances, nearest = KDTree(places).query(ours.points[:, :dimension])
                    self.assertLess(distances.max(), 1e-12)
                    np.testing.assert_allclose(ours.point_data["u"], theirs[nearest], atol=1e-9)

    def test_brackets(self):
        case = self.write("case.toml", BRACKET)
        # On curved cells, the two programs differ by their quadrature and by where they take a cell's stress.
        for name, ranks, of_u, of_stress in (("bracket.msh", 3, 1e-8, 1e-7), ("bracket_order2.msh", 2, 1e-4, 0.05)):
            path = reference_data() / "parts" / name
            report = self.report("pde", case, "--mesh", path, "-o", "u.vtu", ranks=ranks)
            np.testing.assert_allclose(report["boundaries"]["wall"]["force"], [0, 0, 600], rtol=0, atol=600e-8)
            ours = meshio.read(self.folder / "u.vtu")
            places, u, von_mises = bend_with_peer(path)
            distances, nearest = KDTree(places).query(ours.points)
            self.assertLess(distances.max(), 1e-9)
            np.testing.assert_allclose(ours.point_data["u"], u[nearest], rtol=0, atol=of_u * report["max_u"])
            limit = of_stress * report["max_von_mises"]
            np.testing.assert_allclose(ours.point_data["von_mises"], von_mises[nearest], rtol=0, atol=limit)


if __name__ == "__main__":
    unittest.main()
