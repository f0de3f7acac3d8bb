#pragma once

// The kinematics of one try to decay an event's particles. spin_decays.hpp has the method.

#include "kaon/core/math/random.hpp"
#include "kaon/events/cuts/kinematic_cut.hpp"
#include "kaon/events/kinematics/reshuffle.hpp"

namespace kaon::detail::events {

/// A resonance with a smaller Gamma / M keeps its mass.
inline constexpr double least_relative_width = 1e-6;
/// This share of the tries has a squared mass that is flat within the window. A broad resonance's decay can grow by a
/// large factor in its tail, where these tries keep w small.
inline constexpr double flat_mass_share = 0.2;

/// A view of a pool's decays with one matrix element, for kernels. Leg 0 is the parent, at rest.
struct PooledDecays {
  int count;
  int legs;
  /// As [decay][leg].
  const FourMomentum* momenta;
  /// As [decay][place]: each of the parent's own products as the legs that it ends in, and then zeros.
  const std::uint32_t* products;
  /// |M|^2, averaged over the parent's states.
  const double* values;
  double masses[most_legs];
};

/// Sets of legs that each move as a whole when they are reshuffled.
class Systems {
 public:
  /// `masses` are the legs'. A set of several keeps the mass that it has.
  KOKKOS_INLINE_FUNCTION void add(std::uint32_t legs, const FourMomentum* momenta, const double* masses) {
    FourMomentum total{};
    int last = 0;
    for (int leg = 0; legs >> leg != 0; ++leg) {
      if (has_bit(legs, leg)) total = total + momenta[leg], last = leg;
    }
    legs_[count_] = legs;
    totals_[count_] = total;
    masses_[count_++] = legs == 1U << last ? masses[last] : root_or_zero(total.dot(total));
  }

  /// As reshuffle().
  KOKKOS_INLINE_FUNCTION double reshuffle_to(double energy, FourMomentum* momenta) const {
    FourMomentum moved[most_outgoing];
    for (int system = 0; system < count_; ++system) moved[system] = totals_[system];
    const double growth = reshuffle(count_, moved, masses_, energy);
    for (int system = 0; system < count_; ++system) {
      for (int leg = 0; legs_[system] >> leg != 0; ++leg) {
        if (!has_bit(legs_[system], leg)) continue;
        // A single leg may be massless, and has no rest frame to be carried in.
        momenta[leg] = legs_[system] == 1U << leg
                           ? moved[system]
                           : carried_along(momenta[leg], totals_[system], moved[system], masses_[system]);
      }
    }
    return growth;
  }

 private:
  int count_ = 0;
  std::uint32_t legs_[most_outgoing];
  FourMomentum totals_[most_outgoing];
  double masses_[most_outgoing];
};

/// Makes the tries of events whose production and decays have the same matrix elements.
struct DecayTries {
  struct Parent {
    int leg;
    /// Its first product's leg after the decays.
    int first;
    double width;
    PooledDecays decays;
  };

  int incoming;
  /// Before the decays, and after them.
  int produced_legs, legs;
  /// How far from its mass a parent may be, in widths.
  double window;
  /// A bit for each parent that may leave its mass shell.
  std::uint32_t free_legs;
  /// Of the legs before the decays.
  double masses[most_legs];
  /// As DecayChoice's.
  int origins[most_legs];
  int parent_count;
  Parent parents[most_outgoing / 2];

  /// Sets the momenta after the decays, in the collision's rest frame. Changes those before them, which are in that
  /// frame too. Returns all of w but |M_whole|^2 / |M_production|^2.
  KOKKOS_INLINE_FUNCTION double next(FourMomentum* produced, RandomSequence& random, FourMomentum* momenta) const {
    double weight = 1, drawn[most_legs];
    for (int leg = 0; leg < produced_legs; ++leg) drawn[leg] = masses[leg];
    for (int index = 0; index < parent_count; ++index)
      drawn[parents[index].leg] = draw_mass(parents[index], random, weight);
    if (free_legs != 0) weight *= move_parents(drawn, produced);
    for (int leg = 0; leg < legs; ++leg) momenta[leg] = produced[origins[leg]];
    for (int index = 0; index < parent_count; ++index) {
      const Parent& parent = parents[index];
      weight *= add_products(parent, produced[parent.leg], drawn[parent.leg], random, momenta + parent.first);
    }
    return weight;
  }

  KOKKOS_INLINE_FUNCTION double draw_mass(const Parent& parent, RandomSequence& random, double& weight) const {
    const double mass = masses[parent.leg], pole = square(mass);
    const double pole_width = mass * larger(parent.width, least_relative_width * mass);
    double tangent = 0;
    if (has_bit(free_legs, parent.leg)) {
      const double least = (square(larger(mass - window * parent.width, 0)) - pole) / pole_width;
      const double range = (square(mass + window * parent.width) - pole) / pole_width - least;
      const double phase = std::atan(least + range) - std::atan(least), place = random.next();
      tangent = random.next() < flat_mass_share ? least + place * range : std::tan(std::atan(least) + place * phase);
      // The Breit-Wigner over the mixture's density.
      weight /= 1 - flat_mass_share + flat_mass_share * (1 + square(tangent)) * (range > 0 ? phase / range : 1);
    }
    weight *= square(pole_width) * (1 + square(tangent));
    return root_or_zero(pole + pole_width * tangent);
  }

  /// All other particles recoil as one system, which keeps their own resonances where they are.
  KOKKOS_INLINE_FUNCTION double move_parents(const double* drawn, FourMomentum* produced) const {
    Systems systems;
    double energy = 0;
    for (int leg = incoming; leg < produced_legs; ++leg) {
      energy += produced[leg].e;
      if (has_bit(free_legs, leg)) systems.add(1U << leg, produced, drawn);
    }
    const std::uint32_t others = ((1U << produced_legs) - (1U << incoming)) ^ free_legs;
    if (others != 0) systems.add(others, produced, drawn);
    return systems.reshuffle_to(energy, produced);
  }

  KOKKOS_INLINE_FUNCTION double add_products(const Parent& parent, const FourMomentum& momentum, double mass,
                                             RandomSequence& random, FourMomentum* products) const {
    const PooledDecays& pool = parent.decays;
    const auto decay = static_cast<int>(random.next() * pool.count), start = decay * pool.legs;
    FourMomentum at_rest[most_legs];
    for (int leg = 0; leg < pool.legs; ++leg) at_rest[leg] = pool.momenta[start + leg];
    double growth = 1;
    if (has_bit(free_legs, parent.leg)) {
      Systems systems;
      for (int place = start; pool.products[place] != 0; ++place)
        systems.add(pool.products[place], at_rest, pool.masses);
      growth = systems.reshuffle_to(mass, at_rest);
    }
    // Three Euler angles, drawn so, are uniform over all rotations.
    const double before = 2 * pi * random.next(), cosine = 2 * random.next() - 1, after = 2 * pi * random.next();
    const double cosines[3] = {std::cos(before), cosine, std::cos(after)};
    const double sines[3] = {std::sin(before), root_or_zero(1 - square(cosine)), std::sin(after)};
    for (int leg = 1; leg < pool.legs; ++leg) {
      FourMomentum& p = at_rest[leg];
      turn(p.x, p.y, cosines[0], sines[0]);
      turn(p.z, p.x, cosines[1], sines[1]);
      turn(p.x, p.y, cosines[2], sines[2]);
      products[leg - 1] = p.boosted(momentum, mass);
    }
    return growth / pool.values[decay];
  }

  KAON_INLINE static void turn(double& first, double& second, double cosine, double sine) {
    const double turned = cosine * first - sine * second;
    second = sine * first + cosine * second;
    first = turned;
  }
};

}  // namespace kaon::detail::events
