"""kaon library, through the calls that MadGraph's programs make."""

import math
import os
import subprocess
import sys
import unittest
from bisect import bisect
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_double, c_int, c_void_p
from itertools import accumulate
from pathlib import Path

from harness import INPUTS, numbers_in
from library_calls import EVENTS, RANDOMS, LibraryTest, array, filled, t_channel_share
from umami_calls import (
    ALPHA_S,
    DIAGRAM,
    DIAGRAM_RANDOM,
    DIAGRAM_SQUARES,
    ERROR,
    FLAVOUR,
    FLOW,
    FLOW_RANDOM,
    GIVEN_DIAGRAM,
    GIVEN_HELICITY,
    HELICITY,
    HELICITY_RANDOM,
    MISSING_INPUT,
    MOMENTA,
    UNKNOWN_PARAMETER,
    UNSUPPORTED_INPUT,
    UNSUPPORTED_META,
    UNSUPPORTED_OUTPUT,
    VALUE,
    Umami,
    by_columns,
)

# MadGraph 3.5.7's g g > t t~ g: each diagram's share of AMP2 at the first point of inputs/gg_ttg.txt, and ICOLAMP.
MADGRAPHS_SHARES = [
    *(2.0221660016e-4, 1.1992144128e-4, 1.4295430704e-3, 2.6432842551e-2, 2.0913382886e-1, 7.3382376455e-2),
    *(1.1627150647e-3, 3.3551731009e-1, 1.2789914039e-3, 3.3282528717e-4, 2.6952334102e-3, 1.8835375543e-3),
    *(2.1892619188e-3, 1.4031117737e-3, 3.4283628451e-1),
]
MADGRAPHS_FLOWS = (
    "101011 000011 101000 010000 110000 100000 000100 000101 000001 001100 010010 011110 001000 000010 110101"
)


class UmamiTest(LibraryTest):
    def test_two_libraries_serve_threads_that_share_arrays(self):
        processes = ["g g > t t~ g", "u d~ > w+ g"]
        libraries = [self.library(process, name=f"lib{index}.so") for index, process in enumerate(processes)]
        for process, library, power in zip(processes, libraries, (3, 1), strict=True):
            momenta, expected = self.points(process)
            inputs = {MOMENTA: by_columns(momenta), ALPHA_S: filled(c_double, 0.236), FLAVOUR: filled(c_int, 0)}
            inputs |= {FLOW_RANDOM: filled(c_double, 0), HELICITY_RANDOM: filled(c_double, 0.5)}
            outputs = {VALUE: filled(c_double, 0), FLOW: filled(c_int, -1), HELICITY: filled(c_int, -1)}

            def work(offset, library=library, inputs=inputs, outputs=outputs):
                umami = Umami(library)
                return umami(inputs, outputs, min(20, EVENTS - offset), offset), library.umami_free(umami.handle)

            with ThreadPoolExecutor(3) as pool:
                self.assertEqual(list(pool.map(work, range(0, EVENTS, 20))), [(0, 0)] * 3)
            self.assert_close(outputs[VALUE], [value * 2**power for value in expected])
            self.assertEqual(set(outputs[FLOW]), {0})
            self.assertGreaterEqual(min(outputs[HELICITY]), 0)

    def test_a_ufo_model_is_found_again_from_any_folder(self):
        process = "u u~ > go go, go > u ul~ / x"
        options = ["--model", os.path.relpath(INPUTS / "toy_model", self.folder), "--define", "x = zp zq"]
        momenta, expected = self.points(process, *options)
        self.assert_close(Umami(self.library(process, *options)).values(momenta), expected)

    def test_cards_parameters_and_metadata(self):
        process = "g g > t t~ g g"
        card = self.heavier_top("card.dat")
        library = self.library(process, "--card", card)
        counts = [c_int() for _ in range(5)]
        self.assertEqual([library.umami_get_meta(key, byref(count)) for key, count in enumerate(counts)], [0] * 5)
        self.assertEqual([count.value for count in counts], [0, 6, 123, 64, 24])
        self.assertEqual(library.umami_get_meta(99, byref(counts[0])), UNSUPPORTED_META)

        momenta, expected = self.points(process, "--card", card)
        self.assert_close(Umami(library).values(momenta), expected)
        umami = Umami(library, bytes(INPUTS / "param_card.dat"))
        masses, mass = filled(c_double, -1), c_double()
        self.assertEqual(library.umami_get_meta(5, masses), 0)
        self.assertEqual(masses[:7], [0, 0, 173, 173, 0, 0, -1])
        for name, value, status in [
            (b"mdl_MT", 180, 0),
            (b"ymt", 180, 0),
            (b"MT", -1, ERROR),
            (b"bwcutoff", 10, 0),
            (b"x", 1, UNKNOWN_PARAMETER),
        ]:
            self.assertEqual(umami.set(name, value), status)
        self.assertEqual((library.umami_get_parameter(umami.handle, b"MT", byref(mass), None), mass.value), (0, 180))
        self.assert_close(umami.values(momenta), expected)
        self.assertEqual(Umami(library, b"no such card").status, ERROR)

    def test_diagrams_and_their_flows_have_madgraphs_numbers(self):
        umami = Umami(self.library("g g > t t~ g"))
        momenta = {MOMENTA: by_columns([numbers_in(INPUTS / "gg_ttg.txt")[0][:20]] * EVENTS)}
        shares = [row[-1] for row in umami.shares(momenta)]
        self.assert_close(shares[:15], MADGRAPHS_SHARES, 1e-9)
        self.assertEqual(shares[15:], [0])

        diagrams, flows = filled(c_int, -1), filled(c_int, -1)
        self.assertEqual(umami(momenta | {DIAGRAM_RANDOM: array(c_double, RANDOMS)}, {DIAGRAM: diagrams}), 0)
        self.assertEqual(diagrams[:], [bisect(list(accumulate(MADGRAPHS_SHARES)), random) for random in RANDOMS])
        # The first and the last flow that fit may have small weights.
        randoms = {FLOW_RANDOM: array(c_double, [0, *RANDOMS[1:-1], 1])}
        for diagram, fits in enumerate(MADGRAPHS_FLOWS.split()):
            self.assertEqual(umami(momenta | randoms | {GIVEN_DIAGRAM: filled(c_int, diagram)}, {FLOW: flows}), 0)
            self.assertEqual((flows[0], flows[-1]), (fits.index("1"), fits.rindex("1")))
            self.assertEqual({fits[flow] for flow in flows}, {"1"})

    def test_flavours_share_one_numbering(self):
        processes = ["u d > u d", "u u > u u"]
        umami = Umami(self.library(*processes))
        momenta, different = self.points(processes[0])
        same_momenta, identical = self.points(processes[1])
        self.assertEqual(momenta, same_momenta)
        flavours = [event % 3 % 2 for event in range(EVENTS)]
        inputs, values = {MOMENTA: by_columns(momenta), FLAVOUR: array(c_int, flavours)}, filled(c_double, 0)
        self.assertEqual(umami(inputs, {VALUE: values}), 0)
        self.assert_close(values, [(different, identical)[flavour][event] for event, flavour in enumerate(flavours)])
        expected = [t_channel_share(row) if flavour == 1 else 1 for row, flavour in zip(momenta, flavours, strict=True)]
        self.assert_close(umami.shares(inputs)[0], expected)
        self.assert_refused(["library", "u u~ > t t~", "b b~ > t t~", "-o", "other.so"], "only in the flavours")

    def test_a_polarised_leg_has_only_its_own_helicities(self):
        library, count = self.library("u d~ > w+{T} z{0}"), c_int()
        self.assertEqual((library.umami_get_meta(3, byref(count)), count.value), (0, 8))
        momenta, expected = self.points("u d~ > w+{T} z{0}")
        parts = [filled(c_double, 0) for _ in range(8)]
        for helicity, part in enumerate(parts):
            inputs = {MOMENTA: by_columns(momenta), GIVEN_HELICITY: filled(c_int, helicity)}
            self.assertEqual(Umami(library)(inputs, {VALUE: part}), 0)
        # In MadGraph's table, these two have a left-handed quark and a right-handed antiquark.
        self.assert_close(map(sum, zip(parts[6], parts[7], strict=True)), expected)
        self.assert_refused(["library", "u d~ > w+{0T} z", "-o", "other.so"], "T or a single state")

    def test_an_integrators_soft_particle_may_have_the_rounding_of_the_hard_ones(self):
        umami, soft = Umami(self.library("u u~ > ve ve~ g")), 2.0**-10
        rest = 1500 - soft
        along, across = -soft / 2, math.sqrt(rest**2 - soft**2) / 2
        row = [
            750,
            0,
            0,
            750,
            750,
            0,
            0,
            -750,
            soft,
            soft,
            0,
            0,
            rest / 2,
            along,
            across,
            0,
            rest / 2,
            along,
            -across,
            0,
        ]
        rounded = [
            *row[:8],
            soft * (1 + 1e-5),
            *row[9:12],
            rest / 2 - soft * 1e-5 / 2,
            along,
            across - soft * 1e-5 / 2,
            0,
        ]
        rounded += [rounded[12], along, -rounded[14], 0]
        shares = umami.shares({MOMENTA: by_columns([row, *[rounded] * (EVENTS - 1)])})
        self.assert_close([pair[1] for pair in shares], [pair[0] for pair in shares], 1e-3)

    def test_bad_calls_write_nothing(self):
        umami = Umami(self.library("g g > t t~ g"))
        momenta = {MOMENTA: by_columns(self.points("g g > t t~ g")[0])}
        values, ones = filled(c_double, -1), filled(c_int, 1)
        for inputs, outputs, status in [
            (momenta, {99: values}, UNSUPPORTED_OUTPUT),
            (momenta | {99: values}, {}, UNSUPPORTED_INPUT),
            (momenta, {DIAGRAM: ones}, MISSING_INPUT),
            (momenta, {HELICITY: ones}, MISSING_INPUT),
            ({}, {}, MISSING_INPUT),
            (momenta | {FLAVOUR: ones}, {}, ERROR),
            (momenta | {GIVEN_DIAGRAM: filled(c_int, 15)}, {DIAGRAM: ones}, ERROR),
            (momenta | {GIVEN_DIAGRAM: filled(c_int, -1)}, {DIAGRAM: ones}, ERROR),
        ]:
            self.assertEqual(umami(inputs, {VALUE: values} | outputs), status)
        self.assertEqual((set(values), set(ones)), ({-1}, {1}))
        momenta[MOMENTA][EVENTS - 1] *= 2
        shares = array(c_double, [0] * 16 * EVENTS)
        self.assertEqual(umami(momenta, {VALUE: values, DIAGRAM_SQUARES: shares}), ERROR)
        self.assertTrue(all(map(math.isnan, values)))

    def test_t_channel_widths_can_be_zero(self):
        momenta, kept = self.points("g g > t t~")
        zeroed = Umami(self.library("g g > t t~", "--zero-t-channel-widths")).values(momenta)
        self.assertTrue(1e-6 < max(abs(a / b - 1) for a, b in zip(zeroed, kept, strict=True)) < 1e-3)


class FbridgeTest(LibraryTest):
    def test_both_versions_use_the_card_above_the_working_folder(self):
        for name in ("Cards", "SubProcesses/P1"):
            (self.folder / name).mkdir(parents=True)
        momenta, expected = self.points("u u~ > t t~", "--card", self.heavier_top("Cards/param_card.dat"))
        inputs = [array(c_double, sum(momenta, [])), filled(c_double, math.sqrt(4 * math.pi * 0.118))]
        inputs += [filled(c_double, 0.5)] * 2
        newer, older = self.library("u u~ > t t~"), self.library("u u~ > t t~", "--no-igraph", name="libolder.so")
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.folder / "SubProcesses/P1")
        for library, graphs in [(newer, [filled(c_int, 0)]), (older, [])]:
            handle, good, total = c_void_p(), c_int(), c_int()
            library.fbridgecreate_(byref(handle), *[byref(c_int(size)) for size in (EVENTS, 4, 4)])
            library.fbridgegetngoodhel_(byref(handle), byref(good), byref(total))
            self.assertEqual((good.value, total.value), (8, 16))
            outputs = [filled(c_double, -1), filled(c_int, -1), filled(c_int, -1)]
            library.fbridgesequence_nomultichannel_(byref(handle), *inputs, *graphs, *outputs, byref(c_int(1)))
            self.assertEqual(set(outputs[0]), {-1})
            library.fbridgesequence_(byref(handle), *inputs, None, *graphs, *outputs, byref(c_int(0)))
            self.assert_close(outputs[0], expected)
            self.assertTrue(min(outputs[1]) >= 1 and set(outputs[2]) == {2})
            library.fbridgedelete_(byref(handle))

    def test_a_channel_takes_its_share_and_its_flow(self):
        library = self.library("u u > u u")
        momenta, expected = self.points("u u > u u")
        shares = [t_channel_share(row) for row in momenta]
        values, flows = self.weighted(library, momenta, 1)
        self.assert_close(values, [share * value for share, value in zip(shares, expected, strict=True)])
        others, other_flows = self.weighted(library, momenta, 2)
        self.assert_close(map(sum, zip(values, others, strict=True)), expected)
        self.assertEqual((flows, other_flows), ({2}, {1}))
        self.assertEqual(self.weighted(library, momenta, 1, configuration=2), (values, {1}))

    def test_a_spacelike_photon_and_z_are_one_channel(self):
        # MadGraph's diagrams are the s-channel photon and Z, and then the same in the t channel.
        library = self.library("e+ e- > e+ e-")
        momenta, expected = self.points("e+ e- > e+ e-")
        parts = [self.weighted(library, momenta, diagram)[0] for diagram in (1, 2, 3)]
        self.assert_close(map(sum, zip(*parts, strict=True)), expected)

    def test_an_unknown_channel_raises_an_exception(self):
        self.kaon("library", "g g > t t~", "-o", "libprocess.so", ranks=2)
        program = """
from ctypes import *
library, handle, numbers = CDLL("./libprocess.so"), c_void_p(), (c_double * 16)()
library.fbridgecreate_(byref(handle), *[byref(c_int(size)) for size in (1, 4, 4)])
library.fbridgesequence_(byref(handle), *[numbers] * 4, byref(c_int(4)), *[numbers] * 5)
"""
        result = subprocess.run([sys.executable, "-c", program], cwd=self.folder, capture_output=True, text=True)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("uses its own card", result.stderr)
        self.assertIn("no channel for the diagram 4", result.stderr)

    def test_refuses_flows_that_lack_madgraphs_numbers(self):
        for process in ("u u > six g", "u t > dq~ g", "u~ t~ > dq g"):
            command = ["library", process, "--model", INPUTS / "toy_model", "-o", "libprocess.so"]
            self.assert_refused(command, "would not have MadGraph's numbers")

    def test_refuses_a_process_without_diagrams(self):
        self.assert_refused(["library", "g g > e+ e-", "-o", "libprocess.so"], "no tree-level diagram")


if __name__ == "__main__":
    unittest.main()
