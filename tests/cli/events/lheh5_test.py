"""Events in HDF5."""

import os
import unittest

import h5py
import pylhe
from event_records import PROTONS, cuts, events_in
from harness import KaonTest

COMMAND = ["generate", "p p > e+ e-", "p p > e+ e- j", *PROTONS, *cuts("use_syst=True"), "--events", 300]


class Lheh5Test(KaonTest):
    def test_pylhe_reads_the_events_that_the_text_file_has(self):
        if os.environ["KAON_HDF5"] != "1":
            return self.assert_refused([*COMMAND, "-o", "a.hdf5"], "lacks HDF5")
        for norm in ("average", "sum"):
            report = self.report(*COMMAND, *cuts(f"event_norm={norm}"), "-o", "a.hdf5", ranks=3)
            self.kaon(*COMMAND, *cuts(f"event_norm={norm}"), "-o", "a.lhe")
            file = pylhe.LesHouchesEvents.fromfile(self.folder / "a.hdf5")
            self.assertAlmostEqual(sum(part.xSection for part in file.init.procInfo) / report["cross_section_pb"], 1)
            for found, event in zip(file.events, events_in(self.folder / "a.lhe"), strict=True):
                self.assertEqual(found.eventinfo.pid, event.process)
                self.assertAlmostEqual(found.eventinfo.weight / event.weight, 1)
                self.assertAlmostEqual(found.weights["3"] / event.weights["3"], 1, places=6)
                for particle, expected in zip(found.particles, event.particles, strict=True):
                    self.assertEqual([particle.id, particle.color1], [expected.pdg, expected.colour])
                    self.assertAlmostEqual(particle.pz, expected.z, places=6)
        return None

    def test_the_tables_have_the_shape_that_pythia_assumes(self):
        if os.environ["KAON_HDF5"] != "1":
            self.skipTest("this build lacks HDF5")
        self.kaon("generate", "p p > e+ e- @0", "p p > e+ e- j @70", *PROTONS, "--events", 100, "-o", "a.hdf5")
        with h5py.File(self.folder / "a.hdf5") as file:
            rows = len(file["particles"]) / len(file["events"])
            self.assertEqual(file["procInfo"][:, :2].tolist(), [[1, rows], [2, rows]])
            self.assertEqual(set(file["events"][:, 0]), {1, 2})

    def test_a_file_that_cannot_be_written_is_refused(self):
        for name in ("absent/a.hdf5", "a.hdf5.gz"):
            self.assert_refused([*COMMAND, "-o", name], name)

    def test_matched_events_are_refused_since_they_would_lose_their_jets_scales(self):
        matching = cuts("ickkw=1", "xqcut=20", "dynamical_scale_choice=-1")
        self.assert_refused(
            [*COMMAND, *matching, "-o", "a.hdf5"], "HDF5" if os.environ["KAON_HDF5"] != "1" else "ickkw"
        )


if __name__ == "__main__":
    unittest.main()
