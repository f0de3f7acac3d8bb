#include "kaon/events/sampling/diagram_squares.hpp"

#include "kaon/amplitude/event_details.hpp"
#include "kaon/amplitude/flat_phase_space.hpp"
#include "kaon/amplitude/table/diagram_table.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"

namespace kaon::detail::events {
namespace {

/// MadEvent leaves a combination of helicities out of its diagrams' squares if their sum vanishes for it. In V + jet
/// that halves the s-channel's share. With more legs such combinations are few, and not worth a further table.
std::vector<int> vanishing_helicities(Context& context, const RunSetup& setup, const Process& process) {
  constexpr int most_searched_legs = 5, points = 8;
  if (process.legs() > most_searched_legs || setup.helicity_frame != 0) return {};
  double energy = 100;
  for (int leg = 0; leg < process.legs(); ++leg) energy += 2 * process.particle(leg).mass;
  const Momenta momenta(process.legs(), points);
  FlatPhaseSpace(process, energy, 1).generate(context, 0, momenta);
  const auto sums = allocate<DeviceView<double>>("kaon::events::vanishing_helicities", points);
  const DetailedMatrixElement element(context, process);
  const std::vector<double> values = element.evaluate(momenta, sums).helicity_values(context);
  const std::vector<double> totals = download(context, sums);
  const int combinations = process.helicity_combinations();
  std::vector<int> vanishing;
  for (int combination = 0; combination < combinations; ++combination) {
    bool contributes = false;
    for (int point = 0; point < points; ++point)
      contributes |= values[point * combinations + combination] > 1e-8 * totals[point] / combinations;
    if (!contributes) vanishing.push_back(combination);
  }
  return vanishing;
}

}  // namespace

amplitude::Executable<double> diagram_squares(Context& context, const RunSetup& setup, const Process& process,
                                              std::span<const int> details) {
  const amplitude::TableOptions options =
      amplitude::table_options(context, process, true, TChannelWidths::gauge_invariant, peak_resolution(setup.beams));
  return {context, process,
          amplitude::build_diagram_table(process, options, details, vanishing_helicities(context, setup, process))};
}

}  // namespace kaon::detail::events
