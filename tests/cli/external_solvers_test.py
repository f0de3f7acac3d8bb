"""Agreement with PETSc's iteration counts and SciPy's reading of files in the reference data."""

import csv
import unittest

from harness import KaonTest, numbers_in, reference_data

DATA = reference_data() / "solvers"


def table(name):
    with (DATA / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


class SolversTest(KaonTest):
    def check_iterations(self, ranks, method="cg"):
        for row in table("peers.tsv"):
            if row["kind"] != "spd" or row["matrix"] == "nos7.mtx":
                continue
            with self.subTest(row["matrix"]):
                options = ["--rhs", "rowsums", "--method", method, "--pc", "jacobi"]
                report = self.report("solve", DATA / "matrices" / row["matrix"], *options, ranks=ranks)
                self.assertAlmostEqual(report["iterations"] / int(row["jacobi_its"]), 1, delta=0.05)
                self.assertLessEqual(report["relative_residual"], 1e-8)

    def test_one_rank(self):
        self.check_iterations(1)

    def test_two_ranks(self):
        self.check_iterations(2)

    def test_three_ranks(self):
        self.check_iterations(3)

    def test_four_ranks(self):
        self.check_iterations(4)

    def test_pipelined(self):
        self.check_iterations(2, "pipecg")

    def test_nos7_is_at_the_limit_of_rounding_and_the_verdict_is_honest(self):
        for method in ["cg", "pipecg"]:
            options = ["--rhs", "rowsums", "--method", method]
            report = self.report("solve", DATA / "matrices" / "nos7.mtx", *options, status=None)
            self.assertEqual(report["reason"], "converged" if report["relative_residual"] <= 1e-8 else "stagnated")
            self.assertLess(report["relative_residual"], 1e-6)

    def check_file(self, file, row, nnz):
        with self.subTest(file.name):
            report = self.report("matrix", file, "-o", "copy.mtx", ranks=2)
            self.assertEqual(
                [report["rows"], report["cols"], report["nnz"]], [int(row["rows"]), int(row["cols"]), int(nnz)]
            )
            report["sum_of_row_times_value"] = sum(
                i * value for i, _, value in numbers_in(self.folder / "copy.mtx")[1:]
            )
            for key in ["sum", "sum_abs", "sum_of_row_times_value"]:
                self.assertAlmostEqual(report[key], float(row[key]), delta=1e-10 * float(row["sum_abs"]))

    def test_formats(self):
        for row in table("formats/expected.tsv"):
            file = DATA / "formats" / row["file"]
            if row["scipy_mmread"] == "refused" or "complex" in row["file"]:
                self.assert_refused(["matrix", file], "line 1", ranks=[1])
            elif row["scipy_mmread"] != "MISREAD":
                self.check_file(file, row, row["nnz_after_summing_duplicates"])
        for row in table("petsc/expected.tsv"):
            self.check_file(DATA / "petsc" / row["file"], row, row["nnz"])


if __name__ == "__main__":
    unittest.main()
