"""Meshes with curved cells, and with periodic sides."""

import math
import unittest

import meshio
import numpy as np
from harness import INPUTS, KaonTest
from mapped_meshes import mapped_mesh, quarter_ring

# Only the true circles carry these values, so straight edges would converge at order 2.
RING = """equation = "diffusion"
mesh = "mesh.msh"
rtol = 1e-11
exact = "log(x^2 + y^2)/2"
boundary = { xmin.dirichlet = 0, xmax.robin = [1, "log(2) + 0.5"] }
"""

WAVE = "sin(2*pi*x + 1)*cos(2*pi*y + 2)"


def wobbly(*x):
    """Periodic, with sides that are not flat, and with the noise of a mesher in the last digits."""
    noise = 1e-13 * math.sin(1e4 * sum(x) + 77 * x[0])
    return [own + 0.04 * math.sin(2 * math.pi * x[axis - 1]) + noise for axis, own in enumerate(x)]


class MeshTest(KaonTest):
    def solve(self, case, mesh, *options, ranks=1):
        self.write("mesh.msh", mesh)
        return self.report("pde", self.write("case.toml", case), *options, ranks=ranks)

    def assert_order(self, coarse, fine, order):
        self.assertAlmostEqual(math.log2(coarse["l2_error"] / fine["l2_error"]), order, delta=0.3)


class CurvedTest(MeshTest):
    def test_curved_cells_converge_at_order_three(self):
        for counts in ([4, 8], [3, 6, 2]):
            meshes = [mapped_mesh(np.multiply(counts, k), quarter_ring(1, 2), order=2) for k in (1, 2)]
            reports = [self.solve(RING, mesh, ranks=ranks) for mesh, ranks in zip(meshes, (1, 3), strict=True)]
            self.assert_order(*reports, 3)
            self.assertEqual(reports[1]["order"], 2)
            self.assertAlmostEqual(reports[1]["domain_measure"], 0.75 * math.pi, delta=1e-5)
            self.assertAlmostEqual(reports[1]["boundaries"]["xmin"]["flux"], -math.pi / 2, delta=1e-4)
            self.assert_order(*[self.solve(RING, mesh, "--curved", "false", "--order", 2) for mesh in meshes], 2)

    def test_refinement_keeps_the_curves(self):
        for counts in ([2, 3], [2, 3, 1]):
            mesh = mapped_mesh(counts, lambda s, t, *z: quarter_ring(1, 2)(s, t, *np.multiply(z, 1 + s * t)), order=2)
            case = """equation = "diffusion"
                mesh = "mesh.msh"
                exact = "exp(x)*sin(y)"
                boundary.default.dirichlet = 'exact'"""
            reports = [self.solve(case, mesh, "--refine", k, ranks=1 + k) for k in range(3)]
            for report in reports:
                self.assertAlmostEqual(report["domain_measure"], reports[0]["domain_measure"], delta=1e-12)
            self.assert_order(*reports[1:], 3)

    def test_a_rigid_motion_strains_no_curved_cell(self):
        case = """equation = "elasticity"
            rtol = 1e-12
            coefficients = { young = 1, poisson = 0.3 }
            boundary.wall.dirichlet = ["y - z", "1 - x", "x"]"""
        report = self.report("pde", self.write("case.toml", case), "--mesh", INPUTS / "parts/bracket.msh")
        self.assertLess(report["max_von_mises"], 1e-6)
        self.assertEqual(report["warnings"], [])

    def test_gmsh_files_of_each_version_and_the_output_have_the_same_nodes(self):
        source = meshio.read(INPUTS / "parts/bracket.msh")
        fillet = 0.012**2 * (1 - math.pi / 4)
        volume = 0.05 * (0.12 * 0.01 + 0.06 * 0.01 + fillet) - 0.01 * math.pi * (0.013**2 + 0.007**2)
        for version, binary in (("2.2", False), ("2.2", True), ("4.1", True)):
            meshio.gmsh.write(self.folder / "copy.msh", source, version, binary)
            report = self.report("pde", "poisson", "--mesh", "copy.msh", "-o", "u.vtu", ranks=2)
            self.assertAlmostEqual(report["domain_measure"] / volume, 1, delta=1e-4)
        # meshio gives both in VTK's order, in which the edges of mirrored cells differ, so compare the cells' centres.
        meshes = (source, meshio.read(self.folder / "u.vtu"))
        centres = [np.sort(mesh.points[mesh.cells_dict["tetra10"]].mean(axis=1), axis=0) for mesh in meshes]
        np.testing.assert_allclose(*centres, atol=1e-9)

    def test_straight_second_order_cells_serve_any_method(self):
        self.write("mesh.msh", mapped_mesh([8, 8], order=2))
        self.assertLess(self.report("pde", "advection", "--mesh", "mesh.msh")["l2_error"], 1e-2)
        self.assertEqual(self.report("pde", "poisson", "--mesh", "mesh.msh", "--order", 1)["unknowns"], 81)

    def test_what_curves_cannot_do_is_refused(self):
        self.write("mesh.msh", mapped_mesh([3, 6], quarter_ring(1, 2), order=2))
        for arguments in (["advection"], ["poisson", "--order", 1]):
            self.assert_refused(["pde", *arguments, "--mesh", "mesh.msh"], "curved = false")
            self.kaon("pde", *arguments, "--mesh", "mesh.msh", "--curved", "false")
        case = self.write("case.toml", RING + "coefficients.velocity = [100, 0]")
        self.assert_refused(["pde", case], "too coarse", "curved")
        self.write("mesh.msh", mapped_mesh([2, 2], lambda x, y: (x, 0.4 if (x, y) == (0.25, 0) else y), order=2))
        self.assert_refused(["pde", case], "element", "inverted in part")
        second = mapped_mesh([2, 2], order=2)
        self.write("mesh.msh", second.replace("1 9 2 11 1 1 2 3 4 5 6", "1 2 2 11 1 1 2 3"))
        self.assert_refused(["pde", case], "first and of second order")


class PeriodicTest(MeshTest):
    def test_elements_converge_across_joined_sides(self):
        case = f"""equation = "diffusion"
            mesh = "mesh.msh"
            exact = "{WAVE}"
            coefficients = {{ reaction = "u", source = "(1 + 8*pi^2)*{WAVE}" }}"""
        for counts, order, cells in (([12, 12], 1, 1), ([6, 6], 2, 2), ([6, 6, 3], 2, 1)):
            mesh = mapped_mesh(counts, wobbly, cells, periodic=range(len(counts)))
            reports = [self.solve(case, mesh, "--order", order, "--refine", k, ranks=1 + 2 * k) for k in (0, 1)]
            self.assert_order(*reports, order + 1)
            self.assertEqual(reports[1]["unknowns"], np.prod(np.multiply(counts, 2 * order)))
            self.assertEqual(reports[1]["boundaries"], {})

    def test_the_output_has_both_sides(self):
        case = (
            f'equation = "diffusion"\ngrid = "17x17"\nperiodic = true\norder = 2\ncoefficients.source = "8*pi^2*{WAVE}"'
        )
        report = self.report("pde", self.write("case.toml", case), "-o", "u.vtu", ranks=3)
        self.assertIn("a constant may be added", report["warnings"][0])
        mesh = meshio.read(self.folder / "u.vtu")
        self.assertEqual(len(mesh.points), 33 * 33)
        x, y = 2 * np.pi * mesh.points[:, :2].T + [[1], [2]]
        np.testing.assert_allclose(mesh.point_data["u"], np.sin(x) * np.cos(y), atol=2e-3)
        np.testing.assert_allclose(mesh.point_data["heat_flux"][:, 0], -2 * np.pi * np.cos(x) * np.cos(y), atol=0.3)

    def test_a_flow_passes_through_joined_sides(self):
        case = f"""equation = "advection"
            mesh = "mesh.msh"
            exact = "{WAVE.replace("x", "(x - t)").replace("y", "(y + t/2)")}"
            time.end = 0.3
            """
        for counts, velocity in (([6, 6], "[1, -0.5]"), ([5, 5, 3], "[1, -0.5, 0.3]")):
            mesh = mapped_mesh(counts, wobbly, periodic=range(len(counts)))
            text = f"{case}coefficients.velocity = {velocity}"
            reports = [self.solve(text, mesh, "--refine", k, ranks=ranks) for k, ranks in ((0, 1), (1, 1), (1, 3))]
            self.assertGreater(reports[0]["l2_error"] / reports[1]["l2_error"], 5)
            self.assertAlmostEqual(reports[1]["l2_error"], reports[2]["l2_error"], delta=1e-12)
            self.assertLess(abs(reports[2]["mass_change"]), 1e-11)

    def test_a_periodic_strip_can_be_sheared(self):
        case = """equation = "elasticity"
            mesh = "mesh.msh"
            exact = ["y - 0.5", 0]
            coefficients = { young = 2.6, poisson = 0.3 }
            boundary = { ymin.traction = [-1, 0], ymax.traction = [1, 0] }"""
        report = self.solve(case, mapped_mesh([4, 3], periodic=[0]), ranks=3)
        self.assertLess(report["l2_error"], 1e-7)
        self.assertAlmostEqual(report["max_von_mises"], math.sqrt(3), delta=1e-6)
        self.assertNotIn("turn", report["warnings"][0])

    def test_a_row_of_pipes_from_gmsh(self):
        source = INPUTS / "parts/pipe_row.msh"
        meshio.gmsh.write(self.folder / "binary.msh", meshio.read(source), "4.1", True)
        expected = 2 * math.pi * 1.4 * 20 / math.log(0.2 * math.sinh(2 * math.pi * 0.08 / 0.2) / (math.pi * 0.008))
        for mesh, ranks in ((source, 1), ("binary.msh", 3)):
            report = self.report("pde", INPUTS / "parts/pipe_row.toml", "--mesh", mesh, ranks=ranks)
            self.assertAlmostEqual(report["boundaries"]["pipe"]["flux"] / expected, 1, delta=0.01)
        apart = self.report("pde", INPUTS / "parts/pipe_row.toml", "--periodic", "false")
        self.assertLess(apart["boundaries"]["pipe"]["flux"], 0.98 * expected)

    def test_a_default_condition_does_not_skip_joined_sides_unasked(self):
        case = 'equation = "diffusion"\nmesh = "mesh.msh"\norder = 2\ncoefficients.source = 1\n'
        case += "boundary.default.dirichlet = 0"
        mesh = mapped_mesh([4, 4], periodic=[0])
        self.assertAlmostEqual(self.solve(case, mesh, "--periodic", "true")["max_u"], 0.125, delta=1e-7)
        self.assertIn("joins the sides in xmax, xmin", self.kaon("pde", "case.toml", "--periodic", "true").stdout)
        self.assert_refused(["pde", "case.toml"], "xmax, xmin", "periodic = true")

    def test_a_side_is_not_joined_to_the_interior(self):
        case = 'equation = "diffusion"\nmesh = "mesh.msh"\norder = 2\ncoefficients.source = 1\n'
        case += "boundary.xmax.dirichlet = 0"
        for rows in (1, 3):
            mesh = mapped_mesh([8, rows], lambda x, y: (x, y / 8))
            nodes = [line.split() for line in mesh.split("$Nodes\n")[1].split("$End")[0].splitlines()[1:]]
            tags = {(float(x), y): tag for tag, x, y, _ in nodes}
            pairs = "".join(f"{tag} {tags[0, y]}\n" for (x, y), tag in tags.items() if x == 0.5)
            mesh = mesh.replace("$Periodic\n0\n", f"$Periodic\n1\n1 7 1\n{rows + 1}\n{pairs}")
            self.assertAlmostEqual(self.solve(case, mesh, "--periodic", "false")["max_u"], 0.5, delta=1e-6)
            self.assert_refused(["pde", "case.toml"], "inside the mesh", "periodic = false")

    def test_what_cannot_be_joined_is_refused(self):
        case = self.write("case.toml", 'equation = "diffusion"\nmesh = "mesh.msh"\nboundary.xmin.dirichlet = 0')
        for mesh, options, *texts in (
            (mapped_mesh([4, 4], periodic=[0]), [], "line 3", "xmin", "periodic = false"),
            (mapped_mesh([4, 2], periodic=[1]), [], "three cells"),
            (mapped_mesh([4, 4], quarter_ring(1, 2), periodic=[1]), [], "translation"),
            (mapped_mesh([4, 4]), ["--periodic", "true"], "no $Periodic"),
        ):
            self.write("mesh.msh", mesh)
            self.assert_refused(["pde", case, *options], *texts)
        self.assert_refused(["pde", "poisson", "--periodic", "true", "--discretization", "fd"], "fem", ranks=[1])


if __name__ == "__main__":
    unittest.main()
