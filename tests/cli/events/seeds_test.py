"""What only the mean of many seeds can show."""

import math
import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

from event_records import PROTONS, cuts
from harness import KaonTest


class SeedsTest(KaonTest):
    def test_a_hundred_groups_with_rare_large_weights_have_no_bias(self):
        # If a group's points follow its own weights, the mean is 0.8% too low.
        command = ["generate", "p p > e+ e- j j j j", *PROTONS, "--scale", 91.188, *cuts("ptj=5", "mmll=50")]
        with ThreadPoolExecutor(min(os.cpu_count(), 4)) as pool:
            reports = list(pool.map(lambda seed: self.report(*command, "--rtol", 0.01, "--seed", seed), range(1, 33)))
        error_of_mean = math.hypot(*(report["error_pb"] for report in reports)) / len(reports)
        # From two runs with --rtol 0.001, which take forty times the points.
        value, error = 702.9, 0.5
        mean = fmean(report["cross_section_pb"] for report in reports)
        self.assertAlmostEqual(mean, value, delta=3 * math.hypot(error_of_mean, error))


if __name__ == "__main__":
    unittest.main()
