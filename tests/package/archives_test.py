"""The program in each of CPack's archives runs."""

import shutil
import unittest
from pathlib import Path

from steps import BUILD, CMAKE, PackageTest


class ArchivesTest(PackageTest):
    def pack(self, generator: str, suffix: str) -> Path:
        self.output_of(CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", ".")
        (archive,) = self.folder.glob(f"kaon-*{suffix}")
        return archive

    def test_the_tarball(self) -> None:
        archive = self.pack("TGZ", ".tar.gz")
        self.output_of(CMAKE, "-E", "tar", "xf", archive)
        self.assert_runs_from(self.folder / archive.name.removesuffix(".tar.gz"))

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this system makes no Debian packages")
    def test_the_debian_package(self) -> None:
        archive = self.pack("DEB", ".deb")
        self.assertIn("libstdc++6", self.output_of("dpkg-deb", "--field", archive, "Depends"))
        self.output_of("dpkg-deb", "--extract", archive, "root")
        self.assert_runs_from(self.folder / "root/usr")


if __name__ == "__main__":
    unittest.main()
