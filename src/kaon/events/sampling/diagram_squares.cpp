#include "kaon/events/sampling/diagram_squares.hpp"

#include "kaon/amplitude/event_details.hpp"
#include "kaon/amplitude/flat_phase_space.hpp"
#include "kaon/amplitude/recursion/vanishing_helicities.hpp"
#include "kaon/amplitude/table/diagram_table.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"

namespace kaon::detail::events {
namespace {

/// In V + jet, leaving these out halves the s-channel's share. With more legs they are few, and not worth a table.
std::vector<int> left_out_helicities(Context& context, const RunSetup& setup, const Process& process) {
  constexpr int most_searched_legs = 5, points = amplitude::helicity_probes;
  if (process.legs() > most_searched_legs || setup.helicity_frame != 0) return {};
  double energy = 100;
  for (int leg = 0; leg < process.legs(); ++leg) energy += 2 * process.particle(leg).mass;
  const Momenta momenta(process.legs(), points);
  FlatPhaseSpace(process, energy, 1).generate(context, 0, momenta);
  const auto sums = allocate<DeviceView<double>>("kaon::events::vanishing_helicities", points);
  const DetailedMatrixElement element(context, process);
  return amplitude::vanishing_helicities(element.evaluate(momenta, sums).helicity_values(context));
}

}  // namespace

amplitude::Executable<double> diagram_squares(Context& context, const RunSetup& setup, const Process& process,
                                              std::span<const int> details) {
  const amplitude::TableOptions options =
      amplitude::table_options(context, process, true, TChannelWidths::gauge_invariant, peak_resolution(setup.beams));
  return {context, process,
          amplitude::build_diagram_table(process, options, details, left_out_helicities(context, setup, process))};
}

}  // namespace kaon::detail::events
