#pragma once

#include "kaon/amplitude/momenta.hpp"
#include "kaon/events/kinematics/four_momentum.hpp"

namespace kaon::detail::events {

KAON_INLINE FourMomentum load_momentum(const Momenta& momenta, LocalIndex slot, int leg) {
  return {momenta(slot, leg, 0), momenta(slot, leg, 1), momenta(slot, leg, 2), momenta(slot, leg, 3)};
}

KAON_INLINE void store_momentum(const Momenta& momenta, LocalIndex slot, int leg, const FourMomentum& p) {
  momenta(slot, leg, 0) = p.e;
  momenta(slot, leg, 1) = p.x;
  momenta(slot, leg, 2) = p.y;
  momenta(slot, leg, 3) = p.z;
}

}  // namespace kaon::detail::events
