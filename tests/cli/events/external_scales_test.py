"""The clustering scale, on MadEvent's own events."""

import os
import subprocess
import unittest

from event_records import events_in
from harness import KaonTest, reference_data


def agreeing_scales(script, pdf, events):
    """The number of events, of those whose scale some channel gives, and of those whose scale all do."""
    lines = []
    for event in events:
        legs = [f"{p.pdg:.0f} {p.energy} {p.x} {p.y} {p.z}" for p in event.particles if p.status != 2]
        lines.append(" ".join([str(event.scale), *legs]))
    command = [os.environ["KAON_MADEVENT_SCALES"], script, pdf]
    output = subprocess.run(command, input="\n".join(lines), stdout=subprocess.PIPE, text=True, check=True).stdout
    return [int(word) for word in output.split()]


class MadEventScalesTest(KaonTest):
    def test_every_sample_event_has_madevents_scale_in_one_of_its_channels(self):
        folder = reference_data() / "models" / "events"
        pdf = reference_data() / "events" / "pdf" / "NNPDF23_lo_as_0130_qed_0000.dat"
        for name, processes in [("wj_clustering", "p p > w+ j"), ("zj_mlm", "p p > z\nadd process p p > z j")]:
            script = self.write("script", f"generate {processes}\nlaunch\n{folder}/run_card_{name}.dat\n")
            events = events_in(folder / f"{name}.lhe.gz")
            self.assertEqual(agreeing_scales(script, pdf, events)[:2], [300, 300], name)


if __name__ == "__main__":
    unittest.main()
