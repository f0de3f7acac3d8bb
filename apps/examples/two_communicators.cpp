// A program that starts MPI and Kokkos itself, and solves two different systems at once on two halves of its ranks.
//
// Kaon has no global state. All that it needs is a Context, which duplicates the communicator that it is given.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <kaon/solve/solver.hpp>
#include <kaon/sparse/files.hpp>

namespace {

// What is made with a Context holds Kokkos views, so it must be gone before Kokkos ends.
bool solve_on(MPI_Comm ranks, const std::string& problem) {
  kaon::Context context(ranks);
  const kaon::Matrix matrix = kaon::load_matrix(context, problem);
  const kaon::Vector b = kaon::make_vector(context, "b", matrix.row_partition(), 1);
  const kaon::Vector x = kaon::make_vector(context, "x", matrix.row_partition());
  const kaon::SolveResult result = kaon::Solver(context, matrix).solve(b, x);
  if (context.communicator().is_root()) {
    fmt::print("{} on {} rank(s): {} with {}, {} iterations, residual {:.1e}\n", problem, context.communicator().size(),
               kaon::name_of(result.method), kaon::name_of(result.preconditioner), result.iterations,
               result.relative_residual);
  }
  return result.converged();
}

}  // namespace

int main(int argc, char** argv) {
  int thread_support = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  Kokkos::initialize(argc, argv);

  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);

  int solved = solve_on(half, rank % 2 == 0 ? "poisson7:24" : "convection:16") ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &solved, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);

  MPI_Comm_free(&half);
  Kokkos::finalize();
  MPI_Finalize();
  return solved == 1 ? 0 : 1;
}
