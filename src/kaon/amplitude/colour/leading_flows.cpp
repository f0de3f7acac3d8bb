#include "kaon/amplitude/colour/leading_flows.hpp"

#include <algorithm>
#include <map>

namespace kaon::detail::amplitude {
namespace {

/// A partial amplitude as a sum of independent ones, up to its sign.
using Combination = std::vector<std::pair<int, double>>;

// A flow leads from where a colour line leaves the process to where it enters. As in MadGraph's files, a sextet's
// second line stands in the other place, with a minus sign, and a line that ends at a junction has no partner.
std::vector<ColourLines> lines_of(const Process& process, const ColourFlow& flow, Junctions junctions) {
  std::vector<ColourLines> lines(process.legs());
  const auto mark = [&](int end, bool is_start, int line) {
    if (end >= ColourFlow::first_junction && junctions == Junctions::kept) {
      const int row = process.legs() + end - ColourFlow::first_junction;
      lines.resize(std::max<std::size_t>(lines.size(), row + 1));
      lines[row][is_start ? 1 : 0] = line;
    }
    for (int leg = 0; leg < process.legs(); ++leg) {
      const int place = is_start == (leg < process.incoming()) ? 1 : 0;
      if (end == leg) lines[leg][place] = line;
      if (process.particle(leg).is_sextet() && end == ColourFlow::second_end(process, leg))
        lines[leg][1 - place] = -line;
    }
  };
  int line = 0;
  for (int end = 0; end < ColourFlow::ends; ++end) {
    if (flow.next(end) == ColourFlow::none) continue;
    mark(end, true, ++line);
    mark(flow.next(end), false, line);
  }
  return lines;
}

/// Each flow's partial amplitude, with the sign that makes its first coefficient positive.
std::map<ColourFlow, Combination> combinations_of_flows(const Orderings& orderings) {
  std::map<ColourFlow, Combination> combinations;
  const std::vector<const PartialAmplitude*> independent = independent_amplitudes(orderings);
  for (int index = 0; index < std::ssize(independent); ++index) {
    for (const auto& [flow, coefficient] : independent[index]->tensor)
      combinations[flow].emplace_back(index, coefficient);
  }
  for (auto& [flow, combination] : combinations) {
    if (combination[0].second >= 0) continue;
    for (auto& term : combination) term.second = -term.second;
  }
  return combinations;
}

}  // namespace

LeadingFlows find_leading_flows(const Process& process, const Orderings& orderings, Table& table) {
  LeadingFlows flows{.details = std::vector(independent_amplitudes(orderings).size(), no_detail)};
  std::map<ColourFlow, Combination> combinations = combinations_of_flows(orderings);
  // Flows of equal weight, such as an ordering of gluons and its reverse, share a detail.
  std::map<Combination, int> known;
  for (const PartialAmplitude& amplitude : orderings.amplitudes) {
    std::vector<OrderedCut> cuts = amplitude.cuts;
    std::erase_if(cuts, [](const OrderedCut& cut) { return cut.cut->orders.colour_traces != 0; });
    (cuts.empty() ? table.subleading_flows : table.colour_flows)
        .push_back(lines_of(process, amplitude.flow, orderings.junctions));
    if (cuts.empty()) continue;
    // Without some of its cuts, an amplitude no longer follows from the independent ones.
    const Combination combination = cuts.size() == amplitude.cuts.size() ? combinations[amplitude.flow] : Combination();
    const int detail = combination.empty() ? table.details : known.emplace(combination, table.details).first->second;
    table.flow_details.push_back(detail);
    if (detail < table.details) continue;
    if (combination.size() == 1 && combination[0].second == 1) {
      flows.details[combination[0].first] = table.details++;
    } else {
      flows.extra_amplitudes.push_back({amplitude.flow, std::move(cuts)});
      flows.details.push_back(table.details++);
    }
  }
  return flows;
}

std::vector<const PartialAmplitude*> independent_amplitudes(const Orderings& orderings) {
  std::vector<const PartialAmplitude*> independent;
  for (const PartialAmplitude& amplitude : orderings.amplitudes) {
    if (!amplitude.tensor.empty()) independent.push_back(&amplitude);
  }
  return independent;
}

std::vector<const PartialAmplitude*> needed_amplitudes(const Orderings& orderings, const LeadingFlows& flows) {
  std::vector<const PartialAmplitude*> needed = independent_amplitudes(orderings);
  for (const PartialAmplitude& amplitude : flows.extra_amplitudes) needed.push_back(&amplitude);
  return needed;
}

}  // namespace kaon::detail::amplitude
