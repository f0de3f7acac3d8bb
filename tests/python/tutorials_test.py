"""The manual's Python runs, and prints what the pages say."""

import re
import unittest

from harness import INPUTS
from support import PackageTest

DOCS = INPUTS.parent / "docs"
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
NUMBER = re.compile(r"\d+(?:\.\d*)?(?:e[+-]\d+)?")
ON_RANKS = re.compile(r"# mpirun -n (\d+) ")


class TutorialsTest(PackageTest):
    def assert_prints(self, printed, shown):
        """Numbers may differ a little between machines, and counts of iterations by a few."""
        self.assertEqual(NUMBER.sub("N", printed).split(), NUMBER.sub("N", shown).split(), printed)
        for found, expected in zip(NUMBER.findall(printed), NUMBER.findall(shown), strict=True):
            slack = 2 if expected.isdigit() else 0
            self.assertAlmostEqual(float(found), float(expected), delta=slack + 0.1 * float(expected), msg=printed)

    def follow(self, page):
        """The blocks of Python make one script, but for those that name mpirun. Blocks of text are its output."""
        (self.folder / "inputs").symlink_to(INPUTS)
        scripts = {}
        for language, block in FENCED.findall((DOCS / page).read_text()):
            if language == "python":
                ranks = ON_RANKS.match(block)
                script = scripts.setdefault(int(ranks[1]) if ranks else 1, {"python": "", "text": ""})
            if language in ("python", "text"):
                script[language] += block
        self.assertTrue(scripts)
        for ranks, script in scripts.items():
            self.assert_prints(self.python(script["python"], ranks, opening="").stdout, script["text"])

    def test_solves(self):
        self.follow("tutorials/python-solves.md")

    def test_events(self):
        self.follow("tutorials/python-events.md")

    def test_the_reference_page(self):
        self.follow("python.md")


if __name__ == "__main__":
    unittest.main()
