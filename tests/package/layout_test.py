"""The source keeps its shape: small folders, public headers on top, and includes that point one way."""

import re
import unittest
from collections import Counter

from steps import LIBRARY, PUBLIC_HEADERS, SOURCE

MOST_FILES = 25
PARTS_BELOW = {
    "core": set(),
    "sparse": {"core"},
    "solve": {"core", "sparse"},
    "pde": {"core", "sparse", "solve"},
    "amplitude": {"core"},
    "events": {"core", "amplitude"},
    "bindings": {"core", "sparse", "solve", "pde", "amplitude", "events"},
}


class LayoutTest(unittest.TestCase):
    def test_no_folder_is_crowded(self) -> None:
        tops = ("apps", "benchmarks", "cmake", "docs", "inputs", "python", "scripts", "src", "tests")
        files = Counter(path.parent for top in tops for path in (SOURCE / top).rglob("*") if path.is_file())
        self.assertEqual({folder: count for folder, count in files.items() if count > MOST_FILES}, {})

    def test_includes_point_one_way(self) -> None:
        self.assertEqual({folder.name for folder in LIBRARY.iterdir() if folder.is_dir()}, set(PARTS_BELOW))
        for part, below in PARTS_BELOW.items():
            for path in (LIBRARY / part).rglob("*.[ch]pp"):
                included = set(re.findall(r'^#include ["<]kaon/(\w+)/', path.read_text(), re.MULTILINE))
                self.assertEqual(included - below - {part}, set(), path)

    def test_the_top_of_a_part_holds_only_public_headers(self) -> None:
        on_top = {str(path.relative_to(LIBRARY)) for path in LIBRARY.glob("*/*.[ch]pp")}
        self.assertEqual(on_top - set(PUBLIC_HEADERS), set())

    def test_the_examples_and_the_manual_include_only_public_headers(self) -> None:
        for path in [*(SOURCE / "apps/examples").iterdir(), *(SOURCE / "docs").rglob("*.md")]:
            included = set(re.findall(r'#include ["<]kaon/([^">]+)', path.read_text()))
            self.assertEqual(included - set(PUBLIC_HEADERS), set(), path)


if __name__ == "__main__":
    unittest.main()
