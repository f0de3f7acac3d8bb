#include "kaon/events/sampling/point_shares.hpp"

#include <gtest/gtest.h>

namespace kaon::detail::events {
namespace {

std::vector<WeightTotals> with_deviations(const std::vector<double>& deviations) {
  std::vector<WeightTotals> groups;
  groups.reserve(deviations.size());
  for (const double deviation : deviations) groups.push_back({.points = 1, .squares = deviation * deviation});
  return groups;
}

TEST(EventsPointShares, ALargeWeightRaisesAllGroupsAlike) {
  const PointShares shares(with_deviations({1, 2}));
  const std::vector<double> expected = shares.for_error(with_deviations({1, 2}), 0.1);
  EXPECT_NEAR(expected[0], 300, 1e-9);
  EXPECT_NEAR(expected[1], 600, 1e-9);
  const std::vector<double> points = shares.for_error(with_deviations({5, 2}), 0.1);
  EXPECT_NEAR(points[1] / points[0], 2, 1e-12);
  EXPECT_NEAR(25 / points[0] + 4 / points[1], 0.01, 1e-12);
}

TEST(EventsPointShares, AGroupThatFindsANewPeakDrawsThePointsItself) {
  const std::vector<double> points = PointShares(with_deviations({0, 1})).for_error(with_deviations({100, 1}), 1);
  EXPECT_NEAR(1e4 / points[0] + 1 / points[1], 1, 1e-12);
  // The least possible is 101^2, and the expected ratio would take forty times that.
  EXPECT_LT(points[0] + points[1], 1.1 * 101 * 101);
}

TEST(EventsPointShares, EqualWeightsNeedNoPoints) {
  const std::vector<WeightTotals> groups = with_deviations({0, 0});
  EXPECT_EQ(PointShares(groups).for_error(groups, 0.1), std::vector<double>(2));
}

}  // namespace
}  // namespace kaon::detail::events
