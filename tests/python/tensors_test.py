"""CuPy's and PyTorch's arrays, as far as they are installed. In a GPU build they lie on the GPU."""

import importlib.util
import unittest

import numpy as np
import scipy.sparse as sp
from support import PackageTest, curl_curl, laplacian, noise

import kaon

ON_GPU = kaon._core.backend in ("cuda", "hip")
INDEX_TYPES = (np.int32, np.int64)


class ArrayLibraryTests:
    """A subclass has `array` and `sparse`, which convert from NumPy and SciPy, and `host`, which converts back.

    `sparse` gives its index arrays the type that it is told, and `index_arrays` has those of its result.
    """

    def assert_like(self, result, given):
        self.assertEqual((type(result), result.device), (type(given), given.device))

    def test_solves(self):
        real = laplacian(20)
        for matrix in (real, (real * (1 + 0.5j)).tocsr()):
            solver = kaon.Solver(self.sparse(matrix), near_null_space=self.array(np.ones(8000)))
            for b in (noise(8000), noise(8000, 2), noise(8000) + 1j * noise(8000, seed=1)):
                given = self.array(b)
                for result in (solver.solve(given), kaon.solve(self.sparse(matrix), given), kaon.solve(matrix, given)):
                    self.assert_like(result.x, given)
                    self.assert_solves(matrix, self.host(result.x), b)
                np.testing.assert_array_equal(self.host(given), b)
                self.assertEqual(solver.solve(given, x0=result.x).iterations, 0)
                self.assertEqual(solver.solve(b, x0=result.x).iterations, 0)
                self.assertEqual(solver.solve(given, x0=self.host(result.x)).iterations, 0)
            self.assertTrue(solver.set_values(self.sparse(2 * matrix)))
            self.assert_solves(2 * matrix, self.host(solver.solve(given.conj()).x), b.conj())
            np.testing.assert_allclose(self.host(solver.precondition(given)), solver.precondition(b), atol=1e-10)

    def test_index_arrays_of_either_width(self):
        matrix, b = laplacian(20), noise(8000)
        for kind, other in (INDEX_TYPES, INDEX_TYPES[::-1]):
            with self.subTest(kind.__name__):
                given = self.sparse(matrix, kind)
                rows = kaon._matrices.rows_of(given, "A")
                for passed, own in zip((rows.offsets, rows.columns), self.index_arrays(given), strict=True):
                    self.assertEqual(self.host(passed).dtype, kind)
                    self.assertEqual(self.address(passed), self.address(own))
                self.assert_solves(matrix, self.host(kaon.solve(given, self.array(b)).x), b)
                solver = kaon.Solver(given)
                # The solver must have made its own copy.
                self.index_arrays(given)[1][:] = 0
                self.assert_solves(matrix, self.host(solver.solve(self.array(b)).x), b)
                self.assertTrue(solver.set_values(self.sparse(3 * matrix, other)))
                self.assert_solves(3 * matrix, self.host(solver.solve(self.array(b)).x), b)

    def test_hints_with_index_arrays_of_either_width(self):
        edges, gradient, nodes = curl_curl(30)
        constraints = sp.kron(sp.eye(200), [[1.0, -1.0]])
        saddle = sp.bmat([[laplacian(20, 2) + sp.eye(400), constraints.T], [constraints, None]], format="csr")
        for kind in INDEX_TYPES:
            cases = {
                "maxwell": (
                    edges,
                    {"gradient": self.sparse(gradient, kind), "coordinates": self.array(nodes.astype(kind))},
                ),
                "block": (saddle, {"fields": self.array((np.arange(600) >= 400).astype(kind))}),
            }
            for pc, (matrix, hints) in cases.items():
                with self.subTest(pc, kind=kind.__name__):
                    b = noise(matrix.shape[0])
                    result = kaon.solve(self.sparse(matrix, kind), self.array(b), pc=pc, **hints)
                    self.assert_solves(matrix, self.host(result.x), b)

    def test_indices_outside_the_matrix_are_refused(self):
        matrix, b = laplacian(6, 2), self.array(noise(36))
        offsets, columns = 0, 1
        cases = [(kind, which, value) for kind in INDEX_TYPES for which in (offsets, columns) for value in (-1, 10**6)]
        # Cut to 32 bits, these two would be right.
        cases += [
            (np.int64, offsets, 2**32 + int(matrix.indptr[3])),
            (np.int64, columns, 2**32 + int(matrix.indices[3])),
        ]
        for kind, which, value in cases:
            with self.subTest(kind.__name__, which=which, value=value):
                given = self.sparse(matrix, kind)
                self.index_arrays(given)[which][3] = value
                self.assertRaises(kaon.InputError, kaon.solve, given, b)
        self.assert_solves(matrix, self.host(kaon.solve(self.sparse(matrix), b).x), self.host(b))

    def test_matrix_elements(self):
        process = kaon.Process("g g > t t~ g")
        exact, alpha_s = process.random_momenta(5001), np.linspace(0.1, 0.2, 5001)
        expected = process(exact) * (alpha_s / process.model.alpha_s) ** 3
        # Rounding sends many events through the repair on the host.
        for momenta, tolerance in ((exact, 1e-12), (exact.round(7), 1e-6)):
            given = self.array(momenta)
            values = process(given, self.array(alpha_s))
            self.assert_like(values, given)
            np.testing.assert_allclose(self.host(values), expected, rtol=tolerance)
            np.testing.assert_allclose(self.host(values), process(momenta, alpha_s), rtol=1e-12)
        np.testing.assert_allclose(self.host(process(given[::7], 0.2)), process(momenta[::7], 0.2), rtol=1e-12)
        by_helicity = self.host(process.by_helicity(given[:9], alpha_s[:9]))
        np.testing.assert_allclose(by_helicity.sum(axis=1), expected[:9], rtol=1e-6)
        self.assertEqual(tuple(process(given[:0]).shape), (0,))
        given[4000, 2, 0] = 1
        self.assertRaisesRegex(kaon.InputError, r"momenta\[4000\]", process, given)

    def test_arrays_are_passed_where_they_lie(self):
        given = self.array(noise(10, 5, 4))
        library = kaon._arrays.library_of(given)
        self.assertEqual(self.address(library.packed(library.real_numbers(given, ""))), self.address(given))


@unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
class PyTorchTest(ArrayLibraryTests, PackageTest):
    def array(self, numbers):
        import torch

        return torch.tensor(numbers, device="cuda" if ON_GPU else "cpu")

    def sparse(self, matrix, kind=np.int32):
        import torch

        parts = (self.array(part) for part in (matrix.indptr.astype(kind), matrix.indices.astype(kind), matrix.data))
        return torch.sparse_csr_tensor(*parts, matrix.shape)

    def index_arrays(self, matrix):
        return matrix.crow_indices(), matrix.col_indices()

    def host(self, tensor):
        return tensor.numpy(force=True)

    def address(self, tensor):
        return tensor.data_ptr()

    def test_other_layouts_and_gradients(self):
        matrix, b = laplacian(4), self.array(noise(64))
        for form in (self.sparse(matrix).to_sparse_coo(), self.sparse(matrix).to_dense().float()):
            self.assert_solves(matrix, self.host(kaon.solve(form, b).x), self.host(b))
        self.assertRaisesRegex(TypeError, "detach", kaon.solve, matrix, b.requires_grad_())


@unittest.skipUnless(ON_GPU and importlib.util.find_spec("cupy"), "CuPy needs a GPU")
class CuPyTest(ArrayLibraryTests, PackageTest):
    def array(self, numbers):
        import cupy

        return cupy.asarray(numbers)

    def sparse(self, matrix, kind=np.int32):
        from cupyx.scipy.sparse import csr_matrix

        made = csr_matrix(matrix)
        # The constructor chooses the width itself.
        made.indptr, made.indices = made.indptr.astype(kind), made.indices.astype(kind)
        return made

    def index_arrays(self, matrix):
        return matrix.indptr, matrix.indices

    def host(self, array):
        return array.get()

    def address(self, array):
        return array.data.ptr

    def test_work_that_is_queued_on_another_stream_is_waited_for(self):
        import cupy

        solver, b = kaon.Solver(laplacian(20)), self.array(noise(8000))
        with cupy.cuda.Stream(non_blocking=True):
            large = cupy.ones(2**26)
            for _ in range(50):
                large *= 1.0
            x = self.host(solver.solve(b * large[:8000]).x)
        self.assert_solves(laplacian(20), x, noise(8000))


if __name__ == "__main__":
    unittest.main()
