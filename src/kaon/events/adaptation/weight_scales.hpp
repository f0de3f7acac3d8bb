#pragma once

#include "kaon/events/sampling/weight_totals.hpp"

namespace kaon::detail::events {

/// The ratios that the groups' maximum weights should have, as adaptation finds them. A group's largest weights are far
/// too few for that. So a scale is the group's mean weight, times the spread of its weights relative to all groups'.
/// Both are averages over the rounds, and a group with few points keeps near the common spread.
class WeightScales {
 public:
  void add_round(std::span<const WeightTotals> groups);
  /// Zero for a group that has had no weight.
  std::vector<double> values() const;

 private:
  /// Sums over the rounds, in which the earlier ones fade.
  struct Group {
    double points = 0, magnitude = 0;
    /// How many events its points would make at its scale; and the same times the logarithm of its relative spread.
    double events = 0, log_spreads = 0;
  };

  std::vector<Group> groups_;
};

}  // namespace kaon::detail::events
