#include "kaon/events/cuts/divergences.hpp"

#include <algorithm>
#include <bit>

#include "kaon/events/cuts/limit_probes.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"

// Power counting. Where a part of a diagram has only massless lines, it has no scale: shrink its momenta, or their
// angles to each other or to a beam, and its square grows as fast as phase space shrinks. The integral then diverges at
// least logarithmically. One massive propagator in that part gives four more powers, and the limit is finite.

namespace kaon::detail::events {
namespace {

/// The least that a massless particle stands for: a pion for a quark or gluon, or the real lepton.
double neglected_mass(const Particle& particle) {
  if (particle.mass > 0) return 0;
  const int code = std::abs(particle.pdg);
  return particle.colour != Colour::singlet ? 0.135 : code == 13 ? 0.1056 : code == 15 ? 1.776 : 0;
}

/// The relative error from spreading a peak over its window is about the square of window / M^2.
constexpr double widest_window = 0.03;

class DivergenceCheck {
 public:
  DivergenceCheck(const SubprocessGroup& group, const Beams& beams, const CutRules& rules)
      : group_(group),
        rules_(rules),
        bounds_(group),
        probes_(group, beams, bounds_),
        window_(peak_resolution(beams).window) {}

  void check_outgoing(int index) const {
    const Particle& particle = group_.outgoing(index);
    if (particle.mass == 0) check_soft(particle, 1U << index);
  }

  void check_timelike(const Pole& pole) const {
    const Particle& particle = group_.particle_of(pole);
    const OutgoingSet set = pole.particles;
    if (particle.mass > bounds_.rest_mass(set)) check_peak(particle, set);
    if (!pole.is_massless_with_particles) return;
    if (probes_.can_be_collinear(set)) {
      const std::string xy =
          rules_.letters_of(group_.outgoing(std::countr_zero(set)), group_.outgoing(std::bit_width(set) - 1));
      diverges(fmt::format("{} is collinear", names_of(set)),
               xy.empty() ? "set a cut on their mass"
                          : fmt::format("set a positive dr{}{}", xy, xy[0] == xy[1] ? " or mm" + xy : ""));
    }
    check_soft(particle, set);
  }

  void check_spacelike(const Pole& pole) const {
    const Particle& exchanged = group_.particle_of(pole);
    int elastic_sides = 0;
    for (const int beam : {0, 1}) {
      const OutgoingSet set = beam == 1 ? pole.particles : group_.all() ^ pole.particles;
      const Particle& incoming = group_.process.particle(beam);
      if (!is_forbidden_decay(incoming, set, &exchanged) && probes_.can_come_from_decay(beam, set, exchanged.mass)) {
        diverges(fmt::format("the beam {} decays to {} and a real particle, which the other beam absorbs",
                             incoming.name, names_of(set)),
                 fmt::format("set a cut on {} that such a decay cannot pass", names_of(set)));
      }
      if ((beam == 1 ? pole.is_massless_with_particles : pole.is_massless_with_rest) &&
          probes_.can_be_along_beam(set, beam)) {
        diverges(fmt::format("{} is along a beam", names_of(set)), "set a positive " + momentum_cut(set));
      }
      if (std::has_single_bit(set) && bounds_.rest_mass(set) == incoming.mass && incoming.mass > 0) ++elastic_sides;
    }
    // Rutherford's 1 / t^2, which masses do not screen.
    if (exchanged.mass == 0 && elastic_sides == 2 && probes_.can_pass_undeflected(pole.particles)) {
      diverges("the beams pass each other undeflected", "set a positive " + momentum_cut(group_.all()));
    }
  }

  /// The partons' cross section then grows as 1 / s.
  void check_all_soft() const {
    const auto is_massless = [](const Pole& pole) {
      return pole.is_massless_with_particles && pole.is_massless_with_rest;
    };
    if (std::ranges::any_of(group_.poles, is_massless) && probes_.can_all_be_soft()) {
      diverges("the partons have no energy", "set a positive " + momentum_cut(group_.all()) + " or dsqrt_shat");
    }
  }

 private:
  void check_peak(const Particle& particle, OutgoingSet set) const {
    const bool is_unresolved =
        particle.mass * particle.width < window_ && window_ > widest_window * square(particle.mass);
    if (particle.width > 0 && !is_unresolved) return;
    if (particle.width == 0 && is_forbidden_decay(particle, set)) return;
    if (!probes_.can_have_mass(set, particle.mass)) return;
    if (particle.width > 0) {
      fail("in '{}', {} is too light for double precision to resolve its mass at this energy; leave it undecayed",
           group_.process.name(), particle.name);
    }
    diverges(fmt::format("{} is on its mass shell", particle.name),
             fmt::format("give it a width (decay {}) in the parameter card", std::abs(particle.pdg)));
  }

  /// For a massless particle that is or becomes `set`. A soft fermion is harmless, and so is a soft scalar unless an
  /// external particle has a mass for it to couple to.
  void check_soft(const Particle& particle, OutgoingSet set) const {
    bool is_singular = particle.spin == Spin::vector || particle.spin == Spin::tensor;
    for (int leg = 0; leg < group_.process.legs(); ++leg) {
      is_singular |= particle.spin == Spin::scalar && group_.process.particle(leg).mass > 0;
    }
    if (is_singular && probes_.can_be_soft(set)) {
      diverges(fmt::format("{} is soft", names_of(set)), "set a positive " + momentum_cut(set));
    }
  }

  /// Whether `parent` is a lepton whose decay to `products` and `other` is open only because a heavier particle's mass
  /// is neglected. Its rate of G_F^2 m^5 is an artefact, and one that no integration can see.
  bool is_forbidden_decay(const Particle& parent, OutgoingSet products, const Particle* other = nullptr) const {
    if (parent.spin != Spin::fermion || parent.colour != Colour::singlet) return false;
    double heaviest = other != nullptr ? neglected_mass(*other) : 0;
    for (int index = 0; index < group_.outgoing(); ++index) {
      if (has_bit(products, index)) heaviest = std::max(heaviest, neglected_mass(group_.outgoing(index)));
    }
    return heaviest > parent.mass;
  }

  std::string names_of(OutgoingSet set) const {
    std::string names;
    for (int index = 0; index < group_.outgoing(); ++index) {
      if (has_bit(set, index)) names += (names.empty() ? "" : " ") + group_.outgoing(index).name;
    }
    return names;
  }

  std::string momentum_cut(OutgoingSet set) const {
    for (int index = 0; index < group_.outgoing(); ++index) {
      const char letter = rules_.letter_of(group_.outgoing(index));
      if (!has_bit(set, index) || letter == 'n') continue;
      return letter == ' ' ? "pt_min_pdg" : fmt::format("pt{}", letter);
    }
    return "misset";
  }

  [[noreturn]] void diverges(const std::string& where, const std::string& remedy) const {
    bool spares_products = false, has_massless_bottom = false;
    for (int leg = 0; leg < group_.process.legs(); ++leg) {
      const Particle& particle = group_.process.particle(leg);
      spares_products |= rules_.spares(group_.process, leg);
      has_massless_bottom |= particle.mass == 0 && std::abs(particle.pdg) == 5 && rules_.kind_of(particle) == 'b';
    }
    fail("the integral of '{}' diverges where {}; {}{}{}", group_.process.name(), where, remedy,
         spares_products ? ", and cut_decays if that is for the products of a decay" : "",
         has_massless_bottom ? ", or maxjetflavor = 5 to cut b quarks as jets" : "");
  }

  const SubprocessGroup& group_;
  const CutRules& rules_;
  KinematicBounds bounds_;
  LimitProbes probes_;
  double window_;
};

}  // namespace

void require_finite(const SubprocessGroup& group, const Beams& beams, const CutRules& rules) {
  const DivergenceCheck limits(group, beams, rules);
  for (int index = 0; index < group.outgoing(); ++index) limits.check_outgoing(index);
  for (const Pole& pole : group.poles) pole.is_spacelike ? limits.check_spacelike(pole) : limits.check_timelike(pole);
  limits.check_all_soft();
}

}  // namespace kaon::detail::events
