#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "kaon/core/index.hpp"
#include "kaon/events/integrator.hpp"

namespace kaon::detail::events {

/// The histogram of weights has bins of equal ratio, on either side of a typical weight.
inline constexpr int bins_in_octave = 32;
inline constexpr int octaves_below = 8;
inline constexpr int weight_bins = 32 * bins_in_octave;

/// What one group's points added up to, on all ranks.
struct WeightTotals {
  GlobalIndex points = 0;
  /// Those whose weight is not zero, and those whose weight is not finite and is left out.
  GlobalIndex nonzero = 0;
  GlobalIndex nonfinite = 0;
  /// The sums of the weights w, of their magnitudes, and of w^2.
  double sum = 0;
  double magnitude = 0;
  double squares = 0;
  /// The unit of weight in the histogram and the moments.
  double typical = 0;
  /// In adaptation, this and `nonzero` are estimates of what they would be without a first stage.
  std::vector<GlobalIndex> histogram;
  /// As AdaptationStep takes them.
  std::vector<double> moments;
  /// The points that survived the first stage, and have a weight.
  GlobalIndex weighed = 0;

  double mean(double total) const { return points > 0 ? total / static_cast<double>(points) : 0; }
  /// At the lower edge of a bin of the histogram.
  double weight_at(double bin) const { return typical * std::exp2(bin / bins_in_octave - octaves_below); }
  /// The standard deviation of one point's weight.
  double deviation() const;
};

/// The integral over some groups, and its statistical error.
struct Estimate {
  explicit Estimate(std::span<const WeightTotals> groups);

  double value = 0;
  double error = 0;
  /// The sum of the groups' standard deviations. With N points shared out at best, the error is this over sqrt(N).
  double deviation = 0;
  /// The integral of the weights' magnitudes.
  double magnitude = 0;
  GlobalIndex points = 0;
  GlobalIndex nonzero = 0;
  GlobalIndex nonfinite = 0;

  /// What a relative tolerance refers to. An interference may cancel to nothing, whose relative error never falls.
  double scale() const { return std::max(std::abs(value), magnitude / 10); }
};

/// The Integral as far as the totals give it, which leaves out its ending, its adaptation and its warnings.
Integral integral_of(std::span<const WeightTotals> groups);

}  // namespace kaon::detail::events
