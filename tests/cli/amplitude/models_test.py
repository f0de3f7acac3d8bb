"""Finding, reading and restricting models, and kaon model."""

import math
import os
import shutil
import unittest

from harness import INPUTS, KaonTest

TOY = INPUTS / "toy_model"
PROCESS = "e+ e- > zp h NP=1"


class ModelTest(KaonTest):
    def copy(self, **edits):
        """The toy model as the folder `mine`. Each edit replaces one text by another in the file of its name."""
        shutil.rmtree(self.folder / "mine", ignore_errors=True)
        shutil.copytree(TOY, self.folder / "mine")
        for name, (old, new) in edits.items():
            text = (TOY / f"{name}.py").read_text()
            self.assertIn(old, text)
            self.write(f"mine/{name}.py", text.replace(old, new, 1))
        return "mine"

    def card(self, name, *changes, model=TOY):
        self.kaon("model", model, "-o", name)
        text = (self.folder / name).read_text()
        for old, new in changes:
            self.assertIn(old, text)
            text = text.replace(old, new)
        return self.write(name, text)

    def mean(self, model, *options, process=PROCESS, **settings):
        return self.report("me", process, "--model", model, "--events", 5, *options, **settings)["mean"]


class ReadingTest(ModelTest):
    def test_a_model_is_found_by_path_by_name_and_in_an_archive(self):
        expected = self.mean(TOY)
        self.assertEqual(self.mean("toy_model", "--models", self.folder, "--models", INPUTS, ranks=3), expected)
        self.assertEqual(self.mean("toy_model", env={**os.environ, "KAON_MODELS": f"nowhere:{INPUTS}"}), expected)
        for kind in ("gztar", "zip"):
            archive = shutil.make_archive(self.folder / kind, kind, INPUTS, "toy_model")
            self.assertEqual(self.mean(archive), expected)
            self.assertEqual(self.mean(kind, ranks=2), expected)
        whole = (self.folder / "gztar.tar.gz").read_bytes()
        (self.folder / "cut.tgz").write_bytes(whole[: len(whole) // 2])
        self.assert_refused(["model", "cut.tgz"], "cut.tgz is neither")
        self.assert_refused(["model", "toy_modle"], "no model 'toy_modle'")

    def test_files_as_people_save_them_read_like_clean_ones(self):
        self.copy()
        for file in (self.folder / "mine").iterdir():
            file.write_bytes(b"\xef\xbb\xbf# J\xfcrgen\r\n" + file.read_bytes().replace(b"\n", b" \r\n").rstrip())
        self.assertEqual(self.mean("mine"), self.mean(TOY))
        archive = shutil.make_archive(self.folder / "saved", "zip", self.folder, "mine")
        self.assertEqual(self.mean(archive), self.mean(TOY))

    def test_a_broken_model_is_refused_with_its_file_and_line(self):
        code = "open('marker', 'w')\nstrong ="
        cases = [
            ({"couplings": ("strong =", code)}, "couplings.py, line 3", "is code"),
            ({"couplings": ('"complex(0,1)*G"', '"' + "(" * 500 + '"')}, "couplings.py, line 3", "nested"),
            ({"vertices": ("P.g, P.g]", "P.g, P.gluon]")}, "vertices.py, line 7", "'P.gluon' is no particle"),
            ({"particles": ("spin=3", "spin=7")}, "particles.py, line 5", "not from 1 to 5"),
            ({"particles": ('name="zp"', 'name="z*/p"')}, "particles.py, line", "only letters, digits"),
            ({"particles": ("pdg_code=33", "pdg_code=32")}, "particles.py, line", "the same name or PDG code"),
        ]
        for edits, *texts in cases:
            self.assert_refused(["model", self.copy(**edits)], *texts)

    def test_a_form_factor_is_refused_only_where_it_is_needed(self):
        model = self.copy(lorentz=('"Epsilon(1,2', '"FF(P(-3,3)**2)*Epsilon(1,2'))
        self.assert_refused(["me", PROCESS, "--model", model], "lorentz.py, line", "form factors are code")
        self.assertEqual(self.mean(model, process="e+ e- > zp h"), self.mean(TOY, process="e+ e- > zp h"))

    def test_an_output_never_replaces_a_file_of_the_model(self):
        self.assert_refused(["model", self.copy(), "-o", "mine/lorentz.py"], "lorentz.py")
        self.assertEqual((self.folder / "mine/lorentz.py").read_text(), (TOY / "lorentz.py").read_text())


class CardTest(ModelTest):
    def test_a_restriction_removes_freezes_and_ties(self):
        self.copy()
        self.card("mine/restrict_simple.dat", (" 0.2  # gr", " 0.3  # gr"), (" 0.4  # yuk", " 0  # yuk"))
        self.assert_refused(["me", "u u > ul ul", "--model", "mine-simple"], "no tree-level diagram")
        restricted = self.card("restricted.dat", (" 0.3  # gl", " 0.5  # gl"), model="mine-simple")
        self.assertNotIn("# gr\n", restricted.read_text())
        full = self.card("full.dat", (" 0.3  # gl", " 0.5"), (" 0.2  # gr", " 0.5"))
        self.assertEqual(self.mean("mine-simple", "--card", restricted), self.mean(TOY, "--card", full))
        self.assert_refused(["model", "mine-simple", "--card", full], "yuk", "the model's restriction fixes it")
        self.assert_refused(["model", "mine-other"], "no restriction 'other'", "full, simple")

    def test_a_restrictions_own_default_card_replaces_its_values(self):
        self.copy()
        self.card("mine/restrict_odd.dat", (" 0.3  # gl", " 0.31  # gl"))
        for name, value in (("param", 0.5), ("paramcard", 0.6)):
            card = self.card(f"mine/{name}_odd.dat", (" 0.3  # gl", f" {value}  # gl"))
            self.assertEqual(self.mean("mine-odd"), self.mean(TOY, "--card", card))

    def test_a_script_takes_a_restriction_with_an_automatic_width(self):
        self.copy()
        self.card("mine/restrict_auto.dat", ("Decay 32 3 ", "Decay 32 Auto "))
        script = self.write("script.dat", f"import model mine-auto\ngenerate {PROCESS}")
        self.assertEqual(self.report("run", script, "--dry-run")["subprocesses"], 1)

    def test_a_card_must_be_the_models(self):
        self.assert_refused(["model", TOY, "--card", INPUTS / "param_card.dat"], "gl (couplings 1) is missing")
        self.assertIn("Block qnumbers 9000002  # six six~\n  1 4", self.card("card.dat").read_text())

    def test_a_particle_that_the_model_lacks_may_only_be_decoupled(self):
        command = ["generate", "e+ e- > zp h NP=1", "--model", TOY, "--sqrt-s", 5000, "--dry-run", "--set"]
        self.assertEqual(self.report(*command, "mass 1000039=1e5")["subprocesses"], 1)
        self.assert_refused([*command, "mass 1000039=100"], "mass 1000039", "no such parameter", ranks=[1])

    def test_a_cheap_contact_vertex_does_not_displace_the_usual_diagrams(self):
        self.assertEqual(self.mean(TOY, process="e+ e- > e+ e-"), self.mean(TOY, process="e+ e- > e+ e- NP=1"))

    def test_a_multiparticle_can_be_excluded(self):
        without = self.mean("sm", "--define", "v = z h", process="b b~ > ta+ ta- / v")
        self.assertEqual(without, self.mean("sm", process="b b~ > ta+ ta- / z h"))
        self.assert_refused(["me", "g g > g g", "--define", "g = u d"], "'g' is a particle")


class WidthTest(ModelTest):
    def decays(self, model, *options):
        found = self.report("model", model, "--widths", *options)["decays"]
        return {(decay["parent"], *sorted(decay["daughters"])): decay["width_gev"] for decay in found}

    def test_two_body_widths_have_their_closed_forms(self):
        decays = self.decays(TOY)
        self.assertAlmostEqual(decays[32, -11, 11] / (210 * (0.3**2 + 0.2**2) / (24 * math.pi)), 1, delta=1e-12)
        self.assertAlmostEqual(decays[9000002, 2, 2] / (360 * 0.4**2 / (32 * math.pi)), 1, delta=1e-12)

    def test_three_body_widths_count_where_they_matter(self):
        decays = self.decays("sm-lepton_masses")
        mass, ratio = 0.10566, (5.11e-4 / 0.10566) ** 2
        muon = 1.16639e-5**2 * mass**5 / (192 * math.pi**3) * (1 - 8 * ratio)
        self.assertAlmostEqual(decays[13, -12, 11, 14] / muon, 1, delta=1e-5)
        self.assertEqual([channel for channel in decays if channel[0] == 6], [(6, 5, 24)])
        self.assertNotIn((25, -5, 5, 21), decays)
        off_shell = self.report("generate", "h > w- e+ ve", "--card", self.card("card.dat", model="sm"))
        self.assertAlmostEqual(decays[25, -24, -11, 12] / off_shell["width_gev"], 1, delta=0.01)

    def test_a_particle_with_only_four_body_decays_is_not_called_stable(self):
        # Below the W's mass, and without Yukawa couplings to light fermions, only h > w* w* and h > z* z* are left.
        light = self.card("light.dat", (" 25 125", " 25 50"), model="sm-no_masses")
        self.assert_refused(["model", "sm-no_masses", "--card", light, "--widths"], "only to four particles")

    def test_auto_is_the_computed_width_with_its_table(self):
        total = sum(width for channel, width in self.decays(TOY).items() if channel[0] == 32)
        automatic = self.card("auto.dat", ("Decay 32 3 ", "Decay 32 Auto "))
        given = self.card("given.dat", ("Decay 32 3 ", f"Decay 32 {total} "))
        self.assertAlmostEqual(self.mean(TOY, "--card", automatic) / self.mean(TOY, "--card", given), 1, delta=1e-9)
        self.kaon("model", TOY, "--card", automatic, "-o", "once.dat")
        self.kaon("model", TOY, "--card", "once.dat", "--widths", "-o", "twice.dat")
        table = (self.folder / "twice.dat").read_text().split("Decay 32 ")[1].split("Decay")[0].splitlines()[1:]
        self.assertAlmostEqual(sum(float(line.split()[0]) for line in table), 1, delta=1e-7)


if __name__ == "__main__":
    unittest.main()
