"""pip builds a wheel, which passes the package's tests in an environment outside the checkout."""

import sys
import sysconfig
import unittest
import zipfile

from steps import SOURCE, PackageTest

TYPED_PROGRAM = """
import kaon
iterations: str = kaon.solve([[1.0]], [1.0]).iterations
"""


class WheelTest(PackageTest):
    def test_the_installed_wheel(self) -> None:
        # This Python has all that the build and the tests need, so nothing is downloaded.
        pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
        self.output_of(*pip, "wheel", "--no-deps", "--no-build-isolation", "--check-build-dependencies", SOURCE)
        (wheel,) = self.folder.glob("kaon-*.whl")
        with zipfile.ZipFile(wheel) as archive:
            self.assertEqual([name for name in archive.namelist() if not name.startswith(("kaon/", "kaon-"))], [])

        environment = self.folder / "environment"
        self.output_of(sys.executable, "-m", "venv", "--without-pip", environment)
        (packages,) = environment.glob("lib/python*/site-packages")
        (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        python = environment / "bin/python"
        self.output_of(python, "-m", "pip", "install", "--no-index", wheel)
        self.assertIn(str(packages), self.output_of(python, "-c", "import kaon; print(kaon._core.__file__)"))

        # The tutorials use every part of the package, several ranks included.
        for name in ("process", "solve", "tutorials"):
            self.output_of(python, SOURCE / f"tests/python/{name}_test.py")
        (self.folder / "history.csv").write_text("iteration,relative_residual\n0,1\n1,0.1\n")
        self.assertIn("history.png", self.output_of(environment / "bin/kaon-plot", "history.csv"))
        (self.folder / "typed.py").write_text(TYPED_PROGRAM)
        findings = self.output_of(python, "-c", "from mypy.api import run; print(run(['typed.py'])[0])")
        self.assertIn('expression has type "int"', findings)
        self.assertIn("Found 1 error", findings)


if __name__ == "__main__":
    unittest.main()
