#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <thread>

#include "bindings/c_status.hpp"
#include "kaon/core/communicator.hpp"
#include "support/staggered.hpp"

namespace kaon::detail {
namespace {

/// The rows of -u'' = 2 on a unit grid, counted from 1. Of several ranks, the first has none.
class BindingsCSolver : public testing::Test {
 protected:
  static constexpr int points = 3000;

  BindingsCSolver() {
    const int idle = ranks.size() > 1 ? 1 : 0;
    if (ranks.rank() >= idle) mine = even_share(points, ranks.rank() - idle, ranks.size() - idle);
    for (GlobalIndex row = mine.begin + 1; row <= mine.end; ++row) {
      for (const GlobalIndex column : {row + 1, row, row - 1}) {
        if (column < 1 || column > points) continue;
        columns.push_back(column);
        values.push_back(column == row ? 2 : -1);
      }
      offsets.push_back(static_cast<std::int32_t>(columns.size() + 1));
    }
    b.assign(mine.size(), 2);
    x.assign(mine.size(), 0);
    EXPECT_EQ(kaon_solver_create(&solver, MPI_COMM_WORLD), KAON_SUCCESS);
  }
  ~BindingsCSolver() override { EXPECT_EQ(kaon_solver_destroy(solver), KAON_SUCCESS); }

  int set_up() {
    return kaon_solver_set_up(solver, static_cast<int>(mine.size()), offsets.data(), columns.data(), values.data(), 1);
  }
  int solve() { return kaon_solver_solve(solver, b.data(), x.data(), &iterations, &residual); }
  bool is_last() const { return ranks.rank() + 1 == ranks.size(); }

  double largest_error(double conductivity) const {
    double largest = 0;
    for (std::size_t row = 0; row < x.size(); ++row) {
      const auto place = static_cast<double>(mine.begin + row + 1);
      largest = std::max(largest, std::abs(x[row] * conductivity / (place * (points + 1 - place)) - 1));
    }
    return ranks.max(largest);
  }

  Communicator ranks{MPI_COMM_WORLD};
  IndexRange mine;
  std::vector<std::int32_t> offsets{1};
  std::vector<std::int64_t> columns;
  std::vector<double> values, b, x;
  kaon_solver* solver = nullptr;
  std::int64_t iterations = 0;
  double residual = 0;
};

TEST_F(BindingsCSolver, SolvesAgainWithNewValues) {
  EXPECT_EQ(set_up(), KAON_SUCCESS);
  EXPECT_EQ(solve(), KAON_SUCCESS);
  EXPECT_STREQ(kaon_message(), "");
  EXPECT_TRUE(iterations > 0 && residual < 1e-8);
  EXPECT_LT(largest_error(1), 1e-6);
  for (double& value : values) value *= 5;
  EXPECT_EQ(kaon_solver_set_values(solver, values.data()), KAON_SUCCESS);
  std::fill(values.begin(), values.end(), 0);
  EXPECT_EQ(solve(), KAON_SUCCESS);
  EXPECT_LT(largest_error(5), 1e-6);
}

TEST_F(BindingsCSolver, TakesArraysOfComplexNumbers) {
  const std::complex<double> phase(0.6, 0.8);
  std::vector<std::complex<double>> entries, loads(b.begin(), b.end()), unknowns(x.size());
  for (const double value : values) entries.push_back(phase * value);
  const auto doubles = [](auto& numbers) { return reinterpret_cast<double*>(numbers.data()); };
  EXPECT_EQ(kaon_solver_set_up_complex(solver, static_cast<int>(mine.size()), offsets.data(), columns.data(),
                                       doubles(entries), 1),
            KAON_SUCCESS);
  EXPECT_TRUE(is_refused(solve(), "set up for complex numbers"));
  EXPECT_EQ(kaon_solver_solve_complex(solver, doubles(loads), doubles(unknowns), nullptr, nullptr), KAON_SUCCESS);
  std::ranges::transform(unknowns, x.begin(), [&](std::complex<double> value) { return (phase * value).real(); });
  EXPECT_LT(largest_error(1), 1e-6);
}

TEST_F(BindingsCSolver, EdgesAndInnerOptionsReachTheAuxiliarySpaces) {
  const test::EdgeGrid grid(8);
  const test::PlainRows rows = grid.rows([](double) { return 1; });
  mine = even_share(std::ssize(rows), ranks.rank(), ranks.size());
  offsets = {1}, columns = {}, values = {};
  std::vector<std::int64_t> ends;
  for (GlobalIndex row = mine.begin; row < mine.end; ++row) {
    for (const auto& [column, value] : rows[row]) columns.push_back(column + 1), values.push_back(value);
    offsets.push_back(static_cast<std::int32_t>(columns.size() + 1));
    for (const auto& [node, sign] : grid.gradient[row]) ends.push_back(node + 1);
  }
  std::vector<double> points;
  for (int node = 0; node < grid.nodes() && is_last(); ++node) {
    for (const auto& axis : grid.coordinates) points.push_back(axis[node]);
  }
  b.assign(mine.size(), 1), x.assign(mine.size(), 0);
  EXPECT_EQ(kaon_solver_set_coordinates(solver, static_cast<int>(points.size() / 3), 3, points.data()), KAON_SUCCESS);
  EXPECT_EQ(kaon_solver_set_option(solver, "gradients.pc", "direct"), KAON_SUCCESS);
  EXPECT_EQ(kaon_solver_set_edges(solver, static_cast<int>(mine.size()), ends.data(), 0), KAON_SUCCESS);
  EXPECT_TRUE(is_refused(set_up(), "outside the 512 that have coordinates"));
  EXPECT_EQ(kaon_solver_set_edges(solver, static_cast<int>(mine.size()), ends.data(), 1), KAON_SUCCESS);
  EXPECT_EQ(set_up(), KAON_SUCCESS);
  EXPECT_EQ(solve(), KAON_SUCCESS) << kaon_message();
  EXPECT_TRUE(iterations > 2 && iterations < 15) << iterations;
}

TEST_F(BindingsCSolver, HasTheVerdictOfKaonSolve) {
  // A penalty holds the last point at the value that it has anyway.
  if (is_last()) values[values.size() - 2] += 1e30, b.back() += 1e30 * points;
  EXPECT_EQ(set_up(), KAON_SUCCESS);
  EXPECT_EQ(solve(), KAON_SUCCESS);
  EXPECT_STREQ(kaon_warnings(), "");
  EXPECT_LT(largest_error(1), 1e-6);
  EXPECT_EQ(kaon_solver_set_option(solver, "rtol", "1e-20"), KAON_SUCCESS);
  for (double& load : b) load *= 0.1;
  EXPECT_EQ(solve(), KAON_SUCCESS);
  EXPECT_NE(std::string(kaon_warnings()).find("as good as rounding allows"), std::string::npos);
  EXPECT_LT(largest_error(10), 1e-10);
}

TEST_F(BindingsCSolver, OptionsCountAlsoAfterTheSetUp) {
  EXPECT_EQ(set_up(), KAON_SUCCESS);
  EXPECT_EQ(kaon_solver_set_option(solver, "pc", "jacobi"), KAON_SUCCESS);
  EXPECT_EQ(kaon_solver_set_option(solver, "max-iterations", "7"), KAON_SUCCESS);
  EXPECT_EQ(solve(), KAON_NOT_CONVERGED);
  EXPECT_STRNE(kaon_message(), "");
  EXPECT_TRUE(iterations == 7 && residual > 0.1);
  EXPECT_TRUE(is_refused(kaon_solver_set_option(solver, "tolerance", "1"), "the choices are method, pc, rtol"));
  EXPECT_TRUE(is_refused(kaon_solver_set_option(solver, "rtol", "small"), "must be a number"));
  EXPECT_TRUE(is_refused(kaon_solver_set_option(solver, "fill", "1.5"), "whole number"));
  if (ranks.size() == 1) return;
  EXPECT_TRUE(is_refused(kaon_solver_set_option(solver, "pc", is_last() ? "ilu" : "amg"), "the same option"));
}

TEST_F(BindingsCSolver, OneRanksMistakeIsEveryonesStatus) {
  EXPECT_TRUE(is_refused(solve(), "set it up first"));
  if (is_last()) columns.back() += 2;
  EXPECT_TRUE(is_refused(set_up(), "the column 3001 is outside 1 to 3000"));
  if (is_last()) columns.back() -= 2;
  EXPECT_EQ(set_up(), KAON_SUCCESS);
  EXPECT_TRUE(
      is_refused(kaon_solver_solve(solver, is_last() ? nullptr : b.data(), x.data(), nullptr, nullptr), "missing"));
  if (is_last()) values.back() = std::nan("");
  EXPECT_TRUE(is_refused(kaon_solver_set_values(solver, values.data()), "nan"));
  EXPECT_EQ(solve(), KAON_SUCCESS);
  EXPECT_LT(largest_error(1), 1e-6);
}

TEST_F(BindingsCSolver, CoordinatesMustFitTheRows) {
  std::vector<double> coordinates(mine.size());
  for (std::size_t index = 0; index < coordinates.size(); ++index) coordinates[index] = std::sin(mine.begin + index);
  const auto nodes = static_cast<int>(mine.size() / 2);
  EXPECT_TRUE(is_refused(kaon_solver_set_coordinates(solver, nodes, 1, coordinates.data()), "axes"));
  EXPECT_EQ(kaon_solver_set_coordinates(solver, nodes / 7, 2, coordinates.data()), KAON_SUCCESS);
  EXPECT_EQ(set_up(), KAON_BAD_INPUT);
  EXPECT_EQ(kaon_solver_set_coordinates(solver, nodes, 2, coordinates.data()), KAON_SUCCESS);
  EXPECT_EQ(set_up(), KAON_SUCCESS);
  EXPECT_EQ(solve(), KAON_SUCCESS);
  EXPECT_LT(largest_error(1), 1e-6);
  EXPECT_EQ(kaon_solver_set_option(solver, "block-size", "4"), KAON_SUCCESS);
  EXPECT_TRUE(is_refused(solve(), "the block size is 4, but the coordinates leave 2 rows"));
  EXPECT_EQ(kaon_solver_set_option(solver, "block-size", "2"), KAON_SUCCESS);
  EXPECT_EQ(solve(), KAON_SUCCESS);
  EXPECT_EQ(kaon_solver_set_near_null_space(solver, 2 * nodes, 1, coordinates.data()), KAON_SUCCESS);
  EXPECT_TRUE(is_refused(solve(), "not both"));
}

TEST(BindingsCBridge, HasMadGraphsTablesAndRefusesMistakes) {
  kaon_bridge* bridge = nullptr;
  EXPECT_TRUE(is_refused(kaon_bridge_create(&bridge, "g g > t x", nullptr, 0), "x"));
  EXPECT_TRUE(is_refused(kaon_bridge_sizes(bridge, nullptr, nullptr, nullptr), "null pointer"));
  EXPECT_TRUE(is_refused(kaon_bridge_create_in_model(&bridge, "g g > h", "hefty", 0, nullptr, 0), "no model 'hefty'"));
  ASSERT_EQ(kaon_bridge_create_in_model(&bridge, "u u > six g", "inputs/toy_model", 0, nullptr, 0), KAON_SUCCESS);
  std::vector<int> lines(8);
  EXPECT_EQ(kaon_bridge_flow(bridge, 1, lines.data()), KAON_SUCCESS);
  EXPECT_TRUE(lines[4] > 0 && lines[5] < 0);
  EXPECT_EQ(kaon_bridge_destroy(bridge), KAON_SUCCESS);
  ASSERT_EQ(kaon_bridge_create(&bridge, "g g > t t~ g", nullptr, KAON_KEEP_T_CHANNEL_WIDTHS), KAON_SUCCESS);
  std::vector<int> sizes(3);
  EXPECT_EQ(kaon_bridge_sizes(bridge, &sizes[0], &sizes[1], &sizes[2]), KAON_SUCCESS);
  EXPECT_EQ(sizes, (std::vector{5, 32, 6}));
  std::vector<int> helicities(5);
  EXPECT_EQ(kaon_bridge_helicity(bridge, 2, helicities.data()), KAON_SUCCESS);
  EXPECT_EQ(helicities, (std::vector{-1, -1, -1, 1, 1}));
  EXPECT_TRUE(is_refused(kaon_bridge_flow(bridge, 7, helicities.data()), "outside 1 to 6"));

  const auto evaluate = [&](int events) {
    double value = 0;
    return kaon_bridge_evaluate(bridge, events, nullptr, nullptr, nullptr, nullptr, &value, nullptr, nullptr);
  };
  EXPECT_EQ(evaluate(0), KAON_SUCCESS);
  EXPECT_TRUE(is_refused(evaluate(1), "momenta"));
  EXPECT_TRUE(is_refused(evaluate(-1), "number of events"));
  std::thread([&] { EXPECT_TRUE(is_refused(evaluate(0), "thread")); }).join();
  EXPECT_EQ(kaon_bridge_destroy(bridge), KAON_SUCCESS);
}

}  // namespace
}  // namespace kaon::detail
