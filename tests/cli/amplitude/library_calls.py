"""What the tests of kaon library share."""

import ctypes
import math
from ctypes import byref, c_double, c_int, c_void_p

from harness import INPUTS, KaonTest, numbers_in

EVENTS = 43
RANDOMS = [(event + 0.5) / EVENTS for event in range(EVENTS)]


def array(kind, items):
    return (kind * len(items))(*items)


def filled(kind, value):
    return array(kind, [value] * EVENTS)


class LibraryTest(KaonTest):
    def library(self, process, *options, name="libprocess.so"):
        self.kaon("library", process, *options, "-o", name)
        return ctypes.CDLL(self.folder / name)

    def points(self, process, *options):
        self.kaon("me", process, *options, "--events", EVENTS, "--save-momenta", "points.txt")
        rows = numbers_in(self.folder / "points.txt")
        return [row[:-1] for row in rows], [row[-1] for row in rows]

    def heavier_top(self, name):
        return self.write(name, (INPUTS / "param_card.dat").read_text().replace("173", "180"))

    def assert_close(self, found, expected, tolerance=1e-11):
        self.assertLess(max(abs(a / b - 1) for a, b in zip(found, expected, strict=True)), tolerance)

    def weighted(self, library, momenta, diagram, configuration=0):
        """The values and the flows."""
        handle, outputs = c_void_p(), [filled(c_double, -1), filled(c_int, -1), filled(c_int, -1)]
        inputs = [array(c_double, sum(momenta, [])), filled(c_double, math.sqrt(4 * math.pi * 0.118))]
        inputs += [array(c_double, RANDOMS)] * 2 + [filled(c_int, diagram), filled(c_int, configuration)]
        library.fbridgecreate_(byref(handle), *[byref(c_int(size)) for size in (EVENTS, len(momenta[0]) // 4, 4)])
        library.fbridgesequence_(byref(handle), *inputs, *outputs, byref(c_int(0)))
        library.fbridgedelete_(byref(handle))
        return outputs[0][:], set(outputs[2])


def invariants(row):
    """Mandelstam's s, t and u of four massless particles."""
    products = [row[0] * row[4 * leg] - sum(row[mu] * row[4 * leg + mu] for mu in (1, 2, 3)) for leg in (1, 2, 3)]
    return 2 * products[0], -2 * products[1], -2 * products[2]


def t_channel_share(row):
    """Of the two gluon exchanges in u u > u u."""
    s, t, u = invariants(row)
    squares = (s * s + u * u) / (t * t), (s * s + t * t) / (u * u)
    return squares[0] / sum(squares)
