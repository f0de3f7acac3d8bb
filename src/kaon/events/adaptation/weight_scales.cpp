#include "kaon/events/adaptation/weight_scales.hpp"

namespace kaon::detail::events {
namespace {

constexpr double fading = 0.7;
/// The common spread counts as much as this many of a group's own events.
constexpr double events_for_trust = 20;

/// The weight beyond which the points have a tenth of their sum.
double tail_weight(const WeightTotals& group) {
  double above = 0, sum_above = 0;
  int edge = weight_bins;
  for (; edge > 0 && sum_above - above * group.weight_at(edge) < 0.1 * group.magnitude; --edge) {
    above += static_cast<double>(group.histogram[edge - 1]);
    sum_above += static_cast<double>(group.histogram[edge - 1]) * group.weight_at(edge - 0.5);
  }
  return group.weight_at(edge);
}

}  // namespace

void WeightScales::add_round(std::span<const WeightTotals> groups) {
  groups_.resize(groups.size());
  std::vector<Group> fresh;
  Group all;
  for (const WeightTotals& totals : groups) {
    Group& group = fresh.emplace_back(Group{static_cast<double>(totals.points), totals.magnitude});
    if (totals.nonzero == 0) continue;
    all.events += group.events = totals.magnitude / tail_weight(totals);
    all.log_spreads += group.log_spreads = group.events * std::log(group.points / group.events);
  }
  const double common = all.events > 0 ? all.log_spreads / all.events : 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const Group &before = groups_[index], &own = fresh[index];
    groups_[index] = {fading * before.points + own.points, fading * before.magnitude + own.magnitude,
                      fading * before.events + own.events,
                      fading * before.log_spreads + own.log_spreads - own.events * common};
  }
}

std::vector<double> WeightScales::values() const {
  std::vector<double> scales;
  for (const Group& group : groups_) {
    // Few points have probably missed the tail, and a scale that is too low costs more than one that is too high.
    const double caution = 1 + 5 / std::sqrt(group.events + 1);
    scales.push_back(caution * group.magnitude / group.points *
                     std::exp(group.log_spreads / (group.events + events_for_trust)));
  }
  return scales;
}

}  // namespace kaon::detail::events
