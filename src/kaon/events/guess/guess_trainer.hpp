#pragma once

#include <optional>

#include "kaon/events/guess/network_fit.hpp"
#include "kaon/events/sampling/integrand.hpp"

namespace kaon::detail::events {

/// Gives a guess to each group for which one would save far more work than its training takes, and improves it from
/// round to round of the adaptation. Each group is trained by one rank, on the points of all.
class GuessTrainer {
 public:
  GuessTrainer(Context& context, std::vector<Integrand>& integrands);

  /// After a group's batch is weighed. `points` is that group's share of the round, on all ranks.
  void take_samples(int group, const PointBatch& batch, GlobalIndex points);
  /// After a round. The guesses are set for the next one, or with `is_last` for the demands. Collective.
  void update(std::span<const WeightTotals> totals, std::span<const double> maxima,
              std::span<const PointDemand> demands, bool is_last);

 private:
  struct Group {
    /// From the last round: a weight of the usual size, which is 0 if no samples are wanted; and the share of the
    /// points that had one.
    double typical = 0, weighted_share = 0;
    TrainingSamples fresh;
    /// The same on all ranks.
    double sample_count = 0, passes = 0, due_passes = 0, shortfall = 0;
    std::vector<float> parameters;
    /// Only on the rank that trains it.
    TrainingSamples samples;
    std::optional<NetworkFit> fit;
  };

  void collect_samples(int group);
  void train(std::vector<int> groups);

  Context& context_;
  std::vector<Integrand>& integrands_;
  std::vector<Group> groups_;
};

}  // namespace kaon::detail::events
