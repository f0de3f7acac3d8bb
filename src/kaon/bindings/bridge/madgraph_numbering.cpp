#include "kaon/bindings/bridge/madgraph_numbering.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "kaon/amplitude/table/flow_table.hpp"

namespace kaon::detail {
namespace {

using amplitude::ColourLines;

/// MadGraph counts down for a polarised leg, and for one that would be an antiparticle if it were outgoing. Its table
/// lacks the combinations that a polarisation rules out.
std::optional<int> combination_at(const Process& process, int place) {
  int combination = 0;
  for (int leg = process.legs() - 1, stride = 1; leg >= 0; --leg) {
    const Particle& incoming = process.model().particles[process.crossed(leg)];
    const bool descends = process.is_polarised(leg) || process.model().particles[incoming.antiparticle].pdg < 0;
    const int states = incoming.spin_states();
    const int state = descends ? states - 1 - place / stride % states : place / stride % states;
    if (!process.has_state(leg, state)) return std::nullopt;
    combination += stride * state;
    stride *= states;
  }
  return combination;
}

/// MadGraph writes a flow as factors T(gluons, quark, antiquark) and Tr(gluons), and sorts factors and flows as lists.
/// The flag marks a trace.
using Factors = std::vector<std::pair<bool, std::vector<int>>>;

Factors factors_of(const Process& process, std::vector<ColourLines> lines) {
  for (int leg = 0; leg < process.incoming(); ++leg) std::swap(lines[leg][0], lines[leg][1]);
  // Flows of sextets or epsilon tensors are no such factors, and are sorted by their lines.
  const auto is_sextet = [](const ColourLines& pair) { return pair[0] < 0 || pair[1] < 0; };
  const auto ends = [&](int side) {
    return std::ranges::count_if(lines, [&](const ColourLines& pair) { return pair[side] > 0; });
  };
  if (std::ranges::any_of(lines, is_sextet) || ends(0) != ends(1)) {
    std::vector<int> all;
    for (const ColourLines& pair : lines) all.insert(all.end(), pair.begin(), pair.end());
    return {{false, all}};
  }
  std::vector<bool> used(lines.size(), false);
  const auto follow = [&](int leg) {
    std::vector<int> legs;
    while (!used[leg]) {
      used[leg] = true;
      legs.push_back(leg);
      if (lines[leg][0] == 0) break;
      const auto continues = [line = lines[leg][0]](const ColourLines& other) { return other[1] == line; };
      leg = static_cast<int>(std::find_if(lines.begin(), lines.end(), continues) - lines.begin());
    }
    return legs;
  };
  Factors factors;
  for (const bool is_trace : {false, true}) {
    for (int leg = 0; leg < process.legs(); ++leg) {
      if (used[leg] || lines[leg][0] == 0 || (lines[leg][1] != 0) != is_trace) continue;
      std::vector<int>& legs = factors.emplace_back(is_trace, follow(leg)).second;
      if (!is_trace) std::rotate(legs.begin(), legs.begin() + 1, legs.end() - 1);
    }
  }
  std::sort(factors.begin(), factors.end());
  return factors;
}

}  // namespace

std::vector<int> combinations_in_madgraphs_order(const Process& process) {
  std::vector<int> combinations;
  for (int place = 0; place < process.helicity_combinations(); ++place) {
    if (const std::optional<int> combination = combination_at(process, place)) combinations.push_back(*combination);
  }
  return combinations;
}

std::vector<std::vector<ColourLines>> flows_in_madgraphs_order(const Process& process,
                                                               const std::vector<std::vector<ColourLines>>& flows) {
  std::map<Factors, std::vector<ColourLines>> sorted;
  for (const std::vector<ColourLines>& lines : flows) sorted[factors_of(process, lines)] = lines;
  std::vector<std::vector<ColourLines>> list;
  for (auto& entry : sorted) list.push_back(std::move(entry.second));
  return list;
}

MadGraphNumbering::MadGraphNumbering(const Process& process, const amplitude::Table& table) {
  for (const int combination : combinations_in_madgraphs_order(process)) {
    const int number = static_cast<int>(helicities.size());
    helicities.push_back(process.helicities(combination));
    const int detail = table.helicity_details[combination];
    if (detail < 0) continue;
    helicity_candidates.push_back({detail, number});
    helicity_codes.push_back({detail, static_cast<int>(amplitude::helicity_code(process, combination))});
  }
  flows = table.colour_flows;
  flows.insert(flows.end(), table.subleading_flows.begin(), table.subleading_flows.end());
  flows = flows_in_madgraphs_order(process, flows);
  std::map<std::vector<ColourLines>, int> details;
  for (std::size_t flow = 0; flow < table.colour_flows.size(); ++flow)
    details[table.colour_flows[flow]] = table.flow_details[flow];
  for (int number = 0; number < std::ssize(flows); ++number) {
    if (details.contains(flows[number])) flow_candidates.push_back({details[flows[number]], number});
  }
}

}  // namespace kaon::detail
