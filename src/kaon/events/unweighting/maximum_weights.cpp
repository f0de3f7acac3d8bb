#include "kaon/events/unweighting/maximum_weights.hpp"

#include <cmath>
#include <numeric>

namespace kaon::detail::events {
namespace {

/// The largest weights seen serve as the maxima if they allow this efficiency, at no more than this many times the
/// points.
constexpr double ample_efficiency = 0.25;
constexpr double most_cost_of_covering = 1.5;

/// The share of the allowed excess that is aimed at, since a sample scatters about that.
constexpr double aimed_share = 0.85;

struct WeightTail {
  double maximum = 0;
  /// What fresh points would add to its excess.
  double unseen_excess = 0;
};

/// The mean of max(|w| - maximum, 0) over all points.
double excess_of(const WeightTotals& group, double maximum) {
  if (group.nonzero == 0) return 0;
  double sum = 0;
  for (int bin = weight_bins - 1; bin >= 0; --bin) {
    if (group.histogram[bin] == 0) continue;
    const double beyond = group.weight_at(bin + 0.5) - maximum;
    if (beyond <= 0) break;
    sum += static_cast<double>(group.histogram[bin]) * beyond;
  }
  return group.mean(sum);
}

/// The lowest edge of a bin that at most `fraction` of the points lie above.
WeightTail tail_of(const WeightTotals& group, double fraction) {
  if (group.nonzero == 0) return {};
  double above = 0;
  int edge = weight_bins;
  for (; edge > 1; --edge) {
    const auto count = static_cast<double>(group.histogram[edge - 1]);
    if (above + count > fraction * static_cast<double>(group.points) || above + count > 0.5 * group.nonzero) break;
    above += count;
  }
  // Without any one of the points from the maximum up, the maximum would have been the next weight below it.
  int next = edge - 1;
  for (GlobalIndex passed = group.histogram[next]; passed < 2 && next > 0;) passed += group.histogram[--next];
  return {group.weight_at(edge), group.mean((above + 1) * (group.weight_at(edge) - group.weight_at(next + 1)))};
}

}  // namespace

void MaximumWeights::place_at(std::span<const WeightTotals> groups, std::vector<double> maxima) {
  weights = std::move(maxima);
  covered = 0;
  for (std::size_t index = 0; index < groups.size(); ++index)
    covered += groups[index].mean(groups[index].magnitude) - excess_of(groups[index], weights[index]);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  efficiency = total > 0 ? covered / total : 0;
}

void MaximumWeights::prefer(const MaximumWeights& covering) {
  if (covering.efficiency > ample_efficiency && most_cost_of_covering * covering.efficiency > efficiency)
    *this = covering;
}

MaximumWeights::MaximumWeights(std::span<const WeightTotals> groups) {
  // Returns the unseen excess.
  const auto place_below = [&](double fraction) {
    std::vector<double> maxima;
    double unseen = 0;
    for (const WeightTotals& group : groups) {
      const WeightTail tail = tail_of(group, fraction);
      maxima.push_back(tail.maximum);
      unseen += tail.unseen_excess;
    }
    place_at(groups, std::move(maxima));
    return unseen;
  };
  place_below(0);
  const MaximumWeights covering = *this;
  for (double fraction = 4 * excess_share;; fraction *= 0.8) {
    const double unseen = place_below(fraction);
    if (!(covering.covered - covered > std::max(aimed_share * excess_share * covering.covered - unseen, 0.0))) break;
  }
  prefer(covering);
}

MaximumWeights::MaximumWeights(std::span<const WeightTotals> groups, std::span<const double> scales) {
  double factor = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (scales[index] > 0) factor = std::max(factor, tail_of(groups[index], 0).maximum / scales[index]);
  }
  const auto place_with = [&](double common) {
    std::vector<double> maxima;
    // A group without a scale may have had its first weight since.
    for (const double scale : scales)
      maxima.push_back(scale > 0 ? common * scale : tail_of(groups[maxima.size()], 0).maximum);
    place_at(groups, std::move(maxima));
  };
  place_with(factor);
  const MaximumWeights covering = *this;
  // A search by halving steps in the factor's logarithm.
  for (int halvings = 0; halvings < 11; ++halvings) {
    const double step = std::exp2(std::ldexp(8, -halvings));
    place_with(factor / step);
    if (covered >= (1 - aimed_share * excess_share) * covering.covered) factor /= step;
  }
  place_with(factor);
  prefer(covering);
}

}  // namespace kaon::detail::events
