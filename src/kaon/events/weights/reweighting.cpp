#include "kaon/events/weights/reweighting.hpp"

#include "kaon/amplitude/model/process_syntax.hpp"
#include "kaon/core/launch.hpp"
#include "kaon/events/decay_widths.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"
#include "kaon/events/script/reweight_card.hpp"
#include "kaon/events/unweighting/device_momenta.hpp"
#include "kaon/events/weights/reachable_points.hpp"

namespace kaon::detail::events {
namespace {

constexpr const char* reweight_label = "kaon::events::reweight";
constexpr int no_diagram = -1;
/// Each holds working memory, which on a GPU is tens of MB. Any further ones are compiled anew in each round.
constexpr int most_kept_elements = on_gpu ? 50 : 2000;

/// A combination of helicities counts as opened where its share of |M|^2 grows by more than this factor.
constexpr double opening_growth = 1000;

/// The run has few events, or none, at the helicities that a point opens. So every event carries their part:
///
///   ratio = new_h / old_h (if h is not opened) + (sum of new over the opened helicities) / (sum of old over all).
///
/// Its mean over the helicities h, which the run drew with the shares of old, is the ratio of the sums.
KAON_INLINE double helicity_ratio(const HelicityValues& old_values, LocalIndex old_event, double old_sum,
                                  const HelicityValues& new_values, LocalIndex new_event, double new_sum, int drawn) {
  double ratio = 0;
  for (int helicity = 0; helicity < old_values.helicities(); ++helicity) {
    const double before = old_values.helicity_value(old_event, helicity);
    const double after = new_values.helicity_value(new_event, helicity);
    if (after * old_sum > opening_growth * before * new_sum) {
      ratio += after / old_sum;
    } else if (helicity == drawn && before > 0) {
      ratio += after / before;
    }
  }
  return ratio;
}

}  // namespace

Reweighting::Reweighting(Context& context, const RunSetup& setup, const GeneratorOptions& options,
                         const ParamCard& parameters)
    : context_(context), setup_(setup) {
  const auto model_for = [&](const ParamCard& card) {
    return std::make_shared<const Model>(options.model.model(with_automatic_widths(context, options.model, card)));
  };
  own_[0] = {model_for(parameters), false};
  own_[1] = {own_[0].model, true};
  ReachablePoints reachable(setup);
  for (const ReweightCard::Point& point : ReweightCard(options.reweight_card, options.model, parameters).points) {
    others_.push_back({point.line.placing_errors([&] { return model_for(point.parameters); }), point.keeps_helicities});
    reachable.require(*others_.back().model, point.line);
    labels_.push_back({.id = point.name, .group = "mg_reweighting", .description = point.description});
  }
}

const std::string& Reweighting::process_of(const KeptPoint& point) {
  const SubprocessGroup& group = setup_.groups[point.group];
  const std::string& name = group.subprocesses[point.subprocess].name;
  const auto [found, is_new] = with_orders_.try_emplace(name, name);
  if (is_new && !setup_.is_decay && group.process.parts().back().limits.empty()) {
    amplitude::ProcessSyntax syntax = amplitude::parse_process(group.process.model(), name);
    syntax.limits = {{.power = amplitude::weighted_range(amplitude::find_diagrams(group.process, false)).second}};
    found->second = syntax.text(group.process.model());
  }
  return found->second;
}

int Reweighting::number_of(ParameterPoint& parameters, const KeptPoint& point) try {
  const std::string& name = process_of(point);
  const auto [found, is_new] = parameters.number_of_subprocess.try_emplace(name, no_diagram);
  if (is_new) {
    const Process process(parameters.model, name);
    found->second = parameters.numbering.number(process, amplitude::find_diagrams(process, false));
  }
  return found->second;
} catch (const amplitude::NoDiagram&) {
  return no_diagram;
}

Reweighting::Element Reweighting::element_for(ParameterPoint& parameters, const KeptPoint& point) {
  const int number = number_of(parameters, point);
  if (parameters.elements.contains(number)) return parameters.elements.at(number);
  const Process process(parameters.model, process_of(point));
  Element element;
  // An interference's events have no helicities.
  if (parameters.keeps_helicities && !process.has_squared_orders()) {
    element.by_helicity.emplace(context_, process, TChannelWidths::gauge_invariant, peak_resolution(setup_.beams));
  } else {
    element.summed.emplace(context_, process, Precision::double_precision, TChannelWidths::gauge_invariant,
                           peak_resolution(setup_.beams));
  }
  if (kept_elements_ < most_kept_elements) parameters.elements.emplace(number, element), ++kept_elements_;
  return element;
}

/// Events of one group, on the device.
struct Reweighting::Batch {
  Momenta momenta;
  DeviceView<double> alpha_s;
  DeviceView<int> helicities;
};

struct Reweighting::Values {
  DeviceView<double> sums;
  std::optional<HelicityValues> by_helicity;

  /// The factors on the weights of the events at these `places` in `old`, whose values this has in that order.
  DeviceView<double> over(Context& context, const Values& old, const DeviceView<LocalIndex>& places,
                          const DeviceView<int>& helicities) const {
    const DeviceView<double> ratios = sums, old_sums = old.sums;
    const bool has_helicities = by_helicity.has_value();
    const HelicityValues none(0, 0), before = old.by_helicity.value_or(none), after = by_helicity.value_or(none);
    for_each(
        context, {reweight_label}, static_cast<LocalIndex>(places.size()), KOKKOS_LAMBDA(LocalIndex event) {
          const LocalIndex place = places(event);
          ratios(event) = old_sums(place) == 0 ? 0
                          : has_helicities ? helicity_ratio(before, place, old_sums(place), after, event, ratios(event),
                                                            helicities(event))
                                           : ratios(event) / old_sums(place);
        });
    return ratios;
  }
};

Reweighting::Batch Reweighting::batch_of(const std::vector<const KeptPoint*>& points) const {
  std::vector<LegMomenta> momenta;
  std::vector<double> couplings;
  std::vector<int> helicities;
  for (const KeptPoint* point : points) {
    momenta.push_back(in_helicity_frame(setup_, *point));
    if (own_[0].model->alpha_s > 0) couplings.push_back(point->alpha_s);
    helicities.push_back(point->helicity);
  }
  return {device_momenta(context_, setup_.groups[points[0]->group].process.legs(), momenta),
          upload(context_, reweight_label, couplings), upload(context_, reweight_label, helicities)};
}

Reweighting::Values Reweighting::values_of(const Element& element, const Batch& batch) {
  Values values{allocate<DeviceView<double>>(reweight_label, batch.helicities.size())};
  if (element.summed) element.summed->evaluate(batch.momenta, values.sums, batch.alpha_s);
  if (element.by_helicity)
    values.by_helicity = element.by_helicity->evaluate(batch.momenta, values.sums, batch.alpha_s);
  return values;
}

std::vector<double> Reweighting::factors(std::span<const KeptPoint> points) {
  std::map<int, std::vector<const KeptPoint*>> by_group;
  for (const KeptPoint& point : points) by_group[point.group].push_back(&point);
  std::vector<double> ratios(others_.size() * points.size());
  for (const auto& [group, members] : by_group) {
    const Batch all = batch_of(members);
    std::optional<Values> old_values[2];
    for (std::size_t index = 0; index < others_.size(); ++index) {
      ParameterPoint& other = others_[index];
      std::optional<Values>& old = old_values[other.keeps_helicities ? 1 : 0];
      if (!old) old = values_of(element_for(own_[other.keeps_helicities ? 1 : 0], *members[0]), all);
      std::map<int, std::vector<LocalIndex>> by_number;
      for (LocalIndex place = 0; place < std::ssize(members); ++place)
        by_number[number_of(other, *members[place])].push_back(place);
      by_number.erase(no_diagram);
      for (const auto& [number, places] : by_number) {
        std::vector<const KeptPoint*> alike;
        for (const LocalIndex place : places) alike.push_back(members[place]);
        const Batch batch = alike.size() == members.size() ? all : batch_of(alike);
        const std::vector<double> found =
            download(context_, values_of(element_for(other, *alike[0]), batch)
                                   .over(context_, *old, upload(context_, reweight_label, places), batch.helicities));
        for (std::size_t event = 0; event < alike.size(); ++event)
          ratios[index * points.size() + (alike[event] - points.data())] = found[event];
      }
    }
  }
  return ratios;
}

}  // namespace kaon::detail::events
