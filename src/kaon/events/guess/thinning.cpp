#include "kaon/events/guess/thinning.hpp"

#include "kaon/events/kinematics/square.hpp"

namespace kaon::detail::events {
namespace {

/// The floor of p, over its mean. It bounds the weight of a point whose guess is far too small.
constexpr double floor_share = 0.1;

}  // namespace

Thinning::Thinning(const WeightTotals& totals, double maximum, const PointCosts& costs, const PointDemand& demand,
                   double shortfall) {
  if (totals.nonzero == 0) return;
  // For each point drawn: how many have a weight above S, with the sum of their squares; and the sum of the others.
  double above = 0, squares_above = 0, sum_below = 0;
  const auto move_up = [&](int bin, double sign) {
    const double share = sign * totals.mean(static_cast<double>(totals.histogram[bin]));
    const double weight = totals.weight_at(bin + 0.5);
    above += share;
    squares_above += share * square(weight);
    sum_below -= share * weight;
  };
  for (int bin = 0; bin < weight_bins; ++bin) move_up(bin, 1);
  const double passing = above, squared_mean = square(sum_below);
  const double variance = std::max(squares_above - squared_mean, 1e-3 * squared_mean);
  const double common = costs.drawing + passing * costs.common;
  const double plain_work = demand.points() * (common + passing * costs.weighing);
  // The mean of (true over guess) among heavy points, if its logarithm is normal.
  const double mismatch = std::exp(square(std::log(shortfall) / 2.3));
  sum_below = 0;
  for (int bin = 0; totals.weight_at(bin) < maximum && bin < weight_bins; ++bin) {
    move_up(bin, -1);
    const double trial = totals.weight_at(bin + 1), surviving = above + (1 + floor_share) * sum_below / trial;
    const double thinned_variance = squares_above + mismatch * trial * sum_below - squared_mean;
    // The maximum of w / p starts to grow before S times the shortfall reaches that of w.
    const double growth = std::pow(1 + std::pow(trial * shortfall / maximum, 3), 1.0 / 3);
    const PointDemand thinned{demand.for_error * std::max(thinned_variance / variance, 1.0),
                              demand.for_events * growth};
    const double work = thinned.points() * (common + passing * costs.guessing + surviving * costs.weighing);
    if (plain_work - work <= saving) continue;
    saving = plain_work - work;
    ceiling = trial;
    least_survival = std::min(floor_share * surviving / passing, 1.0);
  }
}

}  // namespace kaon::detail::events
