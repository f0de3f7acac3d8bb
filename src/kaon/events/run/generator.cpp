#include "kaon/events/generator.hpp"

#include <optional>

#include "kaon/amplitude/model/model_assembly.hpp"
#include "kaon/core/io/input_file.hpp"
#include "kaon/core/io/output_file.hpp"
#include "kaon/events/cuts/divergences.hpp"
#include "kaon/events/decay_widths.hpp"
#include "kaon/events/output/event_file.hpp"
#include "kaon/events/output/lheh5_file.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"
#include "kaon/events/run/extrapolated_share.hpp"
#include "kaon/events/sampling/integration.hpp"
#include "kaon/events/sampling/saved_grid.hpp"
#include "kaon/events/unweighting/event_rounds.hpp"
#include "kaon/events/unweighting/resonances.hpp"

namespace kaon {

using namespace detail;

namespace {

/// As in MadGraph, a PDF's strong coupling takes the place of the parameter card's.
void record_coupling(RunSetup& setup, const GeneratorOptions& options) {
  if (!setup.pdf && !options.alpha_s) return;
  const Model& model = setup.groups[0].process.model();
  const std::optional<double> by_default = options.model.default_card().value({"sminputs", {3}}, "aS");
  if (!by_default) return;
  ParamCard& card = setup.param_card;
  const double used = events::alpha_s_at(setup.coupling, amplitude::scale_of_alpha_s(model));
  const double given = model.alpha_s;
  if (!options.alpha_s && given != by_default && std::abs(given / used - 1) > 5e-3) {
    setup.notices.push_back(fmt::format(
        "warning: {} gives the strong coupling (sminputs 3) as {}, but the PDF's {:.4g} is used, as in MadGraph",
        card.name(), given, used));
  }
  card.set("sminputs", 3, used);
}

/// A merging scale bounds no one momentum, but keeps jets as far from their poles as these two cuts would.
void require_finite_groups(const RunSetup& setup) {
  RunCard card = setup.run_card;
  const double merging_scale = setup.groups[0].merging_scale;
  for (const char* key : {"ptj", "mmjj"}) {
    if (card.number(key) < merging_scale) card.set(key, fmt::format("{}", merging_scale), "");
  }
  const events::CutRules rules(card, setup.jet_flavours, events::peak_resolution(setup.beams).window,
                               setup.beams.hadrons > 0);
  for (events::SubprocessGroup group : setup.groups) {
    if (merging_scale > 0) group.cuts = rules.cuts_for(group.process);
    events::require_finite(group, setup.beams, rules);
  }
}

void warn_of_shortfalls(const RunSetup& setup, Integral& integral) {
  if (integral.nonfinite > 0) {
    integral.warnings.push_back(
        fmt::format("{} points lie on a pole or overflow, and are left out", integral.nonfinite));
  }
  if (integral.ending == Integral::Ending::unreachable) {
    integral.warnings.push_back(fmt::format("--rtol {:g} is out of reach: the relative error is {:.2g} after {} points",
                                            setup.relative_tolerance, std::abs(integral.error / integral.value),
                                            integral.points));
  }
}

}  // namespace

/// The members refer to each other, so they must stay where they are.
struct EventGenerator::State {
  Context& context;
  GeneratorOptions options;
  RunSetup setup;
  std::optional<events::EventFinisher> finisher;
  std::optional<PartonDensities> densities;
  /// One for each group of subprocesses. They take turns with the batch.
  std::vector<events::Integrand> integrands;
  std::optional<events::PointBatch> batch;
  std::optional<events::Integration> integration;
};

EventGenerator::EventGenerator(Context& context, std::string_view process, const ParamCard& card,
                               GeneratorOptions options) {
  const ParamCard parameters = with_automatic_widths(context, options.model, card);
  RunSetup resolved(context.communicator(), process, parameters, options);
  record_coupling(resolved, options);
  state_.reset(new State{context, std::move(options), std::move(resolved)});
  State& state = *state_;
  const RunSetup& setup = state.setup;
  state.finisher.emplace(context, state.setup, state.options, parameters);
  context.communicator().agree([&] {
    require_finite_groups(setup);
    state.densities.emplace(context, setup.pdf ? &*setup.pdf : nullptr, setup.coupling);
    state.integrands = events::Integrand::all_of(context, setup, *state.densities);
    LocalIndex capacity = 0;
    int legs = 0;
    for (int group = 0; group < std::ssize(setup.groups); ++group) {
      legs = std::max(legs, setup.groups[group].process.legs());
      capacity = std::max(capacity, state.integrands[group].largest_batch_size());
    }
    state.batch.emplace(legs, capacity, setup.scales.clustering.is_needed, setup.helicity_frame != 0);
  });
}

EventGenerator::~EventGenerator() = default;

const RunSetup& EventGenerator::setup() const { return state_->setup; }

const Integral& EventGenerator::integrate(const GeneratorMonitor& monitor) {
  State& state = *state_;
  if (state.integration) return state.integration->integral;
  events::Integration found = events::integrate(state.context, state.setup, state.integrands, *state.batch, monitor);
  found.integral.warnings = state.setup.notices;
  warn_of_shortfalls(state.setup, found.integral);
  if (found.integral.ending != Integral::Ending::interrupted) {
    events::warn_of_extrapolated_points(state.context, state.setup, state.integrands, *state.batch, found);
  }
  return state.integration.emplace(std::move(found)).integral;
}

void EventGenerator::save_grid(const std::string& path) {
  const State& state = *state_;
  events::SavedGrid grid{integrate(), state.integration.value().groups};
  if (grid.integral.ending == Integral::Ending::interrupted)
    fail("the integration was stopped, so there is no grid for {}", path);
  grid.integral.warnings.erase(grid.integral.warnings.begin(),
                               grid.integral.warnings.begin() + std::ssize(state.setup.notices));
  for (const events::Integrand& integrand : state.integrands) {
    grid.probabilities.push_back(integrand.sampler().probabilities());
    grid.guesses.push_back(integrand.first_stage().guess());
  }
  OutputFile file(state.context.communicator(), path);
  file.write(grid.text(state.setup));
  file.commit();
}

void EventGenerator::load_grid(const std::string& path) {
  State& state = *state_;
  events::SavedGrid grid =
      events::SavedGrid::parse(SharedInput(state.context.communicator(), path).read_all(), path, state.setup);
  for (std::size_t group = 0; group < state.integrands.size(); ++group) {
    events::Integrand& integrand = state.integrands[group];
    const auto parameters = std::ssize(grid.guesses[group].parameters);
    if (parameters > 0 && parameters != events::NetworkLayout{integrand.first_stage().inputs()}.size())
      fail("the grid {} has a guess for another matrix element", path);
    integrand.sampler().set_probabilities(std::move(grid.probabilities[group]));
    integrand.first_stage().set_guess(std::move(grid.guesses[group]));
  }
  grid.integral.warnings.insert(grid.integral.warnings.begin(), state.setup.notices.begin(), state.setup.notices.end());
  state.integration = {std::move(grid.integral), std::move(grid.totals)};
}

const std::vector<WeightLabel>& EventGenerator::weight_labels() const { return state_->finisher.value().labels(); }

void EventGenerator::check_events(const std::string& path) const {
  if (events::asks_for_lheh5(path) && state_->setup.scales.clustering.matches)
    fail("LHEH5 has no place for the jets' scales that matching (ickkw = 1) needs; end {} in .lhe.gz", path);
  for (const events::SubprocessGroup& group : state_->setup.groups)
    events::ResonanceDrawer(state_->setup, group).require_colour_lines();
}

EventStream EventGenerator::events() {
  check_events();
  integrate();
  State& state = *state_;
  return EventStream(std::make_unique<events::EventRounds>(state.context, state.setup, state.integrands, *state.batch,
                                                           *state.integration, *state.finisher));
}

WrittenEvents EventGenerator::write_events(const std::string& path, std::string_view command,
                                           const GeneratorMonitor& monitor) {
  check_events(path);
  const events::LheHeader header{state_->setup, integrate(monitor), weight_labels(), command,
                                 state_->finisher.value().most_particles()};
  State& state = *state_;
  events::EventRounds stream(state.context, state.setup, state.integrands, state.batch.value(),
                             state.integration.value(), state.finisher.value());
  WrittenEvents written{.warnings = header.integral.warnings};
  written.write_seconds = events::write_event_file(state_->context.communicator(), path, header, stream, monitor);
  written.totals = stream.totals();
  return written;
}

}  // namespace kaon
