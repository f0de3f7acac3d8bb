#include "kaon/events/sampling/point_shares.hpp"

#include <algorithm>

#include "kaon/events/kinematics/square.hpp"

namespace kaon::detail::events {
namespace {

/// A group whose deviation is more than this many times the expected one has found a new peak, and its share follows.
/// Otherwise all groups would have to draw points on its behalf. Chance seldom goes so far, so the bias stays small.
constexpr double most_unexpected_deviation = 8;

}  // namespace

PointShares::PointShares(std::span<const WeightTotals> earlier) {
  const double total = Estimate(earlier).deviation;
  for (const WeightTotals& group : earlier) {
    expected_deviations_.push_back(
        std::max(group.deviation(), even_share_of_integral * total / static_cast<double>(earlier.size())));
  }
}

std::vector<double> PointShares::for_error(std::span<const WeightTotals> groups, double error) const {
  std::vector<double> points = expected_deviations_;
  double common = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const double deviation = groups[group].deviation();
    points[group] = std::max(points[group], deviation / most_unexpected_deviation);
    if (deviation > 0) common += square(deviation / error) / points[group];
  }
  for (double& share : points) share *= common;
  return points;
}

}  // namespace kaon::detail::events
