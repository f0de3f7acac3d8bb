"""What the package's tests share. CTest puts the package and tests/cli on Python's path."""

import os
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from harness import KaonTest

import kaon

OPENING = f"""
import sys
sys.path.append({str(Path(__file__).parent)!r})
import kaon, numpy as np
from support import laplacian, noise
"""


def laplacian(points, dimension=3):
    """The built-in poisson7, or its like in fewer dimensions."""
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (points, points))
    matrix = line
    for _ in range(dimension - 1):
        matrix = sp.kronsum(matrix, line)
    return sp.csr_matrix(matrix)


def curl_curl(points):
    """Edge elements on a square grid: the matrix, the discrete gradient, and the nodes."""
    step, same, fewer = sp.diags([-1.0, 1.0], [0, 1], (points - 1, points)), sp.eye(points), sp.eye(points - 1)
    gradient = sp.vstack([sp.kron(step, same), sp.kron(same, step)]).tocsr()
    gradient.eliminate_zeros()
    curl = sp.hstack([-sp.kron(fewer, step), sp.kron(step, fewer)])
    matrix = sp.csr_matrix(curl.T @ curl + 1e-3 * sp.eye(curl.shape[1])).sorted_indices()
    return matrix, gradient, np.array(list(np.ndindex(points, points)))


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


class PackageTest(KaonTest):
    def setUp(self):
        super().setUp()
        caught = warnings.catch_warnings()
        caught.__enter__()
        self.addCleanup(caught.__exit__, None, None, None)
        warnings.simplefilter("error", kaon.KaonWarning)

    def assert_solves(self, matrix, x, b, tolerance=1e-8):
        self.assertEqual(x.shape, np.shape(b))
        self.assertLessEqual(np.linalg.norm(matrix @ x - b), tolerance * np.linalg.norm(b))

    def python(self, code, ranks=1, status=0, opening=OPENING):
        """Runs a script in an interpreter of its own."""
        script = self.write("script.py", opening + textwrap.dedent(code))
        launcher = [os.environ.get("KAON_MPIRUN", "mpirun"), "-n", str(ranks)] if ranks > 1 else []
        command = [*launcher, sys.executable, script]
        result = subprocess.run(
            command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result
