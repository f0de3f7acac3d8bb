"""Gmsh files in, and VTK files out, with meshio as the other side."""

import gzip
import math
import subprocess
import unittest
from xml.etree import ElementTree

import meshio
import numpy as np
from harness import INPUTS, KaonTest

SQUARE = """$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
1
1 7 "cold side"
$EndPhysicalNames
$Nodes
5
10 0 0 0
20 1.0e+00 0 0
30 1 1 0
40 0 1 0
50 0.5 0.5 0
$EndNodes
$Elements
5
1 1 2 7 1 40 10
2 2 2 0 1 10 20 50
3 2 2 0 1 20 30 50
4 2 2 0 1 30 40 50
5 2 2 0 1 40 10 50
$EndElements
"""

CASE = """equation = "diffusion"
mesh = "mesh.msh"
order = 2
exact = "x - x^2/2"
coefficients.source = 1
boundary."cold side".dirichlet = 0
"""


def signed_measures(points, cells, dimension):
    edges = points[cells[:, 1 : dimension + 1], :dimension] - points[cells[:, :1], :dimension]
    return np.linalg.det(edges) / math.factorial(dimension)


class MeshFilesTest(KaonTest):
    def test_a_file_as_people_save_it(self):
        case = self.write("case.toml", CASE)
        untidy = (
            "\ufeff" + SQUARE.replace(" 0", "\t0").replace("1.0e+00", "+1.0D+00").replace("\n", " \r\n\r\n").strip()
        )
        clockwise = (
            SQUARE.replace("20 1.0e+00 0", "20 0 1").replace("40 0 1", "40 1 0").replace("1 40 10\n", "1 20 10\n")
        )
        commented = SQUARE + "$Comments\n$Nodes are above\n$EndComments\n"
        for text in (SQUARE, untidy, clockwise, commented, SQUARE.lower()):
            self.write("mesh.msh", text)
            for ranks in (1, 3):
                self.assertLess(self.report("pde", case, ranks=ranks)["l2_error"], 1e-8)
        (self.folder / "mesh.msh").write_bytes(gzip.compress(SQUARE.encode()))
        self.assertLess(self.report("pde", case)["l2_error"], 1e-8)

    def test_parametric_nodes_and_reversed_groups(self):
        case = self.write("case.toml", CASE)
        parametric = SQUARE.replace("Nodes", "ParametricNodes")
        for node, entity in (("10 0 0 0", "0 1"), ("+00 0 0", "1 1 0.5"), ("30 1 1 0", "0 3"), ("40 0 1 0", "0 4")):
            parametric = parametric.replace(node, f"{node} {entity}")
        parametric = parametric.replace("0.5 0.5 0", "0.5 0.5 0 2 1 0.5 0.5")
        repeated = SQUARE.replace("$Elements\n5", "$Elements\n6").replace("30 50\n", "30 50\n6 2 2 9 1 20 50 30\n")
        for text in (parametric, repeated, SQUARE.replace("1 1 2 7", "1 1 2 -7")):
            self.write("mesh.msh", text)
            self.assertLess(self.report("pde", case, ranks=2)["l2_error"], 1e-8)

    def test_periodic_sides_are_not_passed_over(self):
        case = self.write("case.toml", CASE)
        self.write("mesh.msh", SQUARE + "$Periodic\n1\n1 2 4\n2\n40 10\n30 20\n$EndPeriodic\n")
        self.assert_refused(["pde", case], "$Periodic", "periodic = false")
        self.assertLess(self.report("pde", case, "--periodic", "false")["l2_error"], 1e-8)
        self.write("mesh.msh", SQUARE + "$Periodic\n0\n$EndPeriodic\n")
        self.assertLess(self.report("pde", case)["l2_error"], 1e-8)

    def test_a_node_with_hundreds_of_neighbours(self):
        count = 300
        turns = 2 * np.pi * np.arange(count) / count
        points = [[0.1, 0.2, 0], *zip(np.cos(turns), np.sin(turns), 0 * turns, strict=True)]
        fan = [[0, 1 + index, 1 + (index + 1) % count] for index in range(count)]
        meshio.write(self.folder / "fan.msh", meshio.Mesh(points, [("triangle", fan)]), "gmsh22", binary=False)
        case = 'equation = "diffusion"\nmesh = "fan.msh"\nexact = "1 + x - 2*y"\nboundary.default.dirichlet = "exact"'
        for order, ranks in [(1, 1), (2, 1), (2, 3)]:
            report = self.report("pde", self.write("case.toml", case), "--order", order, ranks=ranks)
            self.assertLess(report["l2_error"], 1e-7)
            self.assertEqual(report["nonlinear_iterations"], 1)

    def test_versions_as_text_and_binary_agree(self):
        case = INPUTS / "plate_heat.toml"
        expected = self.report("pde", case, "--rtol", 1e-11)["max_u"]
        mesh = meshio.read(INPUTS / "plate.msh")
        for version, binary in (("2.2", False), ("2.2", True), ("4.1", True)):
            meshio.gmsh.write(self.folder / "copy.msh", mesh, version, binary)
            report = self.report("pde", case, "--mesh", "copy.msh", "--rtol", 1e-11, ranks=2)
            self.assertAlmostEqual(report["max_u"], expected, delta=1e-6)

    def test_version_4_2_which_lists_embedded_entities(self):
        case = INPUTS / "parts/pipe_row.toml"
        lines = (INPUTS / "parts/pipe_row.msh").read_text().replace("4.1 0 8", "4.2 0 8", 1).splitlines()
        counts, end = lines.index("$Entities") + 1, lines.index("$EndEntities")
        first_curve = counts + 1 + int(lines[counts].split()[0])
        # The curves have none, and the surface has a point and a curve.
        lines[first_curve : end - 1] = [f"{curve} 0" for curve in lines[first_curve : end - 1]]
        lines[end - 1] += " 2 0 5 1 5"
        report = self.report("pde", case, "--mesh", self.write("copy.msh", "\n".join(lines)))
        expected = self.report("pde", case)["boundaries"]["pipe"]["flux"]
        self.assertAlmostEqual(report["boundaries"]["pipe"]["flux"] / expected, 1, delta=1e-6)

    def test_faults_are_named(self):
        case = self.write("case.toml", CASE)
        for old, new, *texts in (
            ("20 30 50", "30 20 50", "element 3", "inverted"),
            ("50 0.5 0.5", "50 1.5 0.5", "element 3", "inverted"),
            ("50 0.5 0.5", "50 1 0.5", "element 3", "degenerate"),
            ("50 0.5 0.5 0", "50 0.5 0.5 0.2", "surface"),
            ("5 2 2 0 1 40 10 50", "5 3 2 0 1 40 10 50 20", "line 22", "quadrangle"),
            ("20 30 50", "20 30 60", "node 60"),
            ("30 1 1", "20 1 1", "node 20", "twice"),
            ("30 1 1", "30 nan 1", "line 12"),
            ("$Nodes\n5", "$Nodes\n4", "count"),
            ("$Nodes\n5", "$Nodes\n3000000000", "line 15"),
            ("2.2 0", "4.0 0", "version 4"),
            ("$EndElements\n", "", "ends"),
            ("cold side", "warm side", "cold side", "warm side"),
        ):
            self.write("mesh.msh", SQUARE.replace(old, new))
            self.assert_refused(["pde", case], *texts)


class OutputTest(KaonTest):
    def output(self, *arguments, ranks=3):
        report = self.report("pde", *arguments, "-o", "u.vtu", ranks=ranks)
        subprocess.run(["xmllint", "--noout", self.folder / "u.vtu"], check=True)
        return report, meshio.read(self.folder / "u.vtu")

    def test_grids(self):
        for grid, kind, dimension in (("21", "line", 1), ("21x17", "quad", 2), ("21x17x13", "hexahedron", 3)):
            report, mesh = self.output("poisson", "--grid", grid, ranks=4)
            self.assertEqual(len(mesh.points), report["unknowns"])
            exact = np.prod(np.sin(np.pi * mesh.points[:, :dimension]), axis=1)
            np.testing.assert_allclose(mesh.point_data["u"], exact, atol=5e-3)
            cells = mesh.cells_dict[kind]
            axes = cells[:, [0, 1, 3, 4][: dimension + 1]]
            self.assertAlmostEqual(signed_measures(mesh.points, axes, dimension).sum() * math.factorial(dimension), 1)

    def test_elements(self):
        for arguments, kind, dimension in (
            (["elasticity", "--grid", "17x17", "--order", 1], "triangle", 2),
            (["elasticity", "--grid", "9x9", "--order", 2], "triangle6", 2),
            (["elasticity", "--grid", "13x13x13", "--order", 1], "tetra", 3),
            (["elasticity", "--grid", "7x7x7", "--order", 2], "tetra10", 3),
        ):
            report, mesh = self.output(*arguments)
            self.assertEqual(dimension * len(mesh.points), report["unknowns"])
            exact = np.prod(np.sin(np.pi * mesh.points[:, :dimension]), axis=1)
            np.testing.assert_allclose(mesh.point_data["u"], np.outer(exact, [1, 1, dimension - 2]), atol=0.03)
            cells = mesh.cells_dict[kind]
            self.assertAlmostEqual(signed_measures(mesh.points, cells, dimension).sum(), 1)
            edges = [(0, 1), (1, 2), (0, 2), (0, 3), (1, 3), (2, 3)]
            for middle, ends in zip(cells.T[dimension + 1 :], edges, strict=False):
                np.testing.assert_allclose(mesh.points[middle], mesh.points[cells[:, ends]].mean(axis=1), atol=1e-15)

    def test_a_gas(self):
        _, mesh = self.output("euler", "--order", 4, "--grid", "9x9")
        x, y, _ = mesh.points.T
        density = 1 + 0.2 * np.sin(2 * np.pi * (x - 0.25)) * np.sin(2 * np.pi * (y - 0.125))
        np.testing.assert_allclose(mesh.point_data["density"], density, atol=1e-3)
        np.testing.assert_allclose(mesh.point_data["velocity"], np.outer(np.ones_like(x), [1, 0.5, 0]), atol=1e-9)
        np.testing.assert_allclose(mesh.point_data["pressure"], 1, atol=1e-9)

    def test_a_piece_for_each_rank(self):
        name = 'a & "b" <é>.pvtu'
        report = self.report("pde", "poisson", "--mesh", INPUTS / "plate.msh", "-o", name, ranks=3)
        sources = [piece.get("Source") for piece in ElementTree.parse(self.folder / name).iter("Piece")]
        self.assertEqual({path.name for path in self.folder.iterdir()}, {name, *sources})
        pieces = [meshio.read(self.folder / source) for source in sources]
        self.assertEqual(len(pieces), 3)
        area = sum(signed_measures(piece.points, piece.cells_dict["triangle"], 2).sum() for piece in pieces)
        self.assertAlmostEqual(area, report["domain_measure"])
        self.assertEqual(max(piece.point_data["u"].max() for piece in pieces), report["max_u"])


if __name__ == "__main__":
    unittest.main()
