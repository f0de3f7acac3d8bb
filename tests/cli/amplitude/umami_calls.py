"""UMAMI's keys and calls, for the tests of kaon library."""

import ctypes
from ctypes import byref, c_double, c_int, c_size_t, c_void_p

from library_calls import EVENTS, RANDOMS, array, filled

MOMENTA, ALPHA_S, FLAVOUR, FLOW_RANDOM, HELICITY_RANDOM, DIAGRAM_RANDOM, GIVEN_HELICITY, GIVEN_DIAGRAM = range(8)
VALUE, DIAGRAM_SQUARES, FLOW, HELICITY, DIAGRAM = range(5)
ERROR, UNSUPPORTED_INPUT, UNSUPPORTED_OUTPUT, UNSUPPORTED_META, MISSING_INPUT, UNKNOWN_PARAMETER = 1, 3, 4, 6, 7, 8


class Umami:
    def __init__(self, library, card=b""):
        self.library, self.handle = library, c_void_p()
        self.status = library.umami_initialize(byref(self.handle), card)

    def __call__(self, inputs, outputs, count=EVENTS, offset=0):
        lists = [
            part
            for arrays in (inputs, outputs)
            for part in (
                c_size_t(len(arrays)),
                array(c_int, list(arrays)),
                array(c_void_p, [ctypes.addressof(entry) for entry in arrays.values()]),
            )
        ]
        sizes = map(c_size_t, (count, EVENTS, offset))
        return self.library.umami_matrix_element(self.handle, *sizes, *lists)

    def set(self, name, value):
        return self.library.umami_set_parameter(self.handle, name, c_double(value), c_double())

    def flows_of(self, inputs, diagram):
        flows, given = filled(c_int, -1), {GIVEN_DIAGRAM: filled(c_int, diagram), FLOW_RANDOM: array(c_double, RANDOMS)}
        assert self(inputs | given, {FLOW: flows}) == 0
        return set(flows)

    def values(self, momenta):
        values = filled(c_double, 0)
        assert self({MOMENTA: by_columns(momenta)}, {VALUE: values}) == 0
        return values

    def shares(self, inputs):
        """As [diagram][event]."""
        count = c_int()
        assert self.library.umami_get_meta(2, byref(count)) == 0
        shares = array(c_double, [-1] * EVENTS * count.value)
        assert self(inputs, {DIAGRAM_SQUARES: shares}) == 0
        return [shares[first : first + EVENTS] for first in range(0, len(shares), EVENTS)]


def by_columns(momenta):
    legs = len(momenta[0]) // 4
    return array(c_double, [row[4 * leg + mu] for mu in range(4) for leg in range(legs) for row in momenta])
