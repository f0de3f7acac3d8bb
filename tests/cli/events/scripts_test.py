"""kaon run: MadGraph's scripts, and the cards beside them."""

import unittest

from event_records import NO_LEPTON_CUTS, cuts, events_in, header_of, muon_pair_by_helicity
from harness import INPUTS, KaonTest

PDF = ["--pdf", INPUTS / "toy_proton"]
MUON_PAIR = "generate e+ e- > mu+ mu-\nlaunch\nset ebeam 100\nset no_parton_cut\nset iseed 1\n"


class ScriptsTest(KaonTest):
    def run_script(self, text, *options, **keywords):
        return self.report("run", self.write("a_proc_card.dat", text), *options, **keywords)

    def assert_script_refused(self, text, *texts):
        self.assert_refused(["run", self.write("a_proc_card.dat", text), "--dry-run", *PDF], *texts, ranks=[1])

    def test_a_script_gives_what_the_same_options_give(self):
        report = self.run_script(MUON_PAIR, ranks=3)
        self.assertAlmostEqual(report["cross_section_pb"] / sum(muon_pair_by_helicity(200).values()), 1, delta=0.005)
        direct = self.report("generate", "e+ e- > mu+ mu-", "--sqrt-s", 200, *NO_LEPTON_CUTS)
        self.assertAlmostEqual(report["cross_section_pb"] / direct["cross_section_pb"], 1, places=9)

    def test_a_run_says_if_it_wrote_no_events(self):
        script = self.write("script.dat", MUON_PAIR)
        self.assertIn("Wrote no events", self.kaon("run", script).stdout)
        self.assertNotIn("Wrote no events", self.kaon("run", script, "--events", 5, "-o", "a.lhe").stdout)

    def test_a_script_as_people_save_it_reads_like_a_clean_one(self):
        clean = self.run_script(MUON_PAIR)["cross_section_pb"]
        steering = "set nb_core 4\nimport model sm # the usual one\ndefine mu = mu-\n"
        broken = "generate e+ e- > m\\\nu+\tmu\noutput folder -nojpeg\nlaunch -n run; shower=OFF\n"
        text = steering + broken + "set run_card ebeam1 100\nset ebeam2 = 100\nset no_parton_cut\nset iseed 1\ndone"
        for saved in (text, "\ufeff" + text.replace("\n", "\r\n"), text.replace("\n", "\r").replace(" ", "\xa0")):
            self.assertEqual(self.run_script(saved)["cross_section_pb"], clean)

    def test_cards_beside_a_script_count_and_later_settings_win(self):
        self.write("a_run_card.dat", "0 = lpp1\n0 = lpp2\n300 = ebeam1\n300 = ebeam2\n5 = iseed\n20 = nevents\n")
        self.write("a_customizecards.dat", "set run_card iseed 6\nset param_card mass 6 160\n")
        report = self.run_script("generate e+ e- > t t~", "-o", "a.lhe")
        self.assertEqual([report["sqrt_s"], report["seed"], report["events"]], [600, 6, 20])
        events = events_in(self.folder / "a.lhe")
        self.assertEqual({event.particles[-1].mass for event in events}, {160})
        # MadGraph normalises to the sum where a user's card does not say.
        self.assertAlmostEqual(sum(event.weight for event in events) / report["cross_section_pb"], 1, delta=0.01)
        report = self.run_script("generate e+ e- > t t~", "-o", "a.lhe", "--seed", 7, *cuts("mass 6=150"))
        self.assertEqual([report["seed"], events_in(self.folder / "a.lhe")[0].particles[-1].mass], [7, 150])

    def test_a_process_folders_cards_count(self):
        self.write("run_card.dat", "200 = ptj\n")
        script = "generate p p > t t~ j\ndefine p = g u c d s u~ c~ d~ s~\ndefine j = g u c d s u~ c~ d~ s~\noutput a"
        report = self.report("run", self.write("proc_card_mg5.dat", script), "--dry-run", *PDF)
        self.assertEqual(report["cuts"]["ptj"], 200)

    def test_a_parents_mass_without_its_width_gets_a_warning(self):
        def warnings(*options):
            return " ".join(self.run_script("generate e+ e- > t t~, t > b w+", "--dry-run", *options)["warnings"])

        self.assertIn("'decay 6'", warnings(*cuts("mt=150")))
        self.assertEqual(warnings(*cuts("mt=150", "wt=auto")) + warnings(*cuts("mh=100")), "")

    def test_shortcuts_act_as_madgraphs_do(self):
        self.write("a_run_card.dat", "50 = mmll\n90 = ptlmax\n{13: 30} = pt_min_pdg\n")
        self.assertEqual(self.run_script(MUON_PAIR, "--dry-run")["cuts"], {})
        self.assertEqual(
            self.run_script(MUON_PAIR + "set ptl 5", "--dry-run", *cuts("mmll=9"))["cuts"].keys(), {"ptl", "mmll"}
        )
        for collider in ("lhc", "lcc"):
            report = self.run_script(f"generate p p > t t~\nlaunch\nset {collider} 8", "--dry-run", *PDF)
            self.assertAlmostEqual(report["sqrt_s"], 8000)

    def test_a_placeholder_is_refused_unless_an_option_fills_it(self):
        self.write("a_customizecards.dat", "set param_card mass 6 %MT%\n")
        self.write("a_run_card.dat", "lhapdf = pdlabel\n$DEFAULT_PDF_SETS = lhaid\n")
        self.assert_script_refused("generate p p > t t~", "a_customizecards.dat, line 1", "placeholder")
        filled = ["--dry-run", *cuts("mass 6=170")]
        self.assert_refused(["run", "a_proc_card.dat", *filled], "lhaid", ranks=[1])
        self.assertEqual(self.run_script("generate p p > t t~", *filled, *PDF)["subprocesses"], 9)

    def test_each_process_has_its_number_in_the_file(self):
        text = "generate e+ e- > mu+ mu- @7\nadd process e+ e- > u u~ @3\nadd process e+ e- > d d~ @3\n"
        self.run_script(text, "--events", 200, "--seed", 1, "-o", "a.lhe")
        found = {(event.process, event.particles[-1].pdg) for event in events_in(self.folder / "a.lhe")}
        self.assertEqual(found, {(7, 13), (3, -2), (3, -1)})
        self.assertIn("add process e+ e- > u u~ @3", header_of(self.folder / "a.lhe", "MG5ProcCard"))
        # MadSpin looks up the masses of massless particles too.
        self.assertRegex(header_of(self.folder / "a.lhe", "slha"), r"(?m)^ +12 +0\b")
        self.assertIn("1 = iseed", header_of(self.folder / "a.lhe", "MGRunCard"))

    def test_conditions_may_follow_a_decays_brackets(self):
        report = self.run_script("generate e+ e- > t t~, (t > b e+ ve) / h", "--dry-run")
        self.assertEqual(report["process"], "e+ e- > t t~, t > b e+ ve / h")

    def test_a_dry_run_lists_the_subprocesses_and_writes_nothing(self):
        result = self.kaon("run", INPUTS / "z_jets_proc_card.dat", *PDF, "--dry-run", "-o", "a.lhe")
        self.assertIn("  g g > mu+ mu- b b~ @2\n", result.stdout)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_what_would_change_the_result_is_refused_by_name(self):
        cases = {
            "generate p p > t t~ [QCD]": "NLO",
            "generate g g > z z [noborn=QCD]": "loop-induced",
            "generate p p > t t~ --diagram_filter": "diagram filter",
            "set gauge Feynman\ngenerate p p > t t~": "only unitary",
            "generate p p > t t~\nlaunch\nset mt scan:[170,175]": "scan",
            "generate p p > t t~\nlaunch\nset no_such_thing 1": "line 3",
            "generate p p > t t~\nlaunch\nset bias_module ptj_bias": "bias",
            "generate p p > t t~\nlaunch\nlaunch": "one run",
            "generate p p > t t~\nlaunch\nmadspin=ON": "--madspin-card",
            "generate p p > t t~\nlaunch\nreweight=ON": "--reweight-card",
            "generate p p > t t~ j\ndefine j = g": "an earlier process",
            "generate p p > t tt": "line 1",
            "import model sm": "no process",
            "import model sm\0": "control character",
            "generate p p > t t~\n" + "x" * 20_000: "10000 characters",
        }
        for text, reason in cases.items():
            self.assert_script_refused(text, reason)

    def test_nothing_in_a_script_is_run(self):
        for line in ("!touch made", "shell touch made"):
            self.assert_script_refused(f"generate p p > t t~\n{line}", "runs no commands")
        self.run_script("generate e+ e- > t t~\noutput $(touch made)", "--dry-run")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a_proc_card.dat"])


if __name__ == "__main__":
    unittest.main()
