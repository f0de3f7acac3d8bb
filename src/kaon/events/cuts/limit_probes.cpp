#include "kaon/events/cuts/limit_probes.hpp"

#include <algorithm>
#include <bit>

#include "kaon/events/cuts/observables.hpp"

namespace kaon::detail::events {
namespace {

/// How far into a limit a probe lies. Masses that cancel to the angle's square are still well above rounding.
constexpr double small_angle = 1e-6;
constexpr double small_energy = 1e-10;

/// Cuts from below leave much of a limit open or none. A window between two cuts, or a pole, takes more tries to hit.
constexpr int few_tries = 4000;
constexpr int many_tries = 200'000;

FourMomentum scaled(const FourMomentum& p, double factor) { return {0, p.x * factor, p.y * factor, p.z * factor}; }

/// A momentum of `length` with this cosine to the z axis, and any azimuth.
FourMomentum at_angle(double length, double cosine, double mass, RandomSequence& random) {
  const double azimuth = 2 * pi * random.next();
  const double across = length * root_or_zero(1 - square(cosine));
  return {std::hypot(length, mass), across * std::cos(azimuth), across * std::sin(azimuth), length * cosine};
}

bool leaves_a_window(const KinematicCut& cut) {
  if (cut.observable == Observable::isolation) return false;
  return cut.most < unbounded && (cut.observable != Observable::rapidity || cut.least > 0);
}

/// Random probes would miss the narrow mass windows of a chain's decays. Those close only one limit, that of a soft
/// daughter of a decay to two, which can_be_soft() rules out by itself.
std::vector<KinematicCut> without_decay_windows(std::vector<KinematicCut> cuts) {
  std::erase_if(cuts, [](const KinematicCut& cut) { return cut.count == KinematicCut::decay_window; });
  return cuts;
}

}  // namespace

LimitProbes::LimitProbes(const SubprocessGroup& group, const Beams& beams, const KinematicBounds& bounds)
    : group_(group),
      beams_(beams),
      bounds_(bounds),
      cuts_(without_decay_windows(group.cuts)),
      tries_(std::ranges::any_of(cuts_, leaves_a_window) ? many_tries : few_tries) {}

bool LimitProbes::can_be_soft(OutgoingSet set) const {
  if (set == group_.all() || bounds_.least_energy(set) > 0) return false;
  const auto is_daughter = [&](const ProcessPart& part) {
    return part.parent >= 0 && part.members.size() == 2 &&
           std::ranges::count(part.members, set << group_.process.incoming()) > 0;
  };
  if (std::ranges::any_of(group_.process.parts(), is_daughter)) return false;
  return any_passes(set, [&](FourMomentum* momenta) {
    for (int index = 0; index < group_.outgoing(); ++index) {
      if (has_bit(set, index)) momenta[index] = scaled(momenta[index], small_energy);
    }
  });
}

bool LimitProbes::can_all_be_soft() const {
  const Distortion none = [](FourMomentum*) {};
  return beams_.hadrons > 0 && bounds_.least_mass(group_.all()) == 0 && any_passes(0, none, small_energy);
}

bool LimitProbes::can_be_collinear(OutgoingSet set) const {
  if (set == group_.all() || bounds_.least_mass(set) > 0 || has_cut(Observable::separation, set, true)) return false;
  // A smooth cone admits no energy along its photon.
  const auto isolates = [&](const KinematicCut& cut) {
    return cut.observable == Observable::isolation && cut.exponent > 0 && cut.most > 0 && has_bit(set, cut.count) &&
           (cut.particles & set) != 0;
  };
  if (std::ranges::any_of(group_.cuts, isolates)) return false;
  return any_passes(set, [&](FourMomentum* momenta) {
    const FourMomentum first = momenta[std::countr_zero(set)];
    for (OutgoingSet rest = set & (set - 1); rest != 0; rest &= rest - 1) {
      FourMomentum& p = momenta[std::countr_zero(rest)];
      p = scaled(first, p.e / first.e) + scaled(p, small_angle);
    }
  });
}

bool LimitProbes::can_be_along_beam(OutgoingSet set, int beam) const {
  if (bounds_.least_mass(set) > 0 || has_cut(Observable::rapidity, set, false)) return false;
  for (OutgoingSet part = set; part != 0; part = (part - 1) & set) {
    if (bounds_.least_transverse(part) > 0) return false;
  }
  return any_passes(set, [&](FourMomentum* momenta) {
    for (OutgoingSet rest = set; rest != 0; rest &= rest - 1) {
      FourMomentum& p = momenta[std::countr_zero(rest)];
      p = {0, p.x * small_angle, p.y * small_angle, beam == 0 ? p.e : -p.e};
    }
  });
}

bool LimitProbes::can_pass_undeflected(OutgoingSet second) const {
  if (bounds_.least_transverse(1) > 0 || bounds_.least_transverse(2) > 0) return false;
  const auto make = [&](RandomSequence&, double energy, FourMomentum* momenta) {
    const double length = decay_momentum(square(energy), square(bounds_.rest_mass(1)), square(bounds_.rest_mass(2)));
    momenta[0] = {0, small_energy * length, 0, second == 2 ? length : -length};
    momenta[1] = momenta[0].reversed();
    return put_on_shell(momenta) > 0;
  };
  return any_passes(make, tries_);
}

bool LimitProbes::can_have_mass(OutgoingSet set, double mass) const {
  const OutgoingSet rest = group_.all() ^ set;
  if (mass < bounds_.least_mass(set) || mass > bounds_.most_mass(set)) return false;
  const double room = std::sqrt(beams_.s) - bounds_.least_mass(rest);
  if (rest == 0 && beams_.hadrons == 0 ? mass != room : mass >= room) return false;
  const auto make = [&](RandomSequence& random, double& energy, FourMomentum* momenta) {
    FourMomentum whole{mass, 0, 0, 0};
    if (rest == 0) {
      energy = mass;
    } else {
      if (energy <= mass + bounds_.least_mass(rest)) return false;
      const double rest_mass = draw_mass(rest, energy - mass, random);
      const double cosine = 2 * random.next() - 1;
      whole = at_angle(decay_momentum(square(energy), square(mass), square(rest_mass)), cosine, mass, random);
      decay(rest, FourMomentum{energy, 0, 0, 0} - whole, rest_mass, random, momenta);
    }
    decay(set, whole, mass, random, momenta);
    return true;
  };
  return any_passes(make, many_tries);
}

bool LimitProbes::can_come_from_decay(int beam, OutgoingSet products, double exchanged) const {
  const double mass = group_.process.particle(beam).mass;
  const double other_mass = group_.process.particle(1 - beam).mass;
  const OutgoingSet rest = group_.all() ^ products;
  if (mass <= bounds_.least_mass(products) + exchanged) return false;
  // No product of a decay has more transverse momentum than half the mass.
  for (OutgoingSet part = products; part != 0; part = (part - 1) & products) {
    if (2 * bounds_.least_transverse(part) >= mass) return false;
  }
  const auto make = [&](RandomSequence& random, double energy, FourMomentum* momenta) {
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
    const FourMomentum decayed =
        at_angle(length, cosine, products_mass, random).boosted({std::hypot(along, mass), 0, 0, along}, mass);
    decay(products, decayed, products_mass, random, momenta);
    decay(rest, FourMomentum{energy, 0, 0, 0} - decayed, rest_mass, random, momenta);
    return true;
  };
  return any_passes(make, tries_);
}

bool LimitProbes::has_cut(Observable observable, OutgoingSet within, bool from_below) const {
  return std::ranges::any_of(group_.cuts, [&](const KinematicCut& cut) {
    return cut.observable == observable && (cut.particles & ~within) == 0 &&
           (from_below ? cut.least > 0 : cut.most < unbounded);
  });
}

bool LimitProbes::any_passes(const Maker& make, int tries) const {
  for (int probe = 0; probe < tries; ++probe) {
    RandomSequence random(0, probe);
    double energy = draw_energy(random);
    FourMomentum momenta[most_outgoing];
    if (!make(random, energy, momenta)) continue;
    // Half of the probes stay central, since a parton of no energy could have a rapidity beyond any cut.
    const double reach = std::log(std::sqrt(beams_.s) / energy);
    const double side = beams_.hadrons == 2 ? (2 * random.next() - 1) * (probe % 2) : beams_.hadron[0] != 0 ? -1 : 1;
    const Observables observables(momenta, group_.outgoing(), beams_.rapidity + side * reach);
    if (observables.pass(cuts_.data(), static_cast<int>(cuts_.size()))) return true;
  }
  return false;
}

bool LimitProbes::any_passes(OutgoingSet distorted, const Distortion& distort, double energy_factor) const {
  const int count = group_.outgoing();
  const auto make = [&](RandomSequence& random, double& energy, FourMomentum* momenta) {
    const auto recoil = static_cast<int>(random.next() * count);
    if (has_bit(distorted, recoil)) return false;
    const double spread = random.next() < 0.5 ? 30 : 3000;
    for (int index = 0; index < count; ++index) {
      FourMomentum& p = momenta[index] =
          scaled({0, random.next() - 0.5, random.next() - 0.5, random.next() - 0.5}, std::pow(spread, random.next()));
      p.e = std::sqrt(p.dot_space(p));
    }
    distort(momenta);
    momenta[recoil] = {};
    for (int index = 0; index < count; ++index) {
      if (index != recoil) momenta[recoil] = momenta[recoil] - momenta[index];
    }
    energy *= energy_factor;
    if (momenta[recoil].dot_space(momenta[recoil]) > small_angle) return scale_to(energy, momenta);
    // Only a soft particle's recoil moves. A hadron's partons can still have just the energy for that.
    for (int index = 0; index < count; ++index) {
      if (index != recoil && !has_bit(distorted, index)) return false;
    }
    energy = put_on_shell(momenta);
    return beams_.hadrons > 0 && bounds_.rest_mass(group_.all()) > 0;
  };
  return any_passes(make, tries_);
}

double LimitProbes::draw_energy(RandomSequence& random) const {
  if (beams_.hadrons == 0) return std::sqrt(beams_.s);
  const double most = std::min(std::sqrt(beams_.s), bounds_.most_mass(group_.all()));
  const double least = std::max(bounds_.least_mass(group_.all()), 1e-4 * most);
  return least * std::pow(most / least, random.next());
}

double LimitProbes::draw_mass(OutgoingSet set, double most, RandomSequence& random) const {
  const double least = bounds_.least_mass(set);
  if (std::has_single_bit(set)) return least;
  return least + square(random.next()) * (std::min(most, bounds_.most_mass(set)) - least);
}

void LimitProbes::decay(OutgoingSet set, FourMomentum whole, double mass, RandomSequence& random,
                        FourMomentum* momenta) const {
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

/// Stretches the momenta until they have `energy`.
bool LimitProbes::scale_to(double energy, FourMomentum* momenta) const {
  const double rest_mass = bounds_.rest_mass(group_.all());
  for (int iteration = 0; iteration < 12; ++iteration) {
    // Kinetic energy goes with a power of the momenta between one and two. This step suits both.
    const double ratio = (energy - rest_mass) / (put_on_shell(momenta) - rest_mass);
    if (std::abs(ratio - 1) < 1e-3) return true;
    const double factor = rest_mass > 0 ? std::pow(ratio, 2.0 / 3) : ratio;
    for (int index = 0; index < group_.outgoing(); ++index) momenta[index] = scaled(momenta[index], factor);
  }
  return false;
}

double LimitProbes::put_on_shell(FourMomentum* momenta) const {
  double total = 0;
  for (int index = 0; index < group_.outgoing(); ++index) {
    FourMomentum& p = momenta[index];
    total += p.e = std::sqrt(p.dot_space(p) + square(group_.outgoing(index).mass));
  }
  return total;
}

}  // namespace kaon::detail::events
