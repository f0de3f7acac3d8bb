"""scripts/scaling"""

import csv
import json
import os
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

from harness import INPUTS, KaonTest

LAUNCHER = shlex.join([os.environ.get("KAON_MPIRUN", "mpirun"), "-n", "{ranks}"])
TINY = ["--size=cg=512", "--size=multigrid=1000", "--size=dg=8", "--size=events=50"]
RUNS = [f"--kaon={Path(os.environ['KAON']).resolve()}", f"--launcher={LAUNCHER}", *TINY]
NETWORK = ["--latency-us=10", "--bandwidth-gb-s=1"]


class ScalingTest(KaonTest):
    def scaling(self, *arguments: object, status: int = 0) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, str(INPUTS.parent / "scripts/scaling"), *map(str, arguments)]
        path = os.pathsep.join([str(self.folder), os.environ["PATH"]])
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def rows_of(self, name: str) -> list[dict[str, str]]:
        return list(csv.DictReader((self.folder / name).read_text().splitlines()))

    def record(self, job: str, mode: str, ranks: int, repeat: int = 0, **fields: float) -> None:
        point = {"job": job, "mode": mode, "size": 1000, "ranks": ranks, "threads": 1, "repeat": repeat}
        fields = {"work": 1, "seconds": 1, "messages": 0, "bytes": 0, "reductions": 0} | fields
        (self.folder / "runs").mkdir(exist_ok=True)
        self.write(f"runs/{job}{mode}{ranks}-{repeat}.json", json.dumps({"point": point, **fields}))

    def test_every_job_runs_and_a_study_resumes(self) -> None:
        self.scaling(
            "run",
            "study",
            *RUNS,
            "--ranks=2",
            "--repeats=1",
            "--modes=weak",
            "--no-report",
            "--jobs=cg,multigrid,events",
        )
        again = self.scaling("run", "study", *RUNS, "--ranks=1,2", "--repeats=1", "--jobs=cg", "--strong-cores=8")
        self.assertEqual(again.stdout.count("kept from before"), 1)
        rows = self.rows_of("study/scaling.csv")
        self.assertEqual({row["job"] for row in rows}, {"cg", "multigrid", "events"})
        self.assertEqual([row["size"] for row in rows if row["job"] == "cg"], ["4096", "4096", "512", "512"])
        self.assertTrue(all(float(row["rate"]) > 0 for row in rows))
        self.assertEqual({path.suffix for path in (self.folder / "study/runs").iterdir()}, {".json"})
        self.assertTrue((self.folder / "study/scaling.png").read_bytes().startswith(b"\x89PNG"))

    def test_a_gpu_counts_as_one_core_whatever_its_host_threads(self) -> None:
        as_on_a_gpu = """sed -E 's/"backend": "[a-z]+"/"backend": "cuda"/; s/"threads": [0-9]+/"threads": 1/'"""
        program = self.write("gpu_kaon", f'#!/bin/bash\n"$PROGRAM" "$@" | {as_on_a_gpu}\n')
        program.chmod(0o755)
        launcher = shlex.join(["env", f"PROGRAM={Path(os.environ['KAON']).resolve()}", "RANKS={ranks}"])
        options = ["--ranks=1", "--threads=1,4", "--jobs=cg", "--modes=weak", "--repeats=1"]
        self.scaling("run", ".", *TINY, f"--kaon={program}", f"--launcher={launcher}", *options)
        rows = self.rows_of("scaling.csv")
        self.assertEqual([(row["threads"], row["cores"]) for row in rows], [("1", "1"), ("4", "1")])
        works = [json.loads(path.read_text())["work"] for path in (self.folder / "runs").iterdir()]
        self.assertEqual(works, [works[0]] * 2)

    def test_a_cg_iteration_sends_one_face_to_the_other_rank(self) -> None:
        self.scaling("count", ".", *RUNS, "--size=cg=4000", "--ranks=2", "--jobs=cg")
        record = json.loads((self.folder / "runs/cg-count-4000-2x1-0.json").read_text())
        self.assertAlmostEqual(record["messages"] / 200, 1, delta=0.1)
        self.assertAlmostEqual(record["bytes"] / (200 * 8 * 20**2), 1, delta=0.1)
        self.assertAlmostEqual(record["reductions"] / 400, 1, delta=0.2)
        self.assertAlmostEqual(record["exchanges"] / 200, 1, delta=0.1)
        alone = json.loads((self.folder / "runs/cg-count-4000-1x1-0.json").read_text())
        self.assertAlmostEqual((record["copied_bytes"] - alone["copied_bytes"]) / record["bytes"], 2, delta=0.2)

    def test_a_check_sets_the_models_terms_beside_a_measured_time(self) -> None:
        for sharing in ([], ["--one-device"]):
            header, row = self.scaling("check", *RUNS, "--jobs=cg", "--repeats=1", *sharing).stdout.splitlines()
            cells = dict(zip(header.split()[2:-1], map(float, row.split()[2:-1]), strict=True))
            self.assertGreater(min(cells["apart"], cells["network"], cells["measured"]), 0)
            terms = cells["apart"] + cells["network"] + cells["host"]
            self.assertAlmostEqual(terms / cells["predicted"], 1, delta=0.02)

    def test_efficiency_is_the_median_rate_for_each_core(self) -> None:
        self.record("cg", "weak", 2, work=200, seconds=1)
        for repeat, seconds in enumerate([1.25, 9, 1]):
            self.record("cg", "weak", 8, repeat, work=800, seconds=seconds)
        self.record("cg", "count", 64, seconds=50)
        self.scaling("report", ".")
        self.assertEqual([row["efficiency"] for row in self.rows_of("scaling.csv")], ["1", "0.8"])

    def test_the_projection_follows_its_model_and_says_what_it_is(self) -> None:
        self.record("multigrid", "count", 1, launches=300, copies=20)
        same = {"reductions": 50, "copies": 120, "copied_bytes": 2e6}
        self.record("multigrid", "count", 16, messages=80, bytes=9e5, exchanges=18, launches=500, **same)
        self.record("multigrid", "count", 64, messages=100, bytes=1e6, exchanges=20, launches=520, **same)
        host = ["--message-us=2", "--launch-us=5", "--copy-us=20", "--copy-gb-s=4"]
        result = self.scaling("project", ".", "--one-gpu=multigrid=8000:0.1", *NETWORK, *host)
        self.assertIn("not a measurement", result.stdout)
        first, *_, last = self.rows_of("projection.csv")
        self.assertEqual((first["projected_efficiency"], last["gpus"]), ("1", "4096"))
        # Nine doublings add an exchange of five messages and ten launches each. A surface is four times as large, and
        # a reduction takes 24 hops.
        network = (29 + 50 * 24) * 1e-5 + 145 * 2e-6 + 4e-3
        self.assertAlmostEqual(float(last["network_seconds"]), network, 4)
        self.assertAlmostEqual(float(last["host_seconds"]), (610 - 300) * 5e-6 + 100 * 2e-5 + 2e-3, 5)
        self.assertAlmostEqual(float(last["projected_seconds"]), 0.1 + network + float(last["host_seconds"]), 3)
        self.assertIn("count first", self.scaling("project", ".", "--one-gpu=dg=8:1", *NETWORK, status=2).stderr)

    def test_slurm_jobs_run_and_keep_the_users_text_as_text(self) -> None:
        self.write("sbatch", '#!/bin/bash\nprintf "%s\\n" "$@" >>submitted\nexec bash "${@: -1}"\n').chmod(0o755)
        setup = self.write("my 'modules'.sh", "touch sourced\n")
        study = "a $(touch bad) study; 'x'"
        options = ["--ranks=2", "--jobs=cg", "--modes=weak", "--repeats=1", "--ranks-per-node=1", f"--setup={setup}"]
        self.scaling("slurm", study, *RUNS, *options, "--sbatch=--comment=`touch bad`")
        jobs = self.folder / study / "slurm"
        self.assertEqual({path.name for path in jobs.iterdir()}, {"2x1.sh", "sourced", "submitted"})
        self.assertEqual((jobs / "submitted").read_text(), "--comment=`touch bad`\n2x1.sh\n")
        self.assertIn("#SBATCH --nodes=2\n", (jobs / "2x1.sh").read_text())
        self.scaling("report", study)
        self.assertEqual([row["ranks"] for row in self.rows_of(f"{study}/scaling.csv")], ["2"])

    def test_bad_input_is_refused(self) -> None:
        for arguments, text in [
            (["run", ".", *RUNS, "--ranks=1,0"], "'0' is not a positive number"),
            (["run", ".", *RUNS, "--jobs=fft"], "not one of cg"),
            (["run", ".", *RUNS, "--launcher=mpirun"], "has no {ranks}"),
            (["run", ".", *RUNS, "--launcher=env N={ranks}", "--ranks=2"], "ran on 1 ranks"),
            (["report", "nowhere"], "no timed runs"),
        ]:
            self.assertIn(text, self.scaling(*arguments, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
