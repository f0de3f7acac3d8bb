#pragma once

// The maximum weight W_k by which each group's points are unweighted.
//
// The efficiency is sigma / (sum of W_k), so a few very large weights would ruin it. The maxima are therefore set below
// those, and a point with |w| > W_k becomes an overweight event. The excess, the sum of <max(|w| - W_k, 0)>_k, is held
// to a small share of the cross section. Its derivative by W_k is minus the fraction of the group's points above W_k.
// So for a given excess, the sum of the maxima is least if that fraction is the same in every group.
// Fresh points have a larger excess than those from which the maxima were found. Leaving out one at a time estimates
// it.
//
// If the same points are to become the events, a maximum must not follow its own group's largest weights. A group that
// had met one would draw more points and so dilute it, and its share of the events would be too low on average. The
// ratios of the maxima then come from earlier points, and only their common factor from these.

#include <span>
#include <vector>

#include "kaon/events/sampling/weight_totals.hpp"

namespace kaon::detail::events {

/// Unweighting may leave this share of the cross section in the excess of overweight events.
inline constexpr double excess_share = 1e-3;

struct MaximumWeights {
  /// The lowest maxima that keep the excess within its share; or the largest weights seen, if that costs little.
  explicit MaximumWeights(std::span<const WeightTotals> groups);
  /// The same in the ratios of `scales`.
  MaximumWeights(std::span<const WeightTotals> groups, std::span<const double> scales);

  /// One for each group.
  std::vector<double> weights;
  /// The cross section without the excess.
  double covered = 0;
  /// Events for each point drawn.
  double efficiency = 0;

 private:
  void place_at(std::span<const WeightTotals> groups, std::vector<double> maxima);
  /// Takes `covering`, which no weight exceeds, if that costs little.
  void prefer(const MaximumWeights& covering);
};

}  // namespace kaon::detail::events
