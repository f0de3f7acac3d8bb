"""kaon generate against MadEvent's cross sections and events."""

import csv
import math
import re
import unittest

from event_records import NO_LEPTON_CUTS, chi_squared, cuts, events_in, mass, outgoing
from harness import KaonTest, reference_data

DATA = reference_data() / "events"
PDF = ["--pdf", DATA / "pdf" / "NNPDF23_lo_as_0130_qed_0000.dat"]
AT_Z_MASS = ["--sqrt-s", 13000, *PDF, "--scale", 91.188, "--alpha-s", 0.13]


class ExternalEventsTest(KaonTest):
    def assert_agrees(self, report, value, error):
        found = report["cross_section_pb"]
        self.assertAlmostEqual(found, value, delta=3 * math.hypot(report["error_pb"], error), msg=report["process"])

    def test_every_cross_section(self):
        lines = [line for line in (DATA / "cross_sections.tsv").read_text().splitlines() if not line.startswith("#")]
        rows = list(csv.DictReader(lines, delimiter="\t"))
        self.assertGreaterEqual(len(rows), 7)
        for row in rows:
            options = ["--sqrt-s", row["sqrt_s_GeV"], "--scale", row["mu_GeV"], "--alpha-s", row["alpha_s"]]
            options += NO_LEPTON_CUTS if row["cuts"] == "none" else cuts(*row["cuts"].split())
            report = self.report("generate", row["process"], *options, *(PDF if row["pdf"] != "none" else []))
            self.assert_agrees(report, float(row["sigma_pb"]), float(row["error_pb"]))
            value, _, error = row["check_pb"].partition(" +- ")
            self.assert_agrees(report, float(value), float(error or 1e-4 * float(value)))

    def test_madgraphs_own_cards_run_and_give_its_top_pair_mass(self):
        sample = (DATA / "sample.lhe").read_text()
        run_card = self.write("run.dat", re.search(r"<MGRunCard>(.*)</MGRunCard>", sample, re.DOTALL)[1])
        card = self.write("param.dat", re.search(r"<slha>(.*)</slha>", sample, re.DOTALL)[1])
        report = self.report("generate", "p p > t t~ j", "--run-card", run_card, "--card", card, *PDF, "-o", "a.lhe")
        self.assert_agrees(report, 735.3, 2.4)
        # The counts in 10000 events of MadEvent 3.5.7 with these cards.
        edges = [375, 400, 425, 450, 500, 550, 600, 700, 800, 1000]
        counts = [732, 881, 919, 851, 1505, 1160, 930, 1244, 683, 625, 470]
        shares = [count / sum(counts) for count in counts]
        events = events_in(self.folder / "a.lhe")
        self.assertLess(chi_squared(events, lambda e: mass(outgoing(e, 6, -6)), edges, shares, sum(counts)), 29.6)

    def test_two_jets(self):
        # From MadEvent 3.5.7, with 5000 and 25000 events.
        for process, value, error in [("p p > e+ e- j j", 52.09, 0.2), ("p p > t t~ j j", 513.4, 0.96)]:
            report = self.report("generate", process, *AT_Z_MASS, *cuts("ptj=30", "mmll=50"), "--rtol", 0.005)
            self.assert_agrees(report, value, error)


if __name__ == "__main__":
    unittest.main()
