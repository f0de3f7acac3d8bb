"""kaon.Model and kaon.Process"""

import unittest

import numpy as np
from harness import INPUTS
from support import PackageTest

import kaon


def top_pairs(cosines, mass, energy=500.0):
    """Momenta of u u~ > t t~, and its value at a strong coupling of one."""
    momenta = np.zeros((len(cosines), 4, 4))
    momenta[:, :, 0] = energy
    momenta[:, :2, 3] = energy, -energy
    length = np.sqrt(energy**2 - mass**2)
    momenta[:, 2, 1], momenta[:, 2, 3] = length * np.sqrt(1 - cosines**2), length * cosines
    momenta[:, 3, 1:] = -momenta[:, 2, 1:]
    return momenta, 2 / 9 * (4 * np.pi) ** 2 * (2 - (length / energy) ** 2 * (1 - cosines**2))


class ProcessTest(PackageTest):
    def test_madgraphs_values(self):
        table = np.loadtxt(INPUTS / "gg_ttg.txt")
        process = kaon.Process("g g > t t~ g", card=INPUTS / "param_card.dat")
        momenta = table[:, :-1].reshape(-1, 5, 4)
        np.testing.assert_allclose(process(momenta), table[:, -1], rtol=1e-10)
        np.testing.assert_allclose(process(np.asfortranarray(momenta[::-1])), table[::-1, -1], rtol=1e-10)
        np.testing.assert_allclose(process(momenta.reshape(2, 2, 5, 4)), table[:, -1].reshape(2, 2), rtol=1e-10)
        self.assertAlmostEqual(process(momenta[0].tolist()) / table[0, -1], 1, places=10)
        self.assertEqual(process(momenta[:0]).shape, (0,))
        mixed = kaon.Process("g g > t t~ g", process.model, precision="mixed")
        np.testing.assert_allclose(mixed(momenta), table[:, -1], rtol=1e-4)

    def test_a_closed_form_with_other_parameters_and_couplings(self):
        model = kaon.Model(parameters={"mt": 150})
        process = kaon.Process("u u~ > t t~", model)
        self.assertEqual(
            [(particle.name, particle.mass) for particle in process.particles[1:3]], [("u~", 0), ("t", 150)]
        )
        for events in (1, 13, 40001):
            momenta, values = top_pairs(np.linspace(-0.9, 0.9, events), 150)
            alpha_s = np.linspace(0.1, 0.2, events)
            np.testing.assert_allclose(process(momenta), values * model.alpha_s**2, rtol=1e-12)
            np.testing.assert_allclose(process(momenta, alpha_s), values * alpha_s**2, rtol=1e-12)
            np.testing.assert_allclose(process(momenta, 0.5), values / 4, rtol=1e-12)

    def test_it_agrees_with_the_command_line(self):
        for text, model in [
            ("u u~ > go go", INPUTS / "toy_model"),
            ("u u~ > d d~ QED^2==2", "sm"),
            ("g g > h g", "heft"),
        ]:
            self.kaon("me", text, "--model", model, "--events", 50, "--seed", 4, "--save-momenta", "a.txt")
            table = np.loadtxt(self.folder / "a.txt")
            process = kaon.Process(text, model)
            momenta = process.random_momenta(50, seed=4)
            np.testing.assert_allclose(momenta.reshape(50, -1), table[:, :-1], rtol=1e-12)
            np.testing.assert_allclose(process(momenta), table[:, -1], rtol=1e-10)

    def test_rounded_and_collinear_momenta_are_repaired(self):
        angles = np.geomspace(1e-6, 1, 41)
        momenta = np.zeros((41, 4, 4))
        momenta[:, :, 0], momenta[:, :2, 3] = 500, (500, -500)
        momenta[:, 2, 1], momenta[:, 2, 3] = 500 * np.sin(angles), 500 * np.cos(angles)
        momenta[:, 3, 1:] = -momenta[:, 2, 1:]
        rounded = np.vectorize(lambda number: float(f"{number:.10e}"))(momenta)
        alpha_s = np.linspace(0.1, 0.2, 41)
        exact = 4 / 9 * (4 * np.pi * alpha_s) ** 2 * (1 + np.cos(angles / 2) ** 4) / np.sin(angles / 2) ** 4
        np.testing.assert_allclose(kaon.Process("u d > u d")(rounded, alpha_s), exact, rtol=2e-9)

    def test_helicities(self):
        process = kaon.Process("u u~ > t t~")
        momenta = process.random_momenta(5)
        values = process.by_helicity(momenta, 0.2)
        np.testing.assert_allclose(values.sum(axis=1), process(momenta, 0.2), rtol=1e-13)
        (one,) = np.flatnonzero((process.helicities == [-1, 1, 1, -1]).all(axis=1))
        polarised = kaon.Process("u{-} u~{+} > t{+} t~{-}")(momenta, 0.2)
        np.testing.assert_allclose(4 * values[:, one], polarised, rtol=1e-10)

    def test_a_model_has_particles_widths_and_a_card(self):
        model = kaon.Model(parameters={"mass 6": 180, "wt": "auto"})
        (decay,) = model.decays("t")
        self.assertEqual((sorted(decay.daughters), model.decays(6)), ([5, 24], [decay]))
        self.assertAlmostEqual(model.particles["t"].width, decay.width_gev, places=5)
        report = self.report("model", "sm", "--card", self.write("card.dat", model.card), "--widths")
        (theirs,) = [entry["width_gev"] for entry in report["decays"] if entry["parent"] == 6]
        self.assertAlmostEqual(decay.width_gev, theirs, places=5)
        self.assertEqual(kaon.Model(card=self.folder / "card.dat").particles["t~"][:3], ("t~", -6, 180))

    def test_bad_input_is_refused_with_its_cause(self):
        process = kaon.Process("g g > t t~")
        good = process.random_momenta(20000)
        for text, place, value in [
            ("finite", (3, 1), np.nan),
            ("finite", (0, 0), np.inf),
            ("energy", ..., 0),
            ("shell", (2, 0), 800),
        ]:
            momenta = good.copy()
            momenta[19999][place] = value
            self.assertRaisesRegex(kaon.InputError, rf"momenta\[19999\].*{text}", process, momenta)
        self.assertRaisesRegex(kaon.InputError, "E, px, py, pz", process, np.roll(good, -1, axis=2))
        for momenta in (good[:, :3], good.reshape(-1, 16), 1.0, []):
            self.assertRaisesRegex(kaon.InputError, r"\(events, 4, 4\)", process, momenta)
        for momenta in (None, "momenta", good + 0j):
            self.assertRaises(TypeError, process, momenta)
        for alpha_s in (-1, np.nan, [0.1, 0.2]):
            self.assertRaisesRegex(kaon.InputError, "alpha_s", process, good, alpha_s)
        self.assertRaisesRegex(kaon.InputError, "diagram", kaon.Process, "g g > e+ e-")
        self.assertRaisesRegex(kaon.InputError, "absent", kaon.Process, "g g > t t~", "absent")
        self.assertRaisesRegex(kaon.InputError, "mtop", kaon.Model, parameters={"mtop": 1})
        self.assertRaisesRegex(kaon.InputError, "top", process.model.decays, "top")
        self.assertRaises(kaon.InputError, process.random_momenta, 1, sqrt_s=100)


if __name__ == "__main__":
    unittest.main()
