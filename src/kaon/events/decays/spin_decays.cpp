#include "kaon/events/decays/spin_decays.hpp"

#include <algorithm>

#include "kaon/amplitude/event_details.hpp"
#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/core/math/hash.hpp"
#include "kaon/events/decays/decay_choice.hpp"
#include "kaon/events/decays/try_batch.hpp"
#include "kaon/events/kinematics/rest_frame.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"
#include "kaon/events/unweighting/device_momenta.hpp"

namespace kaon::detail::events {
namespace {

constexpr const char* spin_decay_label = "kaon::events::spin_decays";
constexpr int most_tries = 100'000;

/// A factor on the bound for w, since production and decays change with the parents' masses. The tries with a flat mass
/// make up for a decay's growth until the mass has doubled.
double margin_for(const DecayTries& tries) {
  double margin = tries.free_legs != 0 ? 2 : 1;
  for (const DecayTries::Parent& parent : std::span(tries.parents, tries.parent_count)) {
    if (!has_bit(tries.free_legs, parent.leg)) continue;
    const double reach = 1 + tries.window * parent.width / tries.masses[parent.leg];
    margin *= square(std::clamp(reach / 2, 1.0, 3.0)) / (1 - flat_mass_share);
  }
  return margin;
}

std::shared_ptr<const Model> with_resolved_peaks(Model model) {
  for (Particle& particle : model.particles) {
    if (particle.width > 0) particle.width = std::max(particle.width, least_relative_width * particle.mass);
  }
  return std::make_shared<const Model>(std::move(model));
}

/// Walks the legs of `part` in a Process's order from `leg` on, and adds the decays of those that are `parents`.
void add_decays(const Model& model, amplitude::ProcessSyntax& part, int& leg,
                const std::vector<DecayChoice::Parent>& parents) {
  const std::size_t written = part.decays.size();
  for (std::size_t place = 0, next = 0; place < part.outgoing.size(); ++place) {
    if (next < written && part.decays[next].incoming[0].particles == part.outgoing[place].particles) {
      add_decays(model, part.decays[next++], leg, parents);
      continue;
    }
    const auto parent = std::ranges::find(parents, leg++, &DecayChoice::Parent::leg);
    if (parent != parents.end())
      part.decays.push_back(amplitude::parse_process(model, parent->pool->groups()[parent->group].process.name()));
  }
}

/// Events whose production and decays have the same matrix elements.
class AlikeEvents {
 public:
  AlikeEvents(Context& context, const RunSetup& setup, const std::shared_ptr<const Model>& model,
              std::vector<const KeptPoint*> points, std::vector<const DecayChoice*> choices)
      : context_(context),
        setup_(setup),
        points_(std::move(points)),
        choices_(std::move(choices)),
        production_(model, setup.groups[points_[0]->group].process.name()),
        whole_{Process(model, whole_process())} {
    for (int leg = 0; leg < whole_.process.legs(); ++leg)
      frame_ |= (setup.helicity_frame >> choices_[0]->origins[leg] & 1) << leg;
  }

  void draw_momenta(const DecayPlan& plan) {
    std::vector<LegMomenta> produced;
    produced.reserve(points_.size());
    for (const KeptPoint* point : points_) produced.push_back(in_helicity_frame(setup_, *point));
    const auto values = allocate<DeviceView<double>>(spin_decay_label, points_.size());
    element_of(production_).evaluate(device_momenta(context_, production_.legs(), produced), values);
    // The matrix elements are averaged, and w has their sums.
    const DecayTries tries = choices_[0]->tries(production_, plan);
    double bound = margin_for(tries) * production_.divisor() / whole_.process.divisor();
    for (const DecayChoice::Parent& parent : choices_[0]->parents)
      bound *= production_.particle(parent.leg).spin_states();

    std::vector<GlobalIndex> numbers;
    for (std::size_t event = 0; event < points_.size(); ++event) {
      produced[event] = in_collision_frame(setup_, *points_[event]);
      numbers.push_back(points_[event]->number);
    }
    TryBatch batch(context_, tries, frame_, produced, numbers);
    const MatrixElement whole = element_of(whole_.process);
    for (int round = 1; batch.waiting() > 0; ++round) {
      if (round == most_tries) fail("an event of '{}' has no decay among {} tries", whole_.process.name(), most_tries);
      batch.try_again(mix_bits(~setup_.seed) + round, points_[0]->group);
      if (!plan.card().has_correlations) break;
      batch.keep_some(whole, values, bound);
    }
    momenta_ = batch.last_tries();
    ratios_ = batch.last_ratios();
  }

  /// Draws helicities and colours anew, now for the whole process.
  std::vector<Event> events() {
    const ResonanceDrawer resonances(setup_, whole_);
    const DetailedMatrixElement element(context_, whole_.process, TChannelWidths::gauge_invariant,
                                        peak_resolution(setup_.beams), resonances.junctions());
    std::vector<LegMomenta> momenta;
    std::vector<double> randoms;
    for (std::size_t event = 0; event < points_.size(); ++event) {
      momenta.push_back(in_frame(momenta_[event]));
      std::ranges::copy(choices_[event]->randoms, std::back_inserter(randoms));
    }
    const auto unused_values = allocate<DeviceView<double>>(spin_decay_label, points_.size());
    const EventDetails details =
        element.evaluate(device_momenta(context_, whole_.process.legs(), momenta), unused_values);
    const std::vector<EventDetails::Draw> draws =
        download(context_, details.draw(context_, upload(context_, spin_decay_label, randoms)));
    std::vector<Event> events(points_.size());
    for (std::size_t event = 0; event < points_.size(); ++event) {
      KeptPoint point = *points_[event];
      point.helicity = std::max(draws[event].helicity, 0);
      const Subprocess subprocess = with_products(event, point);
      fill_event(setup_, whole_, subprocess, point, element.colour_flows()[std::max(draws[event].flow, 0)], resonances,
                 events[event]);
      events[event].weight = std::max(ratios_[event], 1.0);
    }
    return events;
  }

 private:
  std::string whole_process() const {
    amplitude::ProcessSyntax syntax = amplitude::parse_process(production_.model(), production_.name());
    int leg = production_.incoming();
    add_decays(production_.model(), syntax, leg, choices_[0]->parents);
    return syntax.text(production_.model());
  }

  MatrixElement element_of(const Process& process) const {
    return {context_, process, Precision::double_precision, TChannelWidths::gauge_invariant,
            peak_resolution(setup_.beams)};
  }

  LegMomenta in_frame(LegMomenta momenta) const {
    if (frame_ != 0) to_rest_frame_of(frame_, momenta.data(), whole_.process.legs());
    return momenta;
  }

  /// Gives `point` the legs after the decays, and returns their flavours.
  Subprocess with_products(std::size_t event, KeptPoint& point) const {
    const KeptPoint& before = *points_[event];
    const Subprocess& produced = setup_.groups[before.group].subprocesses[before.subprocess];
    const std::vector<int>& origins = choices_[event]->origins;
    const LegMomenta momenta = in_laboratory(setup_, before, momenta_[event]);
    Subprocess whole{.is_mirrored = produced.is_mirrored};
    for (int leg = 0; leg < std::ssize(origins); ++leg) {
      whole.pdg[leg] = produced.pdg[origins[leg]];
      point.momenta[leg] = momenta[leg];
      point.jet_scales[leg] = before.jet_scales[origins[leg]];
    }
    for (const DecayChoice::Parent& parent : choices_[event]->parents) {
      const SubprocessGroup& decay = parent.pool->groups()[parent.group];
      const std::size_t first = std::ranges::find(origins, parent.leg) - origins.begin();
      std::copy_n(&decay.subprocesses[parent.subprocess].pdg[1], decay.outgoing(), &whole.pdg[first]);
    }
    return whole;
  }

  Context& context_;
  const RunSetup& setup_;
  std::vector<const KeptPoint*> points_;
  std::vector<const DecayChoice*> choices_;
  Process production_;
  SubprocessGroup whole_;
  /// As RunSetup::helicity_frame, for the whole process.
  std::uint32_t frame_ = 0;
  /// Each event's last try, and its w / bound.
  std::vector<LegMomenta> momenta_;
  std::vector<double> ratios_;
};

}  // namespace

SpinDecays::SpinDecays(Context& context, RunSetup& setup, const GeneratorOptions& options, const ParamCard& parameters)
    : context_(context),
      setup_(setup),
      plan_(context, setup, options, parameters),
      model_(with_resolved_peaks(setup.groups[0].process.model())) {}

std::vector<Event> SpinDecays::decay(std::span<const KeptPoint> points) {
  std::deque<DecayChoice> choices;
  std::map<std::pair<int, std::vector<std::pair<const DecayPool*, int>>>, std::vector<std::size_t>> kinds;
  for (const KeptPoint& point : points) {
    for (const DecayingLeg& leg : plan_.legs_of(point.group)) {
      for (const WrittenDecay* choice : leg.choices) choice->pool->fill(model_);
    }
    std::vector<std::pair<const DecayPool*, int>> decays;
    for (const DecayChoice::Parent& parent : choices.emplace_back(setup_, plan_, point).parents)
      decays.emplace_back(parent.pool, parent.group);
    if (!decays.empty()) kinds[{point.group, decays}].push_back(choices.size() - 1);
  }
  std::vector<Event> events(points.size());
  for (const auto& [kind, places] : kinds) {
    std::vector<const KeptPoint*> own_points;
    std::vector<const DecayChoice*> own_choices;
    for (const std::size_t place : places) own_points.push_back(&points[place]), own_choices.push_back(&choices[place]);
    AlikeEvents alike(context_, setup_, model_, std::move(own_points), std::move(own_choices));
    alike.draw_momenta(plan_);
    std::vector<Event> decayed = alike.events();
    for (std::size_t index = 0; index < places.size(); ++index) events[places[index]] = std::move(decayed[index]);
  }
  return events;
}

}  // namespace kaon::detail::events
