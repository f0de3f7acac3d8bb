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

    def test_matched_cross_sections_where_madevent_mirrors_no_emission(self):
        """With pdfwgt, MadEvent 3.5.7 gives each beam the other's scale in a mirrored subprocess. Later ones do not."""
        options = ["--run-card", reference_data() / "models" / "events" / "run_card_zj_mlm.dat"]
        options += ["--pdf", reference_data() / "events" / "pdf" / "NNPDF23_lo_as_0130_qed_0000.dat"]
        for process, expected, error in [("p p > z", 42160, 64), ("g u > z u", 1777, 17)]:
            found = self.report("generate", process, *options, "-o", "a.lhe")["cross_section_pb"]
            self.assertAlmostEqual(found, expected, delta=2 * error, msg=process)
        # MadEvent has 7.0% of the last in the s-channel, where the quark is no jet. If a channel's weight had the
        # helicities for which the amplitude vanishes, it would be twice that.
        events = events_in(self.folder / "a.lhe")
        self.assertAlmostEqual(sum(event.jet_scales[1] == 13000 for event in events) / len(events), 0.07, delta=0.015)


if __name__ == "__main__":
    unittest.main()
