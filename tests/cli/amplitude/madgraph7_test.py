"""What MadGraph 7 expects of UMAMI: the numbers of its folder, and the window of `$`."""

import json
import shutil
import unittest
from ctypes import c_double, c_int

from harness import INPUTS
from library_calls import EVENTS, LibraryTest, array, filled, t_channel_share
from umami_calls import DIAGRAM_SQUARES, ERROR, FLAVOUR, MOMENTA, Umami, by_columns


def crossed_entry():
    """Of q q > q q by gluon exchange, with the u channel first and the flows in the opposite order to the usual one."""
    diagrams = [
        {"diagram": 0, "permutation": [0, 1, 2, 3], "active_colors": [1]},
        {"diagram": 1, "permutation": [0, 1, 3, 2], "active_colors": [0]},
    ]
    return {
        "flavors": [{"index": 0, "options": [[2, 4, 2, 4], [2, 1, 2, 1]]}, {"index": 1, "options": [[2, 2, 2, 2]]}],
        "channels": [{"propagators": [21], "vertices": [["i0", "o1", "p0"], ["i1", "o0", "p0"]], "diagrams": diagrams}],
        "diagram_count": 2,
        "color_flows": [[[502, 0], [501, 0], [501, 0], [502, 0]], [[501, 0], [502, 0], [501, 0], [502, 0]]],
        "helicities": [[1 - 2 * (number >> bit & 1) for bit in range(4)] for number in range(16)],
    }


class NumberingTest(LibraryTest):
    def setUp(self):
        super().setUp()
        for name in ("Cards", "SubProcesses"):
            (self.folder / name).mkdir()
        self.card = bytes(shutil.copyfile(INPUTS / "param_card.dat", self.folder / "Cards/param_card.dat"))
        self.momenta = self.points("u u > u u")[0]
        self.inputs = {MOMENTA: by_columns(self.momenta), FLAVOUR: filled(c_int, 1)}

    def in_folder(self, library, entries):
        self.write("SubProcesses/subprocesses.json", json.dumps(entries))
        return Umami(library, self.card)

    def test_a_crossed_process_has_the_numbers_of_the_cards_folder(self):
        library = self.library("u d > u d", "u u > u u")
        other = {"flavors": [{"index": 0, "options": [[21] * 4]}]}
        expected = [t_channel_share(row) for row in self.momenta]
        self.assert_close(self.in_folder(library, [other]).shares(self.inputs)[0], expected)
        umami = self.in_folder(library, [other, crossed_entry()])
        self.assertEqual(umami.set(b"aS", 0.1), 0)
        self.assert_close(umami.shares(self.inputs)[1], expected)
        self.assertEqual([umami.flows_of(self.inputs, diagram) for diagram in (0, 1)], [{1}, {0}])

    def test_a_folder_that_does_not_fit_gives_no_shares(self):
        library = self.library("u d > u d", "u u > u u")
        photon = crossed_entry()["channels"][0] | {"propagators": [22]}
        swapped = [
            {"index": 1 - flavour["index"], "options": flavour["options"]} for flavour in crossed_entry()["flavors"]
        ]
        for change in [
            {"diagram_count": 3},
            {"diagram_count": 2**32 + 2},
            {"channels": [photon]},
            {"channels": []},
            {"flavors": swapped},
            {"helicities": 1},
        ]:
            with self.subTest(change):
                umami = self.in_folder(library, [crossed_entry() | change])
                self.assertEqual(umami(self.inputs, {DIAGRAM_SQUARES: array(c_double, [0] * 2 * EVENTS)}), ERROR)


class WindowTest(LibraryTest):
    def test_a_propagator_after_a_dollar_vanishes_within_bwcutoff_widths(self):
        umami = Umami(self.library("u u~ > e+ e- $ z"))
        # The Z has 91.188 GeV, and 15 of its widths are 36.621 GeV.
        for energy, process in [(54.5, ""), (54.6, "/ z"), (127.8, "/ z"), (127.9, "")]:
            momenta, expected = self.points(f"u u~ > e+ e- {process}", "--sqrt-s", energy)
            self.assert_close(umami.values(momenta), expected)
        self.assertEqual([umami.set(b"bwcutoff", widths) for widths in (16, -1)], [0, ERROR])
        self.assert_close(umami.values(momenta), self.points("u u~ > e+ e- / z", "--sqrt-s", 127.9)[1])
        self.assertEqual(umami.shares({MOMENTA: by_columns(momenta)})[1], [0] * EVENTS)

    def test_the_window_takes_only_the_line_that_is_in_it(self):
        process = "u u~ > w+ b t~ $ t"
        umami = Umami(self.library(process))
        self.assertEqual(umami.set(b"bwcutoff", 100), 0)
        momenta, whole = self.points(process, "--sqrt-s", 600)
        without = self.points("u u~ > w+ b t~ $$ t QCD=2 QED=1", "--sqrt-s", 600)[1]
        pairs = [[row[8 + mu] + row[12 + mu] for mu in range(4)] for row in momenta]
        inside = [abs((e * e - x * x - y * y - z * z) ** 0.5 - 173) < 149.15 for e, x, y, z in pairs]
        self.assertEqual(set(inside), {True, False})
        self.assert_close(umami.values(momenta), [(whole, without)[kind][event] for event, kind in enumerate(inside)])


if __name__ == "__main__":
    unittest.main()
