#pragma once

#include <cmath>

#include "kaon/events/kinematics/lane_arithmetic.hpp"

namespace kaon::detail::events {

/// A real momentum, with the metric (+, -, -, -). Left uninitialised unless braces are given, since kernels keep arrays
/// of them. With a pack as `Real`, it is one momentum in each lane.
template <class Real>
struct FourMomentumOf {
  Real e, x, y, z;

  KAON_INLINE FourMomentumOf operator+(const FourMomentumOf& p) const { return {e + p.e, x + p.x, y + p.y, z + p.z}; }
  KAON_INLINE FourMomentumOf operator-(const FourMomentumOf& p) const { return {e - p.e, x - p.x, y - p.y, z - p.z}; }
  KAON_INLINE FourMomentumOf reversed() const { return {e, -x, -y, -z}; }

  KAON_INLINE Real dot_space(const FourMomentumOf& p) const { return x * p.x + y * p.y + z * p.z; }
  KAON_INLINE Real dot(const FourMomentumOf& p) const { return e * p.e - dot_space(p); }
  KAON_INLINE Real transverse() const { return square_root(x * x + y * y); }
  KAON_INLINE Real rapidity() const { return std::log(larger(e + z, 0) / larger(e - z, 0)) / 2; }

  /// From the rest frame of `system`, whose mass is given, to the frame in which it has that momentum.
  KAON_INLINE FourMomentumOf boosted(const FourMomentumOf& system, Real mass) const {
    const Real energy = (e * system.e + dot_space(system)) / mass;
    const Real share = (e + energy) / (system.e + mass);
    return {energy, x + share * system.x, y + share * system.y, z + share * system.z};
  }

  KAON_INLINE FourMomentumOf boosted_along_z(Real rapidity) const {
    const Real factor = std::exp(rapidity);
    const Real forward = (e + z) * factor;
    const Real backward = (e - z) / factor;
    return {(forward + backward) / 2, x, y, (forward - backward) / 2};
  }
};

using FourMomentum = FourMomentumOf<double>;

/// The momentum of either product of a decay at rest, sqrt(lambda(s, s_1, s_2) / 4 s), from the squared masses.
template <class Real>
KAON_INLINE Real decay_momentum(Real whole, Real first, Real second) {
  return root_or_zero((square(whole - first - second) - 4 * first * second) / (4 * whole));
}

}  // namespace kaon::detail::events
