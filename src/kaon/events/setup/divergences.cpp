#include "kaon/events/setup/divergences.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "kaon/core/random.hpp"
#include "kaon/events/kernel/passes_cuts.hpp"
#include "kaon/events/setup/bounds.hpp"

namespace kaon::events {
namespace {

/// How far into a limit a probe lies. Masses that cancel to this, squared, are still well above rounding.
constexpr double nearly_zero = 1e-6;
constexpr int probes = 4000;

using Distortion = std::function<void(FourVector* momenta)>;

FourVector scaled(const FourVector& p, double factor) { return {0, p.x * factor, p.y * factor, p.z * factor}; }

/// A momentum of `length` with this cosine to the z axis, and any azimuth.
FourVector at_angle(double length, double cosine, double mass, RandomSequence& random) {
  const double azimuth = 2 * pi * random.next();
  const double across = length * root_or_zero(1 - square(cosine));
  return {std::hypot(length, mass), across * std::cos(azimuth), across * std::sin(azimuth), length * cosine};
}

class Limits {
 public:
  Limits(const SubprocessGroup& group, const Beams& beams, const CutRules& rules)
      : group_(group), beams_(beams), rules_(rules), bounds_(group) {}

  void check_width(const Pole& pole) const {
    const Particle& particle = group_.particle_of(pole);
    if (pole.is_spacelike || particle.width > 0 || particle.mass <= bounds_.least_mass(pole.particles)) return;
    const double room = std::sqrt(beams_.s) - bounds_.least_mass(group_.all() ^ pole.particles);
    const bool is_fixed = pole.particles == group_.all() && beams_.hadrons == 0;
    if (is_fixed ? particle.mass != room : particle.mass >= std::min(room, bounds_.most_mass(pole.particles))) return;
    diverges(fmt::format("{} is on its mass shell", particle.name),
             fmt::format("give it a width (decay {}) in the parameter card", std::abs(particle.pdg)));
  }

  void check_soft(Outgoing set) const {
    if (set == group_.all() || bounds_.least_energy(set) > 0) return;
    const auto soften = [&](FourVector* momenta) {
      for (int index = 0; index < group_.outgoing(); ++index) {
        if (has_bit(set, index)) momenta[index] = scaled(momenta[index], nearly_zero);
      }
    };
    if (passes(set, soften)) diverges(fmt::format("{} is soft", names_of(set)), "set a positive " + momentum_cut(set));
  }

  void check_all_soft() const {
    const Outgoing all = group_.all();
    if (beams_.hadrons == 0 || bounds_.least_mass(all) > 0 ||
        !passes(
            0, [](FourVector*) {}, nearly_zero))
      return;
    diverges("the partons have no energy", "set a positive " + momentum_cut(all) + " or dsqrt_shat");
  }

  void check_collinear(Outgoing pair) const {
    if (pair == group_.all() || bounds_.least_mass(pair) > 0) return;
    const int first = std::countr_zero(pair);
    const int second = std::bit_width(pair) - 1;
    const auto align = [&](FourVector* momenta) {
      momenta[second] =
          scaled(momenta[first], momenta[second].e / momenta[first].e) + scaled(momenta[second], nearly_zero);
    };
    if (!passes(pair, align)) return;
    const std::string xy = rules_.letters_of(group_.outgoing(first), group_.outgoing(second));
    diverges(fmt::format("{} is collinear", names_of(pair)),
             fmt::format("set a positive dr{}{}", xy, !xy.empty() && xy[0] == xy[1] ? " or mm" + xy : ""));
  }

  void check_along_beam(Outgoing one, int beam) const {
    if (group_.process.particle(beam).mass > 0 || bounds_.least_energy(one) > 0) return;
    const auto align = [&](FourVector* momenta) {
      FourVector& p = momenta[std::countr_zero(one)];
      p = {0, p.x * nearly_zero, p.y * nearly_zero, beam == 0 ? p.e : -p.e};
    };
    if (passes(one, align))
      diverges(fmt::format("{} is along a beam", names_of(one)), "set a positive " + momentum_cut(one));
  }

  /// A beam that decays to some outgoing particles and a real one, which the other beam then absorbs.
  void check_decaying_beam(const Pole& pole, int beam) const {
    const Particle& exchanged = group_.particle_of(pole);
    const Outgoing products = beam == 1 ? pole.particles : group_.all() ^ pole.particles;
    if (group_.process.particle(beam).mass <= bounds_.least_mass(products) + exchanged.mass) return;
    for (int probe = 0; probe < probes; ++probe) {
      RandomSequence random(0, probe);
      const double energy = draw_energy(random);
      FourVector momenta[most_outgoing];
      if (!put_on_pole(beam, products, exchanged.mass, energy, random, momenta)) continue;
      if (!passes_cuts(momenta, energy, random)) continue;
      diverges(fmt::format("the beam {} decays to {} and a real particle, whose t-channel propagator has no width",
                           group_.process.particle(beam).name, names_of(products)),
               fmt::format("set a cut on {} that such a decay cannot pass", names_of(products)));
    }
  }

 private:
  std::string names_of(Outgoing set) const {
    std::string names;
    for (int index = 0; index < group_.outgoing(); ++index) {
      if (has_bit(set, index)) names += (names.empty() ? "" : " ") + group_.outgoing(index).name;
    }
    return names;
  }

  std::string momentum_cut(Outgoing set) const {
    for (int index = 0; index < group_.outgoing(); ++index) {
      const char letter = rules_.letter_of(group_.outgoing(index));
      if (has_bit(set, index) && letter != 'n') return fmt::format("pt{}", letter);
    }
    return "misset";
  }

  [[noreturn]] void diverges(const std::string& where, const std::string& remedy) const {
    fail("the integral of '{}' diverges where {}; {}", group_.process.name(), where, remedy);
  }

  /// Whether any distorted event passes the cuts. A particle outside `distorted` takes the recoil.
  bool passes(Outgoing distorted, const Distortion& distort, double energy_factor = 1) const {
    const int count = group_.outgoing();
    for (int probe = 0; probe < probes; ++probe) {
      RandomSequence random(0, probe);
      const int recoil = probe % count;
      if (has_bit(distorted, recoil)) continue;
      const double energy = draw_energy(random) * energy_factor;
      FourVector momenta[most_outgoing];
      for (int index = 0; index < count; ++index) {
        FourVector& p = momenta[index] =
            scaled({0, random.next() - 0.5, random.next() - 0.5, random.next() - 0.5}, std::pow(30, random.next()));
        p.e = std::sqrt(p.dot_space(p));
      }
      distort(momenta);
      momenta[recoil] = {};
      for (int index = 0; index < count; ++index) {
        if (index != recoil) momenta[recoil] = momenta[recoil] - momenta[index];
      }
      if (scale_to(energy, distorted, momenta) && passes_cuts(momenta, energy, random)) return true;
    }
    return false;
  }

  /// In the partons' centre-of-mass frame.
  double draw_energy(RandomSequence& random) const {
    const double most = std::sqrt(beams_.s);
    const double least = beams_.hadrons > 0 ? std::max(bounds_.least_mass(group_.all()), 1e-3 * most) : most;
    return least * std::pow(most / least, random.next());
  }

  bool passes_cuts(const FourVector* momenta, double energy, RandomSequence& random) const {
    const double reach = std::log(std::sqrt(beams_.s) / energy);
    const double side = beams_.hadrons == 2 ? 2 * random.next() - 1 : beams_.hadron[0] != 0 ? -1 : 1;
    const Observables observables(momenta, group_.outgoing(), beams_.rapidity + side * reach);
    return observables.pass(group_.cuts.data(), static_cast<int>(group_.cuts.size()));
  }

  /// Lets `beam` decay to `products` and a particle of mass `exchanged`, at an angle at which that particle and the
  /// other beam make up the remaining ones. False if there is no such angle.
  bool put_on_pole(int beam, Outgoing products, double exchanged, double energy, RandomSequence& random,
                   FourVector* momenta) const {
    const double mass = group_.process.particle(beam).mass;
    const double other_mass = group_.process.particle(1 - beam).mass;
    const Outgoing rest = group_.all() ^ products;
    const double products_mass = draw_mass(products, mass - exchanged, random);
    const double length = decay_momentum(square(mass), square(products_mass), square(exchanged));
    const double along = (beam == 0 ? 1 : -1) * decay_momentum(square(energy), square(mass), square(other_mass));
    // In the decaying beam's rest frame, the remaining particles' squared mass is linear in the cosine.
    const double other_energy = (square(energy) - square(mass) - square(other_mass)) / (2 * mass);
    const double middle = square(exchanged) + square(other_mass) + 2 * other_energy * std::hypot(length, exchanged);
    const double slope = -2 * length * along * energy / mass;
    const double rest_mass = draw_mass(rest, std::sqrt(middle + std::abs(slope)), random);
    const double cosine = (square(rest_mass) - middle) / slope;
    if (!(std::abs(cosine) < 1) || rest_mass < bounds_.least_mass(rest)) return false;
    const FourVector decayed =
        at_angle(length, cosine, products_mass, random).boosted({std::hypot(along, mass), 0, 0, along}, mass);
    decay(products, decayed, products_mass, random, momenta);
    decay(rest, FourVector{energy, 0, 0, 0} - decayed, rest_mass, random, momenta);
    return true;
  }

  double draw_mass(Outgoing set, double most, RandomSequence& random) const {
    const double least = bounds_.least_mass(set);
    if (std::has_single_bit(set)) return least;
    return least + square(random.next()) * (std::min(most, bounds_.most_mass(set)) - least);
  }

  void decay(Outgoing set, FourVector whole, double mass, RandomSequence& random, FourVector* momenta) const {
    for (; !std::has_single_bit(set); set &= set - 1) {
      const int index = std::countr_zero(set);
      const double own_mass = group_.outgoing(index).mass;
      const double rest_mass = draw_mass(set & (set - 1), mass - own_mass, random);
      const double length = decay_momentum(square(mass), square(own_mass), square(rest_mass));
      const double cosine = 2 * random.next() - 1;
      momenta[index] = at_angle(length, cosine, own_mass, random).boosted(whole, mass);
      whole = whole - momenta[index];
      mass = rest_mass;
    }
    momenta[std::countr_zero(set)] = whole;
  }

  /// Stretches the momenta until they have `energy`. False if that undoes the distortion, as when a soft particle's
  /// recoil is all that moves.
  bool scale_to(double energy, Outgoing distorted, FourVector* momenta) const {
    const int count = group_.outgoing();
    double largest = 0;
    for (int index = 0; index < count; ++index) largest = std::max(largest, momenta[index].dot_space(momenta[index]));
    if (distorted != 0 && largest < nearly_zero) return is_near_threshold(momenta);
    for (int iteration = 0; iteration < 12; ++iteration) {
      const double kinetic = put_on_shell(momenta) - bounds_.rest_mass(group_.all());
      for (int index = 0; index < count; ++index) {
        momenta[index] = scaled(momenta[index], (energy - bounds_.rest_mass(group_.all())) / kinetic);
      }
    }
    return std::abs(put_on_shell(momenta) / energy - 1) < 0.01;
  }

  /// With everything at rest, a hadron's partons can still have just the energy for it.
  bool is_near_threshold(FourVector* momenta) const { return put_on_shell(momenta) > 1 && beams_.hadrons > 0; }

  double put_on_shell(FourVector* momenta) const {
    double total = 0;
    for (int index = 0; index < group_.outgoing(); ++index) {
      FourVector& p = momenta[index];
      total += p.e = std::sqrt(p.dot_space(p) + square(group_.outgoing(index).mass));
    }
    return total;
  }

  const SubprocessGroup& group_;
  const Beams& beams_;
  const CutRules& rules_;
  Bounds bounds_;
};

}  // namespace

void require_finite(const SubprocessGroup& group, const Beams& beams, const CutRules& rules) {
  const Limits limits(group, beams, rules);
  for (int index = 0; index < group.outgoing(); ++index) {
    const Particle& particle = group.outgoing(index);
    if (particle.spin == Spin::vector && particle.mass == 0) limits.check_soft(1U << index);
  }
  for (const Pole& pole : group.poles) {
    limits.check_width(pole);
    for (int beam = 0; beam < 2 && pole.is_spacelike; ++beam) limits.check_decaying_beam(pole, beam);
    const Particle& particle = group.particle_of(pole);
    if (particle.mass > 0) continue;
    if (pole.is_spacelike) {
      if (std::has_single_bit(pole.particles)) limits.check_along_beam(pole.particles, 1);
      if (std::has_single_bit(group.all() ^ pole.particles)) limits.check_along_beam(group.all() ^ pole.particles, 0);
    } else {
      if (std::popcount(pole.particles) == 2) limits.check_collinear(pole.particles);
      if (particle.spin == Spin::vector) limits.check_soft(pole.particles);
    }
    if (pole.is_spacelike || pole.particles == group.all()) limits.check_all_soft();
  }
}

}  // namespace kaon::events
