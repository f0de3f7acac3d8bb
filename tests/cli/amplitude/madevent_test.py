"""kaon library --madevent, on a stand-in for a process folder."""

import os
import re
import shutil
import subprocess
import tarfile
import unittest
from pathlib import Path

from harness import INPUTS, numbers_in
from library_calls import LibraryTest, invariants, t_channel_share
from umami_calls import MOMENTA, Umami, by_columns

MOCK = Path(__file__).with_name("madevent_mock")
CONVERT = ["library", "--madevent", "my-run"]
needs_fortran = unittest.skipUnless(shutil.which("gfortran") and shutil.which("make"), "needs gfortran and make")


class FolderTest(LibraryTest):
    def setUp(self):
        super().setUp()
        self.root = self.folder / "my-run"
        self.subprocess = self.root / "SubProcesses/P1_qq_qq"
        shutil.copytree(MOCK, self.subprocess, ignore=shutil.ignore_patterns("cudacpp"))
        (self.subprocess / "makefile").rename(self.subprocess.parent / "makefile")
        (self.subprocess / "makefile").symlink_to("../makefile")
        shutil.copytree(INPUTS / "toy_model", self.root / "bin/internal/ufomodel")
        for name in ("Cards", "lib", "Source/MODEL", "Source/DHELAS"):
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

    def assert_job_stops(self, message):
        job = self.run_job()
        self.assertEqual(job.returncode, 1)
        self.assertIn(message, job.stderr)


class MadEventTest(FolderTest):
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
        original = (self.subprocess / "matrix1_orig.f").read_text()
        for old, new, kind in [
            ("2*G*G*TOP", "2.0001*G*G*TOP", "value 1.0e-04"),
            ("AMP2(1:2) + AMP**2", "AMP2(1:2) + AMP(2:1:-1)**2", "channels [1-9].\\de-0[12]"),
            ("JAMP2(1:2) + JAMP**2", "JAMP2(1:2) + JAMP(2:1:-1)**2", "flows [1-9].\\de-0[12]"),
        ]:
            with self.subTest(kind):
                self.write(
                    "my-run/SubProcesses/P1_qq_qq/matrix1_orig.f", original.replace(old, new).replace("\n", "\r\n")
                )
                self.assertIn("lacks madevent.tar.gz", self.kaon(*CONVERT).stderr)
                job = self.run_job()
                self.kaon(*CONVERT, "--undo")
                self.assertEqual(job.returncode, 1)
                self.assertRegex(job.stderr, f"{kind}.*was the Fortran edited")

    @needs_fortran
    def test_a_job_stops_if_the_fortran_differs_only_for_later_events(self):
        self.momenta *= 10
        self.edit("matrix1_orig.f", "      AMP2(1:2) =", "      IF (G.GT.4) MATRIX1 = 2*MATRIX1\n      AMP2(1:2) =")
        self.kaon(*CONVERT)
        self.assert_job_stops("was the Fortran edited")

    @needs_fortran
    def test_a_later_edit_is_refused_even_if_it_touches_no_event(self):
        self.kaon(*CONVERT)
        self.edit("matrix1_orig.f", "      AMP2(1:2) =", "C     A remark\n      AMP2(1:2)=")
        self.assertEqual(self.run_job().returncode, 0)
        self.edit("matrix1_orig.f", "C     A remark", "      IF (S.GT.1D12) MATRIX1 = 0")
        self.assert_job_stops("matrix1_orig.f has been edited")
        self.assert_refused(CONVERT, "matrix1_orig.f has been edited", ranks=(1,))

    def test_madgraphs_archive_shows_an_earlier_edit(self):
        long_name = f"../../Source/DHELAS/{'FFV2_' * 20}0.f"
        others = ["../../Source/MODEL/couplings1.f", long_name, "template_matrix1.f", "CPPProcess.cc"]
        for name in others:
            (self.subprocess / name).write_text("      END\n")
        with tarfile.open(self.root / "madevent.tar.gz", "w:gz", format=tarfile.GNU_FORMAT) as archive:
            for name in ("Source", "SubProcesses"):
                archive.add(self.root / name, name)
        for name, old in [("matrix1_orig.f", "      JAMP ="), *[(name, "      END") for name in others]]:
            with self.subTest(name):
                self.edit(name, old, f"      IF (S.GT.1D12) STOP\n{old}")
                self.assert_refused(CONVERT, f"{Path(name).name} has been edited", ranks=(1,))
            self.edit(name, "      IF (S.GT.1D12) STOP\n", "")
        self.edit("matrix1_orig.f", "ANS + T", "ANS + 2*T")
        self.assertEqual(self.kaon(*CONVERT).stderr, "")

    @needs_fortran
    def test_a_job_stops_if_smatrix_changes_the_event_within_its_sum(self):
        self.kaon(*CONVERT)
        self.edit("matrix1_orig.f", "        T=MATRIX1", "        IF (I.EQ.9) NHEL(1,I) = 1\n        T=MATRIX1")
        self.assert_job_stops("within its sum")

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

    def test_umami_takes_the_numbers_of_the_folder_that_its_card_is_in(self):
        library = self.library(
            "u u > u u QED=0 / go n1 ul dq six oct grv y zp zq h a t NP=0", "--model", INPUTS / "toy_model"
        )
        inputs, expected = {MOMENTA: by_columns(self.momenta)}, [t_channel_share(row) for row in self.momenta]
        self.assert_close(Umami(library).shares(inputs)[0], expected)
        umami = Umami(library, bytes(self.root / "Cards/param_card.dat"))
        self.assert_close(umami.shares(inputs)[1], expected)
        self.assertEqual(umami.flows_of(inputs, 1), {0})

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
        for name in ("makefile_without_kaon", "kaon_glue.f", "kaon_sources.txt", "kaon_matrix1.txt", "kaon_matrix1.f"):
            path = self.write(f"my-run/SubProcesses/P1_qq_qq/{name}", "my own\n")
            before = self.contents()
            self.assert_refused(CONVERT, f"{name} is in the way", ranks=(1,))
            self.kaon(*CONVERT, "--undo")
            self.assertEqual(self.contents(), before)
            path.unlink()


@needs_fortran
class CudacppTest(FolderTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(MOCK / "cudacpp", self.subprocess, dirs_exist_ok=True)
        (self.subprocess / "matrix1_orig.f").rename(self.subprocess / "matrix1.f")
        self.edit("matrix1.f", "(P,CHANNEL,ANS)", "(P, RHEL, RCOL, CHANNEL, IVEC, ANS, IHEL, ICOL)")
        declarations = "REAL*8 RHEL, RCOL\n      INTEGER IVEC, IHEL, ICOL, MAPCONFIG(0:2), ICONFIG"
        self.edit(
            "matrix1.f", "DATA IDEN", f"{declarations}\n      COMMON/TO_MCONFIGS/MAPCONFIG, ICONFIG\n      DATA IDEN"
        )
        self.edit("matrix1.f", "/IDEN\n", "/IDEN\n      ICOL = 3 - ICONFIG\n")
        self.assertEqual(self.report(*CONVERT)["interface"], "fbridge")

    def expected(self, momenta):
        """The values in closed form, for the driver's channels and last coupling."""
        values = []
        for event, row in enumerate(momenta):
            s, t, u = invariants(row)
            whole = 4 / 9 * ((s * s + u * u) / t**2 + (s * s + t * t) / u**2) - 8 / 27 * s * s / (t * u)
            values.append(1.42**4 * whole / 2 * (1 - t_channel_share(row) if event % 2 else t_channel_share(row)))
        return values

    def test_an_edit_of_smatrix_acts_on_each_event_of_a_batch(self):
        expected = self.expected(self.momenta)
        self.assert_close(self.results_of(self.run_job()), expected + [1, 2] * 21 + [1])
        self.edit("matrix1.f", "/IDEN\n", "/IDEN\n      IF (IVEC.EQ.40) ANS = 3*ANS\n")
        expected[39] *= 3
        self.assert_close(self.results_of(self.run_job())[:43], expected)

    def test_smatrix_may_change_an_event_before_its_sum(self):
        self.edit("matrix1.f", "      AMP2 = 0\n", "      IF (IVEC.EQ.40) P(:,3:4) = P(:,4:3:-1)\n      AMP2 = 0\n")
        results, row = self.results_of(self.run_job()), self.momenta[39]
        self.momenta[39] = row[:8] + row[12:] + row[8:12]
        self.assert_close(results[:43], self.expected(self.momenta))


if __name__ == "__main__":
    unittest.main()
