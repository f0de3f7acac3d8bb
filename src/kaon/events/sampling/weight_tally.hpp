#pragma once

#include "kaon/core/exact_sum.hpp"
#include "kaon/events/sampling/point_batch.hpp"
#include "kaon/events/sampling/weight_totals.hpp"

namespace kaon::detail::events {

/// Adds up all groups' weights in integers, so that the totals do not depend on ranks, threads or batches.
class WeightTally {
 public:
  /// For each group, `typical` has a weight of the usual size, which sets the unit of the histogram and the moments,
  /// and `alternatives` the number of those whose moments adaptation needs, or 0.
  WeightTally(const std::vector<double>& typical, const std::vector<int>& alternatives);

  /// `points` were drawn for the batch, which holds those that passed the cuts. It does not wait for the device.
  void add(Context& context, int group, const PointBatch& batch, GlobalIndex points);
  /// The totals so far, but the moments of this round alone. It is one collective call.
  std::vector<WeightTotals> end_round(Context& context);
  /// Forgets all points so far.
  void restart(const std::vector<double>& typical);

  /// The moments would overflow with more.
  static constexpr GlobalIndex most_adapting_points = 1 << 22;

 private:
  struct Group {
    /// This rank's, in this round.
    GlobalIndex points = 0;
    /// Of all ranks and rounds.
    ExactSum sums[3];
    WeightTotals totals;
  };

  std::vector<Group> groups_;
  /// Where each group's counters start, and where the last one's end.
  std::vector<std::size_t> starts_{0};
  /// This rank's, in this round.
  DeviceView<std::int64_t> counters_;
  std::vector<std::int64_t> on_host_;
};

}  // namespace kaon::detail::events
