#include "kaon/events/decays/decay_choice.hpp"

#include <algorithm>

#include "kaon/amplitude/evaluation/weighted_draw.hpp"
#include "kaon/core/math/hash.hpp"

namespace kaon::detail::events {

DecayChoice::DecayChoice(const RunSetup& setup, const DecayPlan& plan, const KeptPoint& point) {
  RandomSequence random(mix_bits(~setup.seed), point.number, point.group);
  for (int leg = 0; leg < setup.groups[point.group].process.legs(); ++leg) origins.push_back(leg);
  for (const DecayingLeg& decaying : plan.legs_of(point.group)) {
    const auto ratio_of = [&](int choice) { return decaying.choices[choice]->ratio; };
    const int choice = amplitude::draw_index(static_cast<int>(decaying.choices.size()), random.next(), ratio_of);
    const DecayPool& pool = *decaying.choices[choice]->pool;
    const auto [group, subprocess] = pool.pick_flavours(random.next());
    parents.push_back({decaying.leg, &pool, group, subprocess});
    origins.insert(std::ranges::find(origins, decaying.leg), pool.groups()[group].outgoing() - 1, decaying.leg);
  }
  for (double& number : randoms) number = random.next();
}

DecayTries DecayChoice::tries(const Process& production, const DecayPlan& plan) const {
  DecayTries tries{.incoming = production.incoming(),
                   .produced_legs = production.legs(),
                   .legs = static_cast<int>(origins.size()),
                   .window = plan.window()};
  std::ranges::copy(origins, tries.origins);
  for (int leg = 0; leg < production.legs(); ++leg) tries.masses[leg] = production.particle(leg).mass;
  for (const Parent& parent : parents) {
    const Particle& particle = production.particle(parent.leg);
    const auto first = static_cast<int>(std::ranges::find(origins, parent.leg) - origins.begin());
    tries.parents[tries.parent_count++] = {parent.leg, first, particle.width, parent.pool->decays_of(parent.group)};
    // A product of a chain's decay stays as it is, so that its own parent does.
    if (plan.card().has_off_shell_masses && particle.width >= least_relative_width * particle.mass &&
        production.legs() > production.incoming() + 1 &&
        std::ranges::count(production.parts().back().members, 1U << parent.leg) > 0)
      tries.free_legs |= 1U << parent.leg;
  }
  return tries;
}

}  // namespace kaon::detail::events
