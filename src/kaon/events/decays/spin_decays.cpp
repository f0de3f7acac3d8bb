#include "kaon/events/decays/spin_decays.hpp"

#include <algorithm>
#include <numeric>

#include "kaon/amplitude/event_details.hpp"
#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/events/decays/decay_tries.hpp"
#include "kaon/events/kinematics/rest_frame.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"
#include "kaon/events/unweighting/device_momenta.hpp"

namespace kaon::detail::events {
namespace {

constexpr const char* spin_decay_label = "kaon::events::spin_decays";
/// On the bound for w, since decays grow with their parents' masses.
constexpr double off_shell_margin = 3;
constexpr int most_tries = 100'000;

std::shared_ptr<const Model> with_resolved_peaks(Model model) {
  for (Particle& particle : model.particles) {
    if (particle.width > 0) particle.width = std::max(particle.width, least_relative_width * particle.mass);
  }
  return std::make_shared<const Model>(std::move(model));
}

/// Walks the legs of `part` in a Process's order from `leg` on, and adds the decays of those that are `parents`.
void add_decays(const Model& model, amplitude::ProcessSyntax& part, int& leg,
                const std::vector<DecayTries::Parent>& parents) {
  const std::size_t written = part.decays.size();
  for (std::size_t place = 0, next = 0; place < part.outgoing.size(); ++place) {
    if (next < written && part.decays[next].incoming[0].particles == part.outgoing[place].particles) {
      add_decays(model, part.decays[next++], leg, parents);
      continue;
    }
    const auto parent = std::ranges::find(parents, leg++, &DecayTries::Parent::leg);
    if (parent != parents.end())
      part.decays.push_back(amplitude::parse_process(model, parent->pool->groups()[parent->group].process.name()));
  }
}

/// Events whose production and decays have the same matrix elements.
class AlikeEvents {
 public:
  AlikeEvents(Context& context, const RunSetup& setup, const std::shared_ptr<const Model>& model,
              std::vector<const KeptPoint*> points, std::vector<DecayTries*> tries)
      : context_(context),
        setup_(setup),
        points_(std::move(points)),
        tries_(std::move(tries)),
        production_(model, setup.groups[points_[0]->group].process.name()),
        whole_{Process(model, whole_process())},
        momenta_(points_.size()) {
    for (int leg = 0; leg < whole_.process.legs(); ++leg)
      frame_ |= (setup.helicity_frame >> tries_[0]->origins()[leg] & 1) << leg;
  }

  void draw_momenta(const MadSpinCard& card) {
    std::vector<LegMomenta> produced;
    produced.reserve(points_.size());
    for (const KeptPoint* point : points_) produced.push_back(in_helicity_frame(setup_, *point));
    const std::vector<double> production = values(element_of(production_), production_, produced);
    const MatrixElement whole = element_of(whole_.process);
    double bound = card.has_off_shell_masses ? off_shell_margin : 1;
    for (const DecayTries::Parent& parent : tries_[0]->parents())
      bound *= production_.particle(parent.leg).spin_states();
    std::vector<std::size_t> waiting(points_.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    for (int round = 0; !waiting.empty(); ++round) {
      if (round == most_tries) fail("an event of '{}' has no decay among {} tries", whole_.process.name(), most_tries);
      std::vector<double> weights;
      std::vector<LegMomenta> tried;
      for (const std::size_t event : waiting) {
        weights.push_back(tries_[event]->next(momenta_[event]) / production[event]);
        tried.push_back(in_frame(momenta_[event]));
      }
      if (!card.has_correlations) return;
      const std::vector<double> found = values(whole, whole_.process, tried);
      std::vector<std::size_t> rejected;
      for (std::size_t index = 0; index < waiting.size(); ++index) {
        if (!(weights[index] * found[index] > bound * tries_[waiting[index]]->random()))
          rejected.push_back(waiting[index]);
      }
      waiting = std::move(rejected);
    }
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
      for (int index = 0; index < 2; ++index) randoms.push_back(tries_[event]->random());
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
    }
    return events;
  }

 private:
  std::string whole_process() const {
    amplitude::ProcessSyntax syntax = amplitude::parse_process(production_.model(), production_.name());
    int leg = production_.incoming();
    add_decays(production_.model(), syntax, leg, tries_[0]->parents());
    return syntax.text(production_.model());
  }

  MatrixElement element_of(const Process& process) const {
    return {context_, process, Precision::double_precision, TChannelWidths::gauge_invariant,
            peak_resolution(setup_.beams)};
  }

  /// Summed over all states, and not averaged.
  std::vector<double> values(const MatrixElement& element, const Process& process,
                             std::span<const LegMomenta> momenta) const {
    const auto on_device = allocate<DeviceView<double>>(spin_decay_label, momenta.size());
    element.evaluate(device_momenta(context_, process.legs(), momenta), on_device);
    std::vector<double> found = download(context_, on_device);
    for (double& value : found) value *= process.divisor();
    return found;
  }

  LegMomenta in_frame(LegMomenta momenta) const {
    if (frame_ != 0) to_rest_frame_of(frame_, momenta.data(), whole_.process.legs());
    return momenta;
  }

  /// Gives `point` the legs after the decays, and returns their flavours.
  Subprocess with_products(std::size_t event, KeptPoint& point) const {
    const KeptPoint& before = *points_[event];
    const Subprocess& produced = setup_.groups[before.group].subprocesses[before.subprocess];
    const std::vector<int>& origins = tries_[event]->origins();
    const LegMomenta momenta = in_laboratory(setup_, before, momenta_[event]);
    Subprocess whole{.is_mirrored = produced.is_mirrored};
    for (int leg = 0; leg < std::ssize(origins); ++leg) {
      whole.pdg[leg] = produced.pdg[origins[leg]];
      point.momenta[leg] = momenta[leg];
      point.jet_scales[leg] = before.jet_scales[origins[leg]];
    }
    for (const DecayTries::Parent& parent : tries_[event]->parents()) {
      const SubprocessGroup& decay = parent.pool->groups()[parent.group];
      const std::size_t first = std::ranges::find(origins, parent.leg) - origins.begin();
      std::copy_n(&decay.subprocesses[parent.subprocess].pdg[1], decay.outgoing(), &whole.pdg[first]);
    }
    return whole;
  }

  Context& context_;
  const RunSetup& setup_;
  std::vector<const KeptPoint*> points_;
  std::vector<DecayTries*> tries_;
  Process production_;
  SubprocessGroup whole_;
  /// As RunSetup::helicity_frame, for the whole process.
  std::uint32_t frame_ = 0;
  /// Each event's last try.
  std::vector<LegMomenta> momenta_;
};

}  // namespace

SpinDecays::SpinDecays(Context& context, RunSetup& setup, const GeneratorOptions& options, const ParamCard& parameters)
    : context_(context),
      setup_(setup),
      plan_(context, setup, options, parameters),
      model_(with_resolved_peaks(setup.groups[0].process.model())) {}

std::vector<Event> SpinDecays::decay(std::span<const KeptPoint> points) {
  std::deque<DecayTries> tries;
  std::map<std::pair<int, std::vector<std::pair<const DecayPool*, int>>>, std::vector<std::size_t>> kinds;
  for (const KeptPoint& point : points) {
    for (const DecayingLeg& leg : plan_.legs_of(point.group)) {
      for (const WrittenDecay* choice : leg.choices) choice->pool->fill(model_);
    }
    std::vector<std::pair<const DecayPool*, int>> decays;
    for (const DecayTries::Parent& parent : tries.emplace_back(setup_, plan_, point).parents())
      decays.emplace_back(parent.pool, parent.group);
    if (!decays.empty()) kinds[{point.group, decays}].push_back(tries.size() - 1);
  }
  std::vector<Event> events(points.size());
  for (const auto& [kind, places] : kinds) {
    std::vector<const KeptPoint*> own_points;
    std::vector<DecayTries*> own_tries;
    for (const std::size_t place : places) own_points.push_back(&points[place]), own_tries.push_back(&tries[place]);
    AlikeEvents alike(context_, setup_, model_, std::move(own_points), std::move(own_tries));
    alike.draw_momenta(plan_.card());
    std::vector<Event> decayed = alike.events();
    for (std::size_t index = 0; index < places.size(); ++index) events[places[index]] = std::move(decayed[index]);
  }
  return events;
}

}  // namespace kaon::detail::events
