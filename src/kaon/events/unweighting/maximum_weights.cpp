#include "kaon/events/unweighting/maximum_weights.hpp"

#include <cmath>

namespace kaon::detail::events {
namespace {

/// The largest weights seen serve as the maxima if they allow this efficiency, at no more than this many times the
/// points.
constexpr double ample_efficiency = 0.25;
constexpr double most_cost_of_covering = 1.5;

struct WeightTail {
  double maximum = 0;
  /// The mean of max(|w| - maximum, 0) over all points.
  double excess = 0;
  /// What fresh points would add to that.
  double unseen_excess = 0;
};

/// The lowest edge of a bin that at most `fraction` of the points lie above.
WeightTail tail_of(const WeightTotals& group, double fraction) {
  if (group.nonzero == 0) return {};
  double above = 0;
  double weight_above = 0;
  int edge = weight_bins;
  for (; edge > 1; --edge) {
    const auto count = static_cast<double>(group.histogram[edge - 1]);
    if (above + count > fraction * static_cast<double>(group.points) || above + count > 0.5 * group.nonzero) break;
    above += count;
    if (count > 0) weight_above += count * group.weight_at(edge - 0.5);
  }
  const double maximum = group.weight_at(edge);
  // Without any one of the points from the maximum up, the maximum would have been the next weight below it.
  int next = edge - 1;
  for (GlobalIndex passed = group.histogram[next]; passed < 2 && next > 0;) passed += group.histogram[--next];
  return {maximum, group.mean(weight_above - above * maximum),
          group.mean((above + 1) * (maximum - group.weight_at(next + 1)))};
}

}  // namespace

MaximumWeights::MaximumWeights(std::span<const WeightTotals> groups) {
  double magnitude = 0;
  for (const WeightTotals& group : groups) magnitude += group.mean(group.magnitude);
  double unseen_excess = 0;
  const auto place_at = [&](double fraction) {
    double total = 0;
    covered = magnitude;
    unseen_excess = 0;
    weights.clear();
    for (const WeightTotals& group : groups) {
      const WeightTail tail = tail_of(group, fraction);
      total += weights.emplace_back(tail.maximum);
      covered -= tail.excess;
      unseen_excess += tail.unseen_excess;
    }
    efficiency = total > 0 ? covered / total : 0;
  };
  place_at(0);
  const double covering_all = efficiency;
  for (double fraction = 4 * excess_share;; fraction *= 0.8) {
    place_at(fraction);
    // With few points, that estimate is large. They then are the very points of the events, and none are fresh.
    const double allowed = excess_share * magnitude;
    if (!(magnitude - covered > std::max(0.85 * allowed - unseen_excess, 0.4 * allowed))) break;
  }
  if (covering_all > ample_efficiency && most_cost_of_covering * covering_all > efficiency) place_at(0);
}

}  // namespace kaon::detail::events
