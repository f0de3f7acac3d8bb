"""Diffusion in time, and series of files."""

import math
import unittest
from xml.etree import ElementTree

import meshio
import numpy as np
from harness import INPUTS, KaonTest
from scipy.optimize import brentq

FEM = ["--discretization", "fem", "--order"]

SLAB = """equation = "diffusion"
initial = 900
coefficients = { diffusivity = 40, capacity = 4e6 }
time.end = 20
"""

# Quadratic in space, so that only the time steps make an error.
FORCED = """equation = "diffusion"
grid = "5x4"
rtol = 1e-9
define = { k = "1 + t", shape = "1 + x^2 + y" }
exact = "shape*exp(sin(3*t))"
time.end = 1
[coefficients]
diffusivity = "k"
capacity = 2
reaction = "u^2"
source = "(6*cos(3*t)*shape - 2*k)*exp(sin(3*t)) + shape^2*exp(2*sin(3*t))"
[boundary]
default.dirichlet = "exact"
xmax.robin = ["k", "(shape + 2)*exp(sin(3*t))"]
ymax.neumann = "k*exp(sin(3*t))"
"""


def quenched_slab(x, time, biot):
    """The temperature of SLAB, 0.02 from its middle to a surface at 300, and its slope there."""
    roots = (np.arange(200) + 0.5) * np.pi
    if biot < math.inf:
        roots = np.array([brentq(lambda z: z * math.tan(z) - biot, end - np.pi / 2, end - 1e-12) for end in roots])
    weights = 600 * 4 * np.sin(roots) / (2 * roots + np.sin(2 * roots)) * np.exp(-(roots**2) * 1e-5 * time / 0.02**2)
    return 300 + np.cos(np.outer(x / 0.02, roots)) @ weights, -(roots * np.sin(roots)) @ weights / 0.02


class TimeTest(KaonTest):
    def solve(self, case, *options, **more):
        return self.report("pde", self.write("case.toml", case), *options, **more)

    def frames(self, name):
        sets = ElementTree.parse(self.folder / name).iter("DataSet")
        return [(float(frame.get("timestep")), meshio.read(self.folder / frame.get("file"))) for frame in sets]

    def test_a_quenched_slab(self):
        for condition, biot in (("dirichlet = 300", math.inf), ("robin = [4000, 300]", 2)):
            for domain, options, ranks in (
                ("grid = 41\nsize = 0.02", [], 1),
                ("grid = [41, 4]\nsize = [0.02, 0.002]", [*FEM, 1], 3),
                ("grid = [13, 2, 2]\nsize = [0.02, 0.002, 0.002]", [*FEM, 2], 2),
            ):
                case = f"{SLAB}{domain}\nboundary.xmax.{condition}"
                report = self.solve(case, *options, "--frames", 4, "-o", "u.pvd", ranks=ranks)
                frames = self.frames("u.pvd")
                self.assertEqual([time for time, _ in frames], [0, 5, 10, 15, 20])
                for time, mesh in frames[1:]:
                    expected, slope = quenched_slab(mesh.points[:, 0], time, biot)
                    np.testing.assert_allclose(mesh.point_data["u"], expected, atol=0.002 * 600)
                surface = report["boundaries"]["xmax"]
                self.assertAlmostEqual(surface["flux"] / surface["measure"] / (40 * slope), 1, delta=0.002)
                self.assertLess(report["steps"], 100)

    def test_steps_converge_at_order_two(self):
        for options, ranks in (([], 2), ([*FEM, 2], 3)):
            errors = [self.solve(FORCED, *options, "--dt", step, ranks=ranks)["l2_error"] for step in (0.02, 0.01)]
            self.assertAlmostEqual(math.log2(errors[0] / errors[1]), 2, delta=0.1)

    def test_fixed_steps_that_are_too_long_fail(self):
        case = 'equation = "diffusion"\ngrid = 5\ninitial = 1\ncoefficients.source = "10*u"\ntime.end = 1'
        # In the last of these, no single step errs by 1%.
        for step in (0.5, 0.25, 0.04):
            self.assertIn("shorter steps", self.solve(case, "--dt", step, "-o", "u.pvd", status=1)["message"])
            self.assertEqual([path.name for path in self.folder.iterdir()], ["case.toml"])
        report = self.solve(case, "--dt", 0.02, ranks=2)
        self.assertAlmostEqual(report["estimated_error"] / abs(report["max_u"] / math.exp(10) - 1), 1, delta=0.2)
        slab = f"{SLAB}grid = 41\nsize = 0.02\nboundary.xmax.dirichlet = 300"
        self.assertLess(self.solve(slab, "--dt", 1)["estimated_error"], 1e-3)
        self.assertIn("shorter steps", self.solve(slab, "--dt", 20, status=1)["message"])

    def test_a_solution_that_decays_grows_back(self):
        head = 'equation = "diffusion"\ngrid = "17x3"\ntime.end = 2\n'
        for case in (
            'initial = 1\ncoefficients.source = "if(t < 1, -20, 20)*u"',
            'initial = 1\ncoefficients.source = "40*(t - 1)*u"',
            # Diffusion damps this mode at the rate 20, by the eigenvalue of the differences.
            'initial = "sin(pi*x)"\nboundary = { xmin.dirichlet = 0, xmax.dirichlet = 0 }\n'
            'coefficients = { diffusivity = "20/(32*sin(pi/32))^2", source = "40*(t > 1)*u" }',
        ):
            self.assertAlmostEqual(self.solve(head + case, "-o", "u.pvd")["max_u"], 1, delta=0.01, msg=case)
            np.testing.assert_allclose([time for time, _ in self.frames("u.pvd")], np.linspace(0, 2, 21))

    def test_a_quench_keeps_the_range_of_its_data(self):
        head = 'equation = "diffusion"\ncoefficients = { diffusivity = 30, capacity = 5e6 }\ntime.end = 100\n'
        for case, grid, low, high, ranks in (
            ("initial = 1100\nboundary.xmin.dirichlet = 300", "5x5", 300, 1100, 1),
            ("initial = 1100\nboundary.default.robin = [1e5, 300]", "4x4x4", 300, 1100, 3),
            ('initial = 300\nboundary.default.robin = [1e7, "300 + 800*(t > 1)"]', "4x4x4", 300, 1100, 1),
            ("initial = 300\nboundary.xmin.neumann = 1e6", "5x5", 300, math.inf, 2),
        ):
            report = self.solve(head + case, "--grid", grid, *FEM, 2, "--frames", 4, "-o", "u.pvd", ranks=ranks)
            values = np.array([mesh.point_data["u"] for _, mesh in self.frames("u.pvd")])
            self.assertGreaterEqual(values.min(), low - 1e-9, case)
            self.assertLessEqual(values.max(), high + 1e-9, case)
            self.assertEqual((report["min_u"], report["max_u"]), (values[-1].min(), values[-1].max()))
            self.assertGreater(np.ptp(values[-1]), 400, case)

    def test_a_diffusivity_in_u_is_checked_at_every_step(self):
        case = """equation = "diffusion"
            grid = "3x3"
            coefficients = { diffusivity = "1e-6*(0.5 - u)", source = "pi*cos(pi*t)" }
            time.end = 1"""
        for options, ranks in (([], 1), ([*FEM, 2, "--dt", 0.01], 2)):
            report = self.solve(case, *options, status=1, ranks=ranks)
            self.assertIn("diffusivity is negative", report["message"])
            self.assertAlmostEqual(report["time"], 1 / 6, delta=0.011)
        self.assertAlmostEqual(self.solve(case.replace("0.5 - u", "1.1 - u"))["max_u"], 0, delta=1e-3)

    def test_loads_that_change_add_to_those_that_do_not(self):
        case = """equation = "diffusion"
            grid = "4x4"
            exact = "x^2 + y*(1 + t)"
            coefficients.source = "y - 2"
            time.end = 1
            [boundary]
            ymin.dirichlet = "x^2"
            xmin.dirichlet = "exact"
            ymax.neumann = "1 + t"
            xmax.neumann = 2"""
        for options in ([], [*FEM, 2]):
            self.assertLess(self.solve(case, *options, ranks=2)["l2_error"], 1e-6)

    def test_a_long_step_survives_sudden_radiation(self):
        case = 'equation = "diffusion"\ngrid = 33\ninitial = 300\nboundary.xmin.radiation = [1, 3000]\ntime.end = 20'
        self.assertAlmostEqual(self.solve(case, "--dt", 1)["min_u"], 3000, delta=0.01)

    def test_the_error_follows_the_tolerance(self):
        case = FORCED.replace("time.end = 1", "time = { end = 1, max_step = 1 }")
        loose, tight = (self.solve(case, "--time-tolerance", tolerance) for tolerance in (1e-4, 1e-7))
        self.assertLess(loose["l2_error"], 1e-3)
        self.assertAlmostEqual(math.log10(loose["l2_error"] / tight["l2_error"]), 2, delta=0.4)
        self.assertAlmostEqual(tight["steps"] / loose["steps"], 10, delta=4)

    def test_multigrid_is_set_up_once(self):
        case = 'equation = "diffusion"\ngrid = "25x25x25"\ninitial = 1\ntime.end = 1\nboundary.default.dirichlet = 0'
        report = self.solve(case)
        self.assertEqual(report["preconditioner_setups"], 1)
        self.assertLess(report["linear_iterations"], 25 * (report["steps"] + report["rejected_steps"]))
        self.assertLess(abs(report["max_u"]), 1e-5)

    def test_a_uniform_reaction(self):
        case = """equation = "diffusion"
            grid = "4x4"
            exact = "1/(1 + 999*exp(-t))"
            coefficients.source = "u*(1 - u)"
            time.end = 7"""
        for options in ([], ["--periodic", "true"]):
            self.assertLess(self.solve(case, *options)["l2_error"], 1e-3)

    def test_a_body_radiates_into_space(self):
        case = """equation = "diffusion"
            grid = 3
            exact = "(1000^-3 + 3*5.670374419e-8*t)^(-1/3)"
            coefficients.diffusivity = 1e9
            boundary.xmax.radiation = [1, 0]
            time.end = 1"""
        self.assertLess(self.solve(case)["l2_error"], 0.1)

    def test_data_that_switch_are_not_stepped_over(self):
        head = 'equation = "diffusion"\ngrid = "9x3"\ntime.end = 1\n'
        for options in ([], [*FEM, 2]):
            pulse = self.solve(head + 'coefficients.source = "100*(t > 0.613 && t < 0.633)"', *options)
            self.assertAlmostEqual(pulse["max_u"], 2, delta=1e-3)
            step = self.solve(head + 'boundary.xmin.dirichlet = "t > 0.437"', *options)
            self.assertAlmostEqual(step["min_u"], 1 - 4 / math.pi * math.exp(-(math.pi**2) / 4 * 0.563), delta=3e-3)

    def test_short_pulses_are_not_lost(self):
        for source, end, total in (
            ("if(t - floor(t) < 0.1, 1, 0)", 30, 3),
            ("if(t > 100 && t < 110, 10, 0)", 3600, 100),
            ("1e9*(abs(t - 0.7123) < 5e-10)", 1, 1),
            ("10*exp(-(t - 105)^2)", 1e7, 10 * math.sqrt(math.pi)),
            ("exp(1e4*(cos(t - 2.03) - 1))", 6, math.sqrt(2 * math.pi / 1e4)),
        ):
            report = self.solve(f'equation = "diffusion"\ngrid = 5\ntime.end = {end}\ncoefficients.source = "{source}"')
            self.assertAlmostEqual(report["max_u"] / total, 1, delta=5e-3, msg=source)
        case = 'equation = "diffusion"\ngrid = "3x9"\ntime.end = 3600\n'
        case += 'boundary.xmin.neumann = "8*(y < 0.125 && t > 179 && t < 180)"'
        self.assertAlmostEqual(self.solve(case, *FEM, 1, "-o", "u.pvd", ranks=2)["min_u"], 1, delta=5e-3)

    def test_a_pulse_that_is_local_in_space_is_not_lost(self):
        # One line of points sees it, at a time that depends on the place.
        case = 'equation = "diffusion"\ngrid = "41x3"\ntime.end = 1000\n'
        case += (
            'coefficients.source = "4000*(abs(x - 0.125) < 0.0125 && abs(t - 403 - 10*(x > 0.11)*(x < 0.14)) < 0.005)"'
        )
        self.assertAlmostEqual(self.solve(case, ranks=2)["max_u"], 1, delta=5e-3)
        case = 'equation = "diffusion"\ngrid = "5x9"\ntime.end = 1000\n'
        case += 'boundary.xmax.neumann = "800*(y > 0.875 && abs(t - 403*x) < 0.005)"'
        self.assertAlmostEqual(self.solve(case, *FEM, 2, ranks=3)["max_u"], 1, delta=5e-3)

    def test_fixed_steps_do_not_pass_over_a_pulse(self):
        case = 'equation = "diffusion"\ngrid = 5\ntime.end = 1\ncoefficients.source = "exp(-((t - 0.53)/0.003)^2)"'
        self.assertIn("pulse in the data at t = 0.5", self.solve(case, "--dt", 0.1, status=1, ranks=2)["message"])
        self.assertAlmostEqual(self.solve(case, "--dt", 0.001)["max_u"], 0.003 * math.sqrt(math.pi), delta=1e-6)

    def test_long_steps_do_not_suppress_growth(self):
        case = 'equation = "diffusion"\ngrid = 101\ninitial = 1e-6\nboundary.xmin.dirichlet = 1\n'
        case += "coefficients.diffusivity = 1e-9\n"
        logistic = case + 'coefficients.reaction = "-u*(1 - u)"'
        self.assertAlmostEqual(self.solve(logistic, "--end-time", 3000)["min_u"], 1, delta=1e-4)
        self.assertAlmostEqual(self.solve(logistic, "--end-time", math.log(1e6))["min_u"], 0.5, delta=0.005)
        late = case + 'coefficients.source = "(t > 1000)*u*(1 - u)"'
        self.assertAlmostEqual(self.solve(late, "--end-time", 3000)["min_u"], 1, delta=1e-4)
        strip = self.solve(logistic, "--end-time", 3000, "--grid", "5x3", *FEM, 1, ranks=2)
        self.assertAlmostEqual(strip["min_u"], 1, delta=1e-4)

    def test_growth_that_diffusion_holds_in_check_allows_long_steps(self):
        case = 'equation = "diffusion"\ngrid = 33\ncoefficients.source = "1 + u"\nboundary.default.dirichlet = 0'
        report = self.solve(case, "--end-time", 1e6)
        self.assertAlmostEqual(report["max_u"], 1 / math.cos(0.5) - 1, delta=1e-4)
        self.assertLess(report["steps"], 5000)

    def test_keys_without_effect_and_stale_files_are_named(self):
        case = 'equation = "diffusion"\ngrid = 5\ncoefficients.capacity = 2\nboundary.xmin.dirichlet = 1\n'
        self.assert_refused(["pde", self.write("case.toml", case)], "capacity", "time.end", ranks=[1])
        case += "time.end = 1"
        self.assertIn("time.frames", self.solve(case, "--frames", 3)["warnings"][0])
        self.assertEqual(self.solve(case, "--frames", 3, "-o", "u.pvd")["warnings"], [])
        self.assertIn("u_0003.vtu", self.solve(case, "--frames", 2, "-o", "u.pvd", ranks=2)["warnings"][0])
        self.assertEqual(self.solve(case, "-o", "v.pvtu", ranks=2)["warnings"], [])
        self.assertIn("v_1.vtu", self.solve(case, "-o", "v.pvtu")["warnings"][0])

    def test_a_blow_up_is_named_and_leaves_no_files(self):
        case = 'equation = "diffusion"\ngrid = 5\ninitial = 1\ncoefficients.source = "u^2"\ntime.end = 2'
        report = self.solve(case, "-o", "u.pvd", status=1, ranks=2)
        self.assertIn("blow up", report["message"])
        self.assertAlmostEqual(report["time"], 1, delta=0.01)
        self.assertIn("shorter steps", self.solve(case, "--dt", 0.5, "-o", "u.pvd", status=1)["message"])
        self.assertEqual([path.name for path in self.folder.iterdir()], ["case.toml"])

    def test_the_example_cools(self):
        report = self.report("pde", INPUTS / "parts/quench.toml", "--end-time", 2, "-o", "u.vtu", ranks=2)
        self.assertLess(report["max_u"], 1100)
        self.assertEqual(meshio.read(self.folder / "u.vtu").point_data["u"].min(), report["min_u"])

    def test_a_flow_writes_a_series(self):
        name = 'a & "b".pvd'
        for options, times in (([], [0, 0.125, 0.25]), (["--dt", 0.002], [0, 0.126, 0.25])):
            self.kaon("pde", "advection", "--order", 3, *options, "--frames", 2, "-o", name, ranks=3)
            frames = self.frames(name)
            np.testing.assert_allclose([time for time, _ in frames], times)
            for time, mesh in frames:
                x, y, _ = mesh.points.T
                wave = 1 + 0.2 * np.sin(2 * np.pi * (x - time)) * np.sin(2 * np.pi * (y - time / 2))
                np.testing.assert_allclose(mesh.point_data["u"], wave, atol=1e-3)

    def test_a_front_repeats_no_frame(self):
        case = """equation = "euler"
            grid = "25x4"
            size = [1, 0.125]
            periodic = true
            initial = [1, "0.8*sin(2*pi*x)", 0, 1]
            time = { end = 0.3, frames = 6 }"""
        report = self.solve(case, "-o", "u.pvd")
        self.assertLess(0, report["limited_steps"])
        self.assertLess(report["limited_steps"], report["steps"])
        np.testing.assert_allclose([time for time, _ in self.frames("u.pvd")], np.linspace(0, 0.3, 7))

    def test_what_is_not_built_is_refused(self):
        head = 'equation = "diffusion"\ngrid = "9x9"\ntime.end = 1\nboundary.xmin.dirichlet = 1\n'
        for case, options, *texts in (
            ("time.cfl = 1", [], "implicit"),
            ("time.step = 0.1\ntime.tolerance = 1e-3", [], "fixed step"),
            ("coefficients.capacity = 0", [], "capacity is 0"),
            ('coefficients.capacity = "1 + u"', [], "cannot use"),
            ('coefficients.capacity = "1 + t"', [], "capacity"),
            ('coefficients.diffusivity = "0.5 - t"', [], "diffusivity is"),
            ("coefficients.velocity = [100, 0]", [], "too coarse", "time steps"),
            ('coefficients.velocity = ["100*t", 0]', ["-o", "u.pvd"], "too coarse"),
            ('boundary.xmax.robin = ["0.5 - t", 0]', [], "not negative", "when t = 0.5"),
            ('boundary.xmax.radiation = ["0.5 + t", 1]', [*FEM, 1], "emissivity", "when t = 0.5"),
            ("", ["--solver", "fas"], "fas"),
            ("", ["--matrix-free"], "matrix-free"),
            ("", ["-o", "missing/u.pvd"], "missing"),
        ):
            self.assert_refused(["pde", self.write("case.toml", head + case), *options], *texts, ranks=[1])
        self.assert_refused(["pde", "poisson", "-o", "u.pvd"], "steady")
        self.assert_refused(["pde", "elasticity", "--end-time", 1], "steady", ranks=[1])
        self.assert_refused(["pde", "euler", "--time-tolerance", 1e-3], "explicit", ranks=[1])


if __name__ == "__main__":
    unittest.main()
