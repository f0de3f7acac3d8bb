"""A project that includes Kaon's source configures, and compiles its own code against Kaon::kaon.

Linking would take a second build of the whole library.
"""

import json
import shlex
import shutil
import unittest

from steps import BUILD, CMAKE, SOURCE, PackageTest


class SubprojectTest(PackageTest):
    def assert_compiles(self, source_option: str) -> None:
        options = ["-C", BUILD / "tests/package/settings.cmake", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", source_option]
        self.output_of(CMAKE, "-S", SOURCE / "tests/package/host_project", "-B", ".", *options)
        entries = json.loads((self.folder / "compile_commands.json").read_text())
        commands = {entry["file"].rpartition("/")[2]: shlex.split(entry["command"]) for entry in entries}
        self.output_of(*commands["own_matrix.cpp"])
        self.assertNotIn("-Wall", commands["own_matrix.cpp"])
        self.assertIn("-O3", commands["solver.cpp"])
        self.assertNotIn("-Werror", commands["solver.cpp"])
        self.assertNotIn("solver_test.cpp", commands)

    def test_add_subdirectory(self) -> None:
        self.assert_compiles(f"-DKAON_FOLDER={SOURCE}")

    @unittest.skipUnless(shutil.which("git"), "git is not installed")
    def test_fetch_content_from_a_git_url(self) -> None:
        # A repository of the source as it is now, which need not be committed, or a checkout at all.
        repository = self.folder / "kaon.git"
        self.output_of("git", "init", "--bare", "--initial-branch=main", repository)
        git = ["git", "-C", SOURCE, f"--git-dir={repository}", f"--work-tree={SOURCE}"]
        self.output_of(*git, "add", "CMakeLists.txt", "apps", "cmake", "src")
        self.output_of(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--no-gpg-sign", "-m", "Source")
        self.assert_compiles(f"-DKAON_URL={repository.as_uri()}")


if __name__ == "__main__":
    unittest.main()
