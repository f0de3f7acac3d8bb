"""kaon bench runs every kernel, and each finds its own result right."""

import unittest

from harness import KaonTest

KERNELS = [
    "triad",
    "axpy",
    "dot",
    "dot-atomic",
    "minmax",
    "maxpy",
    "spmv",
    "trisolve",
    "ptap",
    "sort",
    "gather",
    "scatter-add",
    "fd-residual",
    "fd-jacobian",
    "fem-residual",
    "fem-jacobian",
    "fem-assembly",
    "dg-rhs",
    "ngs",
    "halo",
    "launch",
    "round-trip",
    "copy",
    "message",
    "messages",
    "link",
    "reduction",
]


class BenchTest(KaonTest):
    def test_every_kernel_checks_out(self):
        for ranks, entries in ((1, 200_001), (3, 20_001), (4, 64)):
            report = self.report("bench", "--entries", entries, ranks=ranks)
            self.assertEqual([kernel["name"] for kernel in report["kernels"]], KERNELS)
            self.assertEqual([kernel["name"] for kernel in report["kernels"] if not kernel["correct"]], [])
            self.assertEqual(report["kernels"][0]["gb_s"], report["triad_gb_s"])
            triad = report["kernels"][0]
            self.assertAlmostEqual(triad["gb_s"] * triad["seconds"] * 1e9 / (24 * ranks * entries), 1)

    def test_chosen_kernels(self):
        report = self.report("bench", "spmv", "dot", "--entries", 1000)
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], ["spmv", "dot"])
        self.assert_refused(["bench", "dot", "gemm"], "gemm", "scatter-add")


if __name__ == "__main__":
    unittest.main()
