"""Work that an mpi4py communicator shares out"""

import textwrap
import unittest

from harness import INPUTS
from support import PackageTest

# Rank 1 of 3 owns nothing.
SHARES = f"""
import gc
from mpi4py import MPI
comm, INPUTS = MPI.COMM_WORLD, {str(INPUTS)!r}
def excepthook(*error):
    sys.__excepthook__(*error)
    comm.Abort(1)
sys.excepthook = excepthook
def refusal(call):
    try:
        call()
    except (kaon.InputError, TypeError) as error:
        return str(error)
A, b = laplacian(16), noise(16**3)
own = [slice(0, 1000), slice(0, 0), slice(1000, None)][comm.rank]
def solves(matrix, part):
    x = np.concatenate(comm.allgather(part))
    return np.linalg.norm(matrix @ x - b) < 1e-8 * np.linalg.norm(b)
"""


class MpiTest(PackageTest):
    def on_three_ranks(self, code):
        result = self.python(SHARES + textwrap.dedent(code) + "print('done', end='')", ranks=3)
        self.assertEqual(result.stdout, "done" * 3)

    def test_solves(self):
        self.on_three_ranks("""
            assert solves(A, kaon.solve(A[own], b[own], comm=comm).x)
            assert solves((1 + 1j) * A, kaon.solve((1 + 1j) * A[own], b[own], comm=comm).x)
            copy = comm.Dup()
            solver = kaon.Solver(A[own], comm=copy, pc="amg", near_null_space=np.ones(16**3)[own])
            copy.Free()
            assert solver.set_values(2 * A[own]) and solves(2 * A, solver.solve(b[own]).x)
            assert comm.allreduce(b[own] @ solver.precondition(b[own])) > 0

            # Without a communicator a rank is on its own, and others need not take part.
            if comm.rank == 2:
                assert np.allclose(A @ kaon.solve(A, b).x, b, atol=1e-6)
            pair = comm.Split(comm.rank == 1)
            rows = slice(None) if comm.rank == 1 else own
            x = np.concatenate(pair.allgather(kaon.solve(A[rows], b[rows], comm=pair).x))
            assert np.allclose(A @ x, b, atol=1e-6)
        """)

    def test_one_ranks_mistake_is_raised_on_all(self):
        self.on_three_ranks("""
            last = comm.rank == 2
            assert "shape" in refusal(lambda: kaon.solve(A[own], b[own][last:], comm=comm))
            assert "finite" in refusal(lambda: kaon.solve(A[own] * (np.nan if last else 1), b[own], comm=comm))
            assert "same call" in refusal(lambda: kaon.solve(A[own] * (1j if last else 1), b[own], comm=comm))
            assert "same call" in refusal(lambda: kaon.Solver(A[own], comm=comm, pc="ilu" if last else "amg"))
            assert "same call" in refusal(lambda: kaon.pde("bratu", comm=comm, refine=comm.rank))
            assert "only its own" in refusal(lambda: kaon.solve(A, b, comm=comm))
            assert "null" in refusal(lambda: kaon.solve(A, b, comm=MPI.Intracomm()))
            assert solves(A, kaon.solve(A[own], b[own], comm=comm).x)
        """)

    def test_ranks_may_differ_in_their_indices(self):
        self.on_three_ranks("""
            rows = A[own]
            rows.indices = rows.indices.astype(["i4", ">i8", "u4"][comm.rank])
            assert solves(A, kaon.solve(rows, b[own], comm=comm).x)
            rows.indices = rows.indices.astype(float if comm.rank == 2 else int)
            assert "whole numbers" in refusal(lambda: kaon.solve(rows, b[own], comm=comm))
        """)

    def test_a_model_keeps_its_card(self):
        self.on_three_ranks("""
            import pathlib
            card = pathlib.Path(f"card{comm.rank}.dat")
            card.write_text(kaon.Model(parameters={"mt": 160}).card)
            model = kaon.Model(card=card)
            card.write_text(kaon.Model(parameters={"mt": 170 + comm.rank}).card)
            def events_of(model):
                return kaon.generate("e+ e- > t t~", model=model, sqrt_s=400, events=30, comm=comm).events
            assert np.all(events_of(model).mass[:, 2:] == 160)
            assert "same call" in refusal(lambda: events_of(kaon.Model(card=card)))
        """)

    def test_ranks_may_delete_in_different_orders_and_end_mpi_first(self):
        self.on_three_ranks("""
            solvers = [kaon.Solver(A[own], comm=comm, pc="direct") for _ in range(4)]
            for step in range(3):
                solvers[(step + comm.rank) % 3] = None
                gc.collect()
                assert solves(A, kaon.solve(A[own], b[own], comm=comm).x)
            alone = kaon.Solver(A, pc="direct")
            MPI.Finalize()
            assert "finalised" in refusal(lambda: alone.solve(b))
            del solvers, alone
        """)

    def test_an_interruption_of_one_rank_stops_all(self):
        self.on_three_ranks("""
            import _thread, threading
            line, rows = laplacian(300000, 1), slice(100000 * comm.rank, 100000 * (comm.rank + 1))
            solver = kaon.Solver(line[rows], comm=comm, method="cg", pc="none", max_iterations=10**9)
            for call in (
                lambda: solver.solve(noise(100000)),
                lambda: kaon.generate("e+ e- > mu+ mu- a", sqrt_s=250, rtol=1e-6, comm=comm),
            ):
                if comm.rank == 1:
                    threading.Timer(0.5, _thread.interrupt_main).start()
                try:
                    call()
                    comm.Abort(1)
                except KeyboardInterrupt:
                    assert kaon.info(comm=comm).ranks == 3
        """)

    def test_events_and_fields_are_shared_out(self):
        self.on_three_ranks("""
            shared, alone = (kaon.generate("e+ e- > z h", sqrt_s=250, events=3000, comm=c) for c in (comm, None))
            assert shared.cross_section_pb == alone.cross_section_pb
            found = np.concatenate(comm.allgather(shared.events.momenta[:, 2:3, 1].ravel()))
            assert np.array_equal(np.sort(found), np.sort(alone.events.momenta[:, 2, 1]))

            shared, alone = (kaon.pde(INPUTS + "/plate_heat.toml", comm=c) for c in (comm, None))
            assert comm.allreduce(len(shared.cells)) == len(alone.cells)
            u = np.concatenate(comm.allgather(shared.u[: len(shared.u) - len(shared.ghosts)]))
            assert np.allclose(np.sort(u), np.sort(alone.u))
        """)

    def test_kaon_may_start_mpi_before_mpi4py_or_without_it(self):
        self.assertEqual(self.python("print(kaon.solve([[2]], [1]).x, end='')", ranks=2).stdout, "[0.5]" * 2)
        code = "kaon.info()\nfrom mpi4py import MPI\nprint(kaon.info(comm=MPI.COMM_WORLD).ranks, end='')"
        self.assertEqual(self.python(code, ranks=2).stdout, "22")


if __name__ == "__main__":
    unittest.main()
