#pragma once

#include "kaon/events/kinematics/four_momentum.hpp"

namespace kaon::detail::events {

/// Boosts all `momenta` to the rest frame of the legs in `set`.
KAON_INLINE void to_rest_frame_of(std::uint32_t set, FourMomentum* momenta, int legs) {
  FourMomentum total{};
  for (int leg = 0; leg < legs; ++leg) {
    if (has_bit(set, leg)) total = total + momenta[leg];
  }
  const double mass = std::sqrt(total.dot(total));
  for (int leg = 0; leg < legs; ++leg) {
    // Rounding must not give a particle at rest a direction, along which its spin would be taken.
    momenta[leg] = set == 1U << leg ? FourMomentum{mass, 0, 0, 0} : momenta[leg].boosted(total.reversed(), mass);
  }
}

}  // namespace kaon::detail::events
