#include "kaon/events/unweighting/unweighter.hpp"

#include <cfloat>

#include "kaon/core/launch.hpp"
#include "kaon/core/launch/host_tasks.hpp"
#include "kaon/core/math/random.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"
#include "kaon/events/unweighting/scale_histories.hpp"

namespace kaon::detail::events {
namespace {

/// What decides a point's fate. Its first random number says whether it is kept, and the next ones what it becomes.
struct UnweightingDecisions {
  std::uint64_t seed;
  std::uint32_t stream;
  double maximum;
  int group;
  /// Whether the batch's weights are in mixed precision. They then only select candidates, with a margin.
  bool is_rough;

  KAON_INLINE double with_margin(double weight) const { return is_rough ? 1.002 * weight : weight; }

  /// Where each decision's numbers start in the sequence.
  enum First { keeping = 0, subprocess_and_diagram = 1, helicity_and_flow = 3, strong_power = 5 };

  KAON_INLINE RandomSequence for_point(GlobalIndex number, First first) const {
    RandomSequence random(seed, static_cast<std::uint64_t>(number), stream);
    for (int skipped = 0; skipped < first; ++skipped) random.next();
    return random;
  }
};

LocalIndex keep_points(Context& context, const UnweightingDecisions& decisions, const PointBatch& batch,
                       const DeviceView<LocalIndex>& slots) {
  for_each(
      context, {"kaon::events::unweight", 16.0 * batch.size, 4}, batch.size, KOKKOS_LAMBDA(LocalIndex slot) {
        const double weight = decisions.with_margin(batch.magnitudes(slot));
        const double needed =
            decisions.for_point(batch.numbers(slot), UnweightingDecisions::keeping).next() * decisions.maximum;
        if (weight > needed && weight <= DBL_MAX) slots(batch.claim()) = slot;
      });
  return batch.claimed(context);
}

/// What the draw of the kept points' helicities and flows takes besides their momenta.
struct DrawInputs {
  DeviceView<double> alpha_s;
  DeviceView<double> randoms;
};

DrawInputs draw_inputs(Context& context, const UnweightingDecisions& decisions, const PointBatch& batch,
                       const DeviceView<LocalIndex>& slots) {
  const DrawInputs inputs{allocate<DeviceView<double>>("kaon::events::kept_couplings", slots.size()),
                          allocate<DeviceView<double>>("kaon::events::kept_randoms", 2 * slots.size())};
  for_each(
      context, {"kaon::events::unweight"}, static_cast<LocalIndex>(slots.size()), KOKKOS_LAMBDA(LocalIndex event) {
        inputs.alpha_s(event) = batch.alpha_s(slots(event));
        RandomSequence random =
            decisions.for_point(batch.numbers(slots(event)), UnweightingDecisions::helicity_and_flow);
        for (int index = 0; index < 2; ++index) inputs.randoms(2 * event + index) = random.next();
      });
  return inputs;
}

KAON_INLINE int draw_subprocess(const PointLuminosity& partons, int subprocesses, double random) {
  double left = random * partons.magnitude();
  int chosen = 0;
  for (int subprocess = 0; subprocess < subprocesses && left >= 0; ++subprocess) {
    if (partons.of(subprocess) != 0) chosen = subprocess;
    left -= std::abs(partons.of(subprocess));
  }
  return chosen;
}

/// A candidate's weight as an event, or zero if it is rejected after all. `value` is its exact matrix element. Should
/// the margin have been too small, the event makes up for that, so that mixed precision leaves no bias.
KAON_INLINE double event_weight(const UnweightingDecisions& decisions, const PointBatch& batch, LocalIndex slot,
                                double value) {
  const double selected = batch.magnitudes(slot);
  const double exact = decisions.is_rough ? selected * value / batch.matrix_elements(slot) : selected;
  const double needed =
      decisions.for_point(batch.numbers(slot), UnweightingDecisions::keeping).next() * decisions.maximum;
  return exact > needed ? larger(exact / smaller(decisions.maximum, decisions.with_margin(selected)), 1) : 0;
}

/// Draws each kept point's subprocess, and takes its momenta to the laboratory.
DeviceView<KeptPoint> complete_points(Context& context, const PhaseSpace& space, const Luminosity& luminosity,
                                      const UnweightingDecisions& decisions, const PointBatch& batch,
                                      const DeviceView<LocalIndex>& slots,
                                      const DeviceView<EventDetails::Draw>& draws) {
  auto points = allocate<DeviceView<KeptPoint>>("kaon::events::kept_points", slots.size());
  for_each(
      context, {"kaon::events::complete", 1.0 * sizeof(KeptPoint) * slots.size(), 32},
      static_cast<LocalIndex>(slots.size()), KOKKOS_LAMBDA(LocalIndex event) {
        const LocalIndex slot = slots(event);
        const PhaseSpacePoint point = batch.point(space, slot);
        const ClusteredPoint* clustered = batch.clustering_of(slot);
        const PointLuminosity partons(luminosity, space, point, clustered);
        RandomSequence random = decisions.for_point(batch.numbers(slot), UnweightingDecisions::subprocess_and_diagram);
        KeptPoint& kept = points(event);
        kept.number = batch.numbers(slot);
        kept.group = decisions.group;
        kept.subprocess = draw_subprocess(partons, luminosity.subprocess_count, random.next());
        kept.diagram_random = random.next();
        kept.helicity = draws(event).helicity;
        kept.flow = draws(event).flow;
        // The value was positive, so only rounding can have left nothing to draw.
        if (kept.helicity < 0) kept.helicity = 0;
        if (kept.flow < 0) kept.flow = 0;
        kept.weight = event_weight(decisions, batch, slot, batch.squares(event)) *
                      ((partons.of(kept.subprocess) < 0) != (batch.matrix_elements(slot) < 0) ? -1 : 1);
        kept.scale = partons.scale();
        kept.renormalisation = partons.renormalisation();
        kept.alpha_s = partons.alpha_s();
        // Half a turn about the x axis swaps the beams, and keeps helicities.
        const double turn = luminosity.subprocesses[kept.subprocess].is_mirrored ? -1 : 1;
        const double boost = point.rapidity + space.beams.rapidity;
        for (int leg = 0; leg < space.incoming + space.outgoing; ++leg) {
          FourMomentum p =
              leg < space.incoming ? space.incoming_momentum(leg, point.s) : point.momenta[leg - space.incoming];
          if (boost != 0) p = p.boosted_along_z(boost);
          kept.momenta[leg] = {p.e, p.x, turn * p.y, turn * p.z};
          const bool may_be_jet = luminosity.scales.clustering.matches && leg >= 2;
          kept.jet_scales[leg] = may_be_jet ? static_cast<float>(clustered->jet_scales[leg - 2]) : 0;
        }
      });
  return points;
}

/// `powers` has each point's power of alpha_s, or is empty if its clustering tells that. A fraction is rounded at
/// random.
DeviceView<ScaleHistory> record_histories(Context& context, const PhaseSpace& space, const Luminosity& luminosity,
                                          const UnweightingDecisions& decisions, const PointBatch& batch,
                                          const DeviceView<LocalIndex>& slots, const DeviceView<KeptPoint>& points,
                                          const DeviceView<double>& powers) {
  auto histories = allocate<DeviceView<ScaleHistory>>("kaon::events::histories", slots.size());
  for_each(
      context, {"kaon::events::histories", 1.0 * sizeof(ScaleHistory) * slots.size(), 32},
      static_cast<LocalIndex>(slots.size()), KOKKOS_LAMBDA(LocalIndex event) {
        const ClusteredPoint* clustered = batch.clustering_of(slots(event));
        const PointLuminosity partons(luminosity, space, batch.point(space, slots(event)), clustered);
        const double random = decisions.for_point(points(event).number, UnweightingDecisions::strong_power).next();
        const int power = powers.size() > 0 ? static_cast<int>(powers(event) + random) : clustered->strong_power;
        histories(event) = history_of(partons, luminosity, points(event).subprocess, clustered, power);
      });
  return histories;
}

/// d log |M|^2 / d log alpha_s, from a difference. It is held between the diagrams' own powers.
DeviceView<double> measure_powers(Context& context, const MatrixElement& element, const Momenta& momenta,
                                  const DeviceView<double>& alpha_s, double least, double most) {
  constexpr double step = 1e-5;
  const char* label = "kaon::events::strong_powers";
  const auto raised = allocate<DeviceView<double>>(label, alpha_s.size());
  const auto before = allocate<DeviceView<double>>(label, alpha_s.size());
  auto powers = allocate<DeviceView<double>>(label, alpha_s.size());
  if (least == most) {
    Kokkos::deep_copy(context.device(), powers, least);
    return powers;
  }
  for_each(
      context, {label}, momenta.events(),
      KOKKOS_LAMBDA(LocalIndex event) { raised(event) = alpha_s(event) * (1 + step); });
  element.evaluate(momenta, before, alpha_s);
  element.evaluate(momenta, powers, raised);
  for_each(
      context, {label}, momenta.events(), KOKKOS_LAMBDA(LocalIndex event) {
        powers(event) = smaller(larger((powers(event) / before(event) - 1) / step, least), most);
      });
  return powers;
}

template <class Item>
void append_from_device(Context& context, std::vector<Item>& items, const DeviceView<Item>& more) {
  items.resize(items.size() + more.size());
  copy_to_host(context, HostView<Item>(&items[items.size() - more.size()], more.size()), more);
}

}  // namespace

Unweighter::Unweighter(Context& context, const RunSetup& setup, int group, const Integrand& integrand, double maximum)
    : context_(context), setup_(setup), group_(group), integrand_(integrand), maximum_(maximum) {}

void Unweighter::prepare(std::span<Unweighter* const> unweighters) {
  if (unweighters.empty()) return;
  const RunSetup& setup = unweighters[0]->setup_;
  run_host_tasks(static_cast<int>(unweighters.size()), [&](int index) {
    unweighters[index]->resonances_.emplace(setup, setup.groups[unweighters[index]->group_]);
  });
  std::vector<Process> processes;
  std::vector<Junctions> junctions;
  for (const Unweighter* unweighter : unweighters) {
    processes.push_back(setup.groups[unweighter->group_].process.without_squared_orders());
    junctions.push_back(unweighter->resonances_->junctions());
  }
  const std::vector<DetailedMatrixElement> elements = DetailedMatrixElement::of_each(
      unweighters[0]->context_, processes, TChannelWidths::gauge_invariant, peak_resolution(setup.beams), junctions);
  for (std::size_t index = 0; index < elements.size(); ++index) unweighters[index]->element_ = elements[index];
}

void Unweighter::add_events(const PointNumbers& points, PointBatch& batch, std::vector<KeptPoint>& kept,
                            std::vector<ScaleHistory>& histories) {
  const UnweightingDecisions decisions{setup_.seed, integrand_.stream(StreamPurpose::decisions), maximum_, group_,
                                       integrand_.has_mixed_precision()};
  integrand_.evaluate(StreamPurpose::events, points, batch, Precision::mixed);
  const LocalIndex count = keep_points(context_, decisions, batch, batch.listed);
  if (count == 0) return;
  if (!element_) prepare(std::array{this});
  const DeviceView<LocalIndex> slots = part_of(batch.listed, 0, count);
  const DrawInputs inputs = draw_inputs(context_, decisions, batch, slots);
  // Its values take the place of the weights' squares, which are not needed any more.
  const Momenta momenta = batch.helicity_momenta.select(context_, slots);
  const EventDetails details = element_->evaluate(momenta, batch.squares, integrand_.couplings(inputs.alpha_s));
  const DeviceView<KeptPoint> completed =
      complete_points(context_, integrand_.space(), integrand_.luminosity(), decisions, batch, slots,
                      details.draw(context_, inputs.randoms));
  append_from_device(context_, kept, completed);
  if (!setup_.run_card.flag("use_syst") || setup_.is_decay) return;
  append_from_device(context_, histories,
                     record_histories(context_, integrand_.space(), integrand_.luminosity(), decisions, batch, slots,
                                      completed, strong_powers(momenta, inputs.alpha_s)));
}

// A clustering's diagram has a power of its own, but an interference's lies between those of two diagrams.
DeviceView<double> Unweighter::strong_powers(const Momenta& momenta, const DeviceView<double>& alpha_s) const {
  const SubprocessGroup& group = setup_.groups[group_];
  if (setup_.scales.clustering.is_needed && !group.process.has_squared_orders()) return {};
  return measure_powers(context_, integrand_.element(), momenta, alpha_s, group.strong_powers.first,
                        group.strong_powers.second);
}

void Unweighter::describe(const KeptPoint& point, Event& event) const {
  const SubprocessGroup& group = setup_.groups[group_];
  fill_event(setup_, group, group.subprocesses[point.subprocess], point, element_->colour_flows()[point.flow],
             *resonances_, event);
}

}  // namespace kaon::detail::events
