"""kaon solve and kaon matrix."""

import math
import os
import random
import shutil
import unittest

from harness import INPUTS, KaonTest, numbers_in

BANNER = "%%MatrixMarket matrix coordinate real general\n"


class SolveTest(KaonTest):
    def test_the_rod_example_has_its_closed_form_on_any_ranks(self):
        for ranks in [1, 3]:
            options = ["--rhs", INPUTS / "rod_load.txt", "-o", "x.mtx", "--history", "history.csv"]
            report = self.report("solve", INPUTS / "rod.mtx", *options, ranks=ranks)
            self.assertEqual(
                [report[key] for key in ["converged", "rows", "nnz", "method", "pc"]], [True, 9, 25, "gmres", "direct"]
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
        command = ["solve", "poisson7:20", "--rhs", "rowsums", "--pc", "jacobi"]
        plain = self.report(*command)["iterations"]
        pipelined = self.report(*command, "--method", "pipecg", ranks=4)
        self.assertAlmostEqual(pipelined["iterations"], plain, delta=1)
        self.assertEqual(self.report("solve", "diagonal:3", ranks=4)["iterations"], 1)

    def test_a_failure_exits_with_1_and_still_gives_json(self):
        indefinite = self.write("a.mtx", BANNER + "2 2 2\n1 1 1\n2 2 -3\n")
        cases = [
            ([indefinite, "--method", "cg"], "not_positive_definite"),
            (["poisson7:20", "--max-iterations", 2], "max_iterations"),
            ([self.write("floating.mtx", BANNER + "2 2 4\n1 1 1\n1 2 -1\n2 1 -1\n2 2 1\n")], "inconsistent"),
        ]
        for arguments, reason in cases:
            report = self.report("solve", *arguments, ranks=2, status=1)
            self.assertEqual([report["converged"], report["reason"]], [False, reason])
        self.assertIn("row 2 has -3 on the diagonal", self.kaon("solve", indefinite, "--method", "cg", status=1).stderr)

    def test_an_answer_as_good_as_rounding_allows_is_a_success_that_says_so(self):
        report = self.report("solve", "poisson7:16", "--rhs", "rowsums", "--rtol", 0, "-o", "x.mtx", ranks=2)
        self.assertIn("as good as rounding allows", report["warnings"][0])
        error = max(abs(value - 1) for [value] in numbers_in(self.folder / "x.mtx")[1:])
        self.assertLess(max(error, report["estimated_error"]), 1e-13)

    def test_the_summary_says_what_was_chosen_and_why(self):
        summary = self.kaon("solve", "elasticity:12").stdout
        self.assertIn(
            "Chose cg with multigrid: the matrix is symmetric, with a positive diagonal and 3 unknowns", summary
        )
        levels = self.report("solve", "poisson7:24", ranks=4)["levels"]
        self.assertEqual([levels[0]["rows"], levels[0]["ranks"], levels[-1]["ranks"]], [24**3, 4, 1])
        failure = self.kaon("solve", "poisson7:24", "--pc", "none", "--max-iterations", 3, status=1)
        self.assertIn("Try --pc auto", failure.stderr)

    def test_several_right_hand_sides_share_a_set_up(self):
        loads = [[1, 0, row] for row in range(9)]
        table = self.write("b.csv", "first,second,third\r\n" + "".join("{},{},{}\r\n".format(*row) for row in loads))
        columns = "".join(f"{row[column]}\n" for column in range(3) for row in loads)
        array = self.write("b.mtx", "%%MatrixMarket matrix array real general\n9 3\n" + columns)
        single = self.write("last.txt", "".join(f"{row[2]}\n" for row in loads))
        self.report("solve", INPUTS / "rod.mtx", "--rhs", single, "-o", "last.mtx")
        for file, ranks in [(table, 1), (array, 4)]:
            report = self.report("solve", INPUTS / "rod.mtx", "--rhs", file, "-o", "x.mtx", ranks=ranks)
            self.assertEqual([column["iterations"] for column in report["columns"]], [1, 0, 1])
            size, *solution = numbers_in(self.folder / "x.mtx")
            self.assertEqual([size, solution[9:18]], [[9, 3], [[0]] * 9])
            for [value], [expected] in zip(solution[18:], numbers_in(self.folder / "last.mtx")[1:], strict=True):
                self.assertAlmostEqual(value, expected, places=12)
        self.assertEqual(self.report("solve", INPUTS / "rod.mtx", "--rhs", array, "--x0", "x.mtx")["iterations"], 0)
        self.assert_refused(["solve", INPUTS / "rod.mtx", "--x0", "x.mtx"], "has 3 columns")
        self.assert_refused(["solve", INPUTS / "rod.mtx", "--rhs", self.write("b.txt", "1 2\n3\n")], "line 2")

    def test_coordinates_and_near_null_vectors_help_elasticity(self):
        nodes = [(x, y, z) for z in range(13) for y in range(13) for x in range(13)]
        coordinates = self.write("nodes.txt", "".join("{} {} {}\n".format(*node) for node in nodes))
        modes = "".join(f"1 0 0 0 {z} {-y}\n0 1 0 {-z} 0 {x}\n0 0 1 {y} {-x} 0\n" for x, y, z in nodes)
        plain = self.report("solve", "elasticity:13", "--block-size", 3)["iterations"]
        for hint in [["--coordinates", coordinates], ["--near-null-space", self.write("modes.txt", modes)]]:
            self.assertLess(self.report("solve", "elasticity:13", *hint, ranks=2)["iterations"], 0.9 * plain)
        self.assert_refused(["solve", "elasticity:14", "--coordinates", coordinates], "nodes.txt", "ends after")
        self.assert_refused(["solve", "elasticity:13", "--block-size", 2], "does not divide")

    def test_a_shuffled_file_is_repartitioned_and_solved_in_its_own_order(self):
        self.kaon("matrix", "poisson7:16", "-o", "ordered.mtx")
        entries = numbers_in(self.folder / "ordered.mtx")[1:]
        place = random.Random(1).sample(range(1, 4097), 4096)
        lines = [f"{place[int(row) - 1]} {place[int(column) - 1]} {value}\n" for row, column, value in entries]
        self.write("a.mtx", BANNER + f"4096 4096 {len(lines)}\n" + "".join(lines))
        b = [0.0] * 4096
        for row, column, value in entries:
            b[place[int(row) - 1] - 1] += value * math.sin(place[int(column) - 1])
        self.write("b.txt", "".join(f"{value}\n" for value in b))
        for options, is_repartitioned in [([], os.environ.get("KAON_SCOTCH") != "0"), (["--no-repartition"], False)]:
            report = self.report("solve", "a.mtx", "--rhs", "b.txt", "-o", "x.mtx", *options, ranks=4)
            self.assertEqual("shrank the halo" in report["notes"][0], is_repartitioned)
            for row, [value] in enumerate(numbers_in(self.folder / "x.mtx")[1:], 1):
                self.assertAlmostEqual(value, math.sin(row), places=5)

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

    def test_a_newcomers_slips_get_their_remedy(self):
        self.assert_refused(["solve", INPUTS / "rod.mtx", INPUTS / "rod_load.txt"], "with --rhs", ranks=[1])
        self.assertNotIn("user", self.kaon("solve", "diagonal:3", "--pc", "lu", status=2).stderr)
        for kind in ("gztar", "xztar", "zip"):
            archive = shutil.make_archive(self.folder / "rod", kind, INPUTS, "rod.mtx")
            self.assert_refused(["solve", archive], "unpack it", ranks=[2])
        for row in (" (1.0e+00-2.0e+00j)\n", "1+2i\n"):
            loads = self.write("b.txt", row * 1200)
            self.assert_refused(["solve", "diagonal:1200", "--rhs", loads], "line 1:", "Matrix Market", ranks=[1])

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

    def test_boxes_only_renumber_a_problem(self) -> None:
        def entries(name: str, ranks: int) -> dict[tuple[int, int], float]:
            self.kaon("matrix", name, "-o", "a.mtx", ranks=ranks)
            return {(int(row), int(column)): value for row, column, value in numbers_in(self.folder / "a.mtx")[1:]}

        # Eight ranks cut each axis of three nodes after its second.
        nodes = sorted(range(27), key=lambda node: (node // 9 == 2, node // 3 % 3 == 2, node % 3 == 2))
        natural = [0, *(3 * node + unknown for node in nodes for unknown in (1, 2, 3))]
        boxes = entries("elasticity:3:boxes", 8)
        restored = {(natural[row], natural[column]): value for (row, column), value in boxes.items()}
        self.assertEqual(restored.keys(), (expected := entries("elasticity:3", 1)).keys())
        self.assertLess(max(abs(restored[place] - expected[place]) for place in expected), 1e-15)
        self.assert_refused(["solve", "jump:4:boxes"], "jump cannot be numbered in boxes", ranks=[1])


if __name__ == "__main__":
    unittest.main()
