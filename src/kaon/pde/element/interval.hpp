#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "kaon/core/views.hpp"

namespace kaon::detail {

struct Interval {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  Interval joined(const Interval& other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  double length() const { return high - low; }
  double magnitude() const { return std::max(-low, high); }
  /// Its length, but never so little that rounding would count as a variation.
  double scale() const { return std::max({high - low, 1e-8 * std::abs(high), 1e-300}); }
};

/// Over all ranks, of each of some components that come in turn. Collective.
std::vector<Interval> ranges_of(Context& context, const DeviceView<const double>& values, int components);

}  // namespace kaon::detail
