"""kaon codegen."""

import json
import os
import subprocess
import unittest

from harness import INPUTS, KaonTest


class CodegenTest(KaonTest):
    # Kokkos's nvcc_wrapper cannot compile in a path with spaces.
    folder_prefix = "kaon"

    def check_project(self, process, *options):
        self.kaon("codegen", process, *options, "-o", "project", ranks=2)
        self.kaon("me", process, *options, "--events", 101, "--save-momenta", "points.txt")
        cmake = os.environ.get("KAON_CMAKE", "cmake")
        commands = [
            [cmake, "-S", "project", "-B", "build"],
            [cmake, "--build", "build", "-j2"],
            ["build/check", "points.txt"],
        ]
        for command in commands:
            result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertLess(json.loads(result.stdout)["max_relative_difference"], 1e-12)

    def test_generated_code_gives_the_tables_values_also_over_an_earlier_project(self):
        self.check_project("u u~ > t t~ QED=2")
        self.check_project("g g > g g")

    def test_general_vertices_and_an_interference_in_a_ufo_model(self):
        self.check_project("u u~ > t t~ NP^2==1", "--model", INPUTS / "toy_model")

    def test_a_larger_process_calls_routines(self):
        self.check_project("g u > t t~ u")
        self.assertIn("routine_0(", (self.folder / "project" / "process.cpp").read_text())

    def test_another_kokkos_is_taken_only_if_it_is_named(self):
        self.kaon("codegen", "e+ e- > mu+ mu-", "-o", "project")
        other = self.write("KokkosConfig.cmake", 'message(FATAL_ERROR "the other Kokkos")').parent
        # CMake counts the installation's prefix among the system's folders.
        for variable, is_taken in [("CMAKE_INSTALL_PREFIX", False), ("CMAKE_PREFIX_PATH", True)]:
            command = [os.environ.get("KAON_CMAKE", "cmake"), "-S", "project", "-B", variable, f"-D{variable}={other}"]
            result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            self.assertEqual((result.returncode != 0, "the other Kokkos" in result.stderr), (is_taken, is_taken))

    def test_refuses_large_processes_and_other_peoples_folders(self):
        self.assert_refused(["codegen", "g g > t t~ g g g", "-o", "project"], "too large for straight-line code")
        self.write("notes.txt", "mine")
        self.assert_refused(["codegen", "g g > g g", "-o", "."], "neither an empty folder nor a generated project")


if __name__ == "__main__":
    unittest.main()
