#include "kaon/events/cuts/kinematic_bounds.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "kaon/events/kinematics/square.hpp"

namespace kaon::detail::events {
namespace {

void raise(double& bound, double value) { bound = std::max(bound, value); }
}  // namespace

KinematicBounds::KinematicBounds(const SubprocessGroup& group) : sets_(group.all() + 1) {
  for (OutgoingSet set = 1; set <= group.all(); ++set) {
    sets_[set].least_mass = sets_[set].rest_mass =
        rest_mass(set & (set - 1)) + group.outgoing(std::countr_zero(set)).mass;
  }
  // Cuts on one particle come first in the list, so those on pairs can build on them.
  for (const KinematicCut& cut : group.cuts) apply(cut);
  for (OutgoingSet set = 1; set <= group.all(); ++set) combine_parts(set);
  for (const KinematicCut& cut : group.cuts) {
    if (cut.count != KinematicCut::decay_window) continue;
    for (OutgoingSet part = (cut.particles - 1) & cut.particles; part != 0; part = (part - 1) & cut.particles) {
      if (!std::has_single_bit(part))
        sets_[part].most_mass = std::min(most_mass(part), cut.most - least_mass(cut.particles ^ part));
    }
  }
  SetBounds& all = sets_.back();
  raise(all.least_mass, all.least_energy);
  for (OutgoingSet set = 1; set < group.all(); ++set) {
    const double recoil = std::hypot(least_mass(group.all() ^ set), least_transverse(set));
    raise(all.least_mass, least_energy(set) + recoil);
  }
  if (group.process.incoming() == 2)
    raise(all.least_mass, group.process.particle(0).mass + group.process.particle(1).mass);
}

void KinematicBounds::apply(const KinematicCut& cut) {
  SetBounds& set = sets_[cut.particles];
  const bool is_of_each = cut.observable == Observable::ordered_momentum && cut.count == std::popcount(cut.particles);
  if (cut.observable == Observable::transverse_momentum) {
    raise(set.least_transverse, cut.least);
  } else if (cut.observable == Observable::energy) {
    raise(set.least_energy, cut.least);
  } else if (cut.observable == Observable::mass && cut.least <= cut.most && !std::has_single_bit(cut.particles)) {
    raise(set.least_mass, cut.least);
    set.most_mass = std::min(set.most_mass, cut.most);
  } else if (cut.observable == Observable::separation) {
    const SetBounds& first = sets_[lowest_of(cut.particles)];
    const SetBounds& second = sets_[cut.particles & (cut.particles - 1)];
    const double opening = 2 * (1 - std::cos(std::min(cut.least, std::numbers::pi)));
    raise(set.least_mass,
          std::sqrt(square(set.rest_mass) + first.least_transverse * second.least_transverse * opening));
  } else if (is_of_each) {
    for (OutgoingSet rest = cut.particles; rest != 0; rest &= rest - 1)
      raise(sets_[lowest_of(rest)].least_transverse, cut.least);
  } else if (cut.observable == Observable::ordered_momentum || cut.observable == Observable::scalar_sum) {
    raise(set.least_energy, cut.least * (cut.observable == Observable::scalar_sum ? 1 : cut.count));
  }
}

void KinematicBounds::combine_parts(OutgoingSet set) {
  SetBounds& whole = sets_[set];
  // The squared mass is a sum over pairs.
  double from_pairs = square(whole.rest_mass);
  for (OutgoingSet part = (set - 1) & set; part != 0; part = (part - 1) & set) {
    if (std::popcount(part) == 2) from_pairs += square(least_mass(part)) - square(rest_mass(part));
    raise(whole.least_mass, least_mass(part) + least_mass(set ^ part));
    raise(whole.least_energy, least_energy(part) + least_energy(set ^ part));
  }
  if (std::popcount(set) > 2) raise(whole.least_mass, std::sqrt(from_pairs));
  raise(whole.least_energy, std::hypot(whole.least_mass, whole.least_transverse));
}

}  // namespace kaon::detail::events
