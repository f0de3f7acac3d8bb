"""Agreement with MadGraph's values, widths and cross sections in other models and for the whole process syntax.

The built-in models are always checked, and a UFO model if it lies in a folder of KAON_MODELS.
"""

import csv
import math
import os
import unittest
from pathlib import Path

from harness import KaonTest, reference_data


def is_at_hand(model):
    name = model.split("-")[0]
    folders = [Path(folder) for folder in os.environ.get("KAON_MODELS", "").split(":") if folder]
    return name in ("sm", "loop_sm", "heft") or any((folder / name).exists() for folder in folders)


class ModelsTest(KaonTest):
    def setUp(self):
        super().setUp()
        self.data = reference_data() / "models"

    def rows_of(self, table):
        lines = [line for line in (self.data / table).read_text().splitlines() if not line.startswith("#")]
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if is_at_hand(row["model"])]
        self.assertGreater(len(rows), 0)
        return rows

    def test_matrix_elements(self):
        for row in self.rows_of("INDEX.tsv"):
            text = (self.data / row["file"]).read_text()
            options = ["--model", row["model"], "--card", self.data / text.split("# card: ")[1].split()[0]]
            options += ["--complex-mass"] if "complex_mass_scheme" in text else []
            check = ["--momenta", self.data / row["file"], "--check", "--rtol", row["rtol"]]
            with self.subTest(row["file"]):
                self.assertTrue(self.report("me", row["process"], *options, *check)["check_passed"])

    def test_widths(self):
        widths = {}
        for row in self.rows_of("widths.tsv"):
            if row["model"] not in widths:
                decays = self.report("model", row["model"], "--card", self.data / row["card"], "--widths")["decays"]
                widths[row["model"]] = {(d["parent"], *sorted(d["daughters"])): d["width_gev"] for d in decays}
            channel = (int(row["parent"]), *sorted(map(int, row["daughters"].split())))
            self.assertAlmostEqual(widths[row["model"]][channel] / float(row["width_GeV"]), 1, delta=1e-5, msg=row)

    def test_cross_sections(self):
        pdf = reference_data() / "events" / "pdf" / "NNPDF23_lo_as_0130_qed_0000.dat"
        for row in self.rows_of("events/cross_sections.tsv"):
            # MadEvent 3.5.7 has a fault in that row, and external_scales_test.py checks the parts that it spares.
            if "ickkw" in row["cuts"]:
                continue
            options = ["--model", row["model"], "--card", self.data / row["card"]]
            options += ["--run-card", self.data / "events" / row["run_card"]]
            options += [] if row["pdf"] == "none" else ["--pdf", pdf]
            found = self.report("generate", *row["process"].split(" ; "), *options)
            error = math.hypot(found["error_pb"], float(row["error_pb"]))
            self.assertAlmostEqual(found["cross_section_pb"], float(row["sigma_pb"]), delta=3 * error, msg=row)


if __name__ == "__main__":
    unittest.main()
