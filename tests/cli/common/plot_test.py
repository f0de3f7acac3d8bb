"""scripts/plot"""

import subprocess
import sys
import unittest

from event_records import text_of
from harness import INPUTS, KaonTest

SCRIPTS = INPUTS.parent / "scripts"
sys.path.insert(0, str(SCRIPTS))

from kaon.plot import draw  # noqa: E402


class PlotTest(KaonTest):
    def plot(self, *arguments, status=0):
        command = [sys.executable, SCRIPTS / "plot", *arguments]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_help_lists_every_option(self):
        for option in ("FILE", "--output", "--bins", "--only"):
            self.assertIn(option, self.plot("--help").stdout)

    def test_a_history_has_every_iteration_on_a_log_scale(self):
        report = self.report("solve", "poisson7:8", "--history", "cg.csv")
        edited = self.write("_a$b$.csv", "\ufeffiteration;relative_residual\r\n0;1\r\n\r\n1;0,5\r\n2;0\r\n")
        (axes,) = draw(self.folder / "cg.csv", edited).axes
        self.assertEqual(axes.get_yscale(), "log")
        self.assertEqual(axes.lines[0].get_xdata()[-1], report["iterations"])
        self.assertLess(axes.lines[0].get_ydata()[-1], 1e-8)
        self.assertEqual(list(axes.lines[1].get_ydata()[:2]), [1, 0.5])
        self.assertIn("ends at 0", axes.get_legend().get_texts()[1].get_text())
        self.plot("cg.csv", edited)
        self.assertTrue((self.folder / "cg.png").read_bytes().startswith(b"\x89PNG"))

    def test_a_bad_history_is_refused_with_its_line(self):
        self.write("bad.csv", "iteration,relative_residual\n0,1\n1,half\n")
        self.assertIn("bad.csv, line 3", self.plot("history", "bad.csv", "-o", "a.svg", status=2).stderr)
        self.assertIn("absent.csv", self.plot("absent.csv", status=2).stderr)
        self.assertIn("no folder", self.plot("bad.csv", "-o", "absent/a.png", status=2).stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["bad.csv"])

    def test_each_distribution_of_an_event_file_adds_up_to_its_cross_section(self):
        report = self.report("generate", "g g > t t~ g", "--sqrt-s", 1000, "--events", 500, "-o", "a.lhe.gz")
        files = [self.folder / "a.lhe.gz"]
        panels = draw(*files, bins=10, only=["m(t t~)", "y(j)"]).axes
        self.assertEqual([axes.get_xlabel() for axes in panels], ["m(t t~) [GeV]", "y(j)"])
        for axes in panels:
            heights, edges, _ = axes.patches[0].get_data()
            self.assertAlmostEqual(sum(heights) * (edges[1] - edges[0]) / report["cross_section_pb"], 1, delta=0.01)
        self.assertGreaterEqual(panels[0].patches[0].get_data().edges[0], 346)
        self.plot("-o", "a.svg", "a.lhe.gz")
        self.assertIn("pt(t)", (self.folder / "a.svg").read_text())
        self.write("short.lhe", text_of(files[0])[:-200])
        self.assertIn("short.lhe, line", self.plot("short.lhe", status=2).stderr)
        self.assertIn("m(t t~)", self.plot("a.lhe.gz", "--only", "mass", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
