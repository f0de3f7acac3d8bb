#pragma once

#include "kaon/events/cuts/kinematic_cut.hpp"
#include "kaon/events/cuts/lund_scale.hpp"
#include "kaon/events/kinematics/four_momentum.hpp"

namespace kaon::detail::events {

/// Applies cuts to one point. Its outgoing momenta are in the partons' centre-of-mass frame, which has the rapidity
/// `boost` in the laboratory.
class Observables {
 public:
  KOKKOS_INLINE_FUNCTION Observables(const FourMomentum* momenta, int count, double boost)
      : momenta_(momenta), count_(count) {
    for (int index = 0; index < count; ++index) {
      transverse_[index] = momenta[index].transverse();
      rapidity_[index] = momenta[index].rapidity() + boost;
    }
  }

  KOKKOS_INLINE_FUNCTION bool pass(const KinematicCut* cuts, int count) const {
    for (const KinematicCut* cut = cuts; cut != cuts + count; ++cut) {
      if (cut->observable == Observable::isolation) {
        if (!is_isolated(*cut)) return false;
        continue;
      }
      if (cut->observable == Observable::separation && is_plainly_apart(*cut)) continue;
      const double found = value(*cut);
      const bool above = found >= cut->least;
      const bool below = found <= cut->most;
      if (cut->least <= cut->most ? !(above && below) : !(above || below)) return false;
    }
    return true;
  }

 private:
  KOKKOS_INLINE_FUNCTION double value(const KinematicCut& cut) const {
    const OutgoingSet set = cut.particles;
    switch (cut.observable) {
      case Observable::transverse_momentum:
        return (set & (set - 1)) == 0 ? transverse_[first_of(set)] : total(set).transverse();
      case Observable::mass: return root_or_zero(total(set).dot(total(set)));
      case Observable::energy: return total(set).e;
      case Observable::rapidity: return std::abs(rapidity_[first_of(set)]);
      case Observable::separation: return separation(first_of(set), first_of(set & (set - 1)));
      case Observable::ordered_momentum: return transverse_[hardest(set, cut.count)];
      case Observable::scalar_sum: return scalar_sum(set, cut.count);
      case Observable::durham_scale: return durham_scale(first_of(set), first_of(set & (set - 1)), cut.fraction);
      case Observable::lund_scale: return LundScale(momenta_, count_).of(cut);
      default: break;
    }
    const double first = rapidity_[hardest(set, 1)];
    const double second = rapidity_[hardest(set, 2)];
    if (cut.observable == Observable::rapidity_gap) return std::abs(first - second);
    return first * second > 0 ? -1 : smaller(std::abs(first), std::abs(second));
  }

  KAON_INLINE static int first_of(OutgoingSet set) {
    // The exponent of its lowest bit.
    return static_cast<int>(__builtin_bit_cast(std::uint32_t, static_cast<float>(set & (0 - set))) >> 23) - 127;
  }

  KAON_INLINE FourMomentum total(OutgoingSet set) const {
    FourMomentum sum{};
    for (int index = 0; index < count_; ++index) {
      if (has_bit(set, index)) sum = sum + momenta_[index];
    }
    return sum;
  }

  KAON_INLINE double separation(int first, int second) const {
    return distance(first, second, rapidity_[first] - rapidity_[second]);
  }

  /// Most pairs pass by their rapidities alone, or by 2 - 2 cos(phi) <= phi^2, which saves the arccosine.
  KAON_INLINE bool is_plainly_apart(const KinematicCut& cut) const {
    const int first = first_of(cut.particles), second = first_of(cut.particles & (cut.particles - 1));
    const FourMomentum &p = momenta_[first], &q = momenta_[second];
    const double chord_squared = 2 - 2 * (p.x * q.x + p.y * q.y) / (transverse_[first] * transverse_[second]);
    return cut.most >= unbounded && square(rapidity_[first] - rapidity_[second]) + chord_squared > square(cut.least);
  }

  KAON_INLINE double durham_scale(int first, int second, double radius) const {
    if (radius > 0) return smaller(transverse_[first], transverse_[second]) * separation(first, second) / radius;
    const FourMomentum &p = momenta_[first], &q = momenta_[second];
    return smaller(p.e, q.e) * root_or_zero(2 - 2 * p.dot_space(q) / std::sqrt(p.dot_space(p) * q.dot_space(q)));
  }

  /// In azimuth, and in some measure along the beam in which the particles are `gap` apart.
  KAON_INLINE double distance(int first, int second, double gap) const {
    const FourMomentum& p = momenta_[first];
    const FourMomentum& q = momenta_[second];
    const double cosine = (p.x * q.x + p.y * q.y) / (transverse_[first] * transverse_[second]);
    return std::sqrt(square(gap) + square(std::acos(larger(smaller(cosine, 1), -1))));
  }

  /// The particle that is `rank`th by transverse momentum.
  KOKKOS_INLINE_FUNCTION int hardest(OutgoingSet set, int rank) const {
    int found = 0;
    for (; rank > 0; --rank, set &= ~(1U << found)) {
      found = first_of(set);
      for (int index = found + 1; index < count_; ++index) {
        if (has_bit(set, index) && transverse_[index] > transverse_[found]) found = index;
      }
    }
    return found;
  }

  KOKKOS_INLINE_FUNCTION double scalar_sum(OutgoingSet set, int terms) const {
    double sum = 0;
    for (; set != 0 && terms > 0; --terms) {
      const int index = hardest(set, 1);
      sum += transverse_[index];
      set &= ~(1U << index);
    }
    return sum;
  }

  KAON_INLINE double pseudorapidity(int index) const { return std::asinh(momenta_[index].z / transverse_[index]); }

  /// Frixione's isolation, as particle.wiki/wiki/Frixione_isolation states it. Within each distance r <= R of the
  /// photon, the others' transverse momenta must add up to at most epsilon pT(photon) ((1 - cos r) / (1 - cos R))^n.
  /// Here alone MadEvent takes distances in pseudorapidity, and in the partons' rest frame.
  KOKKOS_INLINE_FUNCTION bool is_isolated(const KinematicCut& cut) const {
    const int photon = cut.count;
    const double centre = pseudorapidity(photon);
    double radii[most_outgoing];
    for (int index = 0; index < count_; ++index) {
      radii[index] =
          has_bit(cut.particles, index) ? distance(photon, index, pseudorapidity(index) - centre) : unbounded;
    }
    for (int edge = 0; edge < count_; ++edge) {
      const double radius = radii[edge];
      if (!has_bit(cut.particles, edge) || radius > cut.most) continue;
      double inside = transverse_[edge];
      for (int other = 0; other < count_; ++other) {
        if (other != edge && radii[other] <= radius) inside += transverse_[other];
      }
      const double profile = std::pow((1 - std::cos(radius)) / (1 - std::cos(cut.most)), cut.exponent);
      if (inside > cut.fraction * transverse_[photon] * profile) return false;
    }
    return true;
  }

  const FourMomentum* momenta_;
  int count_;
  double transverse_[most_outgoing];
  double rapidity_[most_outgoing];
};

}  // namespace kaon::detail::events
