#include "kaon/events/adaptation/adaptation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kaon::detail::events {
namespace {

/// The share of a choice that stays even, so that no region is starved by a sample that missed it.
constexpr double uniform_share = 0.04;
/// An update goes halfway if each alternative had this many points of equal weight, and further with more.
constexpr double points_for_trust = 2;
/// The other grids of its variable count as at most this many points of a grid's own.
constexpr double most_borrowed_points = 60;

/// A grid's knots at either end have half an interval.
double even_probability(const AdaptiveChoice& choice, int index) {
  if (!choice.is_grid) return 1.0 / choice.size;
  return (index == 0 || index == grid_intervals ? 0.5 : 1.0) / grid_intervals;
}

/// Normalises `shares`, and makes them the choice's probabilities.
void store(const AdaptiveChoice& choice, const std::vector<double>& shares, std::vector<Probability>& probabilities) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  double before = 0;
  for (int index = 0; index < choice.size; ++index) {
    probabilities[choice.first + index] = {shares[index] / total, before};
    before += shares[index] / total;
  }
}

/// Mixes each knot's density with its neighbours', which get `mixing` each.
void smooth(const AdaptiveChoice& grid, double mixing, std::vector<double>& shares) {
  const std::vector<double> rough = shares;
  const auto density = [&](int knot) {
    const int reflected = grid_intervals - std::abs(grid_intervals - std::abs(knot));
    return rough[reflected] / even_probability(grid, reflected);
  };
  for (int knot = 0; knot < grid.size; ++knot) {
    shares[knot] = even_probability(grid, knot) *
                   ((1 - 2 * mixing) * density(knot) + mixing * (density(knot - 1) + density(knot + 1)));
  }
}

}  // namespace

std::vector<Probability> initial_probabilities(const Channels& channels) {
  std::vector<Probability> probabilities(channels.alternatives());
  for (const AdaptiveChoice& choice : channels.choices) {
    std::vector<double> shares(choice.size);
    for (int index = 0; index < choice.size; ++index) {
      shares[index] = even_probability(choice, index) * channels.preferences[choice.first + index];
    }
    store(choice, shares, probabilities);
  }
  return probabilities;
}

std::vector<double> densities_of(const Channels& channels, const std::vector<Probability>& probabilities) {
  std::vector<double> densities;
  for (const AdaptiveChoice& choice : channels.choices) {
    for (int index = 0; index < choice.size; ++index)
      densities.push_back(probabilities[choice.first + index].value /
                          (choice.is_grid ? even_probability(choice, index) : 1));
  }
  return densities;
}

AdaptationStep::AdaptationStep(const Channels& channels, const ChoiceKinds& kinds, std::span<const double> moments,
                               std::vector<Probability> probabilities)
    : channels_(channels), kinds_(kinds), probabilities_(std::move(probabilities)), targets_(probabilities_.size()) {
  struct Pool {
    double weights = 0, squares = 0, members = 0;
  };
  std::vector<Pool> pools(targets_.size());
  for (std::size_t alternative = 0; alternative < pools.size(); ++alternative) {
    Pool& pool = pools[kinds.twin_of[alternative]];
    pool = {pool.weights + moments[2 * alternative], pool.squares + moments[2 * alternative + 1], pool.members + 1};
  }
  std::vector<double> best;
  for (const AdaptiveChoice& choice : channels.choices) {
    best.resize(choice.size);
    double weights = 0, squares = 0;
    for (int index = 0; index < choice.size; ++index) {
      const Pool& pool = pools[kinds.twin_of[choice.first + index]];
      weights += pool.weights / pool.members;
      squares += pool.squares / pool.members;
      const double own = pool.squares / pool.members;
      best[index] = std::sqrt(own * std::sqrt(probabilities_[choice.first + index].value * own));
    }
    // Few points, or a few that outweigh the rest, give a noisy target. It is then smoothed more, and trusted less.
    const double points = squares > 0 ? kinds.twins[points_.size()] * weights * weights / squares / choice.size : 0;
    points_.push_back(points);
    if (points == 0) continue;
    if (choice.is_grid) smooth(choice, 0.33 / (1 + points / 30), best);
    const double total = std::accumulate(best.begin(), best.end(), 0.0);
    for (int index = 0; index < choice.size; ++index) targets_[choice.first + index] = best[index] / total;
  }
}

void AdaptationStep::add_to(Consensuses& consensuses) const {
  for (std::size_t choice = 0; choice < points_.size(); ++choice) {
    if (!channels_.choices[choice].is_grid) continue;
    Consensus& consensus = consensuses[kinds_.variables[choice]];
    const double points = points_[choice] / kinds_.twins[choice];
    consensus.points += points;
    for (int knot = 0; knot <= grid_intervals; ++knot)
      consensus.weighted_targets[knot] += points * targets_[channels_.choices[choice].first + knot];
  }
}

std::vector<Probability> AdaptationStep::probabilities(const Consensuses& consensuses) && {
  std::vector<double> shares;
  for (std::size_t place = 0; place < points_.size(); ++place) {
    const AdaptiveChoice& choice = channels_.choices[place];
    const Consensus* consensus = choice.is_grid ? &consensuses.at(kinds_.variables[place]) : nullptr;
    const double others = consensus != nullptr ? consensus->points - points_[place] : 0;
    const double borrowed = std::clamp(others, 0.0, most_borrowed_points), points = points_[place] + borrowed;
    if (points == 0) continue;
    shares.resize(choice.size);
    for (int index = 0; index < choice.size; ++index) {
      double target = points_[place] * targets_[choice.first + index];
      if (borrowed > 0) target += borrowed * consensus->weighted_targets[index] / consensus->points;
      shares[index] = (1 - uniform_share) * target + uniform_share * points * even_probability(choice, index) +
                      points_for_trust * probabilities_[choice.first + index].value;
    }
    store(choice, shares, probabilities_);
  }
  return std::move(probabilities_);
}

}  // namespace kaon::detail::events
