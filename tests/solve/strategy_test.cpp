// What `automatic` sees in a matrix, and what it then does.

#include <numeric>

#include "kaon/solve/automatic/inspection.hpp"
#include "kaon/solve/automatic/strategy.hpp"
#include "kaon/sparse/files.hpp"
#include "kaon/sparse/partition/graph_partition.hpp"
#include "support/solving.hpp"

namespace kaon::detail {
namespace {

using namespace test;

class SolveAutomatic : public Solving {
 protected:
  MatrixTraits traits_of(const PlainRows& rows) {
    return inspect(context, distribute(context, lopsided(context.communicator(), std::ssize(rows)), rows));
  }
};

TEST_F(SolveAutomatic, TellsRoundingFromAsymmetry) {
  PlainRows rows = plate(30);
  rows[5][6] *= 1 + 1e-14;
  EXPECT_TRUE(traits_of(rows).is_symmetric());
  rows[5][6] *= 1.01;
  EXPECT_FALSE(traits_of(rows).is_symmetric());
  EXPECT_TRUE(traits_of(rows).is_nearly_symmetric());
  EXPECT_FALSE(traits_of(windy_plate(30, 0.5)).is_nearly_symmetric());
}

TEST_F(SolveAutomatic, FindsBlocksOnlyWhereThereAreSome) {
  EXPECT_EQ(inspect(context, load_matrix(context, "elasticity:8")).block_size, 3);
  for (const char* name : {"poisson7:12", "poisson27:12", "aniso:12", "jump:12", "convection:12"}) {
    EXPECT_EQ(inspect(context, load_matrix(context, name)).block_size, 1) << name;
  }
}

TEST_F(SolveAutomatic, ChoosesByTheMatrix) {
  EXPECT_EQ(expect_solved(plate(10)).preconditioner, Preconditioner::direct);
  EXPECT_EQ(expect_solved(plate(60)).preconditioner, Preconditioner::amg);
  EXPECT_EQ(expect_solved(shifted(plate(60), 2)).preconditioner, Preconditioner::jacobi);
  EXPECT_TRUE(
      mentions(expect_solved(windy_plate(60, 0.9)),
               fmt::format("{}: the matrix is not symmetric", on_gpu ? "smoothed by Jacobi" : "incomplete LU(0)")));
  PlainRows pinned = plate(60, 0);
  for (int row = 0; row < 60; ++row) pinned[row] = {{row, 1}};
  const SolveResult result = expect_solved(pinned);
  EXPECT_EQ(result.preconditioner, Preconditioner::amg);
  EXPECT_LE(result.iterations, 20);
}

TEST_F(SolveAutomatic, PutsOffTriangularSolvesWhereTheyAreSlow) {
  MatrixTraits traits = traits_of(windy_plate(60, 0.9));
  traits.has_slow_sweeps = false;
  const std::vector<Attempt> attempts = plan_attempts(traits, {});
  traits.has_slow_sweeps = true;
  const std::vector<Attempt> on_device = plan_attempts(traits, {});
  EXPECT_EQ(on_device[0].name(), "gmres with multigrid smoothed by Jacobi");
  EXPECT_TRUE(std::ranges::equal(std::span(on_device).subspan(1), attempts));
}

TEST_F(SolveAutomatic, AZeroOnTheDiagonalIsSolvedOrNamed) {
  const PlainRows rows = {{{0, 2}, {2, 1}}, {{1, 2}, {2, 1}}, {{0, 1}, {1, 1}}};
  expect_solved(rows);
  for (const Preconditioner kind : {Preconditioner::jacobi, Preconditioner::ilu, Preconditioner::amg}) {
    options.preconditioner = kind;
    const SolveResult result = solve(rows, {1, 1, 1}).result;
    EXPECT_TRUE(result.converged() || mentions(result, "row 3")) << result.message;
    EXPECT_FALSE(result.converged() && kind == Preconditioner::jacobi);
  }
}

TEST_F(SolveAutomatic, OtherNeumannProblemsAreSolvedOrCalledInconsistent) {
  PlainRows two_parts = chain(100, 0);
  link(two_parts, 49, 50, -1);
  PlainRows with_ghost_points = plate(10, 0);
  for (auto& entry : with_ghost_points[0]) entry.second *= 2;
  std::vector<double> b(100, 1.0);
  std::fill(b.begin(), b.begin() + 50, -1);
  for (const Preconditioner preconditioner : {Preconditioner::automatic, Preconditioner::amg}) {
    options.preconditioner = preconditioner;
    for (const PlainRows& rows : {two_parts, with_ghost_points}) {
      expect_solved(rows);
      const SolveResult result = solve(rows, b).result;
      EXPECT_TRUE(!result.converged() && mentions(result, "inconsistent")) << result.message;
    }
  }
}

TEST_F(SolveAutomatic, MovesOnFromAMatrixThatProvesIndefinite) {
  // The first shows it at a glance, and the second only to multigrid.
  for (const double shift : {-0.5, -0.05}) {
    const SolveResult result = expect_solved(shifted(plate(60), shift));
    EXPECT_EQ(result.preconditioner, Preconditioner::direct);
    EXPECT_TRUE(mentions(result, "definite"));
  }
}

TEST_F(SolveAutomatic, MovesOnFromASlowMethodAndStaysThere) {
  // Each defeats the first choice: a vortex that of a CPU, and central differences that of a GPU.
  const Matrix matrix = on_gpu ? distribute(context, lopsided(context.communicator(), 40000), windy_plate(200, 3))
                               : load_matrix(context, "convection:56");
  const Vector b = make_vector(context, "kaon::test", matrix.row_partition(), 1);
  Solver solver(context, matrix);
  const SolveResult first = solver.solve(b, make_vector(context, "kaon::test", b.partition()));
  const SolveResult second = solver.solve(b, make_vector(context, "kaon::test", b.partition()));
  EXPECT_TRUE(first.converged() && second.converged());
  EXPECT_TRUE(mentions(first, "too slow"));
  EXPECT_EQ(first.preconditioner == Preconditioner::amg, !on_gpu);
  EXPECT_LT(second.iterations, first.iterations);
  EXPECT_EQ(second.notes, first.notes);
}

TEST_F(SolveAutomatic, RepartitioningKeepsTheCallersOrderAndRowNumbers) {
  const PlainRows ordered = plate(50);
  std::vector<int> place(2500);
  std::iota(place.begin(), place.end(), 0);
  std::shuffle(place.begin(), place.end(), std::mt19937(1));
  PlainRows rows(2500);
  for (int row = 0; row < 2500; ++row) {
    for (const auto& entry : ordered[row]) rows[place[row]][place[entry.first]] = entry.second;
  }
  options.repartition = true;
  const SolveResult result = expect_solved(rows);
  EXPECT_LE(result.iterations, 20);
  if (context.communicator().size() > 2) {
    EXPECT_EQ(mentions(result, "Repartitioned"), has_graph_partitioner());
  }
  options.method = Method::cg;
  rows[1233][1233] = -1;
  EXPECT_TRUE(mentions(solve(rows, random_values(2500, 1)).result, "row 1234 has -1"));
}

}  // namespace
}  // namespace kaon::detail
