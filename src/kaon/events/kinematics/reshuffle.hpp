#pragma once

// Gives particles other masses, or their system another energy, by scaling all their momenta alike in its rest frame.
// For fixed directions and ratios of the n momenta k_i, phase space has the density
//
//   (sum of |k_i|)^(2n - 3) (product of |k_i| / E_i) / (sum of |k_i|^2 / E_i).
//
// Source: Kleiss, Stirling and Ellis's RAMBO, for massive particles.

#include "kaon/events/kinematics/four_momentum.hpp"

namespace kaon::detail::events {

KOKKOS_INLINE_FUNCTION double scaling_density(int count, const FourMomentum* momenta) {
  double sum = 0, product = 1, slope = 0;
  for (int index = 0; index < count; ++index) {
    const FourMomentum& p = momenta[index];
    const double length = std::sqrt(p.dot_space(p));
    sum += length;
    product *= length / p.e;
    slope += length * length / p.e;
  }
  return std::pow(sum, 2.0 * count - 3) * product / slope;
}

/// Returns the factor by which the phase space grows, which is zero if the masses do not fit.
KOKKOS_INLINE_FUNCTION double reshuffle(int count, FourMomentum* momenta, const double* masses, double energy) {
  double at_rest = 0, lengths = 0;
  for (int index = 0; index < count; ++index) {
    at_rest += masses[index];
    lengths += std::sqrt(momenta[index].dot_space(momenta[index]));
  }
  if (!(at_rest < energy && lengths > 0)) return 0;
  const double before = scaling_density(count, momenta);
  // The energy is convex in the factor, so Newton's method comes down to it from that for massless particles.
  double factor = energy / lengths;
  for (double excess = energy; excess > 1e-14 * energy;) {
    double slope = 0;
    excess = -energy;
    for (int index = 0; index < count; ++index) {
      const double squared = momenta[index].dot_space(momenta[index]);
      momenta[index].e = std::sqrt(square(factor) * squared + square(masses[index]));
      excess += momenta[index].e;
      slope += factor * squared / momenta[index].e;
    }
    if (excess > 1e-14 * energy) factor -= excess / slope;
  }
  for (FourMomentum* p = momenta; p < momenta + count; ++p) *p = {p->e, factor * p->x, factor * p->y, factor * p->z};
  return scaling_density(count, momenta) / before;
}

/// A part of a system of this `mass`, once the system's momentum has changed.
KAON_INLINE FourMomentum carried_along(const FourMomentum& part, const FourMomentum& before, const FourMomentum& after,
                                       double mass) {
  return part.boosted(before.reversed(), mass).boosted(after, mass);
}

}  // namespace kaon::detail::events
