#pragma once

// Chooses the ceiling S of an ElementGuess. A higher one saves matrix elements, but spreads the weights w / p, so that
// it takes more points to reach an error or to make an event. The histogram of the weights w tells what is cheapest.

#include "kaon/events/guess/element_guess.hpp"
#include "kaon/events/sampling/weight_totals.hpp"

namespace kaon::detail::events {

/// The work for a point, in operations of a matrix element. These are estimates from counts, never times, so that they
/// are the same in every run.
struct PointCosts {
  double drawing = 0;
  /// The others are for a point that passes the cuts: what it always needs, its guessed weight, and its true one.
  double common = 0;
  double guessing = 0;
  double weighing = 0;
};

/// The points that a group still needs, if none are thinned out. The same points serve both ends.
struct PointDemand {
  double for_error = 0;
  double for_events = 0;

  double points() const { return std::max(for_error, for_events); }
};

struct Thinning {
  /// `totals` are those of a round of adaptation, and `maximum` is their weight for unweighting. `shortfall` is as
  /// NetworkFit's.
  Thinning(const WeightTotals& totals, double maximum, const PointCosts& costs, const PointDemand& demand,
           double shortfall);

  /// As in ElementGuess. The ceiling is 0 if no guess pays.
  double ceiling = 0;
  double least_survival = 1;
  /// The work that it saves on the demand.
  double saving = 0;
};

}  // namespace kaon::detail::events
