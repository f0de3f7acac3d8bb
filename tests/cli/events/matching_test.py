"""The clustering scale, MLM matching, and the cuts for CKKW-L merging."""

import math
import unittest

from event_records import PROTONS, cuts, events_in, mass, outgoing, separation, transverse
from harness import INPUTS, KaonTest

CLUSTERING = cuts("dynamical_scale_choice=-1")
PARTONS = (21, *range(-5, 6))


def transverse_mass(particle):
    return math.hypot(transverse(particle), particle.mass)


class MatchingTest(KaonTest):
    def events(self, *arguments, count=300, **options):
        self.summary = self.report(*arguments, "--rtol", 0.02, "--events", count, "-o", "a.lhe", **options)
        return events_in(self.folder / "a.lhe")

    def test_a_colourless_system_from_an_s_channel_has_its_mass_as_the_scale(self):
        for event in self.events("generate", "p p > e+ e-", *PROTONS, *CLUSTERING, *cuts("scalefact=2")):
            self.assertAlmostEqual(event.scale / mass(outgoing(event)), 2, places=6)

    def test_a_heavy_pair_has_its_transverse_mass_as_the_scale(self):
        for event in self.events("generate", "p p > t t~", *PROTONS, *CLUSTERING):
            self.assertAlmostEqual(event.scale / transverse_mass(outgoing(event)[0]), 1, places=6)

    def test_a_matched_jet_carries_the_scale_of_its_emission(self):
        events = self.events("generate", "p p > z", "p p > z j", *PROTONS, *cuts("ickkw=1", "xqcut=25"), *CLUSTERING)
        self.assertEqual({event.process for event in events}, {1, 2})
        for event in events:
            boson_scale, *jet_scales = event.jet_scales
            self.assertEqual(boson_scale, 13000)
            for jet, scale in zip(outgoing(event, *PARTONS), jet_scales, strict=True):
                self.assertGreater(transverse(jet), 25)
                if scale < 13000:
                    self.assertAlmostEqual(scale / transverse(jet), 1, places=5)

    def test_an_emissions_coupling_is_taken_at_its_own_scale(self):
        command = ["generate", "p p > z j", *PROTONS, *CLUSTERING, *cuts("ickkw=1", "xqcut=20", "pdfwgt=F")]
        usual, lower = [self.report(*command, *cuts(f"alpsfact={factor}"))["cross_section_pb"] for factor in (1, 0.5)]
        # Most jets have between 20 and 70 GeV, where halving the scale raises the toy's alpha_s by 13 to 17%.
        self.assertAlmostEqual(lower / usual, 1.15, delta=0.025)

    def test_the_quarks_of_a_decay_or_of_boson_fusion_are_no_jets(self):
        for process in ("p p > w+, w+ > j j", "u d > u d h QCD=0"):
            events = self.events("generate", process, *PROTONS, *CLUSTERING, *cuts("ickkw=1", "xqcut=30"))
            self.assertEqual({scale for event in events for scale in event.jet_scales}, {13000})

    def test_the_example_gives_the_same_events_on_any_number_of_ranks(self):
        command = ["run", INPUTS / "z_jets_proc_card.dat", "--pdf", INPUTS / "toy_proton"]
        events = self.events(*command, count=200)
        self.assertEqual({event.process for event in events}, {0, 1, 2})
        self.assertGreaterEqual(min(scale for event in events for scale in event.jet_scales), 20)
        self.assertEqual(self.events(*command, count=200, ranks=3), events)

    def test_ktdurham_keeps_partons_from_the_beams_and_from_each_other(self):
        settings = cuts("ptj=0", "drjj=0", "etaj=-1", "ktdurham=30", "dparameter=0.5")
        distances = []
        for event in self.events("generate", "u u~ > z g g", *PROTONS, *settings, count=1000):
            first, second = outgoing(event, 21)
            softer = min(transverse(first), transverse(second))
            distances.append((softer, softer * separation(first, second) / 0.5))
        for kind in zip(*distances, strict=True):
            self.assertTrue(30 <= min(kind) < 32, min(kind))

    def test_ptlund_is_the_showers_transverse_momentum(self):
        events = self.events("generate", "u u~ > z g", *PROTONS, *cuts("ptj=0", "etaj=-1", "ptlund=30"), count=1000)
        scales = []
        for event in events:
            (gluon,), beams = outgoing(event, 21), event.particles[:2]
            virtuality = min(2 * (beam.energy * gluon.energy - beam.z * gluon.z) for beam in beams)
            scales.append(math.sqrt((1 - (91.188 / mass(beams)) ** 2) * virtuality))
        self.assertTrue(30 <= min(scales) < 30.5, min(scales))


if __name__ == "__main__":
    unittest.main()
