"""kaon generate: cuts have MadEvent's meaning, are listed, and are refused by name if nothing can pass them."""

import math
import unittest

from event_records import NO_LEPTON_CUTS, PROTONS, cuts, events_in, header_of, outgoing
from harness import KaonTest

QUICK = ["--rtol", 0.02]


class CutsTest(KaonTest):
    def assert_agree(self, first, second):
        error = math.hypot(first["error_pb"], second["error_pb"])
        self.assertAlmostEqual(first["cross_section_pb"], second["cross_section_pb"], delta=3.5 * error)

    def test_energies_are_those_in_the_partons_rest_frame(self):
        # There, each of two particles of one mass has half of the pair's mass.
        for process, by_energy, by_mass in [
            ("p p > e+ e-", ["el=100"], ["mmll=200"]),
            ("p p > e+ e-", ["elmax=40"], ["mmllmax=80"]),
            ("p p > t t~", ["e_min_pdg={6:300}"], ["mxx_min_pdg={6:600}"]),
        ]:
            command = ["generate", process, *PROTONS, "--rtol", 0.005]
            self.assert_agree(self.report(*command, *cuts(*by_energy)), self.report(*command, *cuts(*by_mass)))

    def test_a_cut_that_no_event_can_pass_is_named(self):
        for process, settings, text in [
            ("p p > ta+ ta-", ["ihtmin=200"], "ihtmin = '200'"),
            ("p p > b b~", ["htjmin=200"], "htjmin = '200'"),
            ("p p > t t~", ["mmnl=10"], "mmnl = '10'"),
            ("p p > e+ e-", ["ptl3min=10"], "ptl3min = '10'"),
            ("p p > e+ ve", ["mmnl=90", "mmnlmax=70"], "both mmnl and mmnlmax"),
            ("p p > t t~", ["dsqrt_shat=900", "dsqrt_shatmax=700"], "both dsqrt_shat and dsqrt_shatmax"),
            ("p p > t t~ j", ["ptj=7000"], "(ptj = 7000)"),
            ("p p > e+ e-", ["el=7000"], "(el = 7000)"),
            ("p p > e+ e-", ["drllmax=1"], "drllmax = 1"),
            ("p p > b b~", ["mmbbmax=9", "ptbmax=50"], "cuts: mmbbmax = 9"),
            ("p p > t t~", ["dsqrt_shatmax=300"], "cuts: dsqrt_shatmax = 300"),
        ]:
            self.assert_refused(["generate", process, *PROTONS, *cuts(*settings)], text, ranks=[1])

    def test_a_demand_for_absent_particles_is_dropped_with_a_warning_as_in_madevent(self):
        command = ["generate", "p p > t t~", *PROTONS, *QUICK]
        plain = self.report(*command)
        for key in ("xptj", "xptb", "xpta", "xptl", "misset", "ht2min", "deltaeta"):
            report = self.report(*command, *cuts(f"{key}=50"))
            self.assertEqual([report["cross_section_pb"], report["cuts"]], [plain["cross_section_pb"], {}])
            (warning,) = report["warnings"]
            self.assertIn(f"{key} has no effect", warning)

    def test_a_cut_that_meets_only_decay_products_gets_a_warning(self):
        command = ["generate", "e+ e- > z h, z > mu+ mu-", "--sqrt-s", 250, "--dry-run"]
        stated = ["--run-card", self.write("run_card.dat", "False = cut_decays\n10 = ptl\n")]
        for options in (cuts("ptl=25"), stated + cuts("ptl=25")):
            (warning,) = self.report(*command, *options)["warnings"]
            self.assertIn("ptl has no effect on decay products", warning)
        for options in ([], stated, cuts("ptl=25", "cut_decays=True"), cuts("ptl=25", "cut_decays=False")):
            self.assertEqual(self.report(*command, *options)["warnings"], [], options)

    def test_only_the_subprocesses_that_cannot_pass_are_dropped(self):
        command = ["generate", "e+ e- > j j", "--sqrt-s", 200, *cuts("maxjetflavor=3")]
        for key in ("htjmin", "ptj1min"):
            self.kaon(*command, *cuts(f"{key}=30"), "--events", 200, *QUICK, "-o", "a.lhe")
            self.assertEqual({abs(outgoing(event)[0].pdg) for event in events_in(self.folder / "a.lhe")}, {1, 2, 3})
        self.assertEqual(self.report(*command, *cuts("ihtmin=30"), *QUICK)["subprocesses"], 4)

    def test_a_pairs_limits_in_the_wrong_order_veto_the_masses_between_them(self):
        command = ["generate", "p p > e+ e-", *PROTONS, "--rtol", 0.005]
        below, above = (self.report(*command, *cuts(setting)) for setting in ("mmllmax=70", "mmll=110"))
        both = {
            "cross_section_pb": below["cross_section_pb"] + above["cross_section_pb"],
            "error_pb": math.hypot(below["error_pb"], above["error_pb"]),
        }
        self.assert_agree(self.report(*command, *cuts("mmllmax=70", "mmll=110")), both)

    def test_the_summary_json_and_header_list_the_cuts_in_force(self):
        command = ["generate", "e+ e- > mu+ mu-", "--sqrt-s", 25, *QUICK, "--events", 1, "-o", "a.lhe"]
        self.assertIn("Cuts: ptl = 10, etal = 2.5, drll = 0.4\n", self.kaon(*command).stdout)
        self.assertEqual(self.report(*command, *cuts("ptj=50"))["cuts"], {"ptl": 10, "etal": 2.5, "drll": 0.4})
        self.assertEqual(header_of(self.folder / "a.lhe", "cuts"), "ptl = 10\netal = 2.5\ndrll = 0.4")
        self.assertEqual(self.report(*command, *NO_LEPTON_CUTS)["cuts"], {})
        self.assertEqual(header_of(self.folder / "a.lhe", "cuts"), "none")
        settings = cuts("pt_min_pdg={6:100, 25:50, 23:10}", "ptgmin=30", "etaa=-1", "isoem=F")
        report = self.report("generate", "g g > t t~ h a", "--sqrt-s", 1000, *settings, "--rtol", 1)
        self.assertEqual(report["cuts"], {"pt_min_pdg": {"6": 100, "25": 50}, "ptgmin": 30})


if __name__ == "__main__":
    unittest.main()
