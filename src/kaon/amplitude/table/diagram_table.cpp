#include "kaon/amplitude/table/diagram_table.hpp"

#include <algorithm>
#include <map>

#include "kaon/amplitude/recursion/helicity_plan.hpp"
#include "kaon/amplitude/table/current_cache.hpp"
#include "kaon/amplitude/table/diagram_trees.hpp"

namespace kaon::detail::amplitude {
namespace {

std::vector<int> with_smallest_vertices(const DiagramTrees& trees) {
  std::map<int, std::vector<int>> by_largest_vertex;
  for (int diagram = 0; diagram < trees.size(); ++diagram)
    by_largest_vertex[trees.tree(diagram).largest_vertex()].push_back(diagram);
  return by_largest_vertex.begin()->second;
}

/// Two legs whose four states one instruction covers, or -1 twice.
std::array<int, 2> legs_for_tiles(const Process& process) {
  std::vector<int> legs;
  for (int leg = process.legs() - 1; leg >= 0; --leg) {
    if (fits_tile(process, leg)) legs.push_back(leg);
  }
  return legs.size() < 2 ? std::array{-1, -1} : std::array{legs[1], legs[0]};
}

/// The combinations of helicities that count, in groups that differ in the first two states of `tile_legs` alone.
std::vector<std::vector<LegStates>> groups_of_states(const Process& process, const std::array<int, 2>& tile_legs,
                                                     std::span<const int> left_out) {
  std::map<HelicityPlan::States, std::vector<LegStates>> groups;
  for (int combination = 0; combination < process.helicity_combinations(); ++combination) {
    const HelicityPlan::States states = states_in(process, combination);
    bool counts = std::ranges::count(left_out, combination) == 0;
    for (int leg = 0; leg < process.legs(); ++leg) counts &= process.has_state(leg, states[leg]);
    if (!counts) continue;
    HelicityPlan::States first = states;
    if (tile_legs[0] >= 0 && states[tile_legs[0]] < 2 && states[tile_legs[1]] < 2)
      first[tile_legs[0]] = first[tile_legs[1]] = 0;
    groups[first].emplace_back(process, states);
  }
  std::vector<std::vector<LegStates>> list;
  for (auto& group : groups) list.push_back(std::move(group.second));
  return list;
}

}  // namespace

Table DiagramTrees::table(const TableOptions& options, std::span<const DiagramSum> sums,
                          std::span<const int> left_out) const {
  Table table{.lowest_qcd = diagrams_.lowest_qcd, .scales_with_alpha_s = diagrams_.scales_with_alpha_s};
  std::vector<std::vector<OrderedCut>> cuts;
  for (const DiagramSum& sum : sums) {
    table.details = std::max(table.details, sum.detail + 1);
    cuts.emplace_back();
    for (const int diagram : sum.diagrams) cuts.back().push_back(whole_[diagram]);
  }
  // A sum over all of a boson's states may take linear ones, which are real.
  LegSet circular = 0;
  for (int leg = 0; leg < process_.legs(); ++leg)
    circular |= !left_out.empty() || process_.is_polarised(leg) ? LegSet{1} << leg : 0;
  const Widths widths(process_, diagrams_, options.t_channel_widths);
  TableWriter writer(table);
  CurrentCache currents(process_, orderings_, widths, circular, 0, options, writer);
  currents.take_as_single_diagrams();
  const std::array<int, 2> tile_legs = legs_for_tiles(process_);
  for (const std::vector<LegStates>& group : groups_of_states(process_, tile_legs, left_out)) {
    for (std::size_t index = 0; index < sums.size(); ++index) {
      std::vector<CutProducts> products;
      products.reserve(group.size());
      for (const LegStates& helicities : group) products.push_back(currents.products(cuts[index], helicities));
      for (SumSteps& part : sum_steps(products, {}, tile_legs))
        writer.add_recorded_square(std::move(part.steps), sums[index].detail);
    }
    writer.close_level();
    writer.add_barrier();
  }
  return table;
}

std::vector<SingleDiagram> channel_diagrams(const Process& process, std::string_view purpose) {
  const DiagramTrees trees(process, purpose);
  std::vector<SingleDiagram> found;
  for (const int diagram : with_smallest_vertices(trees))
    found.push_back({trees.tree(diagram).lines, trees.strong(diagram)});
  return found;
}

Table build_diagram_table(const Process& process, const TableOptions& options, std::span<const int> details,
                          std::span<const int> left_out) {
  const DiagramTrees trees(process, "a table of single diagrams");
  std::vector<DiagramSum> sums;
  for (const int diagram : with_smallest_vertices(trees)) sums.push_back({{diagram}, details[sums.size()]});
  return trees.table(options, sums, left_out);
}

}  // namespace kaon::detail::amplitude
