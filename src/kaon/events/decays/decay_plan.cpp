#include "kaon/events/decays/decay_plan.hpp"

#include <algorithm>

#include "kaon/core/math/hash.hpp"
#include "kaon/events/decay_widths.hpp"
#include "kaon/events/decays/branching_ratio.hpp"

namespace kaon::detail::events {
namespace {

/// A pool has this many decays for each event, within bounds. They are used again and again, but turned anew each time.
constexpr GlobalIndex pooled_for_event = 3, least_pooled = 10'000, most_pooled = 300'000;

/// In a decay, `all` means the particles that are lighter than the parent. This names them, and adds the definitions.
void replace_all_by_lighter(const Model& model, amplitude::ProcessSyntax& decay,
                            std::vector<std::string>& definitions) {
  const auto mass_of = [&](int particle) { return model.particles[particle].mass; };
  const int parent = std::ranges::max(decay.incoming[0].particles, {}, mass_of);
  for (amplitude::ParticleWord& word : decay.outgoing) {
    if (word.name != "all") continue;
    word.name = fmt::format("lighter_than_{}", std::abs(model.particles[parent].pdg));
    std::string& definition = definitions.emplace_back(word.name + " =");
    for (const int particle : word.particles)
      definition += mass_of(particle) < mass_of(parent) ? " " + model.particles[particle].name : "";
  }
  for (amplitude::ProcessSyntax& further : decay.decays) replace_all_by_lighter(model, further, definitions);
}

bool is_produced(const RunSetup& setup, int pdg) {
  return std::ranges::any_of(setup.groups, [&](const SubprocessGroup& group) {
    return std::ranges::any_of(group.subprocesses, [&](const Subprocess& subprocess) {
      return std::count(subprocess.pdg.begin() + group.process.incoming(), subprocess.pdg.end(), pdg) > 0;
    });
  });
}

}  // namespace

DecayPlan::DecayPlan(Context& context, RunSetup& setup, const GeneratorOptions& options, const ParamCard& parameters)
    : alone_(MPI_COMM_SELF, context.device()),
      card_(options.madspin_card),
      window_(card_.window.value_or(setup.resonance_window)) {
  const ModelSource source = options.model.with_definitions(card_.definitions);
  for (const CommandLine& line : card_.decays) line.placing_errors([&] { add_decay(line, setup, source, parameters); });
  if (decays_.empty()) fail("{} decays no particle that '{}' has", options.madspin_card.name, setup.process);
  for (SubprocessGroup& group : setup.groups) plan_group(group);
}

// As in MadSpin, the ratios are the card's if it has a table, and otherwise of the computed widths.
const std::vector<ParamCard::Branching>& DecayPlan::table_of(int pdg, const ModelSource& source,
                                                             const ParamCard& parameters) {
  const auto [found, is_new] = tables_.try_emplace(pdg, parameters.decays(pdg));
  if (!is_new || !found->second.empty()) return found->second;
  ParamCard scratch = parameters;
  const DecayTable computed = compute_widths(alone_, source, scratch, {pdg})[0];
  for (const PartialWidth& decay : computed.decays)
    found->second.push_back({decay.width / computed.total(), decay.daughters});
  return found->second;
}

void DecayPlan::add_decay(const CommandLine& line, const RunSetup& setup, const ModelSource& source,
                          const ParamCard& parameters) {
  const Model model = source.model(parameters);
  amplitude::ProcessSyntax written = amplitude::parse_process(model, line.text);
  if (written.incoming.size() != 1) fail("a decay has one particle before '>'");
  for (const int parent : written.incoming[0].particles) {
    const Particle& particle = model.particles[parent];
    if (!is_produced(setup, particle.pdg)) continue;
    if (particle.width == 0)
      fail("{} has no width; give it one (decay {}) in the parameter card, or Auto", particle.name,
           std::abs(particle.pdg));
    amplitude::ProcessSyntax syntax = written;
    syntax.incoming[0] = amplitude::word_for(model, parent);
    double ratio = branching_ratio(model, parent, syntax, [&](int pdg) { return table_of(pdg, source, parameters); });
    std::vector<std::string> definitions;
    replace_all_by_lighter(model, syntax, definitions);
    GeneratorOptions options{.seed = mix_bits(setup.seed) + decays_.size(),
                             .events = std::clamp(pooled_for_event * setup.events, least_pooled, most_pooled),
                             .model = source.with_definitions(definitions)};
    options.run_card.set("bwcutoff", fmt::format("{}", window_), line.place);
    // A grid keeps the ratio, so one that is integrated must be the same for any seed and number of events.
    if (ratio == 0) {
      const GeneratorOptions fixed{
          .events = 0, .relative_tolerance = 1e-3, .run_card = options.run_card, .model = options.model};
      ratio = EventGenerator(alone_, syntax.text(model), parameters, fixed).integrate().value / particle.width;
    }
    options.relative_tolerance = 0.01;
    decays_.push_back({parent, syntax.text(model), ratio,
                       std::make_unique<DecayPool>(alone_, syntax.text(model), parameters, options)});
  }
}

int DecayPlan::most_added_legs(int group) const {
  int added = 0;
  for (const DecayingLeg& leg : legs_[group]) {
    int most = 0;
    for (const WrittenDecay* choice : leg.choices) {
      for (const SubprocessGroup& decay : choice->pool->groups()) most = std::max(most, decay.outgoing());
    }
    added += most - 1;
  }
  return added;
}

void DecayPlan::plan_group(SubprocessGroup& group) {
  const Process& process = group.process;
  std::map<int, std::vector<int>> legs_by_particle;
  for (int leg = process.incoming(); leg < process.legs(); ++leg)
    legs_by_particle[process.model().particles[process.crossed(leg)].antiparticle].push_back(leg);
  std::vector<DecayingLeg>& planned = legs_.emplace_back();
  for (const auto& [particle, legs] : legs_by_particle) {
    std::vector<WrittenDecay*> choices;
    std::vector<std::pair<std::string, double>> ratios;
    for (WrittenDecay& decay : decays_) {
      if (decay.parent == particle) choices.push_back(&decay), ratios.emplace_back(decay.text, decay.ratio);
    }
    if (choices.empty()) continue;
    group.factor *= ratio_of_identical(ratios, static_cast<int>(legs.size()));
    for (std::size_t index = 0; index < legs.size(); ++index)
      planned.push_back({legs[index], choices.size() == legs.size() ? std::vector{choices[index]} : choices});
  }
  std::ranges::sort(planned, {}, &DecayingLeg::leg);
  const int outgoing = group.outgoing() + most_added_legs(static_cast<int>(legs_.size()) - 1);
  if (outgoing > most_outgoing)
    fail("with its decays, '{}' has {} outgoing particles, and the limit is {}", process.name(), outgoing,
         most_outgoing);
  if (!planned.empty() && process.has_squared_orders())
    fail("the particles of an interference, such as '{}', cannot be decayed", process.name());
}

}  // namespace kaon::detail::events
