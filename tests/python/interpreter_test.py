"""Threads, signals, forks, and the ends of objects and of the interpreter"""

import textwrap
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from support import PackageTest, laplacian

import kaon

# Each of these would take minutes on a CPU, and several seconds on a GPU.
ENDLESS = """
import os, signal, threading, time
slow = laplacian(10**6, 1)
process = kaon.Process("g g > t t~ g g g g")
momenta = np.tile(process.random_momenta(1000), (500, 1, 1))
calls = [
    lambda: kaon.solve(slow, noise(10**6), method="cg", pc="none", max_iterations=10**9),
    lambda: process(momenta),
    lambda: kaon.generate("e+ e- > mu+ mu- a", sqrt_s=250, rtol=1e-6),
    lambda: kaon.generate("e+ e- > z h", sqrt_s=250, events=10**10, output="a.lhe.gz"),
    lambda: kaon.pde("advection", grid=(65, 65), end_time=1e6),
]
"""


class InterpreterTest(PackageTest):
    def test_any_thread_may_call_and_delete(self):
        matrix = laplacian(14)
        with ThreadPoolExecutor(4) as pool:
            solvers = list(pool.map(lambda factor: kaon.Solver(factor * matrix), range(1, 9)))
            results = list(pool.map(lambda solver: solver.solve(np.ones(14**3)).x, solvers))
            pool.submit(solvers.clear).result()
        for factor, x in enumerate(results, 1):
            self.assert_solves(factor * matrix, x, np.ones(14**3))

    def test_ctrl_c_stops_each_kind_of_work_and_the_next_call_works(self):
        """The timer is a Python thread, so it only fires if the call has released the interpreter's lock."""
        code = """
            for number, call in enumerate(calls):
                threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
                try:
                    call()
                    sys.exit(f"call {number} ended before it was interrupted")
                except KeyboardInterrupt:
                    print(kaon.solve([[2.0]], [1.0]).x)
        """
        self.assertEqual(self.python(ENDLESS + textwrap.dedent(code)).stdout, "[0.5]\n" * 5)
        self.assertEqual({path.name for path in self.folder.iterdir()} - {"a.lhe.gz"}, {"script.py"})

    def test_the_interpreter_may_end_during_a_call(self):
        code = "threading.Thread(target=calls[3], daemon=True).start()\ntime.sleep(0.7)\nsys.exit(7)"
        self.assertEqual(self.python(ENDLESS + code, status=7).stderr, "")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["script.py"])

    def test_objects_may_go_in_any_order_or_never(self):
        result = self.python("""
            import atexit, gc, itertools
            for order in itertools.permutations(range(3)):
                model = kaon.Model()
                objects = [model, kaon.Process("g g > t t~", model), kaon.Solver(laplacian(14), pc="direct")]
                momenta, x = objects[1].random_momenta(3), objects[2].solve(np.ones(14**3)).x
                call, inverse = objects[1].__call__, objects[2].aspreconditioner()
                del model
                for place in order:
                    objects[place] = None
                    gc.collect()
                assert call(momenta).all() and np.allclose(inverse @ np.ones(14**3), x)
            inverse.cycle = inverse
            sys.kept = call
            atexit.register(lambda: print(len(call(momenta))))
        """)
        self.assertEqual((result.stdout, result.stderr), ("3\n", ""))

    def test_child_processes(self):
        result = self.python("""
            import multiprocessing
            def half():
                try:
                    return kaon.solve([[2.0]], [1.0]).x[0]
                except kaon.InputError as error:
                    return "spawn" in str(error)
            if __name__ == "__main__":
                for method in ("fork", "fork", "spawn"):
                    with multiprocessing.get_context(method).Pool(1) as pool:
                        print(pool.apply(half))
                    solver = kaon.Solver([[1.0]])
        """)
        self.assertEqual(result.stdout.split(), ["0.5", "True", "0.5"])

    def test_info(self):
        self.assertEqual(kaon.info().version, kaon.__version__)
        self.assertEqual(kaon.info().backend, self.report("info")["backend"])


if __name__ == "__main__":
    unittest.main()
