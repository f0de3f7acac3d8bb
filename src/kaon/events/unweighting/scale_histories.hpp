#pragma once

#include "kaon/events/sampling/luminosity.hpp"
#include "kaon/events/scale_history.hpp"

namespace kaon::detail::events {

static_assert(ScaleHistory::most_factors > most_emissions);

/// The history of a point that has drawn `subprocess`, and whose matrix element goes with this power of alpha_s.
KOKKOS_INLINE_FUNCTION ScaleHistory history_of(const PointLuminosity& partons, const Luminosity& luminosity,
                                               int subprocess, const ClusteredPoint* clustered, int power) {
  const PartonPair& pair = luminosity.subprocesses[subprocess];
  ScaleHistory history{partons.renormalisation(), power};
  history.product = partons.of(subprocess) * std::pow(partons.alpha_s(), power);
  for (; clustered != nullptr && history.emissions < clustered->emissions; ++history.emissions)
    history.emission_scales[history.emissions] = clustered->emission_scales[history.emissions];
  history.hard_power = power > history.emissions ? power - history.emissions : 0;
  for (int leg = 0; leg < 2; ++leg) {
    if (pair.hadrons[leg] == 0) continue;
    const int beam = pair.is_mirrored ? 1 - leg : leg;
    int& count = history.parton_counts[beam];
    history.partons[beam][count++] = {pair.codes[leg], partons.x(leg), partons.factorisation(leg)};
    history.product /= partons.x(leg);
    for (; clustered != nullptr && count <= clustered->ratio_counts[leg]; ++count) {
      const DensityRatio& ratio = clustered->ratios[leg][count - 1];
      history.partons[beam][count] = {pair.code_of(ratio.flavour), partons.x(leg) * ratio.fraction_before, ratio.to};
    }
  }
  return history;
}

}  // namespace kaon::detail::events
