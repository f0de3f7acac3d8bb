#pragma once

// Importance sampling of one variable: maps from r in [0, 1] whose density follows a propagator. Each is the inverse of
// its density's integral, so the quantity on the right is linear in r:
//
//   Breit-Wigner  g(s) ~ 1 / ((s - M^2)^2 + M^2 Gamma^2)     atan((s - M^2) / (M Gamma))
//   no peak       g(s) ~ 1 / (s - origin)                    log(s - origin)
//   angle         g(v) ~ 1 / ((v + near) (2 - v + far))      log((v + near) / (2 - v + far))
//
// Each map goes both ways. `value` draws, and `locate` gives r and the density for a value that any channel drew.

#include "kaon/events/kinematics/four_momentum.hpp"
#include "kaon/events/phase_space/channels.hpp"

namespace kaon::detail::events {

/// The r that a map takes to some value, and the map's density there.
template <class Real>
struct Preimage {
  Real place, density;
};

/// A squared mass between two limits.
template <class Real>
struct MassRange {
  Real least, most, origin;

  /// Each lane has a MassTerm of its own.
  KAON_INLINE Real value(const Real& pole, const Real& pole_width, const Real& place) const {
    Real s{};
    if (!std::is_arithmetic_v<Real> || any_lane(pole_width == 0))
      s = origin + (least - origin) * exponential(place * logarithm((most - origin) / (least - origin)));
    if (any_lane(pole_width != 0)) {
      const Real start = (least - pole) / pole_width;
      const auto [cosine, sine] = cosine_and_sine(place * phase(pole, pole_width, most));
      s = pole_width != 0 ? pole + pole_width * (start * cosine + sine) / (cosine - start * sine) : s;
    }
    return clamped(s, least, most);
  }

  KAON_INLINE Preimage<Real> locate(const MassTerm& term, const Real& s) const {
    if (term.pole_width == 0) {
      const Real distance = larger(s, least) - origin, inverse_start = 1 / (least - origin);
      const Real density = 1 / (logarithm((most - origin) * inverse_start) * distance);
      return {logarithm(distance * inverse_start) * distance * density, density};
    }
    const Real pole = in_lanes<Real>(term.pole), pole_width = in_lanes<Real>(term.pole_width);
    const Real inverse_length = 1 / phase(pole, pole_width, most);
    return {phase(pole, pole_width, larger(s, least)) * inverse_length,
            pole_width * inverse_length / (square(s - pole) + square(pole_width))};
  }

  /// What atan((s - M^2) / (M Gamma)) has gained since `least`. Far from a narrow peak the two arctangents nearly
  /// cancel, so their difference is taken by the addition theorem.
  KAON_INLINE Real phase(const Real& pole, const Real& pole_width, const Real& s) const {
    return angle_of(square(pole_width) + (s - pole) * (least - pole), pole_width * (s - least));
  }
};

/// A polar angle as v = 1 - cos(theta), between two limits. The density has poles at v = -near and v = 2 + far.
template <class Real>
struct AngleRange {
  static constexpr double no_pole = 1e3;

  Real least{};
  Real most = in_lanes<Real>(2);
  Real near = in_lanes<Real>(no_pole);
  Real far = in_lanes<Real>(no_pole);

  KAON_INLINE MaskOf<Real> is_flat() const { return near == in_lanes<Real>(no_pole) && far == near; }
  /// (v + near) / (2 - v + far), over the same at `least`.
  KAON_INLINE Real growth(const Real& v) const {
    return (v + near) * (2 - least + far) / ((2 - v + far) * (least + near));
  }

  KAON_INLINE Real value(const Real& place) const {
    const Real drawn = (least + near) * exponential(place * logarithm(growth(most))), start = 2 - least + far;
    return is_flat() ? least + place * (most - least)
                     : clamped((drawn * (2 + far) - near * start) / (start + drawn), least, most);
  }

  /// `has_poles` is false if all lanes are known to be flat.
  KAON_INLINE Preimage<Real> locate(Real v, bool has_poles) const {
    v = clamped(v, least, most);
    if (!has_poles) {
      const Real density = 1 / (most - least);
      return {(v - least) * density, density};
    }
    const Real sides = (v + near) * (2 - v + far);
    const Real inverse = 1 / (logarithm(growth(most)) * sides);
    return {logarithm(growth(v)) * sides * inverse, (2 + near + far) * inverse};
  }
};

}  // namespace kaon::detail::events
