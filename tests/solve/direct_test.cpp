// The direct solver on matrices that are large enough for MUMPS, and how `automatic` weighs it.

#include "kaon/solve/factor/direct.hpp"

#include <numeric>

#include "kaon/solve/automatic/rounding_noise.hpp"
#include "kaon/solve/factor/mumps_library.hpp"
#include "kaon/solve/multigrid_preconditioner.hpp"
#include "kaon/sparse/files.hpp"
#include "support/solving.hpp"

namespace kaon::detail {
namespace {

using namespace test;

/// A plate of this side is too large to be left to Eigen.
constexpr int wide = 160;

/// Each point is linked to its 26 neighbours, so the matrix is singular.
PlainRows floating_cube(int side) {
  PlainRows rows(std::size_t{1} * side * side * side);
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int neighbour = 0; neighbour < 13; ++neighbour) {
      const int x = row % side + neighbour % 3 - 1, y = row / side % side + neighbour / 3 % 3 - 1;
      const int z = row / side / side + neighbour / 9 - 1;
      if (std::min({x, y, z}) >= 0 && std::max(x, y) < side) link(rows, row, x + side * (y + side * z), 1);
    }
  }
  return rows;
}

/// The square of the plate, with unknowns of random sign. Multigrid would need thousands of iterations.
PlainRows bending_plate(int side) {
  const PlainRows rows = plate(side);
  const std::vector<double> noise = random_values(rows.size(), 3);
  PlainRows square(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [middle, left] : rows[row]) {
      for (const auto& [column, right] : rows[middle])
        square[row][column] += left * right * std::copysign(1, noise[row] * noise[column]);
    }
  }
  return square;
}

/// The plate with a multiplier for the difference of every fourth pair of neighbours.
PlainRows constrained_plate(int side) {
  PlainRows rows = plate(side);
  for (int node = 0; node + 1 < side * side; node += 4) {
    rows[node][std::ssize(rows)] = 1;
    rows[node + 1][std::ssize(rows)] = -1;
    rows.push_back({{node, 1}, {node + 1, -1}});
  }
  return rows;
}

class SolveLargeDirect : public Solving {
 protected:
  SolveLargeDirect() { options.preconditioner = Preconditioner::direct; }

  Matrix shared_out(const PlainRows& rows) {
    return distribute(context, lopsided(context.communicator(), std::ssize(rows)), rows);
  }
};

TEST_F(SolveLargeDirect, TakesEveryKindOfRealMatrix) {
  EXPECT_EQ(load_mumps(context.communicator(), MumpsScalar::real).empty(), mumps_version() != nullptr);
  for (const PlainRows& rows : {plate(wide), scaled(plate(wide), -1e-30), shifted(plate(wide), -0.5),
                                windy_plate(wide, 3), constrained_plate(wide)}) {
    EXPECT_LE(expect_solved(rows).iterations, 2);
  }
}

TEST_F(SolveLargeDirect, SharesItsFactorsAmongRanks) {
  // There are entries enough for two ranks, and any others stand by.
  const PlainRows cube = floating_cube(21);
  PlainRows unsymmetric = shifted(cube, 1);
  for (int row = 1; row < std::ssize(cube); ++row) unsymmetric[row][row - 1] += 5;
  for (const PlainRows& rows : {shifted(cube, -3), unsymmetric, cube}) EXPECT_LE(expect_solved(rows).iterations, 2);
}

TEST_F(SolveLargeDirect, MatchesRowsToColumns) {
  // Each equation stands one place too early, so the diagonal is weak throughout.
  PlainRows rows = shifted(chain(40'000, 1), 1);
  std::rotate(rows.begin(), rows.begin() + 3, rows.end());
  EXPECT_LE(expect_solved(rows).iterations, 2);
}

TEST_F(SolveLargeDirect, DoesNotTakeSmallAsymmetricRowsForSymmetric) {
  PlainRows rows = constrained_plate(wide);
  for (std::size_t row = std::size_t{wide} * wide; row < rows.size(); ++row) {
    for (auto& entry : rows[row]) entry.second *= 1e-12;
    for (const auto& entry : rows[row]) rows[entry.first][static_cast<GlobalIndex>(row)] *= -1e-12;
  }
  EXPECT_LE(expect_solved(rows).iterations, 3);
}

TEST_F(SolveLargeDirect, SolvesASingularSystemOnlyIfItIsConsistent) {
  PlainRows two_parts = chain(40'000, 0);
  link(two_parts, 19'999, 20'000, -1);
  PlainRows with_empty_row = plate(wide);
  with_empty_row.emplace_back();
  PlainRows with_twin_rows = windy_plate(wide, 0.5);
  with_twin_rows[7] = with_twin_rows[8];
  for (const PlainRows& rows : {two_parts, with_empty_row, with_twin_rows}) {
    expect_solved(rows);
    std::vector<double> b(rows.size());
    b[7] = 1;
    b.back() = -1;
    const SolveResult result = solve(rows, b).result;
    EXPECT_TRUE(!result.converged() && mentions(result, "singular")) << result.message;
  }
}

TEST_F(SolveLargeDirect, GivesCgOnlyDefiniteFactors) {
  options.method = Method::cg;
  EXPECT_LE(expect_solved(plate(wide)).iterations, 2);
  const PlainRows indefinite = shifted(plate(wide), -0.01);
  EXPECT_EQ(solve(indefinite, random_values(indefinite.size(), 1)).result.reason, StopReason::not_positive_definite);
}

TEST_F(SolveLargeDirect, TakesNewValuesOfAnySymmetryOrPattern) {
  DirectSolver solver(context, shared_out(plate(wide)), {.may_be_definite = true});
  solver.factorise(HUGE_VAL);
  PlainRows linked = plate(wide);
  link(linked, 3, 20'000, 1);
  for (const PlainRows& rows : {shifted(plate(wide), 1), shifted(plate(wide), -0.5), windy_plate(wide, 0.5), linked}) {
    const Matrix matrix = shared_out(rows);
    solver.set_values(matrix);
    const std::vector<double> b = random_values(rows.size(), 2);
    const Vector x = make_vector(context, "kaon::test", matrix.row_partition());
    solver.apply(distribute(context, matrix.row_partition(), b), x);
    EXPECT_LE(relative_residual(rows, collect(context, x), b), 1e-8);
  }
}

TEST_F(SolveLargeDirect, KnowsItsCostBeforehand) {
  DirectSolver flat(context, shared_out(plate(wide)), {.may_be_definite = true});
  DirectSolver solid(context, load_matrix(context, "poisson7:30"), {.may_be_definite = true});
  EXPECT_TRUE(flat.is_quicker_than(0.15));
  EXPECT_FALSE(solid.is_quicker_than(0.15));
  EXPECT_THROW(solid.factorise(0.1), Unsuitable);
}

using SolveWeighing = Solving;

TEST_F(SolveWeighing, LeavesASlowIterationEarlyAndKeepsTheFactors) {
  std::vector<std::string> announced;
  options.announce = [&](const std::string& name) { announced.push_back(name); };
  const PlainRows rows = bending_plate(100);
  const Partition partition = lopsided(context.communicator(), std::ssize(rows));
  const Vector b = distribute(context, partition, multiply(rows, std::vector<double>(rows.size(), 1)));
  Solver solver(context, distribute(context, partition, rows), options);
  const SolveResult first = solver.solve(b, make_vector(context, "kaon::test", partition));
  EXPECT_TRUE(first.converged());
  EXPECT_EQ(announced, (std::vector<std::string>{"cg with multigrid", "gmres with a direct solve"}));
  // The faster the iterations are, the more of them it is worth trying.
  const bool has_few_cores = context.communicator().sum(backend::host_threads()) <= 2;
  EXPECT_LE(first.iterations, on_gpu ? 300 : has_few_cores ? 80 : 140);

  EXPECT_TRUE(solver.set_values(distribute(context, partition, scaled(rows, 2))));
  const SolveResult second = solver.solve(b, make_vector(context, "kaon::test", partition));
  EXPECT_TRUE(second.converged() && second.iterations <= 3);
  EXPECT_EQ(announced.size(), 2);
}

TEST_F(SolveWeighing, StaysWithAnIterationThatIsQuicker) {
  const Matrix matrix = load_matrix(context, "elasticity:20");
  const Vector b = make_vector(context, "kaon::test", matrix.row_partition(), 1);
  const SolveResult result = Solver(context, matrix).solve(b, make_vector(context, "kaon::test", b.partition()));
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.preconditioner, Preconditioner::amg);
}

TEST_F(SolveWeighing, TellsWhetherPrecisionHoldsACycleBack) {
  using Precision = MultigridPreconditioner::Precision;
  const Matrix matrix = load_matrix(context, "poisson7:24");
  SlicedMatrix product(context, matrix);
  const Vector b = make_vector(context, "kaon::test", matrix.row_partition(), 1);
  const auto noise_in = [&](Precision precision) {
    MultigridPreconditioner cycle(context, matrix, {}, precision);
    return rounding_noise(context, product, cycle, b);
  };
  const double in_single = noise_in(Precision::single_precision);
  EXPECT_GT(in_single, 1e-8);
  EXPECT_LT(in_single, 1e-4);
  EXPECT_LT(noise_in(Precision::double_precision), 1e-12);
}

}  // namespace
}  // namespace kaon::detail
