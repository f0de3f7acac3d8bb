"""An installation that has been moved runs, and the examples build against it."""

import os
import re
import sys
import unittest
from pathlib import Path

from steps import BUILD, CMAKE, SOURCE, PackageTest

COUNT_HELICITIES = """
import ctypes, sys
kaon = ctypes.CDLL(sys.argv[1])
bridge, (particles, helicities, flows) = ctypes.c_void_p(), [ctypes.c_int() for _ in range(3)]
assert kaon.kaon_bridge_create(ctypes.byref(bridge), b"g g > t t~", None, 0) == 0
assert kaon.kaon_bridge_sizes(bridge, *map(ctypes.byref, (particles, helicities, flows))) == 0
assert kaon.kaon_bridge_destroy(bridge) == 0
print(helicities.value)
"""


class InstalledTest(PackageTest):
    def add_the_manuals_programs(self, examples: Path) -> None:
        pages = "".join(page.read_text() for page in sorted((SOURCE / "docs").rglob("*.md")))
        programs = [code for code in re.findall("```cpp\n(.*?)```", pages, re.DOTALL) if "int main" in code]
        self.assertTrue(programs)
        with (examples / "CMakeLists.txt").open("a") as project:
            for number, program in enumerate(programs):
                (examples / f"manual_{number}.cpp").write_text(program)
                # Kokkos is named first, as a project with kernels of its own may do.
                project.write(f"link_libraries(Kokkos::kokkos)\nkaon_example(manual_{number}.cpp)\n")

    def test_the_examples_need_neither_the_checkout_nor_the_build(self) -> None:
        prefix = self.install()
        self.assert_runs_from(prefix)
        examples = prefix / "share/kaon/examples"
        self.add_the_manuals_programs(examples)
        self.output_of(CMAKE, "-S", examples, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count())
        self.output_of(CMAKE, "--build", "build", "--parallel", jobs)
        log = self.output_of(CMAKE.with_name("ctest"), "--test-dir", "build", "--output-on-failure", "--no-tests=error")
        print(log)
        if (BUILD / "libkaon_petsc.so").exists():
            self.assertTrue(list(prefix.glob("lib*/**/libkaon_petsc.so")))
            self.assertIn("inside_petsc.3_ranks", log)

        # These files list every header and library that was used.
        names = ("*.o.d", "link.txt", "build.ninja", "CMakeCache.txt")
        used = "".join(path.read_text() for name in names for path in (self.folder / "build").rglob(name))
        self.assertIn(f"{prefix}/lib", used)
        self.assertRegex(used, r"libkaon\.(so|a)")
        for folder in (SOURCE, BUILD, self.folder / "first"):
            self.assertNotIn(f"{folder}/", used)
        if list(prefix.glob("lib*/**/kaon/kokkos")):
            self.assertNotRegex(used, "/kokkos-(openmp|serial)/")

    def test_another_language_can_load_the_library(self) -> None:
        if not (BUILD / "src/kaon/libkaon.so").exists():
            self.skipTest("this Kokkos cannot go into a shared library")
        (library,) = self.install().glob("lib*/**/libkaon.so")
        self.assertEqual(self.output_of(sys.executable, "-c", COUNT_HELICITIES, library), "16\n")

    def test_another_kokkos_is_refused(self) -> None:
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(Host CXX)\nset(Kokkos_VERSION 3.0)\n"
            "add_library(Kokkos::kokkos INTERFACE IMPORTED)\nfind_package(Kaon REQUIRED)\n"
        )
        message = self.output_of(CMAKE, "-B", "build", f"-DCMAKE_PREFIX_PATH={self.install()}", succeeds=False)
        self.assertIn("but this project has Kokkos 3.0", message)


if __name__ == "__main__":
    unittest.main()
