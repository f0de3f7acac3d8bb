#include "kaon/events/setup/run_setup.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "kaon/amplitude/model/model_assembly.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"
#include "kaon/events/processes/subprocesses.hpp"
#include "kaon/events/setup/setup_steps.hpp"

namespace kaon::detail::events {
namespace {

/// The most that a run card's iseed holds, so that a fresh seed can be given again there.
constexpr std::uint64_t largest_fresh_seed = 999'999'999'999'999;

/// So many events call for all the adaptation that pays, and for well-known maximum weights.
constexpr GlobalIndex events_for_grid = 100'000;

void check_options(const GeneratorOptions& options) {
  const auto require = [](std::string_view name, std::optional<double> value, double most) {
    if (value && !(*value > 0 && *value <= most))
      fail("{} must be above 0 and at most {:g}, not {}", name, most, *value);
  };
  require("--sqrt-s", options.sqrt_s, 1e12);
  require("--scale", options.scale, 1e12);
  require("--alpha-s", options.alpha_s, 10);
  require("--rtol", options.relative_tolerance, 1);
  const RunCard& card = options.run_card;
  if (card.integer("maxjetflavor") < 0 || card.integer("maxjetflavor") > 5)
    card.refuse("maxjetflavor", "the choices are 0 to 5");
}

double bottom_mass_in(const Model& model) {
  const int bottom = amplitude::particle_with_code(model, 5);
  return bottom < 0 ? 0 : model.particles[bottom].mass;
}

/// A card may make the b massless where the restriction does not. Five jet flavours then put it in the usual p and j.
void add_bottom_to_jets(Model& model, const RunCard& card) {
  if (card.integer("maxjetflavor") != 5 || bottom_mass_in(model) > 0) return;
  Model four{.particles = model.particles}, five = four;
  amplitude::add_usual_multiparticles(four, false);
  amplitude::add_usual_multiparticles(five, true);
  for (auto& [name, members] : model.multiparticles) {
    if (members == four.multiparticles[name]) members = five.multiparticles[name];
  }
}

/// From the photon's coupling to the electron.
double alpha_qed_of(const Model& model) {
  double largest = 0;
  for (const Vertex& vertex : model.vertices) {
    const auto code = [&](int slot) { return std::abs(model.particles[vertex.particles[slot]].pdg); };
    if (vertex.lorentz == Lorentz::ffv && code(0) == 11 && code(1) == 11 && code(2) == 22)
      largest = std::max(largest, std::abs(vertex.parts[0].couplings[0]));
  }
  return largest > 0 ? largest * largest / (4 * std::numbers::pi) : -1;
}

int jet_flavours_of(const ProcessPattern& pattern, const RunCard& card, bool has_fixed_jets) {
  const double bottom_mass = bottom_mass_in(pattern.model());
  if (!card.has("maxjetflavor")) {
    // MadGraph's default where bottom quarks collide, or are among the jets.
    const auto has = [&](int leg, int code) {
      return std::ranges::any_of(pattern.legs()[leg].particles,
                                 [&](int member) { return std::abs(pattern.model().particles[member].pdg) == code; });
    };
    for (int leg = 0; leg < std::ssize(pattern.legs()) && pattern.incoming() == 2; ++leg) {
      if (has(leg, 5) && (leg < 2 || has(leg, 21))) return 5;
    }
    return 4;
  }
  const auto is_any_parton = [&](const amplitude::ParticleWord& leg) { return leg.name == "p" || leg.name == "j"; };
  if (!has_fixed_jets && card.integer("maxjetflavor") == 5 && bottom_mass > 0 &&
      std::ranges::any_of(pattern.legs(), is_any_parton)) {
    card.refuse("maxjetflavor",
                fmt::format("p and j can hold only a massless b, and the parameter card gives it {} GeV (mass 5); set "
                            "that mass to 0, or maxjetflavor to 4",
                            bottom_mass));
  }
  return static_cast<int>(card.integer("maxjetflavor"));
}

/// Sets the beams, which all processes must share.
void choose_common_beams(RunSetup& setup, const std::vector<ProcessPattern>& patterns,
                         const GeneratorOptions& options) {
  RunSetup other = setup;
  choose_beams(setup, patterns[0], options);
  for (const ProcessPattern& pattern : std::span(patterns).subspan(1)) {
    other.beams = {};
    other.is_decay = pattern.incoming() == 1;
    choose_beams(other, pattern, options);
    if (!std::ranges::equal(other.beams.pdg, setup.beams.pdg))
      fail("'{}' and '{}' have different beams, so they do not add up", patterns[0].name(), pattern.name());
  }
}

std::uint64_t seed_of(const Communicator& communicator, const RunCard& card) {
  if (!card.has("iseed")) return 1;
  if (card.integer("iseed") > 0) return card.integer("iseed");
  std::random_device entropy;
  std::uint64_t seed = std::uniform_int_distribution<std::uint64_t>(1, largest_fresh_seed)(entropy);
  communicator.broadcast(seed);
  return seed;
}

void choose_events(RunSetup& setup, const Communicator& communicator, const GeneratorOptions& options) {
  const RunCard& card = setup.run_card;
  for (const char* key : {"nevents", "iseed", "bwcutoff"}) {
    if (card.number(key) < 0) card.refuse(key, "it must not be negative");
  }
  setup.events = options.events.value_or(card.integer("nevents"));
  setup.is_for_grid = options.is_for_grid;
  setup.planned_events = std::max(setup.events, options.is_for_grid ? events_for_grid : 0);
  setup.seed = options.seed ? *options.seed : seed_of(communicator, card);
  setup.resonance_window = card.number("bwcutoff");
  const std::string norm = card.word("event_norm");
  if (norm != "average" && norm != "sum" && norm != "unity")
    card.refuse("event_norm", "the choices are average, sum and unity");
  setup.norm = norm == "average" ? EventNorm::average : norm == "sum" ? EventNorm::sum : EventNorm::unity;
  if (card.number("lhe_version") < 1 || card.number("lhe_version") > 3)
    card.refuse("lhe_version", "the choices are 1 to 3");
}

/// MadSpin rebuilds the process from this, so it spells out every multiparticle that the processes use.
std::string process_card_of(const std::vector<ProcessPattern>& patterns, const std::string& model) {
  const Model& rules = patterns[0].model();
  std::string card = fmt::format("import model {}\n", model);
  for (const auto& [name, members] : rules.multiparticles) {
    card += fmt::format("define {} =", name);
    for (const int member : members) card += " " + rules.particles[member].name;
    card += '\n';
  }
  for (const ProcessPattern& pattern : patterns)
    card += fmt::format("{} {} @{}\n", &pattern == patterns.data() ? "generate" : "add process", pattern.name(),
                        pattern.number());
  return card;
}

void finish_groups(RunSetup& setup) {
  for (SubprocessGroup& group : setup.groups) {
    group.merging_scale = std::max({setup.run_card.number("xqcut"), setup.run_card.number("ptlund"), 0.0});
    if (setup.helicity_frame >> group.process.legs() != 0)
      setup.run_card.refuse("me_frame",
                            fmt::format("'{}' has only {} particles", group.process.name(), group.process.legs()));
    const int only = std::countr_zero(setup.helicity_frame);
    if (std::has_single_bit(setup.helicity_frame) && group.process.particle(only).mass == 0)
      setup.run_card.refuse("me_frame", "a massless particle has no rest frame");
  }
}

}  // namespace
}  // namespace kaon::detail::events

namespace kaon {

RunSetup::RunSetup(const Communicator& communicator, std::string_view process_text, const ParamCard& card,
                   const GeneratorOptions& options)
    : run_card(options.run_card),
      param_card(card),
      relative_tolerance(options.relative_tolerance),
      notices(options.run_card.notices()) {
  using namespace detail::events;
  check_options(options);
  run_card.require_supported();
  const auto rules_of_model = std::make_shared<Model>(options.model.model(card));
  if (!options.has_madgraph_defaults) add_bottom_to_jets(*rules_of_model, run_card);
  notices.insert(notices.end(), rules_of_model->warnings.begin(), rules_of_model->warnings.end());
  model = options.model.options().name;
  param_card = completed_card(card, *rules_of_model);
  alpha_qed = alpha_qed_of(*rules_of_model);

  const std::vector<ProcessPattern> patterns = ProcessPattern::all_in(rules_of_model, process_text);
  const ProcessPattern& pattern = patterns[0];
  process_card = process_card_of(patterns, model);
  if (options.has_madgraph_defaults) add_madgraph_defaults(run_card, patterns, options);
  adjust_cuts_to_matching(*this);
  jet_flavours = 0;
  for (const ProcessPattern& each : patterns) {
    process += (process.empty() ? "" : " ; ") + each.name();
    jet_flavours = std::max(jet_flavours, jet_flavours_of(each, run_card, options.has_madgraph_defaults));
  }
  is_decay = pattern.incoming() == 1;
  choose_common_beams(*this, patterns, options);
  choose_pdf(*this, communicator, patterns, options);
  choose_scales(*this, pattern, options);
  choose_clustering(*this);
  choose_events(*this, communicator, options);
  helicity_frame = helicity_frame_of(run_card, is_decay);

  // Swapping the beams then only turns an event round, so both orders of two partons can share their points.
  const bool mirror = beams.hadrons == 2 && beams.rapidity == 0 && scales.factorisation[0] == scales.factorisation[1] &&
                      (helicity_frame & 1) == (helicity_frame >> 1 & 1);
  groups = group_subprocesses(with_polarised_beams(*this, patterns), cut_rules(),
                              {mirror, !options.madspin_card.text.empty()});
  settle_cuts(*this);
  finish_groups(*this);
  check_fixed_scales(*this);
}

detail::events::CutRules RunSetup::cut_rules() const {
  return {run_card, jet_flavours, detail::events::peak_resolution(beams).window, beams.hadrons > 0};
}

}  // namespace kaon
