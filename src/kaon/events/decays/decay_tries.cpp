#include "kaon/events/decays/decay_tries.hpp"

#include <algorithm>
#include <bit>

#include "kaon/amplitude/evaluation/weighted_draw.hpp"
#include "kaon/core/math/hash.hpp"
#include "kaon/events/kinematics/reshuffle.hpp"

namespace kaon::detail::events {
namespace {

FourMomentum total_of(std::span<const FourMomentum> momenta, std::uint32_t legs) {
  FourMomentum total{};
  for (; legs != 0; legs &= legs - 1) total = total + momenta[std::countr_zero(legs)];
  return total;
}

/// Moves the legs of a system along with it. A single one, which may be massless, just takes the new momentum.
void move_system(std::uint32_t legs, const FourMomentum& before, const FourMomentum& after,
                 std::span<FourMomentum> momenta) {
  if (std::has_single_bit(legs)) return void(momenta[std::countr_zero(legs)] = after);
  for (; legs != 0; legs &= legs - 1) {
    FourMomentum& p = momenta[std::countr_zero(legs)];
    p = carried_along(p, before, after, std::sqrt(before.dot(before)));
  }
}

/// By three Euler angles, which are uniform over all rotations.
void turn_at_random(std::span<FourMomentum> momenta, RandomSequence& random) {
  const auto turn = [&](double FourMomentum::*first, double FourMomentum::*second, double cosine, double sine) {
    for (FourMomentum& p : momenta)
      std::tie(p.*first, p.*second) =
          std::pair(cosine * p.*first - sine * p.*second, sine * p.*first + cosine * p.*second);
  };
  const double before = 2 * pi * random.next(), cosine = 2 * random.next() - 1, after = 2 * pi * random.next();
  turn(&FourMomentum::x, &FourMomentum::y, std::cos(before), std::sin(before));
  turn(&FourMomentum::z, &FourMomentum::x, cosine, root_or_zero(1 - square(cosine)));
  turn(&FourMomentum::x, &FourMomentum::y, std::cos(after), std::sin(after));
}

}  // namespace

DecayTries::DecayTries(const RunSetup& setup, const DecayPlan& plan, const KeptPoint& point)
    : process_(&setup.groups[point.group].process),
      plan_(&plan),
      random_(mix_bits(~setup.seed), point.number, point.group),
      produced_(in_collision_frame(setup, point)) {
  for (int leg = 0; leg < process_->legs(); ++leg) origins_.push_back(leg);
  for (const DecayingLeg& decaying : plan.legs_of(point.group)) {
    const auto ratio_of = [&](int choice) { return decaying.choices[choice]->ratio; };
    DecayPool& pool =
        *decaying.choices[amplitude::draw_index(static_cast<int>(decaying.choices.size()), random(), ratio_of)]->pool;
    const DecayPool::Decay& sample = pool.pick(random());
    parents_.push_back({decaying.leg, &pool, sample.group, sample.subprocess});
    origins_.insert(std::ranges::find(origins_, decaying.leg), sample.momenta.size() - 2, decaying.leg);
    // A product of a chain's decay stays as it is, so that its own parent does.
    const Particle& particle = process_->particle(decaying.leg);
    if (plan.card().has_off_shell_masses && particle.width >= least_relative_width * particle.mass &&
        process_->legs() > process_->incoming() + 1 &&
        std::ranges::count(process_->parts().back().members, 1U << decaying.leg) > 0)
      free_legs_ |= 1U << decaying.leg;
  }
}

double DecayTries::draw_mass(const Parent& parent, double& weight) {
  const Particle& particle = process_->particle(parent.leg);
  const double pole = square(particle.mass),
               pole_width = particle.mass * std::max(particle.width, least_relative_width * particle.mass);
  double tangent = 0;
  if (has_bit(free_legs_, parent.leg)) {
    const double reach = plan_->window() * particle.width;
    const double least = std::atan((square(std::max(particle.mass - reach, 0.0)) - pole) / pole_width);
    tangent = std::tan(least + random() * (std::atan((square(particle.mass + reach) - pole) / pole_width) - least));
  }
  weight *= square(pole_width) * (1 + square(tangent));
  return root_or_zero(pole + pole_width * tangent);
}

// All other particles recoil as one system, which keeps their own resonances where they are.
double DecayTries::move_parents(std::span<const double> masses, LegMomenta& moved) const {
  if (free_legs_ == 0) return 1;
  const std::uint32_t outgoing = (1U << process_->legs()) - (1U << process_->incoming()),
                      others = outgoing ^ free_legs_;
  const FourMomentum recoil = total_of(produced_, others);
  std::vector<FourMomentum> systems;
  std::vector<double> new_masses;
  for (std::uint32_t legs = free_legs_; legs != 0; legs &= legs - 1) {
    systems.push_back(produced_[std::countr_zero(legs)]);
    new_masses.push_back(masses[std::countr_zero(legs)]);
  }
  if (others != 0) {
    systems.push_back(recoil);
    new_masses.push_back(std::has_single_bit(others) ? process_->particle(std::countr_zero(others)).mass
                                                     : root_or_zero(recoil.dot(recoil)));
  }
  const double growth = reshuffle(systems, new_masses, total_of(produced_, outgoing).e);
  auto system = systems.begin();
  for (std::uint32_t legs = free_legs_; legs != 0; legs &= legs - 1) moved[std::countr_zero(legs)] = *system++;
  if (others != 0) move_system(others, recoil, *system, moved);
  return growth;
}

double DecayTries::add_products(const Parent& parent, const FourMomentum& momentum, double mass,
                                FourMomentum* products) {
  const DecayPool::Decay& decay = parent.pool->pick(random(), parent.group);
  const Process& process = parent.pool->groups()[parent.group].process;
  std::vector<FourMomentum> at_rest = decay.momenta, systems;
  std::vector<double> masses;
  for (const std::uint32_t legs : decay.products) {
    const FourMomentum& total = systems.emplace_back(total_of(decay.momenta, legs));
    masses.push_back(std::has_single_bit(legs) ? process.particle(std::countr_zero(legs)).mass
                                               : root_or_zero(total.dot(total)));
  }
  const double growth = has_bit(free_legs_, parent.leg) ? reshuffle(systems, masses, mass) : 1;
  for (std::size_t index = 0; index < systems.size(); ++index)
    move_system(decay.products[index], total_of(decay.momenta, decay.products[index]), systems[index], at_rest);
  turn_at_random(at_rest, random_);
  for (std::size_t leg = 1; leg < at_rest.size(); ++leg) products[leg - 1] = at_rest[leg].boosted(momentum, mass);
  return growth / decay.value;
}

double DecayTries::next(LegMomenta& momenta) {
  double weight = 1;
  std::array<double, most_legs> masses{};
  for (const Parent& parent : parents_) masses[parent.leg] = draw_mass(parent, weight);
  LegMomenta moved = produced_;
  weight *= move_parents(masses, moved);
  for (std::size_t leg = 0; leg < origins_.size(); ++leg) momenta[leg] = moved[origins_[leg]];
  for (const Parent& parent : parents_) {
    const std::size_t first = std::ranges::find(origins_, parent.leg) - origins_.begin();
    weight *= add_products(parent, moved[parent.leg], masses[parent.leg], &momenta[first]);
  }
  return weight;
}

}  // namespace kaon::detail::events
