// Multigrid's shortcuts: each must save what it promises, and change nothing else.

#include "kaon/solve/amg/level_matrix.hpp"
#include "kaon/solve/amg/level_scales.hpp"
#include "kaon/solve/amg/multigrid.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/files.hpp"
#include "support/solving.hpp"

namespace kaon::detail {
namespace {

using namespace test;

class SolveMultigridCost : public Solving {
 protected:
  SolveMultigridCost() { options.preconditioner = Preconditioner::amg; }

  std::int64_t collective_calls() const { return context.communicator().traffic().reductions; }

  SolveResult solve_for_ones(Solver& solver, const Partition& rows) {
    return solver.solve(make_vector(context, "kaon::test", rows, 1), make_vector(context, "kaon::test", rows));
  }
};

TEST_F(SolveMultigridCost, ALevelTakesSixCollectiveCalls) {
  const Matrix matrix = load_matrix(context, "aniso:40");
  const std::int64_t before = collective_calls();
  SolveResult result;
  make_multigrid(context, matrix)->describe(result);
  ASSERT_GE(result.levels.size(), 3);
  // The others are for the finest scales, the summary and seven Lanczos steps.
  EXPECT_LE(collective_calls() - before, 6 * (std::ssize(result.levels) - 1) + 9);
}

TEST_F(SolveMultigridCost, AnIterationOnSmallSharesTakesOneAndKnowsItsResidual) {
  const Matrix matrix = load_matrix(context, "jump:24");
  Solver solver(context, matrix, options);
  const std::int64_t before = collective_calls();
  const SolveResult whole = solve_for_ones(solver, matrix.row_partition());
  ASSERT_TRUE(whole.converged());
  EXPECT_LE(collective_calls() - before, whole.iterations + 12);

  // The last entry of a history is a recomputed residual.
  options.max_iterations = 5;
  Solver stopped(context, matrix, options);
  EXPECT_NEAR(solve_for_ones(stopped, matrix.row_partition()).history.at(5) / whole.history.at(5), 1,
              on_gpu ? 0.5 : 1e-6);
}

TEST_F(SolveMultigridCost, ACubicLatticeGetsLargerAggregatesAndAPlaneDoesNot) {
  const Matrix cube = load_matrix(context, "poisson7:48");
  Solver solver(context, cube, options);
  const SolveResult solid = solve_for_ones(solver, cube.row_partition());
  EXPECT_LE(solid.iterations, 15);
  if (!on_gpu && context.communicator().size() <= 4) {
    EXPECT_LT(4 * solid.levels[1].entries, solid.levels[0].entries);
  }
  const SolveResult plane = expect_solved(plate(200));
  EXPECT_GT(8 * plane.levels[1].rows, plane.levels[0].rows);
}

TEST_F(SolveMultigridCost, SixteenBitValuesKeepTheRowSums) {
  const Matrix matrix = load_matrix(context, "jump:12");
  const amg::LevelScales scales = amg::finest_scales(context, matrix);
  ASSERT_TRUE(scales.is_m_matrix);
  amg::LevelMatrix<float> level(context, "kaon::test", matrix,
                                make_slice_pattern(context, matrix, SliceSearch::thorough));
  level.set_bfloat16_values(matrix, scales.factors);
  // In the scaled variables, the constant vector is one over the factors.
  const std::vector<double> factors = download(context, scales.factors.owned());
  std::vector<float> constant(factors.size());
  std::ranges::transform(factors, constant.begin(), [](double factor) { return static_cast<float>(1 / factor); });
  const FieldOf<float> x = level.make_operand(), product("kaon::test", matrix.row_partition());
  copy_to_device(context, x.owned_to_write(), view_of(constant));
  level.multiply(x, product);
  const Vector ones = make_vector(context, "kaon::test", matrix.row_partition(), 1);
  const std::vector<double> sums = download(context, kaon::multiply(context, matrix, ones).owned());
  const std::vector<float> found = download(context, product.owned());
  for (std::size_t row = 0; row < found.size(); ++row)
    EXPECT_NEAR(found[row], factors[row] * sums[row], 1e-6 / factors[row]) << row;
}

TEST_F(SolveMultigridCost, OnlyAnMMatrixGetsThem) {
  const auto is_m_matrix = [&](const PlainRows& rows) {
    const Partition partition = Partition::even(context.communicator(), std::ssize(rows));
    return amg::finest_scales(context, distribute(context, partition, rows)).is_m_matrix;
  };
  EXPECT_TRUE(is_m_matrix({{{0, 2}, {1, -2}}, {{0, -2}, {1, 3}}}));
  EXPECT_TRUE(is_m_matrix({{{0, -2}, {1, 1}}, {{0, 1}, {1, -3}}}));
  EXPECT_FALSE(is_m_matrix({{{0, 2}, {1, 1}}, {{0, 1}, {1, 3}}}));
  EXPECT_FALSE(is_m_matrix({{{0, 1}, {1, -2}}, {{0, -2}, {1, 9}}}));
}

}  // namespace
}  // namespace kaon::detail
