"""Parameter cards and run cards: every entry is used, or refused, or warned of."""

import re
import unittest

from event_records import PROTONS, cuts, events_in, header_of
from harness import INPUTS, KaonTest

CARD = (INPUTS / "param_card.dat").read_text()
MUON_PAIR = ["generate", "e+ e- > mu+ mu-", "--sqrt-s", 200, "--rtol", 0.05]
MOMENTA = ["me", "g g > t t~ g", "--momenta", INPUTS / "gg_ttg.txt"]


def with_masses(*lines):
    return CARD.replace("Block yukawa", "".join(f"{line}\n" for line in lines) + "Block yukawa")


class ParameterCardTest(KaonTest):
    def test_an_entry_that_the_model_does_not_use_is_refused_by_name(self):
        for text, names in [
            (CARD + "Block ckmblock\n 1 0.2277 # cabi\n", ["line 21", "ckmblock 1", "cabi"]),
            (CARD + "Block smeftcutoff\n 1 1000\nBlock smeft\n 14 0\n 15 5.0\n", ["smeft 15"]),
            (CARD + "Block vckm\n 1 1 1\n 1 2 0.22\n", ["vckm 1 2"]),
            (CARD + "Block alpha\n -0.11\n", ["alpha"]),
            (CARD + "Block sminputs\n 6 172.5\n", ["sminputs 6"]),
            (CARD + "Block frblock\n 1 Auto\n", ["frblock 1"]),
            (CARD + "Decay 13 3e-19\n", ["decay 13"]),
            (with_masses("22 1.0"), ["mass 22"]),
            (with_masses("1000021 600"), ["mass 1000021"]),
        ]:
            self.assert_refused([*MUON_PAIR, "--card", self.write("card.dat", text)], *names, ranks=[1])
        for command in (MOMENTA, ["codegen", "g g > t t~", "-o", "code"], ["library", "g g > t t~", "-o", "a.so"]):
            self.assert_refused([*command, "--card", "card.dat"], "mass 1000021", ranks=[1])
        self.assert_refused([*MUON_PAIR, "--card", "card.dat"], "mass 1000021", ranks=[3])

    def test_unused_entries_at_their_defaults_change_nothing(self):
        text = with_masses("21 0", "24 8.041900e+01", "82 0.0", "251 80.419") + (
            "Decay 22 0\nBlock loop\n 1 9.1188e1\nBlock smeft\n 15 0\nBlock smeftcutoff\n 1 1e3\n"
            "Block vckm\n 1 1 1\n 1 2 0\nBlock wolfenstein\n 1 0\n 2 0.8\nBlock spinfo\n 1 A program\n"
            "Block qnumbers 82\n 1 0\n 3 8\n"
        )
        report = self.report(*MUON_PAIR, "--card", self.write("card.dat", text))
        self.assertEqual(report["warnings"], [])
        self.assertEqual(report["cross_section_pb"], self.report(*MUON_PAIR)["cross_section_pb"])

    def test_a_w_mass_that_differs_is_warned_of_and_the_header_has_the_one_used(self):
        for text, warnings in [(CARD, 0), (with_masses("24 80.379 # MW"), 1)]:
            card = self.write("card.dat", text)
            report = self.report(*MUON_PAIR, "--card", card, "--events", 1, "-o", "a.lhe")
            self.assertEqual(len(report["warnings"]), warnings)
            self.assertEqual(header_of(self.folder / "a.lhe", "notices"), "\n".join(report["warnings"]))
            used = header_of(self.folder / "a.lhe", "slha")
            (mass,) = re.findall(r"^ *24 +(\S+)", used, re.MULTILINE)
            self.assertAlmostEqual(float(mass), 80.419002, places=5)
            self.assertEqual(self.report(*MUON_PAIR, "--card", self.write("used.dat", used))["warnings"], [])
        self.assertRegex(report["warnings"][0], r"80\.379 GeV, but 80\.419002 GeV is used")
        self.assertEqual(self.report(*MOMENTA, "--card", card)["warnings"], report["warnings"])

    def test_a_pdfs_coupling_replaces_the_cards_with_a_warning_if_that_was_changed(self):
        for alpha_s, warnings in [("0.118", 0), ("0.13", 0), ("0.125", 1)]:
            card = self.write("card.dat", CARD.replace("0.118", alpha_s))
            report = self.report("generate", "p p > z", *PROTONS, "--card", card, "--events", 1, "-o", "a.lhe")
            self.assertEqual(len(report["warnings"]), warnings)
            self.assertRegex(header_of(self.folder / "a.lhe", "slha"), r"3 +0\.1299\d* +# alpha_s")

    def test_five_flavours_in_the_proton_need_a_massless_b(self):
        command = ["generate", "p p > z", *PROTONS, "--rtol", 0.05, *cuts("maxjetflavor=5")]
        self.assert_refused(command, "maxjetflavor", "massless b", ranks=[1])
        card = self.write("card.dat", CARD.replace("5  4.7 ", "5  0 "))
        self.assertEqual(self.report(*command, "--card", card)["subprocesses"], 10)


class RunCardTest(KaonTest):
    def test_products_and_quotients_are_read_as_madgraph_does(self):
        text = "on = fixed_ren_scale\nT = fixed_fac_scale\n91.188/2 = scale\n2 * 3d1/4 = ptl\n30/10 = nevents\n"
        card = self.write("run.dat", text + "91.188/2 = dsqrt_q2fact1\n91.188/4 = dsqrt_q2fact2\n")
        report = self.report(*MUON_PAIR, "--run-card", card, "-o", "a.lhe")
        self.assertEqual(report["cuts"]["ptl"], 15)
        self.assertEqual([event.scale for event in events_in(self.folder / "a.lhe")], [45.594] * 3)
        for setting in ["ptl=20-30", "ptl=1/0", "ptl=2**3", "ptl=3*", "nevents=10/3", "ptl=open('made','w')"]:
            self.assert_refused([*MUON_PAIR, *cuts(setting)], setting.partition("=")[0], "expected", ranks=[1])

    def test_a_setting_for_both_beams_overrides_the_cards_for_each(self):
        card = self.write("run.dat", "F = fixed_fac_scale1\nF = fixed_fac_scale2\n")
        self.kaon(*MUON_PAIR, "--run-card", card, *cuts("fixed_fac_scale=T"), "--events", 1, "-o", "a.lhe")
        self.assertEqual(events_in(self.folder / "a.lhe")[0].scale, 91.188)

    def test_a_seed_of_zero_is_fresh_each_time_and_recorded(self):
        def run(*options, ranks=1):
            seed = self.report(*MUON_PAIR, *options, "--events", 500, "-o", "a.lhe", ranks=ranks)["seed"]
            self.assertEqual(header_of(self.folder / "a.lhe", "seed"), str(seed))
            return seed, events_in(self.folder / "a.lhe")

        first, second = run(*cuts("iseed=0")), run(*cuts("iseed=0"), ranks=3)
        self.assertNotEqual(first[0], second[0])
        self.assertNotEqual(first[1], second[1])
        self.assertEqual(run(*cuts(f"iseed={second[0]}")), second)
        self.assertEqual(run(*cuts("iseed=0"), "--seed", first[0]), first)
        self.assertEqual(run()[0], 1)

    def test_leptons_from_a_protons_pdf_are_refused(self):
        settings = cuts("lpp1=1", "lpp2=1", "pdlabel=lhapdf", "lhaid=82400")
        self.assert_refused([*MUON_PAIR, *settings], "lpp1", "density of e+", ranks=[1])

    def test_a_neutrino_beams_own_polarisation_may_be_spelt_out(self):
        command = ["generate", "vm e- > vm e-", "--sqrt-s", 100, "--rtol", 0.05]
        spelt_out = self.report(*command, *cuts("polbeam1=-100"))
        self.assertEqual(spelt_out["cross_section_pb"], self.report(*command)["cross_section_pb"])
        self.assert_refused([*command, *cuts("polbeam1=100")], "polbeam1", "one helicity", ranks=[1])

    def test_a_tolerance_out_of_reach_gives_status_1_and_a_warning_in_the_header(self):
        # Such a run takes millions of points to give up, so this one serves both checks.
        options = ["--rtol", 1e-12, *cuts("xqcut=1", "ptj=30"), "--events", 1, "-o", "a.lhe"]
        report = self.report(*MUON_PAIR[:-2], *options, status=1)
        self.assertFalse(report["converged"])
        warnings = report["warnings"]
        self.assertEqual([warning.split()[0] for warning in warnings], ["with", "--rtol"])
        self.assertEqual(header_of(self.folder / "a.lhe", "notices").splitlines(), warnings)


if __name__ == "__main__":
    unittest.main()
