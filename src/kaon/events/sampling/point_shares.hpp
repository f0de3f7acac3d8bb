#pragma once

// How many points each group needs for the integral's error.
//
// With N_k points whose weights have the standard deviation s_k, the variance is the sum of s_k^2 / N_k. For a given
// total, that is least if N_k goes with s_k (G. P. Lepage, "How vegas Works", vegas.readthedocs.io). But s_k must not
// come from the very points that are averaged. A group that had met a large weight would get more points and dilute
// it, while one that had not would stay too low. Over a hundred groups, that bias is as large as the error.
//
// So N_k = c d_k, where d_k is the deviation that earlier points led us to expect. Only the common factor comes from
// the integral's own points: c = (sum of s_k^2 / d_k) / error^2.

#include <span>
#include <vector>

#include "kaon/events/sampling/weight_totals.hpp"

namespace kaon::detail::events {

/// The share of the integral's points that all groups get evenly, in case one has missed its peak so far.
inline constexpr double even_share_of_integral = 0.05;

class PointShares {
 public:
  /// From points that do not count in the integral.
  explicit PointShares(std::span<const WeightTotals> earlier = {});

  /// Each group's points, with those that it has, for the sum of the groups' means to have this error.
  std::vector<double> for_error(std::span<const WeightTotals> groups, double error) const;

 private:
  std::vector<double> expected_deviations_;
};

}  // namespace kaon::detail::events
