#pragma once

// The density of the mixture of all channels, by the recursion
//
//   g(node) = sum over splits of a g(angle) (2 pi) g(s_1) g(node_1) (2 pi) g(s_2) g(node_2) / (dPhi_2 / dv),
//
// where a is the split's probability, dPhi_2 / dv = p / (8 pi sqrt(s)), and a part that is a single particle has no
// factors. It needs only the invariants of each set of outgoing particles, which are computed first.

#include "kaon/events/phase_space/split_kinematics.hpp"

namespace kaon::detail::events {

/// The density of all channels' mixture at a point in each lane, with respect to the Lorentz-invariant phase space and,
/// for hadrons, the partons' squared energy and rapidity. `Capacity` bounds the number of outgoing particles.
template <class Real, int Capacity>
class PointDensity {
 public:
  KAON_INLINE explicit PointDensity(const PhaseSpace& space) : space_(space) {}

  /// Takes a lane's point. The invariants are formed in double precision, whatever `Real` is.
  KOKKOS_INLINE_FUNCTION void set_point(int index, const PhaseSpacePoint& point) {
    const LightCone second = light_cone(space_.axis(point.s), space_.incoming == 2 ? space_.masses[1] : 0);
    const double energy = std::sqrt(point.s);
    const LightCone first = space_.incoming == 2 ? light_cone(space_.incoming_momentum(0, point.s), space_.masses[0])
                                                 : LightCone{energy - second.plus, energy - second.minus};
    for (int last = 0; last < space_.outgoing; ++last) {
      const FourMomentum& p = point.momenta[last];
      const LightCone own = light_cone(p, space_.masses[space_.incoming + last]);
      set_lane(sets_[1 << last].with_first, index, first.dot(own));
      set_lane(sets_[1 << last].with_axis, index, second.dot(own));
      for (int other = 0; other < last; ++other)
        set_lane(sets_[1 << last | 1 << other].s, index, 2 * p.dot(point.momenta[other]));
    }
    set_lane(s_, index, point.s);
    set_lane(rapidity_, index, point.rapidity);
  }

  /// Once all lanes have their points.
  KOKKOS_INLINE_FUNCTION void evaluate() {
    add_up_sets();
    const Real largest_rapidity = space_.largest_rapidity(s_);
    const Preimage<Real> rapidity{(rapidity_ / largest_rapidity + 1) / 2, 1 / (2 * largest_rapidity)};
    for (int index = 0; index < space_.node_count; ++index) {
      const ChannelNode& node = space_.nodes[index];
      const bool is_root = index + 1 == space_.node_count;
      Real sum{};
      for (int choice = 0; choice < node.splits; ++choice) {
        const Split& split = space_.splits[node.first_split + choice];
        Real density = space_.outgoing > 1 ? of_split(split, node.particles, is_root) : in_lanes<Real>(1);
        if (is_root && space_.beams.hadrons == 2) density *= on_grid(split.rapidity_grid, rapidity);
        sum += densities()[node.choice + choice] * density;
      }
      of_node_[index] = sum;
    }
  }

  /// The recursion leaves out its constants, and has each mass's density in units of the partons' squared energy, so
  /// that its products stay within single precision.
  KAON_INLINE double value(int index) const {
    const double sum = lane(of_node_[space_.node_count - 1], index);
    if (space_.outgoing == 1) return sum / (2 * pi);
    const double for_mass = 16 * pi * pi / lane(s_, index);
    double factor = 8 * pi;
    for (int mass = 2; mass < space_.outgoing; ++mass) factor *= for_mass;
    return factor * sum;
  }

 private:
  using Scalar = LaneOf<Real>;

  /// The invariants of a set of particles: its squared mass, and its products with the first beam and with
  /// PhaseSpace::axis. Those two momenta add up to the total.
  struct Invariants {
    Real s, with_first, with_axis;
  };

  /// E + pz and E - pz, each to full relative precision however near the momentum is to a beam.
  struct LightCone {
    double plus, minus;

    /// One of the two must be along the z axis.
    KAON_INLINE double dot(const LightCone& other) const { return (plus * other.minus + minus * other.plus) / 2; }
  };

  KAON_INLINE static LightCone light_cone(const FourMomentum& p, double mass_squared) {
    const double large = p.e + std::abs(p.z);
    const double small = (mass_squared + p.x * p.x + p.y * p.y) / large;
    return p.z > 0 ? LightCone{large, small} : LightCone{small, large};
  }

  KAON_INLINE const Scalar* densities() const {
    if constexpr (is_single_precision<Real>) {
      return space_.rough_densities;
    } else {
      return space_.densities;
    }
  }

  /// Sums of products lose fewer digits than the squares of sums. Until now, a pair has twice its product as `s`.
  KAON_INLINE void add_up_sets() {
    sets_[0].s = sets_[0].with_first = sets_[0].with_axis = Real{};
    for (int last = 0; last < space_.outgoing; ++last) {
      Invariants* with_last = sets_ + (1 << last);
      with_last[0].s = in_lanes<Real>(space_.masses[space_.incoming + last]);
      for (int other = 0; other < last; ++other) {
        const Real product = with_last[1 << other].s;
        for (int rest = 0; rest < 1 << other; ++rest) with_last[1 << other | rest].s = with_last[rest].s + product;
      }
      for (int rest = 1; rest < 1 << last; ++rest) {
        with_last[rest] = {with_last[rest].s + sets_[rest].s, with_last[0].with_first + sets_[rest].with_first,
                           with_last[0].with_axis + sets_[rest].with_axis};
      }
    }
    sets_[(1 << space_.outgoing) - 1].s = s_;
  }

  /// -t between these particles and the second beam. It equals that between the others and the first beam, and the side
  /// with the smaller terms loses fewer digits.
  KAON_INLINE Real transfer(OutgoingSet particles) const {
    const Invariants& own = sets_[particles];
    const Invariants& others = sets_[((1U << space_.outgoing) - 1) ^ particles];
    return own.with_axis < others.with_first ? 2 * own.with_axis - in_lanes<Real>(space_.masses[1]) - own.s
                                             : 2 * others.with_first - in_lanes<Real>(space_.masses[0]) - others.s;
  }

  /// A map's density times that of the grid which adapts it.
  KAON_INLINE Real on_grid(int grid, const Preimage<Real>& preimage) const {
    const Real place = clamped(preimage.place, Real{}, in_lanes<Real>(1)) * grid_intervals;
    return preimage.density * interpolate_table<grid_intervals>(densities() + grid, place);
  }

  KAON_INLINE Real of_split(const Split& split, OutgoingSet particles, bool is_root) const {
    const Split* const only = &split;
    SplitKinematics<Real, 1> kinematics(space_, &only, is_root);
    Real density = in_lanes<Real>(1);
    const auto mass = [&](int side, const MassRange<Real>& range) KAON_INLINE_LAMBDA {
      const MassMap& map = mass_map_of(split, side);
      const Real s = sets_[side == whole_of_split ? particles : split.parts[side].particles].s;
      Real sum{};
      for (int index = 0; index < map.terms; ++index) {
        const MassTerm& term = space_.terms[map.first_term + index];
        sum += densities()[map.choice + index] * on_grid(term.grid, range.locate(term, s));
      }
      density *= side == whole_of_split ? sum : sum * s_ * of_node_[split.parts[side].node];
      return larger(s, range.least);
    };
    const bool by_total = kinematics.refers_to_total();
    const auto overlap = [&](OutgoingSet set) KAON_INLINE_LAMBDA {
      return by_total ? sets_[set].with_axis + sets_[set].with_first : sets_[set].with_axis;
    };
    const SplitMasses<Real> masses = kinematics.visit_masses(sets_[particles].s, mass);
    const SplitAngle<Real> angle =
        kinematics.find_angle(masses, s_, overlap(particles), split.is_spacelike ? transfer(particles) : Real{});
    const OutgoingSet second = split.parts[1].particles;
    const Real v =
        (split.is_spacelike ? (transfer(second) - angle.least_transfer) / 2 : overlap(second) - angle.product) *
        angle.inverse_slope;
    const bool has_poles =
        split.is_spacelike || (by_total && (split.parts[0].is_soft_singular || split.parts[1].is_soft_singular));
    density *= square_root(masses.whole) / angle.momentum * on_grid(split.angle_grid, angle.range.locate(v, has_poles));
    return kinematics.is_open() ? density : Real{};
  }

  const PhaseSpace& space_;
  Real s_, rapidity_;
  /// Indexed by the bits of a set.
  Invariants sets_[1 << Capacity];
  /// A set of particles has at most two nodes: as a cluster and as a chain.
  Real of_node_[2 << Capacity];
};

}  // namespace kaon::detail::events
