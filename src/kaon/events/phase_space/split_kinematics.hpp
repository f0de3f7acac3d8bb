#pragma once

// The kinematics of one split, which drawing a point and finding its density share. A split of the squared mass s into
// two parts with the momentum p, in their common rest frame, has the phase space
//
//   dPhi_2 = p / (16 pi^2 sqrt(s)) dv dphi,  with  v = 1 - cos(theta).
//
// The angle is measured from a reference vector. The second part's product with that vector is linear in v, and so are
// the quantities whose poles matter: the momentum transfer t, or the part's energy.

#include "kaon/events/phase_space/maps.hpp"
#include "kaon/events/phase_space/phase_space.hpp"

namespace kaon::detail::events {

/// The squared masses of a split's particles together, and of its two parts.
template <class Real>
struct SplitMasses {
  Real whole, first, second;
};

/// The angle between the second part and a reference vector, in the rest frame of the whole.
template <class Real>
struct SplitAngle {
  AngleRange<Real> range;
  /// The length of either part's momentum.
  Real momentum{};
  /// The product of the second part and the reference is `product` + `slope` v.
  Real product{}, slope{}, inverse_slope{};
  /// For a spacelike split, -t is `least_transfer` + 2 `slope` v.
  Real least_transfer{};
};

/// In place of a part's side, for the partons' squared energy.
inline constexpr int whole_of_split = 2;

KAON_INLINE const MassMap& mass_map_of(const Split& split, int side) {
  return side == whole_of_split ? split.energy : split.parts[side].mass;
}

/// A split for each lane of `Real`. If all lanes have the same one, `Splits` is 1, and conditions on it are branches.
template <class Real, int Splits>
class SplitKinematics {
 public:
  using Flag = std::conditional_t<Splits == 1, bool, MaskOf<Real>>;

  KAON_INLINE SplitKinematics(const PhaseSpace& space, const Split* const* splits, bool is_root)
      : space_(space),
        splits_(splits),
        is_root_(is_root),
        is_spacelike_(flag([](const Split& split) { return split.is_spacelike; })) {}

  /// The lanes in which no range so far was empty. The results of the others have no meaning.
  KAON_INLINE MaskOf<Real> is_open() const { return openness_ > 0; }
  KAON_INLINE Flag is_spacelike() const { return is_spacelike_; }
  /// A timelike split below the root refers to the partons' total momentum, so that its angle sets the parts' energies.
  /// The others refer to the axis.
  KAON_INLINE Flag refers_to_total() const { return is_root_ ? Flag{} : Flag(!is_spacelike_); }

  /// For each squared mass that the split is free to choose, it calls mass(side, range), which draws the value or looks
  /// it up. At the root the parts' masses come first, so that the range of the partons' energy can start at their
  /// threshold.
  template <class Mass>
  KAON_INLINE SplitMasses<Real> visit_masses(const Real& whole, const Mass& mass) {
    SplitMasses<Real> found{whole, Real{}, Real{}};
    const Real room = square_root(is_root_ ? in_lanes<Real>(space_.beams.s) : whole);
    Real other = number([](const Split& split) { return split.parts[1].mass.least; });
    KAON_UNROLL
    for (int side = 0; side < 2; ++side) {
      MassRange<Real> range = stated_range(side);
      const Flag is_free = flag([&](const Split& split) { return split.parts[side].mass.terms > 0; });
      Real chosen = range.least;
      if (any_lane(is_free)) {
        range.most = smaller(range.most, square(larger(room - square_root(other), Real{})));
        require_room(is_free ? range.most - range.least : openness_);
        const Real free = mass(side, range);
        chosen = is_free ? free : chosen;
      }
      other = (side == 0 ? found.first : found.second) = chosen;
    }
    if (is_root_ && space_.beams.hadrons > 0) {
      MassRange<Real> range = stated_range(whole_of_split);
      const Real transverse = square(least_transverse());
      range.least =
          larger(range.least, square(square_root(found.first + transverse) + square_root(found.second + transverse)));
      // Soft radiation is singular where the parts are at rest.
      const Real at_rest = square(square_root(found.first) + square_root(found.second));
      range.origin = range.least > 0 ? smaller(at_rest, in_lanes<Real>(0.98) * range.least) : range.origin;
      require_room(range.most - range.least);
      found.whole = mass(whole_of_split, range);
    }
    return found;
  }

  /// The angle's limits and poles. `overlap` is the product of the reference vector and the split's total momentum. A
  /// spacelike split also needs -t between that momentum and the second beam.
  KAON_INLINE SplitAngle<Real> find_angle(const SplitMasses<Real>& found, const Real& s, const Real& overlap,
                                          const Real& whole_transfer) {
    const Real reference = refers_to_total() ? s : in_lanes<Real>(space_.incoming == 2 ? space_.masses[1] : 0);
    const Real inverse_whole = 1 / found.whole, excess = found.whole - found.first - found.second;
    require_room(excess);
    SplitAngle<Real> angle;
    angle.momentum = root_or_zero((square(excess) - 4 * found.first * found.second) * inverse_whole) / 2;
    angle.slope = angle.momentum * root_or_zero(overlap * overlap * inverse_whole - reference);
    require_room(angle.slope);
    angle.inverse_slope = 1 / angle.slope;
    angle.product = overlap * (found.whole + found.second - found.first) * inverse_whole / 2 - angle.slope;
    if (Splits > 1 || any_lane(refers_to_total())) limit_by_energies(square_root(s), overlap, angle);
    if (Splits > 1 || any_lane(is_spacelike_)) limit_by_transfer(found, whole_transfer, angle);
    AngleRange<Real>& range = angle.range;
    if (is_root_) {
      const Real sine_squared = square(least_transverse() / angle.momentum);
      const Real margin = sine_squared / (1 + root_or_zero(1 - sine_squared));
      range.least = larger(range.least, margin);
      range.most = 2 - margin;
    }
    require_room(range.most - range.least);
    return angle;
  }

 private:
  /// A pole is at least this far from the angle's range.
  static constexpr double closest = 1e-12;

  template <class Field>
  KAON_INLINE Real number(const Field& field) const {
    if constexpr (Splits == 1) {
      return in_lanes<Real>(field(**splits_));
    } else {
      return make_pack<Real>([&](int index) KAON_INLINE_LAMBDA { return field(*splits_[index]); });
    }
  }

  template <class Field>
  KAON_INLINE Flag flag(const Field& field) const {
    if constexpr (Splits == 1) {
      return field(**splits_);
    } else {
      return make_pack<Flag>([&](int index) KAON_INLINE_LAMBDA { return field(*splits_[index]) ? -1 : 0; });
    }
  }

  KAON_INLINE MassRange<Real> stated_range(int side) const {
    return {number([&](const Split& split) { return mass_map_of(split, side).least; }),
            number([&](const Split& split) { return mass_map_of(split, side).most; }),
            number([&](const Split& split) { return mass_map_of(split, side).origin; })};
  }

  KAON_INLINE Real least_transverse() const {
    return number([](const Split& split) { return split.least_transverse; });
  }

  KAON_INLINE void require_room(const Real& room) { openness_ = room > 0 ? openness_ : Real{}; }

  KAON_INLINE void limit_by_energies(const Real& energy, const Real& overlap, SplitAngle<Real>& angle) const {
    const Flag applies = refers_to_total();
    const Real first_least = number([](const Split& split) { return split.parts[0].least_energy; }) * energy;
    const Real second_least = number([](const Split& split) { return split.parts[1].least_energy; }) * energy;
    const Real near = angle.product * angle.inverse_slope, far = overlap * angle.inverse_slope - near;
    AngleRange<Real>& range = angle.range;
    range.least = applies ? larger(second_least * angle.inverse_slope - near, range.least) : range.least;
    range.most = applies ? smaller(far - first_least * angle.inverse_slope, range.most) : range.most;
    const Flag first_is_soft = applies && flag([](const Split& split) { return split.parts[0].is_soft_singular; });
    const Flag second_is_soft = applies && flag([](const Split& split) { return split.parts[1].is_soft_singular; });
    range.near = second_is_soft ? larger(near, in_lanes<Real>(closest)) : range.near;
    range.far = first_is_soft ? larger(far - 2, in_lanes<Real>(closest)) : range.far;
  }

  KAON_INLINE void limit_by_transfer(const SplitMasses<Real>& found, const Real& whole_transfer,
                                     SplitAngle<Real>& angle) const {
    angle.least_transfer = least_transfer(found, whole_transfer, angle);
    const Real exchanged = number([](const Split& split) { return split.exchanged; });
    const Real cut = number([](const Split& split) { return split.least_transfer; });
    const Real least = larger((cut - angle.least_transfer) * angle.inverse_slope / 2, Real{});
    const Real near = absolute(exchanged + angle.least_transfer) * angle.inverse_slope / 2;
    // The pole may be at the very edge, where only a cut keeps it from the events.
    const Real at_edge = least > 0 ? smaller(least, in_lanes<Real>(closest)) : in_lanes<Real>(closest);
    angle.range.least = is_spacelike_ ? least : angle.range.least;
    angle.range.near = is_spacelike_ ? (near == 0 ? at_edge : near) : angle.range.near;
  }

  /// The least -t between the second part and the second beam, given -t between the whole and that beam. A light beam
  /// that scatters forward has one far below the rounding of its energy squared. It then follows from the largest -t,
  /// and from the product of the two, in which nothing large cancels.
  KAON_INLINE Real least_transfer(const SplitMasses<Real>& found, const Real& whole_transfer,
                                  const SplitAngle<Real>& angle) const {
    const Real beam = in_lanes<Real>(space_.masses[1]);
    const Real rounded = 2 * angle.product - beam - found.second;
    const Real first_gain = found.first + whole_transfer, second_gain = found.second - beam;
    const Real product = first_gain * second_gain * found.whole +
                         (first_gain - second_gain) * (whole_transfer * found.second + beam * found.first);
    const Real resolved = in_lanes<Real>(is_single_precision<Real> ? 1e-3 : 1e-6) * angle.slope;
    return absolute(rounded) > resolved ? rounded : product / (found.whole * (rounded + 4 * angle.slope));
  }

  const PhaseSpace& space_;
  const Split* const* splits_;
  bool is_root_;
  Flag is_spacelike_;
  /// 1, or 0 once a range was empty.
  Real openness_ = in_lanes<Real>(1);
};

}  // namespace kaon::detail::events
