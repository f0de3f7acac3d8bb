"""Helicities of beams, and the helicities, colour flows and resonances that events are given."""

import math
import unittest

from event_records import NO_LEPTON_CUTS, PROTONS, cuts, events_in, mass, muon_pair_by_helicity, outgoing
from harness import KaonTest, numbers_in


class SpinsTest(KaonTest):
    def events(self, process, *options, count=4000):
        self.kaon("generate", process, *options, "--rtol", 0.02, "--events", count, "-o", "a.lhe")
        return events_in(self.folder / "a.lhe")

    def test_a_neutrino_beam_has_one_helicity(self):
        sine_squared, fermi, s = 0.2222464857857776, 1.16639e-5, 1
        unit = fermi**2 * s / math.pi * 389379660
        left, right = (sine_squared - 0.5) ** 2, sine_squared**2
        cases = {
            "vm e- > vm e-": left + right / 3,
            "e- vm~ > vm~ e-": left / 3 + right,
            "vm e- > mu- ve": 1,
            "vm ve > vm ve": 1 / 2,
        }
        for process, expected in cases.items():
            report = self.report("generate", process, "--sqrt-s", 1, *NO_LEPTON_CUTS)
            self.assertAlmostEqual(report["cross_section_pb"] / unit / expected, 1, delta=0.008, msg=process)

    def test_a_polarised_beam_weighs_its_helicities(self):
        by_helicity = muon_pair_by_helicity(200)
        left, right = [by_helicity[beam, -1] + by_helicity[beam, 1] for beam in (-1, 1)]
        command = ["generate", "e+ e- > mu+ mu-", "--sqrt-s", 200, *NO_LEPTON_CUTS]
        report = self.report(*command, *cuts("polbeam1=30", "polbeam2=-80"))
        self.assertAlmostEqual(report["cross_section_pb"] / (1.3 * 1.8 * left + 0.7 * 0.2 * right), 1, delta=0.005)
        self.assert_refused(["generate", "p p > z", *PROTONS, *cuts("polbeam1=50")], "polbeam1", ranks=[1])

    def test_me_frame_is_where_a_polarisation_is_taken(self):
        def longitudinal(*settings):
            return self.report("generate", "e+ e- > w+{0} w- a", "--sqrt-s", 500, *cuts(*settings))["cross_section_pb"]

        usual = longitudinal()
        self.assertAlmostEqual(longitudinal("me_frame=3,4,5") / usual, 1, delta=0.01)
        self.assertGreater(abs(longitudinal("me_frame=3,5") / usual - 1), 0.1)

    def test_time_of_flight_gives_long_lived_particles_their_lifetimes(self):
        settings = cuts("decay 23=1e-13", "time_of_flight=0")
        lifetimes = [outgoing(e, 23)[0].lifetime for e in self.events("e+ e- > z a", "--sqrt-s", 300, *settings)]
        self.assertAlmostEqual(sum(lifetimes) / len(lifetimes), 1.973, delta=0.13)

    def test_a_quarks_colour_follows_its_helicity(self):
        # Quarks of opposite helicities are distinct, and the gluon between them swaps their colours.
        events = self.events("u u > u u", "--sqrt-s", 500, *cuts("ptj=150"))
        opposite = [e.particles for e in events if e.particles[0].helicity != e.particles[1].helicity]
        self.assertGreater(len(opposite), 500)
        for first, _, *others in opposite:
            self.assertEqual([p.colour == first.colour for p in others], [p.helicity != first.helicity for p in others])

    def test_kaon_me_draws_them_together_too(self):
        self.kaon("me", "u u > u u", "--events", 2000, "--draw", "draws.txt")
        opposite = [row for row in numbers_in(self.folder / "draws.txt") if row[0] != row[3]]
        self.assertGreater(len(opposite), 300)
        for row in opposite:
            self.assertEqual(row[7] == row[1], row[6] != row[0])

    def test_a_w_decays_only_to_left_handed_particles(self):
        listed = 0
        for event in self.events("e+ e- > e+ ve e- ve~", "--sqrt-s", 200, *cuts("mmll=60")):
            for number, p in enumerate(event.particles, 1):
                if abs(p.pdg) != 24:
                    continue
                listed += 1
                self.assertTrue(all(q.helicity * q.pdg < 0 for q in event.particles if q.mother == number))
        self.assertGreater(listed, 5000)

    def test_a_gluon_exchange_is_not_called_a_w(self):
        # Both have the same colour flow, but only left-handed quarks make a W.
        events = self.events("u d~ > u d~ QED=2", "--sqrt-s", 78, *cuts("ptj=20"))
        with_w = [e for e in events if any(p.pdg == 24 for p in e.particles)]
        self.assertGreater(len(with_w), 200)
        self.assertTrue(all(p.helicity * p.pdg < 0 for e in with_w for p in e.particles if p.status != 2))

    def test_a_narrow_resonance_wins_over_a_broad_one(self):
        events = self.events("e+ e- > mu+ mu- b b~", "--sqrt-s", 250, *cuts("mmll=80"))
        on_peak = [e for e in events if abs(mass(outgoing(e, 5, -5)) - 125) < 0.02]
        self.assertGreater(len(on_peak), 300)
        self.assertGreater(sum(any(p.pdg == 25 for p in e.particles) for e in on_peak), 0.99 * len(on_peak))


if __name__ == "__main__":
    unittest.main()
