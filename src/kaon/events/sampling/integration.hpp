#pragma once

// Monte Carlo integration of all groups, in rounds.
//
// The integral is the sum of the groups' mean weights. point_shares.hpp says how many points each group gets.

#include "kaon/events/integrator.hpp"
#include "kaon/events/sampling/promising_points.hpp"
#include "kaon/events/unweighting/maximum_weights.hpp"

namespace kaon::detail::events {

struct Integration {
  Integral integral;
  /// The weights behind it.
  std::vector<WeightTotals> groups;
  MaximumWeights maxima{groups};
  /// By group, if its points are also the first of the events. Otherwise it is empty.
  std::vector<KnownPoints> known;
};

/// Adapts the integrands, and then integrates with fresh points, so that the estimate is unbiased. How many points it
/// takes follows from their weights alone, never from the wall time. Collective.
Integration integrate(Context& context, const RunSetup& setup, std::vector<Integrand>& integrands, PointBatch& batch,
                      const GeneratorMonitor& monitor);

}  // namespace kaon::detail::events
