#pragma once

#include "kaon/events/kinematics/four_momentum.hpp"
#include "kaon/events/phase_space/channels.hpp"

namespace kaon::detail::events {

/// The outgoing momenta are in the partons' centre-of-mass frame, which has `rapidity` in that of the beams.
struct PhaseSpacePoint {
  FourMomentum momenta[most_outgoing];
  double s;
  double rapidity;
};

/// A group's channels in device memory.
struct PhaseSpace {
  const ChannelNode* nodes = nullptr;
  int node_count = 0;
  const Split* splits = nullptr;
  const MassTerm* terms = nullptr;
  const Probability* probabilities = nullptr;
  /// Beside the probabilities: the same values, but for a grid's knots its density there. The second is rounded.
  const double* densities = nullptr;
  const float* rough_densities = nullptr;
  Beams beams;
  int incoming = 0;
  int outgoing = 0;
  /// Squared.
  double masses[most_legs] = {};

  template <class Real>
  KAON_INLINE FourMomentumOf<Real> incoming_momentum(int leg, const Real& s) const {
    if (incoming == 1) return {square_root(s), Real{}, Real{}, Real{}};
    const Real momentum = decay_momentum(s, in_lanes<Real>(masses[0]), in_lanes<Real>(masses[1]));
    return {square_root(momentum * momentum + masses[leg]), Real{}, Real{}, leg == 0 ? momentum : -momentum};
  }

  /// The second beam, or for a decay any direction.
  template <class Real>
  KAON_INLINE FourMomentumOf<Real> axis(const Real& s) const {
    if (incoming == 2) return incoming_momentum(1, s);
    return {in_lanes<Real>(1), Real{}, Real{}, in_lanes<Real>(-1)};
  }

  /// The partons' rapidity can reach this, and with one hadron it must.
  template <class Real>
  KAON_INLINE Real largest_rapidity(const Real& s) const {
    return logarithm(in_lanes<Real>(beams.s) / s) / 2;
  }
};

}  // namespace kaon::detail::events
