// The settings of the run card that MadGraph writes for a process, where they differ from Kaon's without a card.

#include <algorithm>

#include "kaon/events/setup/setup_steps.hpp"

namespace kaon::detail::events {
namespace {

/// Whether the longest process is the shortest with further jets.
bool adds_jets(const std::vector<ProcessPattern>& patterns) {
  const auto size = [](const ProcessPattern& pattern) { return pattern.legs().size(); };
  const auto others = [](const ProcessPattern& pattern) {
    return std::ranges::count_if(pattern.syntax().outgoing, [&](const amplitude::ParticleWord& word) {
      const int code = std::abs(pattern.model().particles[word.particles[0]].pdg);
      return code > 5 && code != 21;
    });
  };
  const auto [shortest, longest] = std::ranges::minmax_element(patterns, {}, size);
  return size(*shortest) < size(*longest) && others(*shortest) == others(*longest);
}

}  // namespace

void add_madgraph_defaults(RunCard& card, const std::vector<ProcessPattern>& patterns,
                           const GeneratorOptions& options) {
  const auto offer = [&](const std::string& key, std::string_view value) {
    if (!card.has(key)) card.set(key, value, "by default");
  };
  if (patterns[0].incoming() == 1) return;
  const auto is_parton = [&](int beam) { return parton_of(first_particle(patterns[0], beam).pdg) >= 0; };
  const bool has_hadron = is_parton(0) || is_parton(1);
  for (const int beam : {0, 1}) {
    offer(for_beam("lpp", beam), is_parton(beam) ? "1" : "0");
    offer(for_beam("ebeam", beam), is_parton(beam) ? "6500" : has_hadron ? "1000" : "500");
  }
  offer("iseed", "0");
  // The rest is in the card that MadGraph would write, and a user's own card replaces that one whole.
  if (card.text().empty()) {
    if (adds_jets(patterns) && !options.scale) {
      offer("ickkw", "1");
      if (card.integer("ickkw") == 1) offer("xqcut", "30");
      offer("systematics_arguments", "['--mur=0.5,1,2', '--muf=0.5,1,2', '--pdf=errorset', '--alps=0.5,1,2']");
    }
    const auto is_interference = [](const ProcessPattern& pattern) {
      return std::ranges::any_of(pattern.syntax().limits, &OrderLimit::is_squared);
    };
    if (std::ranges::any_of(patterns, is_interference)) {
      offer("dynamical_scale_choice", "3");
      offer("sde_strategy", "2");
      offer("use_syst", "False");
    }
  }
  // MadGraph takes a card without this line to be from the time before it.
  if (!card.text().empty()) offer("event_norm", "sum");
  offer("dynamical_scale_choice", "-1");
  offer("use_syst", has_hadron ? "True" : "False");
}

}  // namespace kaon::detail::events
