"""kaon generate: cross sections, widths and their errors, and the settings that decide them."""

import math
import os
import statistics
import unittest

from event_records import NO_LEPTON_CUTS, PROTONS, cuts, events_in, muon_pair_by_helicity, outgoing, text_of, transverse
from harness import INPUTS, KaonTest

TOP_PAIR = ["generate", "g g > t t~", "--sqrt-s", 1000]
AT_Z_MASS = ["--scale", 91.188]


def gluons_to_tops(s, alpha_s):
    """In pb, without the top's width."""
    rho = 4 * 173**2 / s
    beta = math.sqrt(1 - rho)
    logarithm = math.log((1 + beta) / (1 - beta))
    shape = (1 + rho + rho**2 / 16) * logarithm - beta * (7 / 4 + 31 * rho / 16)
    return math.pi * alpha_s**2 / (3 * s) * shape * 389379660


class GenerateTest(KaonTest):
    def assert_agrees(self, report, value, error=0.0):
        found, own = report.get("width_gev", report["cross_section_pb"]), report.get("error_gev", report["error_pb"])
        self.assertAlmostEqual(found, value, delta=3.5 * math.hypot(own, error), msg=report["process"])

    def test_closed_forms(self):
        for sqrt_s in (91.188, 500):
            report = self.report("generate", "e+ e- > mu+ mu-", "--sqrt-s", sqrt_s, *NO_LEPTON_CUTS, "--rtol", 2e-4)
            self.assert_agrees(report, sum(muon_pair_by_helicity(sqrt_s).values()))
            self.assertLessEqual(report["error_pb"], 2e-4 * report["cross_section_pb"])
            self.assertEqual(report["events"], 0)
        self.assert_agrees(self.report(*TOP_PAIR, *AT_Z_MASS), gluons_to_tops(1e6, 0.118))

    def test_partial_widths(self):
        fermi = 1.16639e-5
        self.assert_agrees(self.report("generate", "z > vl vl~"), 3 * fermi * 91.188**3 / (12 * math.sqrt(2) * math.pi))
        tau = fermi**2 * 1.777**5 / (192 * math.pi**3)
        self.assert_agrees(self.report("generate", "ta- > l- vl~ vt"), 2 * tau, 1e-3 * tau)

    def test_madevents_values(self):
        # From MadEvent 3.5.7 with 10000 events, at the scale 91.188 GeV.
        cases = [
            ("e+ e- > mu+ vm e- ve~", 500, [], 0.1131, 0.00042),
            ("h > e+ e- mu+ mu-", 125, [], 2.428e-7, 2.3e-9),
            ("e+ e- > j j j", 500, [], 1.339, 0.0052),
            ("g g > t t~ g", 1500, ["ptj=50", "etaj=2.5"], 25.957, 0.073),
        ]
        for process, sqrt_s, settings, value, error in cases:
            options = ["--sqrt-s", sqrt_s, *AT_Z_MASS, *cuts(*settings), "--rtol", 0.004]
            report = self.report("generate", process, *options)
            self.assert_agrees(report, value, error)

    def test_protons_against_a_quadrature(self):
        steps = 60
        lowest = math.log(346**2 / 13000**2)
        # The square flattens the threshold.
        places = [((i + 0.5) / steps, (j + 0.5) / steps) for i in range(steps) for j in range(steps)]
        log_taus = [lowest * (1 - u * u) for u, _ in places]
        xs = [math.exp(log_tau * v) for log_tau, (_, v) in zip(log_taus, places, strict=True)]
        points = self.write("points.txt", "x Q\n" + "".join(f"{x} 200\n" for x in xs))
        table = self.report("pdf", INPUTS / "toy_proton", "--points", points)["points"]
        expected = 0
        for index, ((u, _), log_tau) in enumerate(zip(places, log_taus, strict=True)):
            partner = index + steps - 1 - 2 * (index % steps)
            partonic = gluons_to_tops(math.exp(log_tau) * 13000**2, table[0]["alpha_s"])
            expected += 2 * u * lowest * log_tau * table[index]["g"] * table[partner]["g"] * partonic / steps**2
        report = self.report("generate", "g g > t t~", *PROTONS, "--scale", 200, "--rtol", 1e-3)
        self.assert_agrees(report, expected, 5e-4 * expected)

    def test_unequal_beams_change_nothing_that_a_boost_does_not(self):
        for process, beams in [("p p > w+", ["lpp1=1"]), ("p p > t t~", ["lpp2=-1"]), ("e- p > ve j", [])]:
            command = ["generate", process, "--pdf", INPUTS / "toy_proton", *cuts("etaj=-1", *beams)]
            equal = self.report(*command, "--sqrt-s", 2000)
            unequal = self.report(*command, *cuts("ebeam1=250", "ebeam2=4000"))
            self.assert_agrees(unequal, equal["cross_section_pb"], equal["error_pb"])

    def test_the_scatter_of_twenty_seeds_matches_the_error(self):
        command = ["generate", "p p > e+ e- j", *PROTONS, *cuts("mmll=50"), "--rtol", 0.01]
        reports = [self.report(*command, "--seed", seed) for seed in range(1, 21)]
        mean = statistics.mean(report["cross_section_pb"] for report in reports)
        chi_squared = sum(((report["cross_section_pb"] - mean) / report["error_pb"]) ** 2 for report in reports)
        # The central 99.8% for 19 degrees of freedom.
        self.assertTrue(5.4 < chi_squared < 43.8, chi_squared)

    def test_ranks_threads_and_batches_change_nothing(self):
        command = ["generate", "p p > t t~ j", *PROTONS, "--events", 3000, "--rtol", 0.01, "--seed", 7]
        variants = [([], 1), ([], 3), (["--threads", 2, "--schedule", "kaon::events::draw_and_cut:chunk=7"], 1)]
        results = []
        for options, ranks in variants:
            report = self.report(*command, *options, "-o", "a.lhe.gz", ranks=ranks)
            text = text_of(self.folder / "a.lhe.gz")
            results.append(
                [report[key] for key in ("cross_section_pb", "error_pb", "events", "unweighting_efficiency")]
            )
            results[-1].append(hash(text[text.index("<init>") :]))
        self.assertEqual(results, [results[0]] * 3)
        self.assertNotEqual(self.report(*command[:-1], 8)["cross_section_pb"], results[0][0])

    def test_without_a_pdf_the_cards_coupling_is_used_whatever_set_the_run_card_names(self):
        card = self.write("run.dat", "0 = lpp1\n0 = lpp2\n500 = ebeam1\n500 = ebeam2\nnn23lo1 = pdlabel\n")
        report = self.report("generate", "g g > t t~", "--run-card", card, *AT_Z_MASS)
        self.assert_agrees(report, gluons_to_tops(1e6, 0.118))
        self.assert_agrees(self.report(*TOP_PAIR, "--alpha-s", 0.2), gluons_to_tops(1e6, 0.2))
        self.assert_agrees(self.report(*TOP_PAIR, "--scale", 10), gluons_to_tops(1e6, 0.1778743))

    def test_dynamic_scales(self):
        def transverse_masses(event):
            return sum(math.hypot(p.mass, transverse(p)) for p in outgoing(event))

        choices = [
            ([], lambda event: transverse_masses(event) / 2),
            (cuts("dynamical_scale_choice=2", "scalefact=2"), lambda event: 2 * transverse_masses(event)),
            (cuts("dynamical_scale_choice=4"), lambda e: 2 * math.sqrt(e.particles[0].energy * e.particles[1].energy)),
        ]
        for options, expected in choices:
            self.kaon("generate", "p p > t t~", *PROTONS, *options, "--events", 20, "--rtol", 1, "-o", "a.lhe")
            events = events_in(self.folder / "a.lhe")
            for event in events:
                self.assertAlmostEqual(event.scale / expected(event), 1, places=9)
            (point,) = self.report("pdf", INPUTS / "toy_proton", "--scale", events[0].scale)["points"]
            self.assertAlmostEqual(events[0].alpha_s, point["alpha_s"], places=9)

    def test_without_a_pdf_the_scale_and_the_coupling_come_from_the_event(self):
        def events_of(*arguments):
            self.kaon("generate", *arguments, "--events", 20, "--rtol", 1, "-o", "a.lhe")
            return events_in(self.folder / "a.lhe")

        quarks = ["e+ e- > u u~", "--sqrt-s", 1000]
        (at_1000,) = {(event.scale, event.alpha_s) for event in events_of(*quarks, "--scale", 1000)}
        self.assertAlmostEqual(at_1000[1], 0.0869, delta=2e-4)
        self.assertEqual({(event.scale, event.alpha_s) for event in events_of(*quarks)}, {at_1000})
        # As in MadEvent, the shower's scale is the factorisation scale.
        event = events_of(*quarks, *cuts("fixed_ren_scale=T"))[0]
        self.assertEqual([event.scale, event.alpha_s], [1000, 0.118])
        events = events_of(*TOP_PAIR[1:])
        for event in events:
            self.assertAlmostEqual(event.scale / math.hypot(173, transverse(outgoing(event)[0])), 1, places=9)
        fixed = events_of(*TOP_PAIR[1:], "--scale", events[0].scale)[0]
        self.assertAlmostEqual(events[0].alpha_s, fixed.alpha_s, places=9)

    def test_a_decays_scale_is_the_parents_mass(self):
        command = ["generate", "t > b w+ g", *cuts("ptj=20")]
        report = self.report(*command, "--events", 5, "-o", "a.lhe")
        # With the coupling at the Z mass it would be 0.153 GeV.
        self.assert_agrees(report, 0.139, 0.0006)
        self.assertEqual({event.scale for event in events_in(self.folder / "a.lhe")}, {173})
        widths = [self.report(*command, *options)["width_gev"] for options in ([], cuts("dynamical_scale_choice=3"))]
        self.assertEqual(widths, [self.report(*command, "--scale", 173)["width_gev"]] * 2)

    def test_a_proton_at_rest_has_its_mass(self):
        command = ["generate", "p p > e+ e-", "--pdf", INPUTS / "toy_proton", *NO_LEPTON_CUTS, *cuts("mmll=5")]
        sqrt_s = math.sqrt(2 * 0.938**2 + 2 * 0.938 * 800)
        equal = self.report(*command, "--scale", 5, "--sqrt-s", sqrt_s)
        for at_rest in ("ebeam2=0.938", "ebeam2=0"):
            report = self.report(*command, "--scale", 5, *cuts("ebeam1=800", at_rest))
            self.assertAlmostEqual(report["sqrt_s"], sqrt_s, places=9)
            self.assert_agrees(report, equal["cross_section_pb"], equal["error_pb"])

    def test_a_run_card_sets_the_run_and_options_override_it(self):
        text = (INPUTS / "run_card.dat").read_text().replace("3       = dyn", "-1 = dyn").replace("10000 ", "30 ")
        card = self.write("run.dat", text + "True = use_syst\nlhapdf = pdlabel\n12 = lhaid\n")
        self.write("pdfsets.index", "12 toy_proton 1\n")
        command = ["generate", "p p > z", "--run-card", card, "-o", "a.lhe"]
        self.assert_refused(command, "run.dat, line", "--pdf", ranks=[1])
        environment = {**os.environ, "LHAPDF_DATA_PATH": f"{self.folder}:{INPUTS}"}
        result = self.kaon(*command, env=environment, ranks=2)
        self.assertEqual(result.stderr, "")
        for text in ["alpha_s is taken at the scale of MadEvent's clustering", "44 further weights", "Wrote 30 events"]:
            self.assertEqual(result.stdout.count(text), 1)
        report = self.report(*command, "--events", 5, "--seed", 9, "--sqrt-s", 7000, env=environment)
        self.assertEqual([report["events"], report["seed"], report["sqrt_s"]], [5, 9, 7000])

    def test_bad_input_is_refused(self):
        self.assert_refused(["generate", "p p > t t~ j", *PROTONS, *cuts("ptj=0"), "-o", "a.lhe"], "diverges", "ptj")
        cases = [
            (["p p > t t~", "--sqrt-s", 13000], "--pdf"),
            (["e+ e- > t t~"], "--sqrt-s"),
            (["e+ e- > t t~", "--sqrt-s", 300], "more than 346 GeV"),
            (["e+ e- > t t~", *PROTONS], "no partons"),
            (["p p > t t~", "--sqrt-s", 13000, "--pdf", "absent"], "absent"),
            (["p p > t t~", *PROTONS, "--rtol", 0], "--rtol"),
            (["p p > t t~", *PROTONS, "--scale", 0], "--scale"),
            (["p p > t t~", *PROTONS, *cuts("ptj")], "KEY=VALUE"),
            (["p p > t t~", *PROTONS, *cuts("ickkw=3")], "ickkw"),
            (["p p > t t~", *PROTONS, "--run-card", INPUTS / "param_card.dat"], "param_card.dat, line"),
            (["p p > t t~", *PROTONS, "-o", "absent/a.lhe"], "cannot write"),
            (["e+ e- > mu+ mu-", "--sqrt-s", 100, *cuts("etalmin=2", "ptl=30")], "no phase space"),
        ]
        for arguments, text in cases:
            self.assert_refused(["generate", *arguments], text, ranks=[1])


if __name__ == "__main__":
    unittest.main()
