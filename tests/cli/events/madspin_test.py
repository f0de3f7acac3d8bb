"""Decays from a MadSpin card."""

import math
import statistics
import unittest

from event_records import PROTONS, cuts, events_in, mass, outgoing, total
from harness import INPUTS, KaonTest

TOP_DECAYS = "decay t > w+ b, w+ > e+ ve\ndecay t~ > w- b~, w- > mu- vm~\nlaunch\n"


def lepton_cosine(event):
    first, second = outgoing(event, -11, 13)
    return (first.x * second.x + first.y * second.y + first.z * second.z) / (first.energy * second.energy)


class MadSpinTest(KaonTest):
    def events(self, *arguments, count=4000, **options):
        self.summary = self.report(*arguments, "--events", count, "-o", "a.lhe", **options)
        return events_in(self.folder / "a.lhe")

    def decayed(self, process, card, *options, **keywords):
        return self.events("generate", process, *options, "--madspin-card", self.write("card", card), **keywords)

    def assert_same_mean(self, first, second, observable):
        samples = [[observable(event) for event in events] for events in (first, second)]
        error = math.sqrt(sum(statistics.variance(sample) / len(sample) for sample in samples))
        self.assertAlmostEqual(*map(statistics.mean, samples), delta=4 * error)

    def test_decays_have_the_spin_correlations_and_masses_of_a_chain(self):
        beams = ["--sqrt-s", 380, "--scale", 173, *cuts("lpp1=0", "lpp2=0")]
        chain = self.events("generate", "g g > t t~, (t > w+ b, w+ > e+ ve), (t~ > w- b~, w- > mu- vm~)", *beams)
        decayed = self.decayed("g g > t t~", TOP_DECAYS, *beams)
        self.assert_same_mean(chain, decayed, lepton_cosine)
        self.assert_same_mean(chain, decayed, lambda event: abs(mass(outgoing(event, 5, -11, 12)) - 173) < 1)
        self.assert_same_mean(chain, decayed, lambda event: mass(outgoing(event, 5, -11)))
        # Near threshold the tops' spins are opposed, and their leptons go the same way.
        unpolarised = self.decayed("g g > t t~", "set spinmode none\n" + TOP_DECAYS, *beams)
        means = [statistics.mean(map(lepton_cosine, events)) for events in (decayed, unpolarised)]
        self.assertGreater(means[0] - means[1], 0.12)

    def test_a_broad_resonance_has_the_tail_of_a_chain(self):
        beams = ["--sqrt-s", 3000, *cuts("wt=30")]
        chain = self.events("generate", "e+ e- > t t~, t > w+ b", *beams)
        decayed = self.decayed("e+ e- > t t~", "decay t > w+ b\n", *beams)
        self.assert_same_mean(chain, decayed, lambda event: mass(outgoing(event, 5, 24)) > 400)
        self.assertLess(self.summary["overweight_excess"], 0.003)

    def test_the_cross_section_has_the_branching_ratios(self):
        production = self.report("generate", "e+ e- > z z", "--sqrt-s", 300)["cross_section_pb"]
        self.decayed("e+ e- > z z", "decay z > e+ e-\n", "--sqrt-s", 300, count=10)
        ratio = math.sqrt(self.summary["cross_section_pb"] / production)
        self.assertAlmostEqual(ratio, 0.0344, delta=0.0004)
        events = self.decayed("e+ e- > z z", "decay z > e+ e-\ndecay z > mu+ mu-\n", "--sqrt-s", 300, count=50)
        self.assertAlmostEqual(self.summary["cross_section_pb"] / production / ratio**2, 2, delta=0.02)
        self.assertEqual({tuple(sorted(p.pdg for p in outgoing(event))) for event in events}, {(-13, -11, 11, 13)})

    def test_the_example_conserves_momentum_and_colour_on_any_number_of_ranks(self):
        command = ["run", INPUTS / "top_pair_proc_card.dat", "--pdf", INPUTS / "toy_proton", "--rtol", 0.02]
        events = self.events(*command, count=100)
        for event in events:
            self.assertEqual([len(outgoing(event)), len(event.weights)], [7, 2])
            for before, after in zip(total(event.particles[:2]), total(outgoing(event)), strict=True):
                self.assertAlmostEqual(before, after, delta=1e-6)
            starts = [p.colour if p.status == 1 else p.anticolour for p in event.particles if p.status != 2]
            ends = [p.anticolour if p.status == 1 else p.colour for p in event.particles if p.status != 2]
            self.assertEqual(sorted(starts), sorted(ends))
        self.assertEqual(self.events(*command, count=100, ranks=3), events)

    def test_bad_cards_are_refused(self):
        cases = {
            "decay z > e+ e-": "decays no particle",
            "decay t > w+ bb": "line 1",
            "set spinmode sideways\ndecay t > w+ b": "spinmode",
            "import model heft\ndecay t > w+ b": "another model",
            "launch": "no decay",
        }
        for text, reason in cases.items():
            command = ["generate", "p p > t t~", *PROTONS, "--madspin-card", self.write("card", text)]
            self.assert_refused(command, "card", reason, ranks=[1])


if __name__ == "__main__":
    unittest.main()
