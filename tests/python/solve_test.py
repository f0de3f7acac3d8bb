"""kaon.solve, kaon.Solver and the preconditioners"""

import pickle
import unittest

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as linalg
from support import PackageTest, curl_curl, laplacian, noise

import kaon


def springs(points):
    """The stiffness of a plane truss that is held on one side, and its nodes."""
    nodes = np.array([(x, y) for x in range(points) for y in range(points)], float)
    pairs = [
        (x * points + y, (x + dx) * points + y + dy)
        for x in range(points)
        for y in range(points)
        for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)]
        if x + dx < points and 0 <= y + dy < points
    ]
    first, second = np.transpose(pairs)
    along = nodes[second] - nodes[first]
    columns = np.column_stack([2 * first, 2 * first + 1, 2 * second, 2 * second + 1])
    rows = np.repeat(np.arange(len(pairs)), 4)
    stretch = sp.csr_matrix((np.hstack([-along, along]).ravel(), (rows, columns.ravel())))
    return (stretch.T @ stretch).tocsr()[2 * points :, 2 * points :], nodes[points:]


class SolveTest(PackageTest):
    def test_it_takes_the_steps_of_the_command_line(self):
        result = kaon.solve(laplacian(20), np.ones(8000))
        report = self.report("solve", "poisson7:20")
        for key in ("converged", "iterations", "method", "pc", "levels", "solver", "notes"):
            self.assertEqual(getattr(result, key), report[key], key)
        self.assert_solves(laplacian(20), result.x, np.ones(8000))
        self.assertEqual(len(result.history), result.iterations + 1)
        self.assertEqual(result.history[-1], result.relative_residual)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).x, result.x)

    def test_every_format_and_type_gives_the_same_solution(self):
        matrix = (laplacian(6, 2) + sp.diags([1.0], [2], (36, 36))).tocsr()
        b = np.arange(36)
        wide = sp.csr_array((matrix.data, matrix.indices, matrix.indptr))
        wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
        # Each entry twice, and the columns falling.
        backwards = np.concatenate(
            [np.arange(*ends)[::-1] for ends in zip(matrix.indptr, matrix.indptr[1:], strict=False)]
        )
        repeated = sp.csr_matrix(
            (np.repeat(matrix.data[backwards], 2) / 2, np.repeat(matrix.indices[backwards], 2), 2 * matrix.indptr)
        )
        forms = [matrix.asformat(name) for name in ("csc", "coo", "bsr", "dia", "lil", "dok")]
        forms += [matrix.astype(kind) for kind in (np.float32, np.int8, np.longdouble)]
        forms += [sp.coo_array(matrix), wide, repeated, matrix.toarray(), matrix.todense(), matrix.toarray().tolist()]
        exact = np.linalg.solve(matrix.toarray(), b)
        for form in forms:
            np.testing.assert_allclose(kaon.solve(form, b).x, exact, rtol=1e-9, err_msg=repr(form))
        frozen = b.astype(float)
        frozen.flags.writeable = False
        for vector in (b.tolist(), np.repeat(frozen, 2)[::2], frozen[::-1].copy()[::-1], b.astype(">f4"), frozen):
            np.testing.assert_allclose(kaon.solve(matrix, vector).x, exact, rtol=1e-9)

    def test_indices_of_any_whole_type(self):
        b = noise(36)
        for kind in (">i4", ">i8", "u4", "u8", "i2", "u1"):
            for name in ("indices", "indptr"):
                matrix = laplacian(6, 2)
                setattr(matrix, name, getattr(matrix, name).astype(kind))
                self.assert_solves(laplacian(6, 2), kaon.solve(matrix, b).x, b)
        matrix.indices = matrix.indices.astype("u8")
        for column in (2**32, 2**63):
            matrix.indices[0] = column
            self.assertRaises(kaon.InputError, kaon.solve, matrix, b)
        matrix.indices = laplacian(6, 2).indices + 0.5
        self.assertRaisesRegex(TypeError, "whole numbers", kaon.solve, matrix, b)

    def test_its_input_is_left_alone(self):
        for options in ({}, {"pc": "ilu"}, {"pc": "direct"}, {"pc": "jacobi"}):
            matrix, b, guess = -laplacian(14), 1e30 * noise(14**3), noise(14**3, seed=1)
            arrays = [matrix.data, matrix.indices, matrix.indptr, b, guess]
            copies = [array.copy() for array in arrays]
            self.assert_solves(matrix, kaon.solve(matrix, b, guess, **options).x, b)
            for array, copy in zip(arrays, copies, strict=True):
                np.testing.assert_array_equal(array, copy)

    def test_columns_guesses_and_complex_numbers(self):
        real = laplacian(14)
        shifted = real + 0.5j * sp.eye(14**3)
        for matrix in (real, shifted):
            solver = kaon.Solver(matrix)
            for shape in ((14**3,), (14**3, 1), (14**3, 3)):
                for b in (noise(*shape), noise(*shape) + 1j * noise(*shape, seed=1)):
                    result = solver.solve(b)
                    self.assert_solves(matrix, result.x, b)
                    self.assertEqual(result.x.dtype, np.result_type(matrix.dtype, b.dtype))
                    self.assertEqual(kaon.solve(matrix, b, result.x, rtol=1e-6).iterations, 0)

    def test_a_failure_raises_with_its_result(self):
        with self.assertRaisesRegex(kaon.NotConverged, 'Try pc="auto"') as caught:
            kaon.solve(laplacian(20), np.ones(8000), pc="jacobi", max_iterations=3)
        result = pickle.loads(pickle.dumps(caught.exception)).result
        self.assertEqual((result.converged, result.iterations, result.reason), (False, 3, "max_iterations"))
        residual = np.linalg.norm(laplacian(20) @ result.x - 1) / np.sqrt(8000)
        self.assertAlmostEqual(result.relative_residual, residual)

    def test_options_and_trees(self):
        matrix, b = laplacian(16), noise(16**3)
        result = kaon.solve(matrix, b, method="gmres", pc="ilu", fill=1, rtol=1e-11)
        self.assert_solves(matrix, result.x, b, 1e-11)
        self.assertEqual((result.solver["fill"], result.pc), (1, "ilu"))
        self.assertEqual(kaon.solve(matrix, b, solver=result.solver).iterations, result.iterations)
        tree = self.write("tree.toml", 'method = "bicgstab"\npc = "ilu"\n')
        result = kaon.solve(matrix, b, solver=tree, pc="jacobi")
        self.assertEqual((result.method, result.pc), ("bicgstab", "jacobi"))

    def test_fields_and_inner_solvers(self):
        constraints = sp.kron(sp.eye(800), [[1.0, -1.0]])
        matrix = sp.bmat([[laplacian(40, 2) + sp.eye(1600), constraints.T], [constraints, None]])
        result = kaon.solve(matrix, np.ones(2400), fields=np.arange(2400) >= 1600, primal={"pc": "ilu"})
        self.assert_solves(matrix, result.x, np.ones(2400))
        self.assertEqual((result.pc, result.solver["primal"]["pc"]), ("block", "ilu"))

    def test_coordinates_and_near_null_vectors_give_the_rotations(self):
        matrix, nodes = springs(60)
        b = np.ones(matrix.shape[0])
        modes = np.column_stack([np.tile(np.eye(2), (len(nodes), 1)), (nodes[:, ::-1] * [-1, 1]).ravel()])
        plain = kaon.solve(matrix, b, pc="amg", block_size=2)
        for hints in ({"coordinates": nodes}, {"near_null_space": modes, "block_size": 2}):
            result = kaon.solve(matrix, b, pc="amg", **hints)
            self.assert_solves(matrix, result.x, b)
            self.assertLess(result.iterations, plain.iterations)

    def test_the_gradient_of_edge_elements(self):
        matrix, gradient, nodes = curl_curl(40)
        b = noise(matrix.shape[0])
        result = kaon.solve(matrix, b, gradient=gradient, coordinates=nodes.tolist(), pc="maxwell")
        self.assert_solves(matrix, result.x, b)
        self.assertLess(result.iterations, 40)

    def test_a_solver_keeps_its_own_matrix_and_reuses_its_set_up(self):
        matrix, b = laplacian(16), noise(16**3)
        solver = kaon.Solver(matrix, pc="amg")
        matrix.data *= 3
        self.assert_solves(matrix / 3, solver.solve(b).x, b)
        self.assertTrue(solver.set_values(matrix))
        self.assert_solves(matrix, solver.solve(b).x, b)
        self.assertFalse(solver.set_values(matrix @ matrix))
        self.assert_solves(matrix @ matrix, solver.solve(b).x, b)
        solver = kaon.Solver(matrix * (1 + 1j))
        solver.set_values(matrix)
        self.assert_solves(matrix, solver.solve(b).x, b)

    def test_preconditioners_are_linear_maps_that_speed_up_scipy(self):
        size = 16**3
        real = laplacian(16)
        drift = real + sp.diags([-0.5, 0.5], [-1, 1], (size, size))
        cases = [(real, linalg.cg, {}, 15), (real, linalg.cg, {"pc": "ilu"}, 30), (drift, linalg.bicgstab, {}, 20)]
        cases += [(real + 0.3j * sp.eye(size), linalg.bicgstab, {}, 20), (1j * real, linalg.bicgstab, {}, 20)]
        for matrix, method, options, most in cases:
            for inverse in (kaon.Solver(matrix, **options).aspreconditioner(), kaon.preconditioner(matrix, **options)):
                r, s, steps = noise(size), noise(size, seed=1), []
                expected = inverse @ r + (2 + 3j) * (inverse @ s)
                np.testing.assert_allclose(inverse @ (r + (2 + 3j) * s), expected, atol=1e-11)
                x, failure = method(matrix, r, M=inverse, rtol=1e-9, callback=steps.append)
                self.assertEqual(failure, 0)
                self.assert_solves(matrix, x, r)
                self.assertLess(len(steps), most)

    def test_a_preconditioner_is_symmetric_and_follows_new_values(self):
        solver = kaon.Solver(laplacian(16))
        inverse, vectors = solver.aspreconditioner(), noise(16**3, 2)
        products = vectors.T @ (inverse @ vectors)
        self.assertAlmostEqual(products[0, 1], products[1, 0], places=10)
        solver.set_values(4 * laplacian(16))
        del solver
        np.testing.assert_allclose(vectors.T @ (inverse @ vectors), products / 4, rtol=1e-6)

    def test_bad_input_is_refused_with_its_cause(self):
        matrix, b = laplacian(4, 2), np.ones(16)

        def damaged(name, place, value, form="csr"):
            copy = matrix.asformat(form, copy=True)
            getattr(copy, name)[place] = value
            return copy

        cases = [
            ("square", matrix[:, :15], b, {}),
            ("no rows", sp.csr_matrix((0, 0)), [], {}),
            ("two dimensions", b, b, {}),
            ("numbers", "poisson7:4", b, {}),
            ("numbers", None, b, {}),
            ("operator", linalg.aslinearoperator(matrix), b, {}),
            ("outside", damaged("indices", 3, 10**6), b, {}),
            ("outside", damaged("indices", 3, -1), b, {}),
            ("offsets", damaged("indptr", 3, 10**6), b, {}),
            ("indices", damaged("indices", 3, 10**6, "csc"), b, {}),
            ("exceeds", damaged("row", 3, 10**8, "coo"), b, {}),
            ("finite", damaged("data", 3, np.nan), b, {}),
            ("finite", damaged("data", 3, np.inf).astype(complex), b, {}),
            (r"\(16,\)", matrix, b[1:], {}),
            (r"\(16,\)", matrix, 1.0, {}),
            (r"\(16,\)", matrix, np.ones((16, 0)), {}),
            (r"\(16,\)", matrix, np.ones((16, 1, 1)), {}),
            ("numbers", matrix, ["1"] * 16, {}),
            ("numbers", matrix, matrix, {}),
            ("masked", matrix, np.ma.masked_equal(np.arange(16), 3), {}),
            ("finite", matrix, b * np.inf, {}),
            ("x0", matrix, b, {"x0": b[1:]}),
            ("x0", matrix, b, {"x0": b * np.nan}),
            ("x0", matrix, b, {"x0": b * 1j}),
            ("rtol", matrix, b, {"tolerance": 1}),
            ("amg", matrix, b, {"pc": "best"}),
            ("rtol", matrix, b, {"rtol": [1]}),
            ("block_size", matrix, b, {"block_size": -1}),
            ("divide", matrix, b, {"block_size": 3}),
            ("near_null_space", matrix, b, {"near_null_space": b[1:]}),
            ("finite", matrix, b, {"near_null_space": b * np.nan}),
            ("coordinates", matrix, b, {"coordinates": np.ones((8, 4))}),
            ("nodes", matrix, b, {"coordinates": np.ones((7, 2))}),
            ("nodes", matrix, b, {"coordinates": np.ones((0, 2))}),
            ("field", matrix, b, {"fields": b / 2}),
            ("gradient", matrix, b, {"gradient": matrix}),
            ("gradient", matrix, b, {"gradient": matrix, "coordinates": np.ones((7, 2))}),
            ("gradient", matrix, b, {"gradient": matrix[1:], "coordinates": np.ones((16, 2))}),
            ("absent.toml", matrix, b, {"solver": "absent.toml"}),
            ("mpi4py", matrix, b, {"comm": 0}),
        ]
        for text, bad_matrix, bad_b, options in cases:
            with self.subTest(text, options=list(options)), self.assertRaisesRegex((ValueError, TypeError), text):
                kaon.solve(bad_matrix, bad_b, **options)
        solver = kaon.Solver(matrix)
        for other in (laplacian(5, 2), 1j * matrix, damaged("data", 3, np.nan)):
            self.assertRaises(kaon.InputError, solver.set_values, other)
        self.assert_solves(matrix, solver.solve(b).x, b)


if __name__ == "__main__":
    unittest.main()
