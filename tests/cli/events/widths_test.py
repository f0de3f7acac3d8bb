"""The widths of kaon generate: gauge invariance, high energies and narrow resonances."""

import math
import re
import unittest

from event_records import PROTONS, cuts, events_in, mass, outgoing
from harness import INPUTS, KaonTest

NO_CUTS = cuts("ptl=0", "etal=-1", "drll=0", "ptj=0", "etaj=-1", "drjj=0", "drjl=0")
MASSES = {6: 173, 15: 1.777, 23: 91.188, 24: 80.419002, 25: 125}


class WidthsTest(KaonTest):
    def card(self, masses=None, widths=None):
        text = (INPUTS / "param_card.dat").read_text()
        for code, value in (masses or {}).items():
            text = re.sub(r"(?m)^Block mass.*\n", rf"\g<0> {code} {value}\n", text)
        for code, value in (widths or {}).items():
            text = re.sub(rf"(?m)^Decay +{code} .*\n", "", text) + f"Decay {code} {value!r}\n"
        return ["--card", self.write("card.dat", text)]

    def integral(self, process, *options, rtol=0.005):
        report = self.report("generate", process, *options, "--rtol", rtol)
        if report["cross_section_pb"] is None:
            return report["width_gev"], report["error_gev"]
        return report["cross_section_pb"], report["error_pb"]

    def assert_agree(self, found, expected, message=None):
        self.assertAlmostEqual(found[0], expected[0], delta=3.5 * math.hypot(found[1], expected[1]), msg=message)


class GaugeInvarianceTest(WidthsTest):
    """References are from MadEvent 3.5.7 with zerowidth_tchannel False, in the model sm or sm-lepton_masses."""

    def test_a_forward_electron(self):
        cases = [
            (200, 0, 7, (0.7855, 0.0060)),
            (10000, 0, 7, (2.040, 0.016)),
            (10000, 0.000511, 7, (2.061, 0.015)),
            (200, 0.000511, -1, (0.8431, 0.0042)),
        ]
        for energy, electron, eta, expected in cases:
            options = [*self.card({11: electron}), *NO_CUTS, *cuts(f"etal={eta}", "ptj=1", "mmjj=45")]
            found = self.integral("e+ e- > e- ve~ u d~", "--sqrt-s", energy, *options, rtol=0.01)
            self.assert_agree(found, expected, (energy, electron, eta))

    def test_an_electron_with_no_cut_radiates_equivalent_photons(self):
        # Beyond a rapidity of 10 the photon is nearly real, and its flux is that of Weizsaecker and Williams.
        electron, alpha, lowest, nodes = 0.000511, 1 / 132.507, 70, 14
        options = [*NO_CUTS, *cuts("ptj=1", "mmjj=70"), *self.card({11: electron})]
        for energy in (1000, 10000):
            # The variable u^2 = ln(z / z_lowest) / span puts many nodes near the W's threshold.
            span, expected = 2 * math.log(energy / lowest), 0
            for u in ((node + 0.5) / nodes for node in range(nodes)):
                z = math.exp(span * (u * u - 1))
                least = (electron * z) ** 2 / (1 - z)
                ratio = 1 + max((energy * (1 - z) * math.exp(-10)) ** 2 - electron**2, 0) / (1 - z) / least
                flux = (1 + (1 - z) ** 2) * math.log(ratio) - 2 * (1 - z) * (1 - 1 / ratio)
                real = self.integral("e+ a > ve~ u d~", "--sqrt-s", energy * math.sqrt(z), *options, rtol=0.01)[0]
                expected += alpha / (2 * math.pi) * flux * real * 2 * span * u / nodes
            found = self.integral("e+ e- > e- ve~ u d~", "--sqrt-s", energy, *options, *cuts("etalmin=10"))
            self.assert_agree(found, (expected, 0.003 * expected), energy)

    def test_two_photon_fusion_grows_with_the_cube_of_a_logarithm(self):
        # Landau and Lifshitz: the cross section is a cubic in ln s, which starts with 28 alpha^4 / (27 pi m^2).
        options = ["--model", "sm-lepton_masses", *NO_CUTS]
        found = [
            self.integral("e+ e- > e+ e- mu+ mu-", "--sqrt-s", 10 * 5**step, *options, rtol=0.003) for step in range(5)
        ]
        third_difference = 6 * math.log(25) ** 3 * 28 / 27 / math.pi / 132.507**4 / 0.10566**2 * 389379660
        for first in range(2):
            terms = list(zip((-1, 3, -3, 1), found[first:], strict=False))
            error = math.hypot(*(factor * error for factor, (_, error) in terms))
            total = sum(factor * value for factor, (value, _) in terms)
            self.assertAlmostEqual(total, third_difference, delta=3.5 * error)

    def test_a_particle_that_is_both_outgoing_and_resonant(self):
        options = ["--sqrt-s", 500, *NO_CUTS, *self.card({11: 0.000511})]
        pairs, _ = self.integral("e+ e- > e+ e- w+ w- / z h ve", *options, rtol=0.01)
        share = self.integral("w- > mu- vm~")[0] / 2.0476
        found, _ = self.integral("e+ e- > e+ e- w+ mu- vm~ / z h ve", *options, *cuts("pt_min_pdg={13:5}"), rtol=0.02)
        # The W's width over its mass is 2.5%, and the two differ by a few times that.
        self.assertAlmostEqual(found / (pairs * share), 1, delta=0.15)

    def test_vector_boson_fusion(self):
        for energy, expected in [(200, (0.002830, 0.000011)), (10000, (0.8420, 0.0028))]:
            for muon in (0, 0.10566):
                found = self.integral("mu+ mu- > vm vm~ h", "--sqrt-s", energy, *self.card({13: muon}))
                self.assert_agree(found, expected, (energy, muon))

    def test_hard_scattering_of_weak_bosons_falls_with_the_energy(self):
        # It goes with 1 / s but for logarithms. Widths that break SU(2) would add a part that grows with s.
        low, high = (
            self.integral(
                "mu+ mu- > vm vm~ e+ ve u~ d",
                "--sqrt-s",
                energy,
                *NO_CUTS,
                *cuts(f"ptl={0.07 * energy}", f"ptj={0.07 * energy}"),
                rtol=0.1,
            )[0]
            for energy in (1e4, 1e5)
        )
        self.assertLess(high, 0.05 * low)

    def test_an_electron_does_not_decay_to_particles_whose_mass_is_neglected(self):
        options = ["--sqrt-s", 200, *NO_CUTS, *self.card({11: 0.000511})]
        for process in ["e+ e- > e- ve~ u d~", "e+ e- > e- ve~ mu+ vm"]:
            uncut, cut = (
                self.integral(process, *options, *cuts(f"ej={e}", f"el={e}", "mmjj=45"), rtol=0.02) for e in (0, 0.1)
            )
            self.assert_agree(uncut, cut, process)


class NarrowResonanceTest(WidthsTest):
    def check_limit(self, process, production, decays, options, relative_widths=(1e-6, 1e-11, 1e-16), rtol=0.005):
        """Production times branching ratios. `decays` has the code and the decay of each resonance."""
        for relative in relative_widths:
            card = self.card(widths={code: relative * MASSES[code] for code, _ in decays})
            value, error = self.integral(production, *options, *NO_CUTS, *card, rtol=rtol / 2)
            variance = (error / value) ** 2
            for code, decay in decays:
                partial, error = self.integral(decay, *card, rtol=rtol / 2)
                value *= partial / (relative * MASSES[code])
                variance += (error / partial) ** 2
            found = self.integral(process, *options, *NO_CUTS, *card, rtol=rtol)
            self.assert_agree(found, (value, value * math.sqrt(variance)), (process, relative))

    def test_one_resonance(self):
        self.check_limit("e+ e- > z b b~", "e+ e- > z h", [(25, "h > b b~")], ["--sqrt-s", 250], (1e-11, 1e-16))
        self.check_limit("e+ e- > h vm vm~", "e+ e- > z h", [(23, "z > vm vm~")], ["--sqrt-s", 10000])

    def test_a_resonance_of_all_partons(self):
        self.check_limit("p p > e+ ve", "p p > w+", [(24, "w+ > e+ ve")], [*PROTONS, "--scale", 80])

    def test_nested_resonances(self):
        decays = [(6, "t > b w+"), (24, "w+ > e+ ve"), (6, "t > b w+"), (24, "w+ > e+ ve")]
        options = ["--sqrt-s", 500, "--alpha-s", 0.1]
        self.check_limit("g g > b b~ e+ ve mu- vm~", "g g > t t~", decays, options, (1e-16,), rtol=0.01)

    def test_a_resonance_in_a_decay(self):
        self.check_limit("t > b e+ ve", "t > b w+", [(24, "w+ > e+ ve")], [])

    def test_a_resonance_at_the_beams_fixed_energy(self):
        width = 1e-16 * MASSES[23]
        partial = [self.integral(decay, rtol=0.001)[0] for decay in ("z > e+ e-", "z > vm vm~")]
        peak = 12 * math.pi / MASSES[23] ** 2 * math.prod(partial) / width**2 * 389379660
        found = self.integral("e+ e- > vm vm~", "--sqrt-s", MASSES[23], *self.card(widths={23: width}))
        self.assert_agree(found, (peak, 0.0015 * peak))

    def test_a_narrow_resonance_adds_to_the_rest(self):
        process, options = "e+ e- > ta+ vt mu- vm~", ["--sqrt-s", 240, *NO_CUTS]
        pairs = self.integral("e+ e- > ta+ ta-", *options, rtol=0.001)[0]
        partial = self.integral("ta- > vt mu- vm~", rtol=0.001)[0]
        rest, error = self.integral(process, *options, *self.card(widths={15: 1e-6}))
        options += self.card(widths={15: 2.27e-12})
        self.assert_agree(self.integral(process, *options), (rest + pairs * partial / 2.27e-12, error))
        self.kaon("generate", process, *options, "--rtol", 0.01, "--events", 2000, "-o", "a.lhe")
        events = events_in(self.folder / "a.lhe")
        on_shell = [abs(mass(outgoing(event, 16, 13, -14)) - 1.777) < 1e-4 for event in events]
        self.assertEqual(on_shell, [any(p.pdg == 15 and p.status == 2 for p in event.particles) for event in events])
        self.assertAlmostEqual(sum(on_shell) / 2000, 1 - rest / 0.553, delta=0.045)

    def test_weights_beyond_double_precision_are_refused(self):
        self.assert_refused(["generate", "t > b e+ ve", *self.card(widths={24: 1e-200})], "beyond the range")

    def test_a_mass_below_the_resolution_is_refused(self):
        options = ["--sqrt-s", 1e5, *NO_CUTS, *self.card({13: 0.10566}, {13: 3e-19})]
        self.assert_refused(["generate", "u u~ > mu+ vm e- ve~", *options], "mu- is too light", ranks=[1])


if __name__ == "__main__":
    unittest.main()
