"""Events' further weights: for other scales and densities, and for other parameters."""

import math
import unittest
from xml.etree import ElementTree

from event_records import PROTONS, cuts, events_in, text_of
from harness import INPUTS, KaonTest


def arguments(*options):
    return cuts("use_syst=True", f"systematics_arguments={list(options)}")


class WeightsTest(KaonTest):
    def events(self, *options, count=4000, **keywords):
        self.summary = self.report("generate", *options, "--events", count, "-o", "a.lhe", **keywords)
        header = ElementTree.fromstring(text_of(self.folder / "a.lhe"))
        self.labels = [label.attrib for label in header.iterfind("header/initrwgt/weightgroup/weight")]
        return events_in(self.folder / "a.lhe")

    def assert_mean_is(self, events, name, command):
        ratios = [event.weights[name] / event.weight for event in events]
        mean = sum(ratios) / len(ratios)
        error = math.sqrt(sum((ratio - mean) ** 2 for ratio in ratios)) / len(ratios)
        expected = self.report("generate", *command)["cross_section_pb"] / self.summary["cross_section_pb"]
        self.assertGreater(abs(expected - 1), 0.02)
        self.assertAlmostEqual(mean, expected, delta=4 * error + 0.005 * expected)

    def test_weights_for_other_scales_sum_to_the_cross_sections_at_those(self):
        process = ["p p > t t~", *PROTONS]
        events = self.events(*process, "--scale", 100, *arguments("--mur=1,2", "--muf=0.5,1", "--dyn=-1,4"))
        names = {(label["MUR"], label["MUF"], label.get("DYN_SCALE")): label["id"] for label in self.labels}
        self.assertEqual(len(names), 7)
        fixed = cuts("fixed_ren_scale=T", "fixed_fac_scale=T", "scale=200", "dsqrt_q2fact1=50", "dsqrt_q2fact2=50")
        self.assert_mean_is(events, names["2.0", "0.5", None], [*process, *fixed])
        self.assert_mean_is(events, names["1.0", "1.0", "4"], [*process, *cuts("dynamical_scale_choice=4")])

    def test_with_matching_an_emissions_scale_varies_too(self):
        process = ["p p > z j", *PROTONS, *cuts("ickkw=1", "xqcut=20", "pdfwgt=F", "dynamical_scale_choice=-1")]
        events = self.events(*process, *arguments("--mur=1", "--muf=1", "--dyn=-1", "--alps=0.5"))
        (name,) = [label["id"] for label in self.labels if label.get("ALPSFACT") == "0.5"]
        self.assert_mean_is(events, name, [*process, *cuts("alpsfact=0.5")])

    def test_each_member_of_the_set_has_a_weight(self):
        (self.folder / "set").mkdir()
        info = (INPUTS / "toy_proton" / "toy_proton.info").read_text()
        self.write("set/set.info", info.replace("NumMembers: 1", "NumMembers: 3\nSetIndex: 500\nErrorType: replicas"))
        rows = [line.split() for line in (INPUTS / "toy_proton" / "toy_proton_0000.dat").read_text().splitlines()]
        for member in range(3):
            is_values = [len(row) == 11 and row[0] != "-5" for row in rows]
            scaled = [
                [*row[:-1], str(float(row[-1]) * (1 + member))] if has else row
                for row, has in zip(rows, is_values, strict=True)
            ]
            self.write(f"set/set_000{member}.dat", "".join(" ".join(row) + "\n" for row in scaled))
        options = ["--sqrt-s", 13000, "--pdf", "set", *arguments("--mur=1", "--muf=1", "--dyn=-1", "--pdf=errorset")]
        events = self.events("p p > t t~", *options, count=200, ranks=3)
        self.assertEqual([label["PDF"] for label in self.labels], ["500", "501", "502"])
        for event in events:
            gluons = sum(particle.pdg == 21 for particle in event.particles)
            for member, weight in enumerate(event.weights.values()):
                self.assertAlmostEqual(weight / event.weight, (1 + member) ** gluons, places=5)
        (self.folder / "set" / "set_0001.dat").unlink()
        self.assert_refused(["generate", "p p > t t~", *options], "lacks 1 of its 3 members")

    def test_a_coupling_scales_each_event_by_its_power(self):
        card = self.write("points", "launch --rwgt_name=a<&>b\nset yukawa 6 346\nlaunch\nset ymt 0\n")
        events = self.events("p p > t t~ h", *PROTONS, "--reweight-card", card, *cuts("event_norm=sum"), count=100)
        self.assertEqual([label["id"] for label in self.labels], ["a<&>b", "rwgt_2"])
        for event in events:
            doubled, absent = event.weights.values()
            self.assertAlmostEqual(doubled / event.weight, 4, places=5)
            self.assertEqual(absent, 0)

    def test_weights_for_other_parameters_sum_to_the_cross_section_at_those(self):
        process = ["e+ e- > mu+ mu-", "--sqrt-s", 100]
        for helicity in ("True", "False"):
            card = self.write("points", f"change helicity {helicity}\nlaunch\nset mz 92\n")
            self.assert_mean_is(self.events(*process, "--reweight-card", card), "rwgt_1", [*process, *cuts("mz=92")])

    def test_helicities_that_a_point_opens_are_in_its_weights(self):
        # A Higgs boson joins muons of equal helicities, which a photon or a Z does not.
        process = ["mu+ mu- > b b~", "--model", "sm-lepton_masses", "--sqrt-s", 125, *cuts("mm=0", "ymm=0")]
        events = self.events(*process, "--reweight-card", self.write("points", "launch\nset ymm 0.1\n"))
        self.assert_mean_is(events, "rwgt_1", [*process[:-4], *cuts("mm=0", "ymm=0.1")])

    def test_a_point_that_opens_a_subprocess_is_refused(self):
        process = ["p p > h", "--model", "sm-c_mass", "--define", "p = g c c~ b b~", *PROTONS, *cuts("ymc=0")]
        card = self.write("points", "launch\nset ymb 1\nlaunch\nset ymc 1\n")
        self.assert_refused(["generate", *process, "--reweight-card", card], "line 3", "'c c~ > h'", ranks=[1])

    def test_what_reweighting_cannot_do_is_refused(self):
        cases = {
            "launch\nset mt 170": "another mass",
            "change model heft\nlaunch": "only parameters",
            "launch\nset ptj 30": "parameter card",
            "set ymt 1": "launch",
        }
        for text, reason in cases.items():
            command = ["generate", "g g > t t~ h", *PROTONS, "--reweight-card", self.write("points", text)]
            self.assert_refused(command, "points", reason, ranks=[1])
        self.assert_refused(["generate", "p p > z", *PROTONS, *arguments("--mur=-1")], "--mur", ranks=[1])


if __name__ == "__main__":
    unittest.main()
