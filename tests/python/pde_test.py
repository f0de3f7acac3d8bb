"""kaon.pde"""

import unittest

import meshio
import numpy as np
from harness import INPUTS
from support import PackageTest

import kaon


class PdeTest(PackageTest):
    def test_arrays_and_report_are_those_of_the_command_line(self):
        for case in ("plate_heat.toml", "beam.toml", "shock_tube.toml"):
            solution = kaon.pde(INPUTS / case)
            report = self.report("pde", INPUTS / case, "-o", "a.vtu")
            self.assertEqual(solution.report.keys(), report.keys())
            self.assertAlmostEqual(solution.max_u / report["max_u"], 1)
            mesh = meshio.read(self.folder / "a.vtu")
            np.testing.assert_array_equal(solution.points, mesh.points)
            np.testing.assert_array_equal(solution.cells, mesh.cells_dict[solution.cell_type])
            np.testing.assert_array_equal(solution.regions, mesh.cell_data.get("region", [None])[0])
            self.assertEqual(solution.fields.keys(), mesh.point_data.keys())
            for name, values in mesh.point_data.items():
                np.testing.assert_allclose(getattr(solution, name), values.squeeze(), atol=1e-7 * abs(values).max())

    def test_keywords_change_a_case_with_a_known_solution(self):
        text = 'equation = "diffusion"\ngrid = [5, 5]\n[define]\nk = 1\n[coefficients]\nsource = "2*k"\n'
        case = self.write("-a.toml", text + "[boundary.xmin]\ndirichlet = 0\n[boundary.xmax]\ndirichlet = 0\n")
        output = self.folder / "u.vtu"
        solution = kaon.pde(case, grid=(9, 4), discretization="fem", order=2, set={"k": 3}, output=output)
        x = solution.points[:, 0]
        np.testing.assert_allclose(solution.u, 3 * x * (1 - x), atol=1e-8)
        self.assertEqual((solution.cells.shape, solution.cell_type), ((48, 6), "triangle6"))
        self.assertEqual(len(meshio.read(output).points), 17 * 7)

    def test_failures(self):
        with self.assertRaises(kaon.NotConverged) as caught:
            kaon.pde("bratu", grid="17x17", set={"lambda": 8})
        self.assertFalse(caught.exception.result.converged)
        self.assertFalse(hasattr(caught.exception.result, "u"))
        self.assertRaisesRegex(kaon.InputError, "absent.toml", kaon.pde, "absent.toml")
        self.assertRaisesRegex(kaon.InputError, "max_iterations", kaon.pde, "bratu", iterations=3)
        self.assertRaisesRegex(kaon.InputError, "OMP_NUM_THREADS", kaon.pde, "bratu", threads=2)
        self.assertRaisesRegex(kaon.InputError, "null", kaon.pde, "bratu\0")
        self.assertRaisesRegex(kaon.InputError, "--help", kaon.pde, "--help")
        self.assertRaises(TypeError, kaon.pde, None)
        (self.folder / "latin.toml").write_bytes(b'equation = "\xe9"\n')
        self.assertRaisesRegex(kaon.InputError, "latin.toml", kaon.pde, self.folder / "latin.toml")


if __name__ == "__main__":
    unittest.main()
