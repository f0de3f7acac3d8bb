#pragma once

// Adapts the sampling to the integrand: the multi-channel weights, and a grid like VEGAS's for each variable.
//
// A choice draws from the mixture g = sum of a_i g_i, and a point has the weight w = f / g. The variance is least if
// V_i = integral of g_i w^2 is the same for all i, and the update a_i <- a_i sqrt(V_i) leads there (Kleiss and Pittau,
// "Weight optimization in multichannel Monte Carlo", arXiv:hep-ph/9405257). The sum S_i of w^2 over the points that
// took alternative i estimates N a_i V_i, so that update is a_i <- sqrt(a_i S_i), normalised. Where alternatives
// overlap it is slow. Any power of V_i below 1 has the same fixed point and is stable, so the one here is 3/4:
// a_i <- (a_i S_i^3)^(1/4).
//
// VEGAS flattens the integrand along each variable with a piecewise constant density, by moving the edges of its bins
// (Lepage, "How vegas Works", vegas.readthedocs.io). Here the knots stay put and the density is piecewise linear. It is
// then a mixture of one triangle for each knot, so the same update adapts it.

#include <span>
#include <unordered_map>
#include <vector>

#include "kaon/events/adaptation/choice_kinds.hpp"

namespace kaon::detail::events {

/// Flat grids, and alternatives that are equally likely but for the channels' preferences.
std::vector<Probability> initial_probabilities(const Channels& channels);

/// As PhaseSpace::densities.
std::vector<double> densities_of(const Channels& channels, const std::vector<Probability>& probabilities);

/// One group's step towards the probabilities of least variance.
class AdaptationStep {
 public:
  /// For each alternative, `moments` has the sum of the weights of the points that took it, and then the sum of their
  /// squares. Twins pool theirs.
  AdaptationStep(const Channels& channels, const ChoiceKinds& kinds, std::span<const double> moments,
                 std::vector<Probability> probabilities);

  /// What grids of one variable should be, in the mean over all groups.
  struct Consensus {
    std::array<double, grid_intervals + 1> weighted_targets{};
    double points = 0;
  };
  using Consensuses = std::unordered_map<std::string_view, Consensus>;

  void add_to(Consensuses& consensuses) const;
  /// Once all groups were added. A grid that had few points follows the others of its variable.
  std::vector<Probability> probabilities(const Consensuses& consensuses) &&;

 private:
  const Channels& channels_;
  const ChoiceKinds& kinds_;
  std::vector<Probability> probabilities_;
  /// For each alternative, the probability that the points suggest.
  std::vector<double> targets_;
  /// For each choice, how many points of equal weight each alternative had in effect.
  std::vector<double> points_;
};

}  // namespace kaon::detail::events
