"""--save-grid and --grid."""

import unittest
from pathlib import Path

from event_records import NO_LEPTON_CUTS, PROTONS, cuts, events_in, muon_pair_by_helicity
from harness import INPUTS, KaonTest

W_JET = ["generate", "p p > w+ j", *PROTONS]


class GridsTest(KaonTest):
    def setUp(self):
        super().setUp()
        self.saved = self.report(*W_JET, "--save-grid", "grid.json", "--events", 300, "-o", "first.lhe")

    def test_a_grid_repeats_its_run_on_any_number_of_ranks(self):
        report = self.report(*W_JET, "--grid", "grid.json", "--events", 300, "-o", "a.lhe", ranks=3)
        self.assertEqual(report["cross_section_pb"], self.saved["cross_section_pb"])
        self.assertEqual(events_in(self.folder / "a.lhe"), events_in(self.folder / "first.lhe"))

    def test_another_seed_gives_other_events_of_the_same_cross_section(self):
        options = ["--grid", "grid.json", "--seed", 2, *cuts("gridpack=True", "use_syst=True"), "--events", 300]
        report = self.report(*W_JET, *options, "-o", "a.lhe")
        self.assertEqual(report["cross_section_pb"], self.saved["cross_section_pb"])
        scales = [{event.scale for event in events_in(self.folder / name)} for name in ("a.lhe", "first.lhe")]
        self.assertEqual([len(scales[0]), scales[0] & scales[1]], [300, set()])

    def test_a_grid_of_other_cards_is_refused(self):
        cases = {
            "ptj": [*W_JET, *cuts("ptj=25")],
            "model or parameter card": [*W_JET, *cuts("mass 23=90")],
            "scale": [*W_JET, "--scale", 80],
            "process": ["generate", "p p > w- j", *PROTONS],
        }
        for reason, command in cases.items():
            self.assert_refused([*command, "--grid", "grid.json"], "other cards", reason, ranks=[1])

    def test_a_grid_knows_effective_couplings_and_phases(self):
        model = ["--model", INPUTS / "toy_model", "--sqrt-s", 5000, "--rtol", 0.05]
        command = ["generate", "e+ e- > zp h NP=1", *model]
        saved = self.report(*command, "--save-grid", "toy.json")
        self.assertEqual(self.report(*command, "--grid", "toy.json")["cross_section_pb"], saved["cross_section_pb"])
        for change in ("Lambda=500", "angle=0.1"):
            self.assert_refused([*command, *cuts(change), "--grid", "toy.json"], "parameter card", ranks=[1])

    def test_a_damaged_grid_is_refused(self):
        text = (self.folder / "grid.json").read_text()
        cases = {
            "cut short": text[:-50],
            "checksum": text.replace('"converged":true', '"converged":false'),
            "later release": text.replace('"version":1', '"version":2'),
            "no grid": "[" * 100_000,
        }
        for reason, damaged in cases.items():
            self.assert_refused([*W_JET, "--grid", self.write("bad.json", damaged)], reason, ranks=[1])

    def test_a_grid_of_version_1_opens(self):
        command = ["generate", "e+ e- > mu+ mu-", "--sqrt-s", 200, *NO_LEPTON_CUTS, "--events", 10, "-o", "a.lhe"]
        report = self.report(*command, "--grid", Path(__file__).resolve().with_name("grid_version_1.json"))
        self.assertAlmostEqual(report["cross_section_pb"] / sum(muon_pair_by_helicity(200).values()), 1, delta=0.005)
        self.assertEqual(report["events"], 10)


if __name__ == "__main__":
    unittest.main()
