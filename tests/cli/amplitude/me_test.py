"""kaon me."""

import unittest

from harness import INPUTS, KaonTest, numbers_in

POINT = "5 0 0 5  5 0 0 -5  5 0 4 3  5 0 -4 -3"
LHE_EVENT = """<event>
5 1 1.0 91.0 0.0078 0.118
 21 -1 0 0 501 502 0 0 -5 5 0 0 9
  2 -1 0 0 502   0 0 0  5 5 0 0 9
 23  2 1 2   0   0 0 0  0 10 10 0 9
 21  1 1 2 501 503 0 -4 -3 5 0 0 9
  2  1 1 2 503   0 0  4  3 5 0 0 9
</event>
"""


class MeTest(KaonTest):
    def test_the_example_passes_its_check(self):
        options = ["--momenta", INPUTS / "gg_ttg.txt", "--card", INPUTS / "param_card.dat", "--check"]
        report = self.report("me", "g g > t t~ g", *options, ranks=3)
        self.assertLess(report["max_relative_difference"], 1e-12)
        self.assertEqual([report["process"], report["events"], report["nonfinite"]], ["g g > t t~ g", 4, 0])
        self.assertAlmostEqual(report["events_per_second"] * report["seconds"]["evaluate"], 4)

    def test_a_wrong_value_fails_the_check(self):
        report = self.report("me", "g g > g g", "--momenta", self.write("p.txt", f"\n{POINT} 1\n"), "--check", status=1)
        self.assertEqual([report["check_passed"], report["worst_line"]], [False, 2])

    def test_events_do_not_depend_on_ranks_or_threads(self):
        def run(name, *options, ranks=1):
            outputs = ["-o", name, "--draw", f"{name}.draws"]
            mean = self.report("me", "u g > t t~ u", "--events", 30001, "--seed", 3, *outputs, *options, ranks=ranks)[
                "mean"
            ]
            return mean, (self.folder / name).read_text(), (self.folder / f"{name}.draws").read_text()

        alone = run("a", "--threads", 1)
        self.assertTrue(alone == run("b", ranks=3) == run("c", "--threads", 2))
        self.assertAlmostEqual(sum(row[0] for row in numbers_in(self.folder / "a")) / 30001 / alone[0], 1, places=12)

    def test_saved_momenta_read_back_in_order(self):
        self.kaon("me", "t > b e+ ve", "--events", 9000, "--save-momenta", "p.txt.gz", "-o", "a.txt", ranks=2)
        self.kaon("me", "t > b e+ ve", "--momenta", "p.txt.gz", "--check", "--rtol", 0, "-o", "b.txt", ranks=3)
        self.assertTrue((self.folder / "a.txt").read_text() == (self.folder / "b.txt").read_text())

    def test_tables_and_lhe_files_read_as_people_save_them(self):
        def mean(text):
            return self.report("me", "u g > u g", "--momenta", self.write("p", text))["mean"]

        clean = mean(POINT + "\n")
        self.assertEqual(mean("\ufeffE,px,py,pz\r\n\r\n" + ",".join(POINT.replace("4", "0.4D+01").split())), clean)
        self.assertEqual(mean(f'<LesHouchesEvents version="3.0">\n{LHE_EVENT * 2}</LesHouchesEvents>'), clean)

    def test_helicities_add_up(self):
        self.kaon("me", "e+ e- > z h", "--events", 5, "-o", "a.txt", "--helicities", "h.txt", ranks=2)
        self.assertIn("# helicities: ---0 --00 --+0 -+-0", (self.folder / "h.txt").read_text())
        for [value], parts in zip(numbers_in(self.folder / "a.txt"), numbers_in(self.folder / "h.txt"), strict=True):
            self.assertAlmostEqual(sum(parts) / value, 1, places=11)

    def test_helicities_of_high_spins_have_their_digits(self):
        cases = {"e+ e- > y zp NP=1": "---2- ---20 ---2+ ---- ", "n1 n1 > grv grv NP=2": "---3-3 ---3- ---3+ ---3+3 "}
        for process, start in cases.items():
            self.kaon("me", process, "--model", INPUTS / "toy_model", "--events", 1, "--helicities", "h.txt")
            names = (self.folder / "h.txt").read_text().splitlines()[0].removeprefix("# helicities: ")
            self.assertTrue(names.startswith(start), names)
            self.assertEqual(len(set(names.split())), len(numbers_in(self.folder / "h.txt")[0]))

    def test_describe_evaluates_nothing(self):
        report = self.report("me", "g g > t t~ g g", "--describe")
        self.assertEqual([report["colour_orderings"], report["helicities"]], [24, 64])
        self.assertGreater(min(report["currents"], report["operations"], report["bytes_per_event"]), 0)
        self.assertNotIn("events", report)

    def test_a_pole_is_counted_and_pointed_out(self):
        on_pole = self.write("p.txt", f"5 0 0 5  5 0 0 -5  5 0 0 5  5 0 0 -5\n{POINT}\n")
        self.assertIn("1 events lie on a pole", self.kaon("me", "g g > g g", "--momenta", on_pole, status=1).stderr)

    def test_events_that_all_lie_on_a_pole_have_no_mean(self):
        on_pole = self.write("p.txt", "5 0 0 5  5 0 0 -5  5 0 0 5  5 0 0 -5\n")
        self.assertIn("no mean", self.kaon("me", "g g > g g", "--momenta", on_pole, status=1).stdout)
        self.assertIsNone(self.report("me", "g g > g g", "--momenta", on_pole, status=1)["mean"])

    def test_bad_input_is_named_with_its_line(self):
        self.assert_refused(["me", "g g > t x", "-o", "a.txt"], "unknown particle 'x'")
        self.assert_refused(["me", "g g > u d~", "-o", "a.txt"], "no tree-level diagram")
        self.assert_refused(["me", "g g > t t~", "--sqrt-s", 300, "-o", "a.txt"], "above 346 GeV")
        self.assert_refused(["me", "g g > g g", "--momenta", "absent", "-o", "a.txt"], "absent: No such file")
        cases = [
            (f"{POINT}\n{POINT.replace('5 0 4', '6 0 4')}\n", "line 2: particle 3 (u) is off shell"),
            (f"{POINT}\n" * 50_000 + POINT.replace("-4", "4"), "line 50001: momentum is not conserved"),
            (f"{POINT[:-3]}\n", "line 1: expected 16 numbers"),
            (POINT.replace("-3", "NaN"), "line 1: pz should be a finite number"),
            ("# nothing\n", "without any event"),
            (f"<LesHouchesEvents>\n{LHE_EVENT}", "without </LesHouchesEvents>"),
            (
                f"<LesHouchesEvents>\n{LHE_EVENT.replace(' 2 -1', ' 1 -1')}",
                "line 5: the process 'u g > u g' has no place",
            ),
        ]
        for text, message in cases:
            self.assert_refused(["me", "u g > u g", "--momenta", self.write("p.txt", text), "-o", "a.txt"], message)


if __name__ == "__main__":
    unittest.main()
