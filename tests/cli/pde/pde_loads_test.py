"""Stresses, heat fluxes, the totals on boundaries, and the conditions and materials that engineers use."""

import math
import unittest

import meshio
import numpy as np
from harness import INPUTS, KaonTest
from mapped_meshes import mapped_mesh, quarter_ring

SYMMETRIC_SOLID = """equation = "elasticity"
mesh = "mesh.msh"
coefficients = { young = 200e9, poisson = 0.3 }
boundary.ymin.dirichlet = ["free", 0]
boundary.ymax.dirichlet = [0, "free"]
"""

STEFAN_BOLTZMANN = 5.670374419e-8


def totals(report, key):
    return {name: np.array(boundary[key]) for name, boundary in report["boundaries"].items()}


class CaseTest(KaonTest):
    def solve(self, case, *options, ranks=1):
        report = self.report("pde", self.write("case.toml", case), *options, "-o", "u.vtu", ranks=ranks)
        return report, meshio.read(self.folder / "u.vtu")

    def assert_close(self, value, expected, share):
        np.testing.assert_allclose(value, expected, rtol=0, atol=share * np.abs(expected).max())


class StressTest(CaseTest):
    def test_a_hole_triples_the_stress_in_a_plate(self):
        self.write("mesh.msh", mapped_mesh([48, 24], quarter_ring(1, 50), order=2))
        case = SYMMETRIC_SOLID.replace("0.3", '0.3, plane = "stress"') + 'boundary.xmax.traction = ["1e6*x/50", 0]'
        report, mesh = self.solve(case, ranks=3)
        self.assert_close(report["max_von_mises"], 3e6, 0.01)
        np.testing.assert_allclose(report["max_von_mises_at"], [0, 1], atol=1e-12)
        self.assertFalse(report["max_von_mises_is_singular"])
        self.assertEqual(report["regular_von_mises"], report["max_von_mises"])
        self.assertEqual(mesh.point_data["von_mises"].max(), report["max_von_mises"])
        # Kirsch's hoop stress.
        x, y, _ = mesh.points.T
        rim = np.hypot(x, y) < 1 + 1e-9
        stress = mesh.point_data["stress"]
        self.assert_close(stress[rim, 0] + stress[rim, 1], 1e6 * (1 - 2 * (x * x - y * y)[rim]), 0.01)
        self.assertFalse(stress[:, 2].any())

    def test_a_thick_cylinder_under_pressure(self):
        solid = SYMMETRIC_SOLID.replace('"free", 0]', '"free", 0, "free"]')
        solid = solid.replace('[0, "free"]', '[0, "free", "free"]')
        solid += 'boundary.zmin.dirichlet = ["free", "free", 0]\nboundary.zmax.dirichlet = ["free", "free", 0]\n'
        for counts, case, ranks in (([8, 16], SYMMETRIC_SOLID, 1), ([8, 16, 2], solid, 2)):
            self.write("mesh.msh", mapped_mesh(counts, lambda s, t, *z: quarter_ring(1, 2)(s, t, *np.divide(z, 5)), 2))
            report, mesh = self.solve(case + "boundary.xmin.pressure = 3e6", ranks=ranks)
            # Lame's solution in plane strain.
            x, y, _ = mesh.points.T
            square = x * x + y * y
            deviation = 4e6 / square**2
            expected = [1e6 - deviation * (x * x - y * y), 1e6 + deviation * (x * x - y * y), 0.6e6 + 0 * x]
            expected += [-2 * deviation * x * y, 0 * x, 0 * x]
            self.assert_close(mesh.point_data["stress"], np.transpose(expected), 0.01)
            self.assert_close(report["max_von_mises"], 1e6 * math.sqrt(48.16), 0.01)
            self.assert_close(report["max_u"], 1.3 * 4.4e6 / 200e9, 1e-4)
            forces, load = totals(report, "force"), 3e6 * (1 if len(counts) == 2 else 0.2)
            self.assert_close(forces["xmin"][:2], [load, load], 1e-12)
            self.assert_close(forces["ymin"][:2], [0, -load], 1e-8)
            self.assert_close(forces["ymax"][:2], [-load, 0], 1e-8)

    def test_a_stress_without_a_limit_is_not_given_as_a_peak(self):
        head = 'equation = "elasticity"\nmesh = "mesh.msh"\ncoefficients = { young = 1, poisson = 0.3 }\n'
        rollers = 'boundary.xmin.dirichlet = [0, "free"]\nboundary.xmax.traction = [1, 0]\n'
        mirror = 'boundary.ymin.dirichlet = ["free", 0]\n'

        def notched(s, t, *z):
            return (s, t * (0.5 + abs(s - 0.5)), *z)

        def halved(s, t):
            return (s, t * (0.5 + 0.5 * s))

        clamp = "boundary.xmin.dirichlet = [0, 0]\nboundary.xmax.traction = [0, 1]"
        ends = "boundary.xmin.traction = [-1, 0, 0]\nboundary.xmax.traction = [1, 0, 0]"
        for counts, shape, case, place, ranks in (
            ([8, 8], None, clamp, [0], 1),
            ([8, 8], notched, rollers + mirror, [0.5, 0.5], 3),
            ([8, 8, 1], notched, ends, [0.5, 0.5], 2),
            ([8, 8], halved, rollers + mirror, [0, 0.5], 1),
            ([8, 8], None, rollers + mirror + "region.far.young = 20", [0.5, 1], 2),
        ):
            self.write("mesh.msh", mapped_mesh(counts, shape) if shape else mapped_mesh(counts))
            coarse, fine = (self.solve(head + case, "--refine", k, ranks=ranks)[0] for k in (0, 1))
            self.assertGreater(fine["max_von_mises"], 1.03 * coarse["max_von_mises"], case)
            for report in (coarse, fine):
                self.assertTrue(report["max_von_mises_is_singular"], case)
                np.testing.assert_allclose(report["max_von_mises_at"][: len(place)], place, atol=1e-12)
        self.write("mesh.msh", mapped_mesh([8, 8]))
        self.assertTrue(self.solve(head + clamp, "--order", 1)[0]["max_von_mises_is_singular"])
        self.assertIn("no finite limit", self.kaon("pde", "case.toml").stdout)
        self.assertFalse(self.solve(head + rollers + mirror)[0]["max_von_mises_is_singular"])

    def test_a_peak_beside_a_singularity_converges(self):
        self.write("mesh.msh", mapped_mesh([16, 8], lambda s, t: (4 * s, t * (1 - 0.1 * np.sin(np.pi * s) ** 8)), 2))
        case = """equation = "elasticity"
            mesh = "mesh.msh"
            coefficients = { young = 1, poisson = 0.4 }
            boundary = { xmin.dirichlet = [0, 0], ymin.dirichlet = ["free", 0], xmax.traction = [1, 0] }"""
        coarse, fine = (self.solve(case, "--refine", k, ranks=k)[0] for k in (1, 2))
        self.assertTrue(coarse["max_von_mises_is_singular"] and fine["max_von_mises_is_singular"])
        self.assert_close(coarse["regular_von_mises"], fine["regular_von_mises"], 0.01)
        np.testing.assert_allclose(fine["regular_von_mises_at"], [2, 0.9], atol=0.04)

    def test_every_entry_of_a_uniform_stress(self):
        case = """equation = "elasticity"
            grid = "3x4x3"
            rtol = 1e-12
            coefficients = { young = 2.5, poisson = 0.25 }
            boundary.default.dirichlet = ["x + 7*y", "2*y + 8*z", "3*z + 9*x"]"""
        for order in (1, 2):
            report, mesh = self.solve(case, "--order", order, ranks=2)
            self.assert_close(mesh.point_data["stress"], np.tile([8, 10, 12, 7, 8, 9], (len(mesh.points), 1)), 1e-9)
            self.assert_close(report["max_von_mises"], math.sqrt(12 + 3 * (49 + 64 + 81)), 1e-9)

    def test_reactions_balance_the_loads(self):
        for case, ranks, support, load in (
            ("beam.toml", 1, "xmin", [0, 0, -7850 * 9.81 * 0.01]),
            ("plate_tension.toml", 3, "left", [50e6, 0]),
            ("parts/bracket.toml", 2, "wall", [0, 0, -500]),
        ):
            forces = totals(self.report("pde", INPUTS / case, ranks=ranks), "force")
            self.assert_close(forces[support], np.negative(load), 1e-8)

    def test_stress_is_not_averaged_between_materials(self):
        self.write("mesh.msh", mapped_mesh([2, 3]))
        case = """equation = "elasticity"
            mesh = "mesh.msh"
            coefficients = { young = 1, poisson = 0 }
            region.far.young = 5
            boundary.default.dirichlet = [0, "y"]"""
        _, mesh = self.solve(case, ranks=3)
        self.assert_close(mesh.point_data["von_mises"], np.where(mesh.points[:, 0] < 0.5, 1, 5), 1e-7)
        centres = mesh.points[mesh.cells[0].data, 0].mean(axis=1)
        np.testing.assert_array_equal(mesh.cell_data["region"][0], np.where(centres < 0.5, 11, 12))


class HeatTest(CaseTest):
    def test_a_cooling_fin(self):
        k, h, length, thickness = 200, 25, 0.1, 0.002
        m = math.sqrt(2 * h / (k * thickness))
        tip, ml = h / (m * k), m * length
        slope = 80 * k * m * (math.sinh(ml) + tip * math.cosh(ml)) / (math.cosh(ml) + tip * math.sinh(ml))
        coldest = 20 + 80 / (math.cosh(ml) + tip * math.sinh(ml))
        head = f'equation = "diffusion"\ncoefficients.diffusivity = {k}\nboundary.xmin.dirichlet = 100\n'
        rod = f'grid = 65\nsize = {length}\ncoefficients.reaction = "{2 * h / thickness}*(u - 20)"\n'
        sheet = f"grid = [41, 4]\nsize = [{length}, {thickness}]\nboundary.default.robin = [{h}, 20]\n"
        block = f"grid = [41, 3, 3]\nsize = [{length}, {thickness}, 0.01]\nboundary.default.robin = [{h}, 20]\n"
        block += "boundary.zmin.neumann = 0\nboundary.zmax.neumann = 0\n"
        fem = ["--discretization", "fem", "--order"]
        for case, options, section, ranks in (
            (rod + f"boundary.xmax.robin = [{h}, 20]", [], 1, 1),
            (sheet, [], thickness, 3),
            (sheet, ["--matrix-free"], thickness, 1),
            (sheet, [*fem, 1], thickness, 2),
            (block, [], 0.01 * thickness, 2),
            (block, [*fem, 2], 0.01 * thickness, 3),
        ):
            report, mesh = self.solve(head + case, *options, "--rtol", 1e-13, ranks=ranks)
            fluxes = totals(report, "flux")
            self.assert_close(fluxes["xmin"], section * slope, 1e-3)
            self.assert_close(report["min_u"], coldest, 1e-3)
            self.assert_close(mesh.point_data["heat_flux"][:, 0].max(), slope, 0.02)
            if "default" in fluxes:
                self.assert_close(fluxes["default"], -fluxes["xmin"], 1e-8)

    def test_a_large_biot_number_keeps_the_range_of_the_data(self):
        head = 'equation = "diffusion"\ndiscretization = "fem"\ninitial = 300\ncoefficients.diffusivity = 0.04\n'
        for conditions in (
            "xmin.dirichlet = 1200, ymax.robin = [25, 300]",
            "xmin.dirichlet = 1200, ymax.radiation = [0.9, 300]",
            "xmin.robin = [1000, 1200], ymax.robin = [25, 300]",
        ):
            for grid, order, ranks in (("9x9", 1, 1), ("9x9", 2, 1), ("5x5x3", 1, 1), ("5x5x3", 2, 2)):
                with self.subTest(conditions=conditions, grid=grid, order=order):
                    case = f"{head}boundary = {{ {conditions} }}"
                    report, _ = self.solve(case, "--grid", grid, "--order", order, ranks=ranks)
                    self.assertGreater(report["min_u"], 300 - 1e-6)
                    self.assertLess(report["max_u"], 1200 + 1e-6)
                    fluxes = totals(report, "flux")
                    self.assert_close(fluxes["ymax"], -fluxes["xmin"], 1e-5)

    def test_the_flux_through_a_coarse_corner(self):
        fem = ["--discretization", "fem", "--order"]
        for biot in (3, 300, 1e4):
            # The series of the separated solution, whose roots solve z tan z = biot.
            roots = start = np.pi * np.arange(500_000)
            for _ in range(40):
                roots = start + np.arctan2(biot, roots)
            flux = np.sum(4 * np.sin(roots) ** 2 * np.tanh(roots) / (2 * roots + np.sin(2 * roots)))
            # A film that is far thinner than the other acts as a fixed value.
            for hot in ("dirichlet = 1", "robin = [1e12, 1]"):
                case = f'equation = "diffusion"\nrtol = 1e-14\nboundary.xmin.{hot}\nboundary.ymax.robin = [{biot}, 0]'
                for grid, options, ranks in (("9x9", [], 2), ("9x9", [*fem, 1], 1), ("9x9x5", [*fem, 2], 3)):
                    with self.subTest(biot=biot, hot=hot, options=options):
                        fluxes = totals(self.solve(case, "--grid", grid, *options, ranks=ranks)[0], "flux")
                        self.assert_close(fluxes["xmin"], flux, 0.03)
                        self.assert_close(fluxes["ymax"], -fluxes["xmin"], 1e-6)

    def test_a_coarse_corner_of_any_angle_has_the_flux_of_a_fine_one(self):
        case = 'equation = "diffusion"\nmesh = "mesh.msh"\norder = 2\nboundary.xmin.dirichlet = 1\n'
        for slant in (-1, 1):
            self.write("mesh.msh", mapped_mesh([6, 6], lambda s, t, slant=slant: (s + slant * t, t)))
            runs = [self.solve(case + "boundary.ymin.robin = [200, 0]", "--refine", k)[0] for k in (0, 5)]
            self.assert_close(totals(runs[0], "flux")["xmin"], totals(runs[1], "flux")["xmin"], 0.06)

    def test_a_wall_that_only_radiation_cools(self):
        for ambient, heat in ((0, 1000), (300, 1e6), (1500, -1e4)):
            surface = (heat / (0.7 * STEFAN_BOLTZMANN) + ambient**4) ** 0.25
            case = f"""equation = "diffusion"
                grid = "9x5"
                exact = "{surface} + {heat / 50}*(1 - x)"
                coefficients.diffusivity = 50
                boundary.xmin.neumann = {heat}
                boundary.xmax.radiation = [0.7, {ambient}]"""
            for method, ranks in (("fd", 2), ("fem", 3)):
                report, mesh = self.solve(case, "--discretization", method, ranks=ranks)
                self.assertLess(report["l2_error"], 1e-7 * surface)
                self.assertEqual(report["warnings"], [])
                self.assert_close(totals(report, "flux")["xmax"], -heat, 1e-7)
                self.assert_close(mesh.point_data["heat_flux"][:, 0], heat, 1e-6)

    def test_fluxes_of_one_boundary_add_up(self):
        case = f"""equation = "diffusion"
            grid = 5
            exact = 400
            [boundary.xmin]
            neumann = {10 * 100 + 0.5 * STEFAN_BOLTZMANN * (400**4 - 300**4)}
            robin = [10, 300]
            radiation = [0.5, 300]"""
        self.assertLess(self.solve(case)[0]["l2_error"], 1e-6)

    def test_a_huge_film_coefficient_keeps_its_flux(self):
        case = 'equation = "diffusion"\ngrid = "9x9"\ncoefficients.source = 1\nboundary.xmin.robin = [1e20, 3]'
        for options in ([], ["--discretization", "fem", "--order", 2]):
            self.assert_close(totals(self.solve(case, *options, ranks=2)[0], "flux")["xmin"], -1, 1e-7)

    def test_fixed_sides_share_their_corners(self):
        case = 'equation = "diffusion"\ngrid = "5x4x3"\nrtol = 1e-12\ncoefficients.diffusivity = 2\n'
        sides = [f"{axis}{end}" for axis in "xyz" for end in ("min", "max")]
        case += "".join(f'boundary.{side}.dirichlet = "x + 2*y - 3*z"\n' for side in sides)
        for options in ([], ["--discretization", "fem"], ["--discretization", "fem", "--order", 2]):
            report, mesh = self.solve(case, *options, ranks=3)
            self.assert_close([totals(report, "flux")[side] for side in sides], [-2, 2, -4, 4, 6, -6], 1e-9)
            self.assert_close(mesh.point_data["heat_flux"] - [-2, -4, 6] + 1, 1, 1e-9)

    def test_fluxes_balance_a_source(self):
        report = self.report("pde", INPUTS / "plate_heat.toml", ranks=2)
        self.assertLess(abs(sum(totals(report, "flux").values())), 1e-8 * report["boundaries"]["hole"]["flux"])
        case = 'equation = "diffusion"\ngrid = "33x17"\ncoefficients.source = 3\nboundary.default.dirichlet = 0'
        for options in (["--solver", "fas"], ["--discretization", "fem"]):
            self.assert_close(totals(self.solve(case, *options, ranks=2)[0], "flux")["default"], -3, 1e-7)

    def test_an_upwind_scheme_keeps_its_fluxes(self):
        case = """equation = "diffusion"
            grid = "33x9"
            coefficients = { diffusivity = 1e-4, velocity = [2, 0] }
            boundary = { xmin.dirichlet = 0, xmax.dirichlet = 1 }"""
        for method in ("fd", "fem"):
            fluxes = totals(self.solve(case, "--discretization", method)[0], "flux")
            self.assert_close([fluxes["xmin"], fluxes["xmax"]], [0, 2], 0.01)

    def test_a_fast_flow_is_warmed_by_its_walls(self):
        case = """equation = "diffusion"
            grid = "41x5"
            size = [1, 1e-3]
            discretization = "fem"
            exact = "1 - exp(-2*x)"
            coefficients = { diffusivity = 1e-3, velocity = [1, 0] }
            boundary = { xmin.dirichlet = 0, ymin.robin = [1e-3, 1], ymax.robin = [1e-3, 1] }"""
        report, _ = self.solve(case, ranks=2)
        self.assertLess(report["l2_error"], 0.01 * math.sqrt(1e-3))

    def test_a_tensor_converges_at_full_order(self):
        case = """equation = "diffusion"
            exact = "sin(x + 2*y + 3*z)"
            boundary.default.dirichlet = "exact"
            """
        for grid, rows, factor in (("9x9", "[[2, 1], [1, 3]]", 18), ("5x5x5", "[[2,1,0.5], [1,3,-1], [0.5,-1,4]]", 45)):
            text = case + f'coefficients = {{ diffusivity = {rows}, source = "{factor}*sin(x + 2*y + 3*z)" }}'
            for order in (1, 2):
                runs = [self.solve(text, "--grid", grid, "--order", order, "--refine", k, ranks=1 + k) for k in (0, 1)]
                self.assertAlmostEqual(math.log2(runs[0][0]["l2_error"] / runs[1][0]["l2_error"]), order + 1, delta=0.3)
        mesh = runs[1][1]
        expected = -np.outer(np.cos(mesh.points @ [1, 2, 3]), [5.5, 4, 10.5])
        self.assert_close(mesh.point_data["heat_flux"], expected, 0.06)

    def test_a_tensor_in_one_region(self):
        self.write("mesh.msh", mapped_mesh([4, 3]))
        case = """equation = "diffusion"
            mesh = "mesh.msh"
            region.far.diffusivity = [[4, 0], [0, "1 + x"]]
            boundary = { xmin.dirichlet = 0, xmax.dirichlet = 1 }"""
        self.assert_close(totals(self.solve(case)[0], "flux")["xmax"], 1.6, 1e-7)

    def test_radiation_below_absolute_zero_fails_and_writes_nothing(self):
        case = """equation = "diffusion"
            grid = "9x9"
            coefficients.source = -4000
            boundary = { xmin.dirichlet = 300, xmax.dirichlet = 300, ymax.radiation = [0.01, 300] }"""
        result = self.kaon("pde", self.write("case.toml", case), "-o", "u.vtu", status=1)
        self.assertIn("kelvin", result.stdout + result.stderr)
        self.assertFalse((self.folder / "u.vtu").exists())

    def test_names_stay_text(self):
        self.write("mesh.msh", mapped_mesh([2, 2]).replace("xmin", "a/b~c").replace("ymin", "7"))
        case = 'equation = "diffusion"\nmesh = "mesh.msh"\nboundary = { "a/b~c".robin = [1, 2], XMAX.dirichlet = 0 }'
        fluxes = totals(self.solve(case)[0], "flux")
        self.assertEqual(list(fluxes), ["a/b~c", "XMAX", "7", "ymax"])
        self.assert_close(list(fluxes.values()), [1, -1, 0, 0], 1e-7)

    def test_what_is_not_built_or_makes_no_sense_is_refused(self):
        head = 'equation = "diffusion"\ngrid = "9x9"\n'
        fixed = "boundary.xmin.dirichlet = 0\n"
        for case, *texts in (
            ("boundary.xmin.robin = 5", "line 3", "2 values"),
            ("boundary.xmin.robin = [-1, 0]", "negative"),
            ('boundary.xmax.robin = ["1.5 - x - y", 0]', "negative", "(1, 0.5"),
            ('discretization = "fem"\nboundary.xmax.robin = [1, "log(0.9 - y)"]', "finite", "(1, "),
            ('boundary.xmin.robin = ["u", 0]', "cannot use"),
            ("boundary.xmin.radiation = [1.5, 300]", "emissivity"),
            ("boundary.xmin.radiation = [1, -20]", "kelvin"),
            ("boundary.xmin.pressure = 1", "pressure", "robin"),
            ("boundary.xmin = { robin = [0, 1], neumann = 1 }", "do not balance"),
            ('solver = "fas"\nboundary.xmin.robin = [1, 0]', "fas", "robin"),
            ("coefficients.velocity = [100, 0]\nboundary.xmin.robin = [1, 0]", "too coarse", "fem"),
            (fixed + "coefficients.diffusivity = [1, 2]", "2 rows"),
            (fixed + "coefficients.diffusivity = [[1, 2], [2, 1]]", "positive definite"),
            (fixed + "coefficients.diffusivity = [[2, 1], [0, 2]]", "symmetric"),
            (fixed + 'coefficients.diffusivity = [["u", 0], [0, 1]]', "cannot use"),
            (fixed + 'discretization = "fd"\ncoefficients.diffusivity = [[1, 0], [0, 2]]', "tensor", "fem"),
            (fixed + "coefficients = { diffusivity = [[1e-3, 0], [0, 9]], velocity = [1, 0] }", "too coarse", "tensor"),
        ):
            self.assert_refused(["pde", self.write("case.toml", head + case)], *texts, ranks=[1])


if __name__ == "__main__":
    unittest.main()
