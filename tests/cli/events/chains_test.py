"""Cross sections and events with decay chains, polarisations, interferences, `$`, and in a UFO model."""

import math
import unittest
from collections import Counter

from event_records import NO_LEPTON_CUTS, PROTONS, cuts, events_in, header_of, mass, outgoing, transverse
from harness import INPUTS, KaonTest

TOY = ["--model", INPUTS / "toy_model"]
AT_500 = ["--sqrt-s", 500]
# The share of a Breit-Wigner within 15 widths.
IN_WINDOW = math.atan(30) * 2 / math.pi


class ChainsTest(KaonTest):
    def integral(self, *arguments):
        report = self.report("generate", *arguments)
        return report.get("width_gev", report["cross_section_pb"])

    def events(self, *arguments, **options):
        self.kaon("generate", *arguments, "--events", 300, "-o", "events.lhe", **options)
        return events_in(self.folder / "events.lhe")

    def assert_near(self, found, expected, tolerance=0.01):
        self.assertAlmostEqual(found / expected, 1, delta=tolerance)

    def test_a_narrow_decay_multiplies_by_its_branching_ratio(self):
        production, partial = self.integral("e+ e- > z h", *AT_500), self.integral("h > b b~")
        text = (INPUTS / "param_card.dat").read_text()
        self.assertIn("6.382339e-3", text)
        for width in (6.382339e-3, 1e-8, 1e-13):
            card = self.write("card.dat", text.replace("6.382339e-3", str(width)))
            found = self.integral("e+ e- > z h, h > b b~", *AT_500, "--card", card)
            self.assert_near(found, production * partial / width * IN_WINDOW)
        card = self.write("card.dat", text.replace("6.382339e-3", "0"))
        self.assert_refused(["generate", "e+ e- > z h, h > b b~", *AT_500, "--card", card], "h decays", "no width")

    def test_identical_parents_count_each_pair_of_decays_once(self):
        same, mixed, summed = (
            self.integral(f"e+ e- > z z, {decays}", *AT_500)
            for decays in ("z > e+ e-", "z > e+ e-, z > mu+ mu-", "z > l+ l-")
        )
        self.assert_near(mixed, 2 * same)
        self.assert_near(summed, 4 * same)

    def test_a_decaying_particle_keeps_its_polarisation_even_with_a_negative_mass(self):
        self.kaon("model", TOY[1], "-o", "card.dat")
        card = self.write("card.dat", (self.folder / "card.dat").read_text().replace("1000022 -90 ", "1000022 -200 "))
        cases = [
            ("e+ e-", "t", "t~", "b w+", AT_500),
            ("u g", "n1", "ul", "grv h", ["--sqrt-s", 1500, *TOY, "--card", card]),
        ]
        for beams, parent, partner, decay, options in cases:
            shares = []
            for chain in ("", f", {parent} > {decay}"):
                left, both = (self.integral(f"{beams} > {parent}{h} {partner}{chain}", *options) for h in ("{L}", ""))
                shares.append(left / both)
            self.assertGreater(abs(shares[0] - 0.5), 0.05)
            self.assert_near(shares[1], shares[0], 0.02)

    def test_events_list_the_chain_and_its_products_are_cut_only_on_request(self):
        process = "p p > t t~ j, (t > b w+, w+ > l+ vl), t~ > b~ w-"
        events = self.events(process, *PROTONS, "--rtol", 0.02, ranks=3)
        for event in events:
            places = {p.pdg: place + 1 for place, p in enumerate(event.particles) if p.status == 2}
            self.assertEqual(set(places), {6, -6, 24})
            self.assertEqual(event.particles[places[24] - 1].mother, places[6])
            self.assertLess(abs(mass(outgoing(event, -11, 12, -13, 14)) - 80.419), 15 * 2.0476)
        self.assertLess(min(transverse(*outgoing(event, -11, -13)) for event in events), 10)
        events = self.events(process, *PROTONS, "--rtol", 0.02, *cuts("cut_decays=True"))
        self.assertGreater(min(transverse(*outgoing(event, -11, -13)) for event in events), 10)

    def test_only_a_decay_that_radiates_diverges(self):
        self.assertGreater(self.integral("e+ e- > z h, h > a a", *AT_500, "--model", "heft"), 0)
        self.assert_refused(["generate", "e+ e- > z h, h > b b~ g", *AT_500], "g is soft", "cut_decays")

    def test_several_processes_add_up(self):
        processes = ["e+ e- > z h", "e+ e- > z h h", "e+ e- > t t~, t > b w+"]
        parts = [self.integral(process, *AT_500) for process in processes]
        self.assert_near(self.integral(*processes, *AT_500), sum(parts))
        counts = Counter(25 in [p.pdg for p in event.particles] for event in self.events(*processes, *AT_500))
        self.assertAlmostEqual(counts[True] / 300, (parts[0] + parts[1]) / sum(parts), delta=0.06)

    def test_an_interference_has_signed_weights(self):
        options = [*AT_500, *TOY, *NO_LEPTON_CUTS]
        terms = [self.integral(f"u u~ > t t~ NP=1 NP^2=={power}", *options) for power in range(3)]
        self.assert_near(sum(terms), self.integral("u u~ > t t~ NP=1", *options))
        events = self.events("u u~ > u u~ QCD^2==2", "--sqrt-s", 80)
        self.assertEqual({p.helicity for event in events for p in event.particles}, {9})
        self.assert_near(
            sum(e.weight for e in events) / 300, self.integral("u u~ > u u~ QCD^2==2", "--sqrt-s", 80), 0.1
        )

    def test_an_interference_that_cancels_still_converges(self):
        report = self.report("generate", "u u~ > e+ e- h NP^2==1", *AT_500, *TOY, "--rtol", 0.05)
        self.assertLessEqual(abs(report["cross_section_pb"]), 4 * report["error_pb"])

    def test_a_dollar_drops_the_resonances_share_near_its_mass(self):
        def muons(condition, energy):
            return self.integral(f"e+ e- > mu+ mu- {condition}", "--sqrt-s", energy, *NO_LEPTON_CUTS)

        # MadEvent 3.5.7 gives 9.1863 +- 0.012 pb.
        self.assert_near(muons("$ z", 100), 9.1863, 0.005)
        self.assertEqual(muons("$ z", 200), muons("", 200))

    def test_colour_lines_of_sextets_and_gluinos_close(self):
        for process in ("u u > six g", "g g > six six~, six > u u", "g g > go go, go > u ul~"):
            for event in self.events(process, "--sqrt-s", 1500, *TOY, "--rtol", 0.02):
                ends = Counter()
                for p in event.particles:
                    for line, side in ((p.colour, 1), (p.anticolour, -1)):
                        ends[abs(line)] += math.copysign(1, line) * side * p.status if line and p.status != 2 else 0
                    if p.pdg == 9000002:
                        self.assertTrue(p.colour > 0 > p.anticolour)
                self.assertEqual(set(ends.values()), {0})
                self.assertEqual(
                    sum(p.status == 2 for p in event.particles), process.count("six >") + 2 * ("go" in process)
                )
        self.assertIn("qnumbers 9000002", header_of(self.folder / "events.lhe", "slha"))

    def junctions_in(self, event):
        """For the collision and each decay, how many more lines go in than come out. Nothing else may be open."""
        found = []
        for mother in sorted({p.mother for p in event.particles} - {0}):
            ends = Counter()
            for place, p in enumerate(event.particles, 1):
                sign = -1 if p.mother == mother else 1 if place == mother or (mother, place) == (1, 2) else 0
                ends[p.colour] += sign
                ends[p.anticolour] -= sign
                self.assertFalse(p.colour == p.anticolour != 0)
            unpaired = [count for line, count in ends.items() if line and count]
            self.assertIn(unpaired, ([], [1, 1, 1], [-1, -1, -1]), event)
            found.append(sum(unpaired) // 3)
        return found

    def test_a_resonance_has_its_colour_line_between_two_epsilon_tensors(self):
        options = ["--sqrt-s", 2500, *TOY, "--rtol", 0.02, *cuts("cut_decays=true")]
        expected = {
            "u g > dq~ t~": [1],
            "u g > dq~ t~, dq~ > u t": [-1, 1],
            "u t > dq~ g, dq~ > u t": [-1, 1],
            "u g > dq~ t~ g, dq~ > u t g": [-1, 1],
        }
        for process, junctions in expected.items():
            for event in self.events(process, *options):
                self.assertEqual(sorted(self.junctions_in(event)), junctions, process)
        chain = "u u~ > dq dq~, dq~ > u t"
        self.assert_refused(["generate", chain, *options, "-o", "more.lhe"], "at most 2 epsilon tensors")

    def test_epsilon_tensors_without_a_listed_resonance_leave_plain_lines(self):
        events = self.events("u g > dq~ > u t t~", "--sqrt-s", 2500, *TOY, "--rtol", 0.02, *cuts("bwcutoff=1"))
        with_junctions = [event for event in events if any(self.junctions_in(event))]
        self.assertTrue(0 < len(with_junctions) < len(events))
        self.assertEqual(with_junctions, [e for e in events if any(abs(p.pdg) == 9000001 for p in e.particles)])


if __name__ == "__main__":
    unittest.main()
