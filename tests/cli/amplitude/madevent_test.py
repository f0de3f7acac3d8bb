"""kaon library --madevent, on a stand-in for a process folder."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import INPUTS, numbers_in
from library_calls import LibraryTest, t_channel_share

MOCK = Path(__file__).with_name("madevent_mock")
CONVERT = ["library", "--madevent", "my-run"]
needs_fortran = unittest.skipUnless(shutil.which("gfortran") and shutil.which("make"), "needs gfortran and make")


class MadEventTest(LibraryTest):
    def setUp(self):
        super().setUp()
        self.root = self.folder / "my-run"
        self.subprocess = self.root / "SubProcesses/P1_qq_qq"
        shutil.copytree(MOCK, self.subprocess)
        (self.subprocess / "makefile").rename(self.subprocess.parent / "makefile")
        (self.subprocess / "makefile").symlink_to("../makefile")
        shutil.copytree(INPUTS / "toy_model", self.root / "bin/internal/ufomodel")
        for name in ("Cards", "lib", "Source/MODEL"):
            (self.root / name).mkdir(parents=True)
        self.write("my-run/SubProcesses/subproc.mg", "P1_qq_qq\n")
        self.write("my-run/Cards/proc_card_mg5.dat", "import model toy\ngenerate u u > u u\noutput my-run\n")
        self.kaon("model", INPUTS / "toy_model", "-o", "my-run/Cards/param_card.dat")
        shutil.copy(self.root / "Cards/param_card.dat", self.root / "Cards/param_card_default.dat")
        self.kaon("me", "u u > u u", "--events", 43, "--save-momenta", "points.txt")
        self.momenta = [row[:-1] for row in numbers_in(self.folder / "points.txt")]

    def contents(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def edit(self, name, old, new):
        path = self.subprocess / name
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def run_job(self, **variables):
        """Makes the program if need be, and runs it with another coupling for each event."""
        subprocess.run(["make", "madevent"], cwd=self.subprocess, check=True, capture_output=True)
        lines = [" ".join(map(repr, [1 + event / 100, *row])) for event, row in enumerate(self.momenta)]
        options = {"capture_output": True, "text": True, "env": os.environ | variables, "cwd": self.folder}
        return subprocess.run([self.subprocess / "madevent"], input="\n".join([*lines, ""]), check=False, **options)

    def results_of(self, job):
        self.assertEqual(job.returncode, 0, job.stderr)
        return [float(word) for line in re.findall(r"result(.*)", job.stdout) for word in line.split()]

    @needs_fortran
    def test_gives_the_fortrans_results_and_can_be_undone(self):
        # Rounding may take one of MadEvent's events off shell.
        self.momenta[20][8] *= 1.001
        expected = self.results_of(self.run_job())
        before = self.contents()
        report = self.report(*CONVERT, ranks=2)
        self.assertEqual((report["interface"], len(report["processes"])), ("smatrix", 1))
        before[self.subprocess / "makefile_without_kaon"] = before.pop(self.subprocess / "makefile")
        self.assertTrue(before.items() < self.contents().items())
        # MadEvent takes all of these for its jobs' folders.
        self.assertEqual(list(self.subprocess.glob("G*")), [])
        self.kaon(*CONVERT)

        job = self.run_job()
        self.assert_close(self.results_of(job), expected)
        self.assertNotEqual(self.results_of(job), expected)
        job = self.run_job(CUDACPP_RUNTIME_FBRIDGEMODE="-1")
        summary = re.search(r"43 events beside the Fortran; largest differences: (.*)", job.stdout)
        self.assertLess(max(float(item.split()[1]) for item in summary[1].split(",")), 1e-12)
        self.assertIn("must be 1, 0, -1 or -2", self.run_job(CUDACPP_RUNTIME_FBRIDGEMODE="both").stderr)

        self.kaon(*CONVERT, "--undo")
        self.assertEqual(self.results_of(self.run_job()), expected)
        self.assertEqual((self.subprocess / "makefile").readlink(), Path("../makefile"))
        self.assertEqual(
            {path.name for path in self.contents().keys() ^ before.keys()}, {"makefile", "makefile_without_kaon"}
        )

    @needs_fortran
    def test_a_job_stops_if_the_fortran_differs(self):
        self.kaon(*CONVERT)
        self.edit("matrix1_orig.f", "2*G*G*TOP", "2.0001*G*G*TOP")
        self.edit("matrix1_orig.f", "\n", "\r\n")
        job = self.run_job()
        self.assertEqual(job.returncode, 1)
        self.assertIn("was the Fortran edited", job.stderr)

    @needs_fortran
    def test_a_job_stops_if_the_fortran_differs_only_for_later_events(self):
        self.kaon(*CONVERT)
        self.momenta *= 10
        self.edit("matrix1_orig.f", "      AMP2(1:2) =", "      IF (G.GT.4) MATRIX1 = 2*MATRIX1\n      AMP2(1:2) =")
        self.assertIn("was the Fortran edited", self.run_job().stderr)

    @needs_fortran
    def test_an_edited_call_is_not_compiled(self):
        self.kaon(*CONVERT)
        self.edit("matrix1_orig.f", "JC(1),I)", "JC(1),I)*(2D0)")
        with self.assertRaises(subprocess.CalledProcessError) as raised:
            self.run_job()
        self.assertIn(b"cannot take the place of that call", raised.exception.stdout)

    def test_a_library_takes_the_numbers_of_the_subprocess_that_it_runs_in(self):
        library = self.library("u u > u u")
        whole = [row[-1] for row in numbers_in(self.folder / "points.txt")]
        (self.root / "Cards/param_card.dat").unlink()
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.subprocess)
        values, flows = self.weighted(library, self.momenta, 2)
        self.assert_close(
            values, [t_channel_share(row) * value for row, value in zip(self.momenta, whole, strict=True)]
        )
        self.assertEqual(flows, {1})

    def test_refuses_what_it_cannot_serve_and_changes_nothing(self):
        for name, old, new, message in [
            ("matrix1_orig.f", "NP=0 @1", "NP=0 QCD^2==4 @1", "squared orders"),
            ("matrix1_orig.f", "ANS = 0D0", "ANS = 0", "does not sum over helicities"),
            ("matrix1_orig.f", "JC(1),I)", "JC(1),I)*(2D0)", "does not sum over helicities"),
            ("matrix1_orig.f", "IC, IHEL)", "IC, FLAVOR)", "MATRIX takes 'flavor'"),
            ("matrix1_orig.f", "C     Process:", "C", "the comment that names its process"),
            ("matrix1_orig.f", "      JAMP = ", "      CALL FFV2P1D_3\n      JAMP = ", "resonances after '$'"),
            ("leshouche.inc", "/2,2,2,2/", "/2,1,2,1/", "does not have the particles"),
            ("configs.inc", "TPRID(-1,2)/21/", "TPRID(-1,2)/6/", "lacks its diagram 2"),
            ("configs.inc", "/1,4/", "/1,x/", "not as MadGraph writes it"),
            ("config_subproc_map.inc", "/2/", "/1/", "two configurations"),
            ("../../Cards/proc_card_mg5.dat", "generate", "set gauge Feynman\ngenerate", "only the unitary one"),
            ("../subproc.mg", "P1_qq_qq", "../../P1", "expected a folder"),
        ]:
            with self.subTest(message):
                original = (self.subprocess / name).read_bytes()
                self.edit(name, old, new)
                before = self.contents()
                self.assert_refused(CONVERT, message, ranks=(1,))
                self.assertEqual(self.contents(), before)
            (self.subprocess / name).write_bytes(original)
        self.assert_refused(["library", "--madevent", "."], "no folder that MadGraph")

    def test_keeps_a_users_file_of_the_same_name(self):
        for name in ("makefile_without_kaon", "kaon_glue.f", "kaon_matrix1.txt", "kaon_matrix1.f"):
            path = self.write(f"my-run/SubProcesses/P1_qq_qq/{name}", "my own\n")
            before = self.contents()
            self.assert_refused(CONVERT, f"{name} is in the way", ranks=(1,))
            self.kaon(*CONVERT, "--undo")
            self.assertEqual(self.contents(), before)
            path.unlink()


if __name__ == "__main__":
    unittest.main()
