#pragma once

// Monte Carlo integration of all groups, in rounds.
//
// With N_k points of weight w for group k, the integral is the sum of the groups' means <w>_k. Its variance is the sum
// of s_k^2 / N_k, where s_k is the standard deviation of one weight. For a given total N this is least if N_k goes with
// s_k, and then is (sum of s_k)^2 / N. G. P. Lepage, "How vegas Works" (vegas.readthedocs.io), shares points among
// strata by the same rule.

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
