"""Runs the program as a user would. CTest sets KAON and KAON_MPIRUN."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

INPUTS = Path(__file__).resolve().parents[2] / "inputs"


def reference_data():
    return Path(os.environ["KAON_REFERENCE_DATA"]).resolve()


def numbers_in(path):
    """The rows of a table, without its comments."""
    lines = [line for line in path.read_text().splitlines() if not line.startswith(("#", "%"))]
    return [[float(word) for word in line.split()] for line in lines]


class KaonTest(unittest.TestCase):
    folder_prefix = "kaon tést "

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix=self.folder_prefix)
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())
        return self.folder / name

    def kaon(self, *arguments, ranks=1, status=0, **options):
        launcher = [os.environ.get("KAON_MPIRUN", "mpirun"), "-n", ranks] if ranks > 1 else []
        command = [str(word) for word in [*launcher, Path(os.environ["KAON"]).resolve(), *arguments]]
        # A library that starts MPI in this process sets variables, unseen by os.environ, that would stop mpirun.
        options.setdefault("env", os.environ)
        result = subprocess.run(
            command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300, **options
        )
        if status is not None:
            self.assertEqual(result.returncode, status, f"{command}\n{result.stdout}{result.stderr}")
        return result

    def report(self, *arguments, **options):
        return json.loads(self.kaon(*arguments, "--json", **options).stdout)

    def assert_refused(self, arguments, *texts, ranks=(1, 3), **options):
        """Exit status 2, one message with all of `texts`, and no file left behind."""
        before = set(self.folder.iterdir())
        for count in ranks:
            result = self.kaon(*arguments, ranks=count, status=2, **options)
            messages = [line for line in result.stderr.splitlines() if line.startswith("kaon: ")]
            self.assertEqual(len(messages), 1, result.stderr)
            for text in texts:
                self.assertIn(text, messages[0])
            self.assertEqual(result.stdout, "")
            self.assertEqual(set(self.folder.iterdir()), before)
