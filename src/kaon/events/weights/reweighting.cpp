#include "kaon/events/weights/reweighting.hpp"

#include "kaon/amplitude/model/process_syntax.hpp"
#include "kaon/core/launch.hpp"
#include "kaon/events/decay_widths.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"
#include "kaon/events/script/reweight_card.hpp"
#include "kaon/events/unweighting/device_momenta.hpp"

namespace kaon::detail::events {
namespace {

constexpr const char* reweight_label = "kaon::events::reweight";
constexpr int no_diagram = -1;
/// Each holds working memory, which on a GPU is tens of MB. Any further ones are compiled anew in each round.
constexpr int most_kept_elements = on_gpu ? 50 : 2000;

void require_same_masses(const RunSetup& setup, const Model& model, const CommandLine& line) {
  for (const SubprocessGroup& group : setup.groups) {
    for (int leg = 0; leg < group.process.legs(); ++leg) {
      const Particle& particle = group.process.particle(leg);
      if (!ParamCard::agrees(model.particles[particle.antiparticle].mass, particle.mass))
        line.refuse(fmt::format("this point gives {} another mass than it has in the events", particle.name));
    }
  }
}

void pick_helicities(Context& context, const HelicityValues& all, const DeviceView<int>& helicities,
                     const DeviceView<double>& values) {
  for_each(
      context, {reweight_label}, all.events(),
      KOKKOS_LAMBDA(LocalIndex event) { values(event) = all.helicity_value(event, helicities(event)); });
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
  for (const ReweightCard::Point& point : ReweightCard(options.reweight_card, options.model, parameters).points) {
    others_.push_back({point.line.placing_errors([&] { return model_for(point.parameters); }), point.keeps_helicities});
    require_same_masses(setup, *others_.back().model, point.line);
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

std::vector<double> Reweighting::values(ParameterPoint& parameters, std::span<const KeptPoint> points) {
  std::map<int, std::vector<std::size_t>> by_number;
  for (std::size_t event = 0; event < points.size(); ++event)
    by_number[number_of(parameters, points[event])].push_back(event);
  by_number.erase(no_diagram);
  std::vector<double> all(points.size());
  for (const auto& [number, events] : by_number) {
    std::vector<LegMomenta> momenta;
    std::vector<double> couplings;
    std::vector<int> helicities;
    for (const std::size_t event : events) {
      momenta.push_back(in_helicity_frame(setup_, points[event]));
      if (parameters.model->alpha_s > 0) couplings.push_back(points[event].alpha_s);
      helicities.push_back(points[event].helicity);
    }
    const Element element = element_for(parameters, points[events[0]]);
    const Momenta on_device = device_momenta(context_, setup_.groups[points[events[0]].group].process.legs(), momenta);
    const DeviceView<double> alpha_s = upload(context_, reweight_label, couplings);
    const auto found = allocate<DeviceView<double>>(reweight_label, events.size());
    if (element.summed) element.summed->evaluate(on_device, found, alpha_s);
    if (element.by_helicity)
      pick_helicities(context_, element.by_helicity->evaluate(on_device, found, alpha_s),
                      upload(context_, reweight_label, helicities), found);
    const std::vector<double> on_host = download(context_, found);
    for (std::size_t index = 0; index < events.size(); ++index) all[events[index]] = on_host[index];
  }
  return all;
}

std::vector<double> Reweighting::factors(std::span<const KeptPoint> points) {
  std::vector<double> own_values[2], ratios;
  for (ParameterPoint& other : others_) {
    const int kind = other.keeps_helicities ? 1 : 0;
    if (own_values[kind].empty()) own_values[kind] = values(own_[kind], points);
    const std::vector<double> found = values(other, points);
    for (std::size_t event = 0; event < points.size(); ++event)
      ratios.push_back(own_values[kind][event] != 0 ? found[event] / own_values[kind][event] : 0);
  }
  return ratios;
}

}  // namespace kaon::detail::events
