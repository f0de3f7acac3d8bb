#include "kaon/amplitude/table/flow_table.hpp"

#include "kaon/amplitude/colour/leading_flows.hpp"
#include "kaon/amplitude/recursion/helicity_plan.hpp"
#include "kaon/amplitude/recursion/size_limits.hpp"
#include "kaon/amplitude/table/amplitude_steps.hpp"
#include "kaon/amplitude/table/current_cache.hpp"
#include "kaon/amplitude/table/source_nodes.hpp"

namespace kaon::detail::amplitude {

Table build_flow_table(const Process& process, const TableOptions& options) {
  require_manageable_colour(process);
  const Diagrams diagrams = find_diagrams(process, true);
  const Orderings orderings = order_by_colour(process, diagrams, options.junctions);
  const Widths widths(process, diagrams, options.t_channel_widths);
  Table table{.lowest_qcd = diagrams.lowest_qcd, .details = 1};
  const LeadingFlows flows = find_leading_flows(process, orderings, table);
  const std::vector<const PartialAmplitude*> amplitudes = needed_amplitudes(orderings, flows);

  TableWriter writer(table);
  const LegSet all = all_legs(process);
  CurrentCache currents(process, orderings, widths, all, all, options, writer);
  const LegStates any(process, {});
  for (std::size_t index = 0; index < amplitudes.size(); ++index) {
    if (flows.details[index] == no_detail) continue;
    const CutProducts products = currents.products(amplitudes[index]->cuts, any);
    writer.add_recorded_square(sum_steps({&products, 1}, {}, {-1, -1})[0].steps, flows.details[index]);
  }
  writer.close_level();
  return table;
}

DrawTables::DrawTables(const Process& process, TableOptions options) {
  options.details = true;
  options.summed_flows = false;
  by_helicity = build_table(process, options);
  by_flow = build_flow_table(process, options);
}

double helicity_code(const Process& process, int combination) {
  const HelicityPlan::States states = states_in(process, combination);
  std::uint32_t code = 0;
  for (int leg = 0; leg < process.legs(); ++leg)
    code |= static_cast<std::uint32_t>(states[leg]) << helicity_shift(process, leg);
  return code;
}

}  // namespace kaon::detail::amplitude
