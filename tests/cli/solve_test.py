"""kaon solve and kaon matrix."""

import unittest

from harness import INPUTS, KaonTest, numbers_in

BANNER = "%%MatrixMarket matrix coordinate real general\n"


class SolveTest(KaonTest):
    def test_the_rod_example_has_its_closed_form_on_any_ranks(self):
        for ranks in [1, 3]:
            options = ["--rhs", INPUTS / "rod_load.txt", "-o", "x.mtx", "--history", "history.csv"]
            report = self.report("solve", INPUTS / "rod.mtx", *options, ranks=ranks)
            self.assertEqual(
                [report[key] for key in ["converged", "rows", "nnz", "method", "pc"]], [True, 9, 25, "cg", "jacobi"]
            )
            self.assertLessEqual({"read", "setup", "solve"}, set(report["seconds"]))
            size, *solution = numbers_in(self.folder / "x.mtx")
            self.assertEqual(size, [9, 1])
            for point, [value] in enumerate(solution, 1):
                self.assertAlmostEqual(value, point * (10 - point) / 200, places=12)
            self.assertEqual(len((self.folder / "history.csv").read_text().splitlines()), report["iterations"] + 2)
        again = self.report("solve", INPUTS / "rod.mtx", "--rhs", INPUTS / "rod_load.txt", "--x0", "x.mtx", ranks=2)
        self.assertEqual(again["iterations"], 0)

    def test_iterations_do_not_depend_on_ranks_or_method(self):
        plain = self.report("solve", "poisson7:20", "--rhs", "rowsums")["iterations"]
        pipelined = self.report("solve", "poisson7:20", "--rhs", "rowsums", "--method", "pipecg", ranks=4)
        self.assertAlmostEqual(pipelined["iterations"], plain, delta=1)
        self.assertEqual(self.report("solve", "diagonal:3", ranks=4)["iterations"], 1)

    def test_a_failure_exits_with_1_and_still_gives_json(self):
        indefinite = self.write("a.mtx", BANNER + "2 2 2\n1 1 1\n2 2 -3\n")
        cases = [
            ([indefinite], "not_positive_definite"),
            (["poisson7:8", "--max-iterations", 2], "max_iterations"),
            (["poisson7:8", "--rtol", 0], "stagnated"),
        ]
        for arguments, reason in cases:
            report = self.report("solve", *arguments, ranks=2, status=1)
            self.assertEqual([report["converged"], report["reason"]], [False, reason])
        self.assertIn("row 2 has -3 on the diagonal", self.kaon("solve", indefinite, status=1).stderr)

    def test_bad_input_is_named_with_its_line(self):
        cases = [
            ("2 2 2\n1 1 1\n", "line 3: the file ends after 1 of the 2"),
            ("2 3 1\n1 1 1\n", "not square"),
            ("2 2 2\n1 1 1\n3 2 1\n", "line 4: the row index, 3"),
            ("2 2 2\n1 1 1\n2 2 nan\n", "line 4: the value should be a finite number"),
        ]
        for text, message in cases:
            self.assert_refused(["solve", self.write("a.mtx", BANNER + text), "-o", "x.mtx"], "a.mtx", message)
        self.assert_refused(
            ["solve", "poisson7:2", "--rhs", self.write("b.txt", "1\n2\n"), "-o", "x.mtx"], "2 of the 8"
        )
        self.assert_refused(["solve", "absent.mtx", "-o", "x.mtx"], "absent.mtx: No such file")
        self.assert_refused(["solve", "absent.mtx", "-o", "nowhere/x.mtx"], "cannot write nowhere/x.mtx")

    def test_an_error_deep_in_a_large_file_has_its_line(self):
        lines = [f"{row} {row} 1.0000000000\n" for row in range(1, 200_001)]
        lines[150_000] = "1 1 oops\n"
        self.assert_refused(
            ["solve", self.write("a.mtx", BANNER + "200000 200000 200000\n" + "".join(lines))], "line 150003"
        )

    def test_matrix_describes_and_converts_any_shape(self):
        original = self.write("a.mtx", BANNER + "2 3 3\n1 3 -2\n2 1 0.5\n2 2 4\n")
        for source, target in [(original, "a.petsc"), ("a.petsc", "b.mtx.gz"), ("b.mtx.gz", "c.mtx")]:
            report = self.report("matrix", source, "-o", target, ranks=3)
            facts = [report[key] for key in ["rows", "cols", "nnz", "symmetric", "sum", "sum_abs"]]
            self.assertEqual(facts, [2, 3, 3, False, 2.5, 6.5])
        self.assertEqual((self.folder / "c.mtx").read_text(), original.read_text())


if __name__ == "__main__":
    unittest.main()
