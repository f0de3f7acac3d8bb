#include "kaon/amplitude/event_details.hpp"

#include <optional>

#include "kaon/amplitude/evaluation/executable.hpp"
#include "kaon/amplitude/evaluation/parallel_tables.hpp"
#include "kaon/amplitude/table/flow_table.hpp"
#include "kaon/core/launch.hpp"
#include "kaon/core/math/random.hpp"

namespace kaon {

using namespace detail;

/// The tables of a DetailedMatrixElement on the device.
struct amplitude::DetailPrograms {
  DetailPrograms(Context& context, const Process& process, const DrawTables& tables, const Slab& slab = new_slab())
      : context(context),
        by_helicity(context, process, tables.by_helicity, slab),
        helicity_details(tables.by_helicity.details),
        detail_of_helicity(upload(context, "kaon::amplitude::detail_sources", tables.by_helicity.helicity_details)),
        flow_details(tables.by_flow.details),
        detail_of_flow(upload(context, "kaon::amplitude::flow_sources", tables.by_flow.flow_details)),
        flow_lines(tables.by_flow.colour_flows) {
    if (flow_lines.size() > 1) by_flow.emplace(context, process, tables.by_flow, slab);
    std::vector<double> codes(process.helicity_combinations());
    for (int index = 0; index < std::ssize(codes); ++index) codes[index] = helicity_code(process, index);
    helicity_codes = upload(context, "kaon::amplitude::helicity_codes", codes);
  }

  Context& context;

  Executable<double> by_helicity;
  /// How many details that program has, and which holds each combination's weight.
  int helicity_details;
  DeviceView<int> detail_of_helicity;

  /// Empty if there is a single flow, which needs no weight.
  std::optional<Executable<double>> by_flow;
  int flow_details;
  DeviceView<int> detail_of_flow;
  std::vector<std::vector<ColourLines>> flow_lines;
  DeviceView<double> helicity_codes;
};

namespace {

using Draws = DeviceView<EventDetails::Draw>;

// The program's details lack the factors that all helicities share, so they are scaled to add up to the value. Mirror
// images share one detail, and a combination that vanishes by chirality has none.
void expand_details(Context& context, const DeviceView<const double>& computed, std::size_t stride,
                    const DeviceView<const int>& sources, const DeviceView<const double>& values,
                    const HelicityValues& details) {
  const int count = details.helicities();
  for_each(
      context, {"kaon::amplitude::expand_details", 16.0 * count * details.events(), count}, details.events(),
      KOKKOS_LAMBDA(LocalIndex event) {
        double total = 0;
        for (int index = 0; index < count; ++index) {
          total += details.helicity_value(event, index) =
              sources(index) < 0 ? 0 : computed(sources(index) * stride + event);
        }
        const double factor = total > 0 ? values(event) / total : 1;
        for (int index = 0; index < count; ++index) details.helicity_value(event, index) *= factor;
      });
}

/// Also puts the helicities' codes into the flow table's first detail, and takes the first flow for now.
Draws draw_helicities(Context& context, const HelicityValues& values, const DeviceView<const double>& randoms,
                      const DeviceView<const double>& codes, const DeviceView<double>& flow_details) {
  auto draws = allocate<Draws>("kaon::amplitude::draws", values.events());
  for_each(
      context, {"kaon::amplitude::draw", 8.0 * values.helicities() * values.events(), values.helicities()},
      values.events(), KOKKOS_LAMBDA(LocalIndex event) {
        const int helicity = values.draw_helicity(event, randoms(std::size_t{2} * event));
        draws(event) = {helicity, helicity < 0 ? -1 : 0};
        if (helicity >= 0) flow_details(event) = codes(helicity);
      });
  return draws;
}

void draw_flows(Context& context, const DeviceView<const double>& flow_details, std::size_t stride,
                const DeviceView<const int>& sources, const DeviceView<const double>& randoms, const Draws& draws) {
  const auto count = static_cast<int>(sources.size());
  const auto events = static_cast<LocalIndex>(draws.size());
  for_each(
      context, {"kaon::amplitude::draw", 8.0 * count * events, count}, events, KOKKOS_LAMBDA(LocalIndex event) {
        const int flow = amplitude::draw_index(count, randoms(std::size_t{2} * event + 1), [&](int index) {
          return flow_details(sources(index) * stride + event);
        });
        if (draws(event).helicity >= 0 && flow >= 0) draws(event).flow = flow;
      });
}

DeviceView<double> random_pairs(Context& context, LocalIndex events, std::uint64_t seed, GlobalIndex first_event) {
  // Phase space uses stream 0 of the same seed.
  constexpr std::uint32_t stream = 1;
  auto randoms = allocate<DeviceView<double>>("kaon::amplitude::randoms", std::size_t{2} * events);
  for_each(
      context, {"kaon::amplitude::draw", 16.0 * events, 4}, events, KOKKOS_LAMBDA(LocalIndex event) {
        RandomSequence random(seed, first_event + event, stream);
        for (int index = 0; index < 2; ++index) randoms(std::size_t{2} * event + index) = random.next();
      });
  return randoms;
}

}  // namespace

HelicityValues::HelicityValues(LocalIndex events, int helicities)
    : events_(events),
      helicities_(helicities),
      stride_(amplitude::detail_stride_for(events)),
      all_("kaon::amplitude::details", stride_ * helicities) {}

std::vector<double> HelicityValues::helicity_values(Context& context) const {
  const auto by_helicity = on_host(context, all_);
  std::vector<double> by_event;
  for (LocalIndex event = 0; event < events_; ++event) {
    for (int helicity = 0; helicity < helicities_; ++helicity)
      by_event.push_back(by_helicity(helicity * stride_ + event));
  }
  return by_event;
}

EventDetails::EventDetails(std::shared_ptr<const amplitude::DetailPrograms> programs, const Momenta& momenta,
                           const DeviceView<const double>& alpha_s)
    : HelicityValues(momenta.events(), static_cast<int>(programs->detail_of_helicity.size())),
      programs_(std::move(programs)),
      momenta_(momenta),
      alpha_s_(alpha_s) {}

int EventDetails::colour_flows() const { return static_cast<int>(programs_->flow_lines.size()); }

Draws EventDetails::draw(Context& context, const DeviceView<const double>& randoms) const {
  if (randoms.size() < std::size_t{2} * events()) {
    fail("{} events need two random numbers each, and have {} in all", events(), randoms.size());
  }
  const std::size_t stride = amplitude::detail_stride_for(events());
  const DeviceView<double> details("kaon::amplitude::flow_weights", stride * programs_->flow_details);
  Draws draws = draw_helicities(context, *this, randoms, programs_->helicity_codes, details);
  if (!programs_->by_flow) return draws;
  const auto unused_values = allocate<DeviceView<double>>("kaon::amplitude::flow_totals", events());
  programs_->by_flow->run(momenta_, alpha_s_, unused_values, details, stride);
  draw_flows(context, details, stride, programs_->detail_of_flow, randoms, draws);
  return draws;
}

Draws EventDetails::draw(Context& context, std::uint64_t seed, GlobalIndex first_event) const {
  return draw(context, random_pairs(context, events(), seed, first_event));
}

DetailedMatrixElement::DetailedMatrixElement(Context& context, const Process& process, TChannelWidths widths,
                                             const PeakResolution& resolution, Junctions junctions) {
  amplitude::TableOptions options = amplitude::table_options(context, process, true, widths, resolution);
  options.junctions = junctions;
  programs_ = std::make_shared<amplitude::DetailPrograms>(context, process, amplitude::DrawTables(process, options));
}

std::vector<DetailedMatrixElement> DetailedMatrixElement::of_each(Context& context, std::span<const Process> processes,
                                                                  TChannelWidths widths,
                                                                  const PeakResolution& resolution,
                                                                  std::span<const Junctions> junctions) {
  std::vector<amplitude::TableOptions> options;
  for (const Process& process : processes) {
    options.push_back(amplitude::table_options(context, process, true, widths, resolution));
    options.back().junctions = junctions[options.size() - 1];
  }
  std::vector<DetailedMatrixElement> elements;
  const amplitude::Slab slab = amplitude::new_slab();
  amplitude::build_on_all_threads(
      options,
      [&](int index, const amplitude::TableOptions& own) { return amplitude::DrawTables(processes[index], own); },
      [&](int index, const amplitude::DrawTables& tables) {
        elements.push_back(DetailedMatrixElement(
            std::make_shared<amplitude::DetailPrograms>(context, processes[index], tables, slab)));
      });
  return elements;
}

const std::vector<std::vector<amplitude::ColourLines>>& DetailedMatrixElement::colour_flows() const {
  return programs_->flow_lines;
}

double DetailedMatrixElement::detail_bytes_for_event() const {
  return 8.0 * static_cast<double>(programs_->detail_of_helicity.size() + programs_->helicity_details +
                                   programs_->flow_details);
}

EventDetails DetailedMatrixElement::evaluate(const Momenta& momenta, const DeviceView<double>& values,
                                             const DeviceView<const double>& alpha_s) const {
  EventDetails details(programs_, momenta, alpha_s);
  const std::size_t stride = amplitude::detail_stride_for(momenta.events());
  const DeviceView<double> computed("kaon::amplitude::computed_details", stride * programs_->helicity_details);
  programs_->by_helicity.run(momenta, alpha_s, values, computed, stride);
  expand_details(programs_->context, computed, stride, programs_->detail_of_helicity, values, details);
  return details;
}

}  // namespace kaon
