#include "kaon/events/sampling/weight_totals.hpp"

#include "kaon/events/unweighting/maximum_weights.hpp"

#include <algorithm>
#include <cmath>

namespace kaon::detail::events {

double WeightTotals::deviation() const { return std::sqrt(std::max(mean(squares) - mean(sum) * mean(sum), 0.0)); }

Estimate::Estimate(std::span<const WeightTotals> groups) {
  for (const WeightTotals& group : groups) {
    value += group.mean(group.sum);
    error += group.mean(group.deviation() * group.deviation());
    magnitude += group.mean(group.magnitude);
    deviation += group.deviation();
    points += group.points;
    nonzero += group.nonzero;
    nonfinite += group.nonfinite;
  }
  error = std::sqrt(error);
}

Integral integral_of(std::span<const WeightTotals> groups) {
  const Estimate whole(groups);
  Integral integral{.value = whole.value,
                    .error = whole.error,
                    .points = whole.points,
                    .nonfinite = whole.nonfinite,
                    .efficiency = MaximumWeights(groups).efficiency};
  for (const WeightTotals& group : groups) {
    const Estimate part({&group, 1});
    integral.groups.push_back({part.value, part.error});
  }
  return integral;
}

}  // namespace kaon::detail::events
