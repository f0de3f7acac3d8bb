"""An installation that has been moved runs, and the examples build against it."""

import os
import unittest
from pathlib import Path

from steps import BUILD, CMAKE, SOURCE, PackageTest


class InstalledTest(PackageTest):
    def install(self) -> Path:
        self.output_of(CMAKE, "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved")

    def test_the_examples_need_neither_the_checkout_nor_the_build(self) -> None:
        prefix = self.install()
        self.assert_runs_from(prefix)
        examples = prefix / "share/kaon/examples"
        self.output_of(CMAKE, "-S", examples, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count())
        self.output_of(CMAKE, "--build", "build", "--parallel", jobs)
        print(
            self.output_of(CMAKE.with_name("ctest"), "--test-dir", "build", "--output-on-failure", "--no-tests=error")
        )

        # These files list every header and library that was used.
        names = ("*.o.d", "link.txt", "build.ninja", "CMakeCache.txt")
        used = "".join(path.read_text() for name in names for path in (self.folder / "build").rglob(name))
        self.assertIn("libkaon_host.a", used)
        for folder in (SOURCE, BUILD, self.folder / "first"):
            self.assertNotIn(f"{folder}/", used)
        if list(prefix.glob("lib*/**/kaon/kokkos")):
            self.assertNotRegex(used, "/kokkos-(openmp|serial)/")

    def test_another_kokkos_is_refused(self) -> None:
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(Host CXX)\nset(Kokkos_VERSION 3.0)\n"
            "add_library(Kokkos::kokkos INTERFACE IMPORTED)\nfind_package(Kaon REQUIRED)\n"
        )
        message = self.output_of(CMAKE, "-B", "build", f"-DCMAKE_PREFIX_PATH={self.install()}", succeeds=False)
        self.assertIn("but this project has Kokkos 3.0", message)


if __name__ == "__main__":
    unittest.main()
