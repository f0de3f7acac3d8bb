"""kaon.generate, kaon.run and the plots"""

import shutil
import subprocess
import sys
import unittest
import warnings

import numpy as np
import pylhe
from harness import INPUTS
from support import PackageTest

import kaon


class EventsTest(PackageTest):
    def assert_same_events(self, events, path):
        written = list(pylhe.LHEFile.fromfile(path).events)
        self.assertEqual(len(events), len(written))
        for event, theirs in zip(events, written, strict=True):
            self.assertAlmostEqual(event.weight / theirs.eventinfo.weight, 1, places=6)
            np.testing.assert_allclose(event.weights, list(theirs.weights.values()), rtol=1e-4)
            resonances = [particle for particle in theirs.particles if particle.status == 2]
            for prefix, rows in [
                ("", [row for row in theirs.particles if row.status != 2]),
                ("resonance_", resonances),
            ]:
                self.assertEqual(np.trim_zeros(event[prefix + "pdg"]).tolist(), [row.id for row in rows])
                for place, row in enumerate(rows):
                    np.testing.assert_allclose(
                        event[prefix + "momenta"][place], [row.e, row.px, row.py, row.pz], atol=1e-6
                    )
                    mother = theirs.particles[row.mother1 - 1] if row.mother1 else None
                    self.assertEqual(
                        event[prefix + "mother"][place], resonances.index(mother) if mother in resonances else -1
                    )

    def test_a_run_is_that_of_the_command_line(self):
        run = kaon.generate("e+ e- > z h", sqrt_s=250, events=200, seed=3)
        report = self.report("generate", "e+ e- > z h", "--sqrt-s", 250, "--events", 200, "--seed", 3, "-o", "a.lhe")
        self.assertEqual(run.report.keys(), report.keys())
        self.assertEqual((run.cross_section_pb, run.error_pb), (report["cross_section_pb"], report["error_pb"]))
        self.assert_same_events(run.events, self.folder / "a.lhe")
        self.assertTrue((kaon.Process("e+ e- > z h")(run.events.momenta) > 0).all())

    def test_a_script_with_decays_and_further_weights(self):
        options = {"pdf": INPUTS / "toy_proton", "events": 30, "rtol": 0.05, "output": self.folder / "a.lhe.gz"}
        warnings.simplefilter("ignore", kaon.KaonWarning)
        run = kaon.run(INPUTS / "top_pair_proc_card.dat", keep_events=True, **options)
        self.assert_same_events(run.events, self.folder / "a.lhe.gz")
        self.assertEqual(run.events.weights.shape, (30, len(run.weight_labels)))
        self.assertEqual(run.events.resonance_pdg.shape, (30, 4))

    def test_events_of_several_sizes_are_filled_up(self):
        path = self.folder / "a.lhe"
        run = kaon.generate(
            "e+ e- > mu+ mu-", "e+ e- > mu+ mu- a", sqrt_s=150, events=200, rtol=0.02, output=path, keep_events=True
        )
        self.assert_same_events(run.events, path)
        self.assertEqual(set(run.events.pdg[:, 4]), {0, 22})
        np.testing.assert_allclose((run.events.momenta * run.events.status[..., None]).sum(axis=1), 0, atol=1e-8)

    def test_models_settings_and_widths(self):
        model = kaon.Model(parameters={"mt": 160})
        run = kaon.generate("t > w+ b", model=model)
        self.assertAlmostEqual(run.width_gev, model.decays("t")[0].width_gev, delta=1e-6 + 4 * run.error_gev)
        self.assertTrue(np.isnan(run.cross_section_pb))
        self.assertRaisesRegex(kaon.InputError, "events=N", lambda: run.events)
        run = kaon.generate("e+ e- > q q~", sqrt_s=200, events=50, define={"q": "u d", "q~": "u~ d~"}, set={"ptj": 60})
        self.assertEqual((run.cuts["ptj"], set(run.events.pdg[:, 2])), (60, {1, 2}))
        self.assertGreater(np.hypot(*run.events.momenta[:, 2, 1:3].T).min(), 60)
        self.assertEqual(len(kaon.generate("e+ e- > z h", sqrt_s=250, events=0).events), 0)

    def test_a_model_keeps_its_card(self):
        light, heavy = (kaon.Model(parameters={"mt": mass}).card for mass in (160, 195))
        model = kaon.Model(card=self.write("c.dat", light))
        self.write("c.dat", heavy)
        options = {"sqrt_s": 400, "events": 1}
        self.assertEqual(kaon.generate("e+ e- > t t~", model=model, **options).events.mass[0, 2], 160)
        (self.folder / "c.dat").unlink()
        with self.assertWarns(kaon.KaonWarning) as caught:
            kaon.generate("e+ e- > t t~", model=model, set={"mz": 90}, **options)
        self.assertIn(f"{self.folder / 'c.dat'} gives the W mass", str(caught.warning))
        self.write("param_card.dat", heavy)
        script = self.write("proc_card.dat", "generate e+ e- > t t~\n")
        for given, mass in ((None, 195), (model, 160), (kaon.Model(), 173)):
            self.assertEqual(kaon.run(script, model=given, **options).events.mass[0, 2], mass)
        for card in (self.folder / "absent.dat", self.write("bad.dat", "block mass\n 6 heavy\n")):
            with self.assertRaises(kaon.InputError) as refused:
                kaon.Model(card=card)
            self.assertIn(str(card), str(refused.exception))

    def test_a_model_reads_its_files_once(self):
        folder = shutil.copytree(INPUTS / "toy_model", self.folder / "toy")
        options = {"sqrt_s": 3000, "events": 1, "rtol": 0.02}
        expected = kaon.generate("u u~ > go go", model=folder, **options).cross_section_pb
        model = kaon.Model(folder, define={"q": "u"})
        shutil.rmtree(folder)
        self.assertEqual(kaon.generate("q u~ > go go", model=model, **options).cross_section_pb, expected)
        script = self.write("proc_card.dat", "import model toy\ndefine q = t\ngenerate q u~ > go go\n")
        run = kaon.run(script, model=model, set={"lpp1": 0, "lpp2": 0}, **options)
        self.assertEqual(run.events.pdg[0, :2].tolist(), [2, -2])
        self.assertEqual(kaon.Process("u u~ > go go", model).particles[2], model.particles["go"])

    def test_messages_leave_paths_alone(self):
        for name in ("no -o dir/--a-b.lhe", "without -o --sqrt-s x/a.lhe", "it's --pc amg (--a-b)/a.lhe"):
            path = self.folder / name
            for call in (
                lambda path: kaon.generate("e+ e- > z h", sqrt_s=250, output=path),
                lambda path: kaon.solve(np.eye(2), np.ones(2), solver=path),
                kaon.run,
            ):
                with self.assertRaises(kaon.InputError) as refused:
                    call(path)
                self.assertIn(str(path), str(refused.exception))

    def test_errors_and_warnings(self):
        self.assertRaisesRegex(kaon.InputError, "sqrt_s", kaon.generate, "e+ e- > z h", sqrt_s=-1)
        self.assertRaisesRegex(kaon.InputError, "absent", kaon.run, "absent_proc_card.dat")
        self.assertRaises(kaon.InputError, kaon.generate, [])
        card = self.write("card.lhe", kaon.Model().card)
        self.assertRaisesRegex(
            kaon.InputError, "twice", kaon.generate, "e+ e- > z h", sqrt_s=250, card=card, output=card
        )
        with self.assertWarnsRegex(kaon.KaonWarning, "^events has no effect without output") as caught:
            kaon.generate("e+ e- > z h", sqrt_s=250, events=5, keep_events=False)
        self.assertEqual(caught.filename, __file__)
        with self.assertRaisesRegex(kaon.NotConverged, "out of reach") as failed:
            kaon.generate("e+ e- > mu+ mu- a", sqrt_s=250, rtol=1e-12)
        self.assertGreater(failed.exception.result.cross_section_pb, 0)

    def test_the_plots_come_with_the_package(self):
        run = kaon.generate("e+ e- > z h", sqrt_s=250, events=200, output=self.folder / "a.lhe")
        (axes,) = kaon.plot.draw(self.folder / "a.lhe", bins=10, only=["cos(z)"]).axes
        heights, edges, _ = axes.patches[0].get_data()
        self.assertAlmostEqual(sum(heights) * (edges[1] - edges[0]) / run.cross_section_pb, 1, places=4)
        self.assertRaisesRegex(kaon.InputError, "unknown panel", kaon.plot.draw, self.folder / "a.lhe", only="mass")
        self.assertRaisesRegex(kaon.InputError, "absent.lhe", kaon.plot.draw, self.folder / "absent.lhe")
        subprocess.run([sys.executable, "-m", "kaon.plot", "a.lhe"], cwd=self.folder, check=True, capture_output=True)
        self.assertTrue((self.folder / "a.png").read_bytes().startswith(b"\x89PNG"))


if __name__ == "__main__":
    unittest.main()
