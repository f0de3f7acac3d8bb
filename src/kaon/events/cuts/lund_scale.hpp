#pragma once

// The cut ptlund: the least of the transverse momenta by which Pythia's shower could have made an event's jets,
//
//   (1 - z) Q^2 from a beam,  and  z (1 - z) (Q^2 - m^2) from an outgoing parton of mass m,
//
// over all radiators, emissions and recoilers. Q^2 is the radiator's virtuality, and z the share that it keeps.
//
// Source: Lonnblad and Prestel's merging scale, as MadGraph 3.5.7 has it in cuts.f.

#include "kaon/events/cuts/kinematic_cut.hpp"
#include "kaon/events/kinematics/four_momentum.hpp"

namespace kaon::detail::events {

/// For massless beams, with the outgoing momenta in their rest frame.
class LundScale {
 public:
  KAON_INLINE LundScale(const FourMomentum* momenta, int count) : momenta_(momenta), count_(count) {
    double energy = 0;
    for (int index = 0; index < count; ++index) energy += momenta[index].e / 2;
    beams_[0] = {energy, 0, 0, energy};
    beams_[1] = {energy, 0, 0, -energy};
  }

  KOKKOS_INLINE_FUNCTION double of(const KinematicCut& cut) const {
    double least = unbounded;
    for (int emitted = 0; emitted < count_; ++emitted) {
      if (!has_bit(cut.particles, emitted) || has_bit(cut.count, LundFlags::new_particles + emitted)) continue;
      for (int beam = 0; beam < 2; ++beam) {
        const bool has_bottom = has_bit(cut.count, beam) || has_bit(cut.count, 2 + emitted);
        least = smaller(least, from_beam(beams_[beam], momenta_[emitted], has_bottom));
      }
      for (int radiator = 0; radiator < count_; ++radiator) {
        if (radiator == emitted || !has_bit(cut.particles, radiator)) continue;
        for (int recoiler = -2; recoiler < count_; ++recoiler) {
          if (recoiler == emitted || recoiler == radiator || (recoiler >= 0 && !has_bit(cut.particles, recoiler)))
            continue;
          least = smaller(least, from_parton(momenta_[radiator], momenta_[emitted], recoiler));
        }
      }
    }
    return root_or_zero(least);
  }

 private:
  KAON_INLINE static double squared_mass(const FourMomentum& p) { return p.dot(p) < 1e-4 ? 0 : p.dot(p); }

  KAON_INLINE double from_beam(const FourMomentum& beam, const FourMomentum& emitted, bool has_bottom) const {
    constexpr double bottom = 4.7 * 4.7;
    const FourMomentum before = beams_[0] + beams_[1], after = before - emitted;
    const double transfer = -(beam - emitted).dot(beam - emitted), lost = 1 - after.dot(after) / before.dot(before);
    if (transfer < 0 || lost < 0 || lost > 1) return unbounded;
    return lost * (has_bottom && std::sqrt(lost * transfer) <= 2 * bottom ? transfer + bottom : transfer);
  }

  /// The beams are the recoilers -2 and -1.
  KOKKOS_INLINE_FUNCTION double from_parton(const FourMomentum& radiator, const FourMomentum& emitted,
                                            int recoiler) const {
    const FourMomentum pair = radiator + emitted;
    const double virtuality = pair.dot(pair), after = squared_mass(radiator), other = squared_mass(emitted);
    // Two heavy quarks of one flavour come from a gluon.
    const double before = std::abs(after - other) < 1e-6 * after ? 0 : after;
    FourMomentum recoil = recoiler < 0 ? beams_[recoiler + 2] : momenta_[recoiler];
    if (recoiler < 0) {
      const double share = (virtuality - before) / ((pair + recoil).dot(pair + recoil) - 2 * virtuality + before);
      const double factor = (1 - share) / (1 + share);
      if (factor < 0) return unbounded;
      recoil = {factor * recoil.e, 0, 0, factor * recoil.z};
    }
    const FourMomentum dipole = pair + recoil;
    const double own = 2 * dipole.dot(radiator) / dipole.dot(dipole),
                 recoiling = 2 * dipole.dot(recoil) / dipole.dot(dipole);
    const double range = root_or_zero(square(virtuality - after - other) - 4 * after * other) / virtuality;
    const double z = (own / (2 - recoiling) - (1 - range + (after - other) / virtuality) / 2) / range;
    const bool is_possible = own >= 0 && own <= 1 && recoiling >= 0 && recoiling <= 1 && z >= 0 && z <= 1;
    return is_possible ? z * (1 - z) * (virtuality - before) : unbounded;
  }

  const FourMomentum* momenta_;
  int count_;
  FourMomentum beams_[2];
};

}  // namespace kaon::detail::events
