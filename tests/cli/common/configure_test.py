"""The configure step's advice when Kokkos does not suit."""

import os
import subprocess
import tempfile
import unittest

from harness import INPUTS, KaonTest


class ConfigureTest(KaonTest):
    def kokkos(self, name, devices):
        (self.folder / name).mkdir(parents=True)
        config = f"add_library(Kokkos::kokkos INTERFACE IMPORTED)\nset(Kokkos_DEVICES {devices})\n"
        return self.write(f"{name}/KokkosConfig.cmake", config).parent

    def error_for(self, backend, *options):
        command = [os.environ.get("KAON_CMAKE", "cmake"), "-S", INPUTS.parent, "-B", tempfile.mkdtemp(dir=self.folder)]
        command += [f"-DKAON_BACKEND={backend}", *options]
        search = {"KAON_CACHE": str(self.folder / "cache"), "CMAKE_PREFIX_PATH": "", "Kokkos_ROOT": ""}
        result = subprocess.run(command, capture_output=True, text=True, env=os.environ | search)
        self.assertNotEqual(result.returncode, 0)
        return " ".join(result.stderr.split())

    def test_a_kokkos_without_the_back_end(self):
        message = self.error_for("cuda", f"-DKokkos_DIR={self.kokkos('cpu', 'SERIAL')}")
        self.assertIn("has only SERIAL", message)
        self.assertIn("-DKokkos_ENABLE_CUDA=ON", message)

    def test_a_cpu_back_end_refuses_a_kokkos_for_a_gpu(self):
        for backend, gpu in [("openmp", "CUDA"), ("serial", "HIP"), ("openmp", "SYCL")]:
            message = self.error_for(backend, f"-DKokkos_DIR={self.kokkos(gpu, f'{backend.upper()} {gpu}')}")
            # scripts/build knows by the first words that it should make a Kokkos.
            self.assertRegex(message, f"but the Kokkos in .* is built for a GPU. Choose -DKAON_BACKEND={gpu.lower()}")

    def test_the_cached_kokkos_comes_after_a_named_one_and_before_the_systems(self):
        (self.kokkos("cache/kokkos-openmp", "CACHED") / "complete").touch()
        other = self.kokkos("other", "OTHER")
        self.assertIn("has only CACHED", self.error_for("openmp", f"-DCMAKE_INSTALL_PREFIX={other}"))
        self.assertIn("has only OTHER", self.error_for("openmp", f"-DCMAKE_PREFIX_PATH={other}"))

    def test_an_unknown_back_end(self):
        self.assertIn("openmp, serial, cuda, hip, sycl", self.error_for("metal"))


if __name__ == "__main__":
    unittest.main()
