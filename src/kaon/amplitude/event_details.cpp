#include "kaon/amplitude/event_details.hpp"

#include "kaon/core/launch.hpp"
#include "kaon/core/random.hpp"

namespace kaon {
namespace {

// The program's details lack the factors that all helicities share, and some stand for several or none.
void expand(Context& context, const DeviceView<const double>& computed, std::size_t stride,
            const DeviceView<const int>& sources, const DeviceView<const double>& values, const EventDetails& details) {
  const auto count = static_cast<int>(sources.size());
  for_each(
      context, {"kaon::amplitude::expand_details", 16.0 * count * details.events(), count}, details.events(),
      KOKKOS_LAMBDA(LocalIndex event) {
        double total = 0;
        for (int index = 0; index < count; ++index) {
          const double detail = sources(index) < 0 ? 0 : computed(sources(index) * stride + event);
          details.helicity_value(event, index) = detail;
          if (index < details.helicities()) total += detail;
        }
        const double factor = total > 0 ? values(event) / total : 1;
        for (int helicity = 0; helicity < details.helicities(); ++helicity)
          details.helicity_value(event, helicity) *= factor;
      });
}

std::vector<int> joined(std::vector<int> first, const std::vector<int>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

EventDetails::EventDetails(LocalIndex events, int helicities, int colour_flows)
    : events_(events),
      helicities_(helicities),
      colour_flows_(colour_flows),
      stride_(amplitude::detail_stride_for(events)),
      all_("kaon::amplitude::details", stride_ * (helicities + colour_flows)) {}

DeviceView<EventDetails::Draw> EventDetails::draw(Context& context, std::uint64_t seed, GlobalIndex first_event) const {
  // Phase space uses stream 0 of the same seed.
  constexpr std::uint32_t stream = 1;
  const EventDetails details = *this;
  auto draws = allocate<DeviceView<Draw>>("kaon::amplitude::draws", events_);
  for_each(
      context, {"kaon::amplitude::draw", 8.0 * static_cast<double>(all_.size()), helicities_}, events_,
      KOKKOS_LAMBDA(LocalIndex event) {
        RandomSequence random(seed, first_event + event, stream);
        draws(event).helicity = details.draw_helicity(event, random.next());
        draws(event).flow = details.draw_flow(event, random.next());
      });
  return draws;
}

std::vector<double> EventDetails::helicity_values(Context& context) const {
  const auto by_helicity = on_host(context, all_);
  std::vector<double> by_event;
  for (LocalIndex event = 0; event < events_; ++event) {
    for (int helicity = 0; helicity < helicities_; ++helicity)
      by_event.push_back(by_helicity(helicity * stride_ + event));
  }
  return by_event;
}

DetailedMatrixElement::DetailedMatrixElement(Context& context, const Process& process, TChannelWidths widths)
    : DetailedMatrixElement(context, process,
                            amplitude::build_table(process, amplitude::table_options(context, process, true, widths))) {
}

DetailedMatrixElement::DetailedMatrixElement(Context& context, const Process& process, const amplitude::Table& table)
    : context_(context),
      executable_(context, process, table),
      helicities_(process.helicity_combinations()),
      colour_flows_(table.colour_flows),
      computed_details_(table.details),
      sources_(upload(context, "kaon::amplitude::detail_sources", joined(table.helicity_details, table.flow_details))) {
}

EventDetails DetailedMatrixElement::evaluate(const Momenta& momenta, const DeviceView<double>& values,
                                             const DeviceView<const double>& alpha_s) const {
  EventDetails details(momenta.events(), helicities_, static_cast<int>(colour_flows_.size()));
  const DeviceView<double> computed("kaon::amplitude::computed_details", details.stride_ * computed_details_);
  executable_.run(momenta, alpha_s, values, computed, details.stride_);
  expand(context_, computed, details.stride_, sources_, values, details);
  return details;
}

}  // namespace kaon
