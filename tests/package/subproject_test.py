"""A project that includes Kaon's source configures, and its own code builds against Kaon::kaon and runs.

To spare a second build of the whole library, one of its sources is compiled, and the library comes from this build.
"""

import json
import shlex
import shutil
import unittest

from steps import BUILD, CMAKE, SOURCE, PackageTest


class SubprojectTest(PackageTest):
    def assert_builds(self, source_option: str) -> None:
        options = ["-C", BUILD / "tests/package/settings.cmake", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", source_option]
        self.output_of(CMAKE, "-S", SOURCE / "tests/package/host_project", "-B", ".", "-GUnix Makefiles", *options)
        entries = json.loads((self.folder / "compile_commands.json").read_text())
        commands = {entry["file"]: shlex.split(entry["command"]) for entry in entries}
        (own,) = (command for file, command in commands.items() if file.endswith("own_matrix.cpp"))
        (core,) = (command for file, command in commands.items() if "kaon_kernels.dir/Unity/unity_core_" in file)
        self.assertNotIn("-Wall", own)
        self.assertIn("-O3", core)
        self.assertNotIn("-Werror", core)
        self.assertFalse([file for file in commands if "kaon_tests" in file])

        (libraries,) = (path.parents[1] for path in self.folder.rglob("kaon_host.dir"))
        # The listed command lacks the launcher by which Kokkos hands a source to nvcc, so make has to run it.
        rules = libraries / "CMakeFiles/kaon_kernels.dir/build.make"
        self.output_of("make", "-f", rules, libraries.relative_to(self.folder) / core[core.index("-o") + 1])
        for library in (BUILD / "src/kaon").glob("libkaon.*"):
            shutil.copy(library, libraries)
        self.output_of(CMAKE, "--build", ".", "--target", "host/fast")
        self.assertIn("k = 4", self.output_of(self.folder / "host"))

    def test_add_subdirectory(self) -> None:
        self.assert_builds(f"-DKAON_FOLDER={SOURCE}")

    @unittest.skipUnless(shutil.which("git"), "git is not installed")
    def test_fetch_content_from_a_git_url(self) -> None:
        # A repository of the source as it is now, which need not be committed, or a checkout at all.
        repository = self.folder / "kaon.git"
        self.output_of("git", "init", "--bare", "--initial-branch=main", repository)
        git = ["git", "-C", SOURCE, f"--git-dir={repository}", f"--work-tree={SOURCE}"]
        self.output_of(*git, "add", "CMakeLists.txt", "apps", "cmake", "src")
        self.output_of(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--no-gpg-sign", "-m", "Source")
        self.assert_builds(f"-DKAON_URL={repository.as_uri()}")


if __name__ == "__main__":
    unittest.main()
