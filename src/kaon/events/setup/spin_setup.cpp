#include "kaon/events/setup/setup_steps.hpp"

namespace kaon::detail::events {

std::vector<ProcessPattern> with_polarised_beams(const RunSetup& setup, std::vector<ProcessPattern> patterns) {
  const RunCard& card = setup.run_card;
  for (int beam = 0; beam < 2 && !setup.is_decay; ++beam) {
    const std::string key = for_beam("polbeam", beam);
    const double degree = card.number(key) / 100;
    const Particle particle = first_particle(patterns[0], beam);
    // MadGraph's card for a neutrino beam spells out the one helicity that such a beam has anyway.
    const bool is_neutrino =
        std::abs(particle.pdg) == 12 || std::abs(particle.pdg) == 14 || std::abs(particle.pdg) == 16;
    if (degree == 0 || (is_neutrino && degree == (particle.pdg > 0 ? -1 : 1))) continue;
    if (is_neutrino) card.refuse(key, "a neutrino beam has one helicity, which is the one that interacts");
    if (std::abs(degree) > 1) card.refuse(key, "it must lie between -100 and 100");
    if (setup.beams.hadron[beam] != 0 || particle.spin_states() != 2 || particle.has_high_spin())
      card.refuse(key, "only a beam of fixed energy with two helicities can be polarised");
    for (const ProcessPattern& pattern : std::exchange(patterns, {})) {
      if (!pattern.legs()[beam].polarisation.empty())
        card.refuse(key, "the process gives that beam a helicity already");
      if (degree < 1) patterns.push_back(pattern.with_polarised_beam(beam, "L", (1 - degree) / 2));
      if (degree > -1) patterns.push_back(pattern.with_polarised_beam(beam, "R", (1 + degree) / 2));
    }
  }
  return patterns;
}

std::uint32_t helicity_frame_of(const RunCard& card, bool is_decay) {
  std::uint32_t legs = 0;
  for (const std::int64_t number : card.integers("me_frame")) {
    if (number < 1 || number > most_legs) card.refuse("me_frame", "expected particles' numbers, such as 3, 4");
    legs |= 1U << (number - 1);
  }
  // MadGraph's default names two particles for a decay too.
  return legs == 3 || (is_decay && legs == 1) ? 0 : legs;
}

}  // namespace kaon::detail::events
