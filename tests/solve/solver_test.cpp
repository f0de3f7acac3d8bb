#include "kaon/solve/solver.hpp"

#include "support/errors.hpp"
#include "support/solving.hpp"

namespace kaon::detail {
namespace {

using namespace test;

class Solve : public Solving, public testing::WithParamInterface<std::tuple<Method, Preconditioner>> {
 protected:
  Solve() { std::tie(options.method, options.preconditioner) = GetParam(); }

  PlainRows definite = test::random_definite(300, 3, 300, 1);
  std::vector<double> rhs = test::random_values(300, 2);
};

TEST_P(Solve, ReportsTheTrueResidual) {
  const Solved outcome = solve(definite, rhs);
  EXPECT_TRUE(outcome.result.converged());
  EXPECT_LE(outcome.result.relative_residual, 1e-8);
  EXPECT_NEAR(outcome.result.relative_residual, relative_residual(definite, outcome.x, rhs), 1e-12);
  EXPECT_EQ(std::ssize(outcome.result.history), outcome.result.iterations + 1);
  EXPECT_EQ(outcome.result.history.back(), outcome.result.relative_residual);
}

TEST_P(Solve, TakesAsManyIterationsAsThereAreEigenvalues) {
  const Solved outcome = solve({{{0, 2}, {1, -1}}, {{0, -1}, {1, 2}, {2, -1}}, {{1, -1}, {2, 2}}}, {1, 0, 0});
  EXPECT_EQ(outcome.result.iterations, 3);
  EXPECT_NEAR(outcome.x[2], 0.25, 1e-14);
}

TEST_P(Solve, ZeroRightHandSidesAndExactGuessesNeedNoIteration) {
  const Solved zero = solve(definite, std::vector<double>(300, 0.0), rhs);
  EXPECT_TRUE(zero.result.converged());
  EXPECT_EQ(zero.result.relative_residual, 0);
  EXPECT_EQ(zero.x, std::vector<double>(300, 0.0));
  const Solved exact = solve(definite, test::multiply(definite, rhs), rhs);
  EXPECT_TRUE(exact.result.converged());
  EXPECT_EQ(exact.result.iterations + zero.result.iterations, 0);
  EXPECT_TRUE(solve({}, {}).result.converged());
}

TEST_P(Solve, MayOverwriteItsRightHandSide) {
  const PlainRows rows = shifted(definite, 100);
  const Partition partition = lopsided(context.communicator(), 300);
  const Vector both = distribute(context, partition, rhs);
  EXPECT_TRUE(Solver(context, distribute(context, partition, rows), options).solve(both, both).converged());
  EXPECT_LE(relative_residual(rows, collect(context, both), rhs), 1.01e-8);
}

TEST_P(Solve, DoesNotDependOnUnits) {
  const auto iterations = static_cast<double>(solve(definite, rhs).result.iterations);
  for (const auto& units : {std::pair(1e60, 1e-60), std::pair(1e-60, 1e60), std::pair(1.0, 1e-200)}) {
    PlainRows rows = definite;
    std::vector<double> b = rhs;
    for (int row = 0; row < 300; ++row) {
      for (auto& entry : rows[row]) entry.second *= units.first;
      b[row] *= units.second;
    }
    const Solved outcome = solve(rows, b);
    EXPECT_LE(relative_residual(rows, outcome.x, b), 1e-8);
    EXPECT_NEAR(static_cast<double>(outcome.result.iterations), iterations, 2);
  }
}

TEST_P(Solve, RestartsWhenTheRecurrenceHasDrifted) {
  // A huge guess leaves rounding errors in the residual that the recurrence never sees.
  std::vector<double> guess = test::random_values(300, 3);
  for (double& value : guess) value *= 1e11;
  const Solved outcome = solve(definite, rhs, guess);
  EXPECT_TRUE(outcome.result.converged());
  EXPECT_GT(outcome.result.restarts, 0);
  EXPECT_LE(relative_residual(definite, outcome.x, rhs), 1e-8);
}

TEST_P(Solve, SaysWhenRoundingForbidsTheTolerance) {
  options.relative_tolerance = 1e-19;
  const SolveResult result = solve(definite, rhs).result;
  EXPECT_TRUE(result.converged() && mentions(result, "as good as rounding allows")) << result.message;
  EXPECT_LT(result.estimated_error.value_or(1), 1e-11);
  EXPECT_LT(result.relative_residual, 1e-11);
  EXPECT_LT(result.iterations, 2000);
}

TEST_P(Solve, CopesWithAStiffInclusion) {
  PlainRows rows = chain(60, 1);
  for (int row = 20; row < 40; ++row) {
    for (const int end : {row, row + 1}) {
      rows[end][end] += 1e8;
      rows[end][2 * row + 1 - end] -= 1e8;
    }
  }
  const auto [result, x] = solve(rows, std::vector<double>(60, 1.0));
  EXPECT_TRUE(result.converged() && mentions(result, "as good as rounding allows")) << result.message;
  // Each link carries the loads of all nodes beyond it.
  double exact = 60;
  for (int row = 0; row < 59; ++row) exact += (59 - row) / (row >= 20 && row < 40 ? 1e8 + 1 : 1);
  EXPECT_NEAR(x.back() / exact, 1, 1e-5);
  EXPECT_LT(result.relative_residual, 1e-2);
}

TEST_P(Solve, SaysWhenTheMatrixIsNotPositiveDefinite) {
  const SolveResult indefinite = solve({{{0, 1}, {1, 2}}, {{0, 2}, {1, 1}}}, {1, 0}).result;
  EXPECT_EQ(indefinite.reason, StopReason::not_positive_definite);
  EXPECT_TRUE(std::isfinite(indefinite.relative_residual));
  const SolveResult saddle = solve({{{0, 2}, {2, 1}}, {{1, 2}, {2, 1}}, {{0, 1}, {1, 1}}}, {1, 1, 1}).result;
  EXPECT_EQ(saddle.reason, StopReason::not_positive_definite);
  EXPECT_EQ(saddle.message.find("row 3") != std::string::npos, options.preconditioner == Preconditioner::jacobi);
}

TEST_P(Solve, SolvesASingularSystemOnlyIfItIsConsistent) {
  const PlainRows neumann = chain(40, 0);
  EXPECT_TRUE(solve(neumann, test::multiply(neumann, test::random_values(40, 4))).result.converged());
  const SolveResult result = solve(neumann, test::random_values(40, 4)).result;
  EXPECT_EQ(result.reason, StopReason::inconsistent);
  EXPECT_NE(result.message.find("no solution"), std::string::npos);
}

TEST_P(Solve, BlamesAsymmetryForAFailure) {
  PlainRows rows = chain(100, 1);
  for (int row = 1; row < 100; ++row) rows[row][row - 1] = -1.9, rows[row - 1][row] = 0.9;
  const SolveResult result = solve(rows, std::vector<double>(100, 1.0)).result;
  EXPECT_FALSE(result.converged());
  EXPECT_NE(result.message.find("not symmetric"), std::string::npos);
}

TEST_P(Solve, HonoursTheIterationLimitAndTheAbsoluteTolerance) {
  options.max_iterations = 3;
  const SolveResult limited = solve(definite, rhs).result;
  EXPECT_EQ(limited.reason, StopReason::max_iterations);
  EXPECT_EQ(limited.iterations, 3);
  options.absolute_tolerance = 1e3;
  EXPECT_TRUE(solve(definite, rhs).result.converged());
}

/// What Kokkos Tools sees. Its callbacks take no argument to keep this in.
struct ToolRecord {
  int allocations = 0;
  std::vector<std::string> kernels;
} tool_record;

TEST_P(Solve, IterationsCopyNoVectorAllocateNothingAndAreLabelled) {
  std::vector<double> copied;
  std::vector<int> allocations;
  options.monitor = [&](std::int64_t, double) {
    const auto& costs = context.profile().costs();
    copied.push_back(costs.at("kaon::copy::to_host").bytes + costs.at("kaon::copy::to_device").bytes);
    allocations.push_back(tool_record.allocations);
  };
  namespace tools = Kokkos::Tools::Experimental;
  const auto record_kernel = [](const char* label, std::uint32_t, std::uint64_t*) {
    tool_record.kernels.emplace_back(label);
  };
  tool_record = {};
  tools::set_begin_parallel_for_callback(record_kernel);
  tools::set_begin_parallel_reduce_callback(record_kernel);
  // Kokkos itself reports an allocation of no bytes for each team launch on CUDA.
  tools::set_allocate_data_callback([](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t bytes) {
    tool_record.allocations += bytes > 0 ? 1 : 0;
  });
  const bool converged = solve(definite, rhs).result.converged();
  tools::set_begin_parallel_for_callback(nullptr);
  tools::set_begin_parallel_reduce_callback(nullptr);
  tools::set_allocate_data_callback(nullptr);

  ASSERT_TRUE(converged && copied.size() > 20);
  EXPECT_GT(allocations[0], 0);
  EXPECT_EQ(allocations[20], allocations[0]);
  EXPECT_LE(copied[20] - copied[0], 20 * 100);
  EXPECT_GT(tool_record.kernels.size(), 40U);
  for (const std::string& label : tool_record.kernels)
    EXPECT_TRUE(label.starts_with("kaon::") || label.starts_with("Kokkos::")) << label;
}

INSTANTIATE_TEST_SUITE_P(Solve, Solve,
                         testing::Combine(testing::Values(Method::cg, Method::pipelined_cg),
                                          testing::Values(Preconditioner::none, Preconditioner::jacobi)));

TEST(SolveContexts, TwoSolversCoexistOnTheHostProgramsCommunicators) {
  const Communicator world(MPI_COMM_WORLD);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, 0, &half);
  Context context(half);
  MPI_Comm_free(&half);
  const int size = 50 + 30 * (world.rank() % 2);
  const Partition partition = Partition::even(context.communicator(), size);
  const PlainRows systems[] = {chain(size, 1), test::random_definite(size, 2, 9, 5)};
  Solver solvers[] = {{context, test::distribute(context, partition, systems[0])},
                      {context, test::distribute(context, partition, systems[1])}};
  for (unsigned turn = 0; turn < 4; ++turn) {
    const std::vector<double> b = test::random_values(size, turn);
    const Vector x = make_vector(context, "kaon::test::x", partition);
    EXPECT_TRUE(solvers[turn % 2].solve(test::distribute(context, partition, b), x).converged());
    EXPECT_LE(relative_residual(systems[turn % 2], test::collect(context, x), b), 1e-8);
  }
  const Vector short_vector = make_vector(context, "kaon::test", Partition::even(context.communicator(), 7));
  EXPECT_REFUSED(solvers[0].solve(short_vector, short_vector), "length 7");
}

}  // namespace
}  // namespace kaon::detail
