#pragma once

// How much a matrix element magnifies errors in its momenta, and how large those errors are. Both work on one event or
// on a pack of them, on the host or the device.

#include <cfloat>

#include "kaon/amplitude/machine/instruction.hpp"
#include "kaon/amplitude/model/process.hpp"
#include "kaon/core/math/pack_functions.hpp"

namespace kaon::detail::amplitude {

/// Momenta that were computed in double precision have a smaller kinematic error than this.
inline constexpr double least_kinematic_error = 2e-14;
inline constexpr double least_sensitivity_to_repair = 30;
inline constexpr double least_sensitivity_to_redo = 1e5;

template <class Real>
KAON_INLINE Real larger_of(const Real& one, const Real& other) {
  return choose(other > one, other, one);
}

/// A process's masses, in a form that kernels can take. In its functions, p(leg, mu) gives a component of a physical
/// momentum.
struct ExternalLegs {
  explicit ExternalLegs(const Process& process) : count(process.legs()), incoming(process.incoming()) {
    for (int leg = 0; leg < count; ++leg) masses[leg] = process.particle(leg).mass;
  }

  /// About how much a matrix element magnifies relative errors that leave the mass shells or break conservation: the
  /// largest ratio of two energies, or of their product to the two momenta's invariant.
  template <class Real, class MomentumOf>
  KAON_INLINE Real sensitivity(const MomentumOf& p) const {
    Real highest = p(0, 0), lowest = highest, largest = splat<Real>(1);
    for (int first = 1; first < count; ++first) {
      highest = larger_of(highest, p(first, 0));
      lowest = -larger_of(-lowest, -p(first, 0));
      for (int second = 0; second < first; ++second) {
        const Real energies = p(first, 0) * p(second, 0);
        Real invariant =
            energies - p(first, 1) * p(second, 1) - p(first, 2) * p(second, 2) - p(first, 3) * p(second, 3);
        // A massive particle that is hardly deflected gives off a nearly real photon or gluon.
        if (second < incoming && first >= incoming && masses[first] == masses[second]) {
          invariant = absolute(invariant - masses[first] * masses[first]);
        }
        largest = larger_of(largest, energies / larger_of(invariant, DBL_EPSILON * DBL_EPSILON * energies));
      }
    }
    return larger_of(largest, highest / lowest);
  }

  /// The largest relative error by which the momenta are off shell or unconserved.
  template <class Real, class MomentumOf>
  KAON_INLINE Real kinematic_error(const MomentumOf& p) const {
    Real largest{}, energy{}, imbalance[4] = {};
    for (int leg = 0; leg < count; ++leg) {
      const Real on_shell =
          masses[leg] * masses[leg] + p(leg, 1) * p(leg, 1) + p(leg, 2) * p(leg, 2) + p(leg, 3) * p(leg, 3);
      largest = larger_of(largest, absolute(on_shell / (p(leg, 0) * absolute(p(leg, 0))) - 1));
      for (int mu = 0; mu < 4; ++mu) imbalance[mu] += leg < incoming ? p(leg, mu) : -p(leg, mu);
      energy += p(leg, 0) / 2;
    }
    Real excess{};
    for (const Real& component : imbalance) excess = larger_of(excess, absolute(component));
    return larger_of(largest, excess / energy);
  }

  /// For one event, as [leg][E, px, py, pz].
  double sensitivity(const double* momenta) const {
    return sensitivity<double>([&](int leg, int mu) { return momenta[4 * leg + mu]; });
  }
  double kinematic_error(const double* momenta) const {
    return kinematic_error<double>([&](int leg, int mu) { return momenta[4 * leg + mu]; });
  }

  int count;
  int incoming;
  double masses[most_legs] = {};
};

}  // namespace kaon::detail::amplitude
