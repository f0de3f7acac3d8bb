"""Runs whose matrix elements are dear enough to be guessed first."""

import json
import unittest

from event_records import PROTONS, cuts, events_in
from harness import KaonTest

COMMAND = ["generate", "g g > t t~ g g", *PROTONS, *cuts("ptj=30"), "--rtol", 0.01]


class GuessTest(KaonTest):
    def run_with_grid(self, *options, **keywords):
        report = self.report(*COMMAND, *options, "--save-grid", "grid.json", "-o", "a.lhe", **keywords)
        (guess,) = json.loads((self.folder / "grid.json").read_text())["found"]["guesses"]
        self.assertGreater(len(guess["parameters"]), 0)
        return report, events_in(self.folder / "a.lhe")

    def test_events_depend_on_the_seed_alone(self):
        report, events = self.run_with_grid("--events", 2000)
        other_report, others = self.run_with_grid("--events", 2000, ranks=3)
        self.assertEqual(other_report["cross_section_pb"], report["cross_section_pb"])
        self.assertEqual(others, events)
        # With a grid, no point of the integral is known.
        self.kaon(*COMMAND, "--grid", "grid.json", "--events", 2000, "-o", "b.lhe")
        self.assertEqual(events_in(self.folder / "b.lhe"), events)


if __name__ == "__main__":
    unittest.main()
