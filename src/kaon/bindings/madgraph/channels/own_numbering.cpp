#include "kaon/bindings/madgraph/channels/own_numbering.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "kaon/amplitude/colour/leading_flows.hpp"
#include "kaon/amplitude/recursion/size_limits.hpp"
#include "kaon/bindings/bridge/madgraph_numbering.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::madgraph {
namespace {

using Flows = std::vector<std::vector<amplitude::ColourLines>>;

Flows all_flows(std::span<const Process> flavours) {
  amplitude::Table found;
  for (const Process& process : flavours) {
    amplitude::require_manageable_colour(process);
    const amplitude::Diagrams diagrams = amplitude::find_diagrams(process, false);
    amplitude::find_leading_flows(process, amplitude::order_by_colour(process, diagrams), found);
  }
  return flows_in_madgraphs_order(flavours[0], found.colour_flows);
}

struct NumberedDiagram {
  Channel channel;
  int largest_vertex = 0;
  std::set<int> flows;
};

void add_channels(std::span<const Process> flavours, VertexOrder vertex_order, CallerNumbering& numbering) {
  std::map<std::vector<amplitude::ColourLines>, int> flow_numbers;
  for (const auto& flow : numbering.flows) flow_numbers.emplace(flow, flow_numbers.size());
  const GenerationOrder order(flavours[0].model(), vertex_order, flavours.size() > 1);
  std::map<std::vector<int>, NumberedDiagram> diagrams;
  int smallest = most_slots;
  for (const Process& process : flavours) {
    const amplitude::DiagramTrees trees(process, "weighting by single diagrams");
    for (int index = 0; index < trees.size(); ++index) {
      const amplitude::DiagramTree tree = trees.tree(index);
      NumberedDiagram found{channel_of(process, tree), tree.largest_vertex()};
      NumberedDiagram& diagram = diagrams.try_emplace(order.key_of(process, tree), std::move(found)).first->second;
      smallest = std::min(smallest, diagram.largest_vertex);
      if (diagram.largest_vertex > smallest) continue;
      for (const auto& flow : trees.leading_flows(index)) diagram.flows.insert(flow_numbers.at(flow));
    }
  }
  for (auto& [key, diagram] : diagrams) {
    diagram.channel.diagram = numbering.diagrams++;
    diagram.channel.flows.assign(diagram.flows.begin(), diagram.flows.end());
    if (diagram.largest_vertex == smallest) numbering.channels.push_back(std::move(diagram.channel));
  }
}

}  // namespace

void require_same_but_for_flavours(std::span<const Process> flavours) {
  const auto outline_of = [](const Process& process) {
    std::vector<double> outline{static_cast<double>(process.incoming())};
    for (int leg = 0; leg < process.legs(); ++leg) {
      outline.push_back(family_code(process.particle(leg)));
      for (int state = 0; state < process.particle(leg).spin_states(); ++state)
        outline.push_back(process.has_state(leg, state) ? 1 : 0);
    }
    for (const ProcessPart& part : process.parts()) outline.push_back(part.legs);
    return outline;
  };
  for (const Process& process : flavours) {
    if (outline_of(process) == outline_of(flavours[0])) continue;
    fail("the processes of one library may differ only in the flavours of massless fermions, unlike '{}' and '{}'",
         flavours[0].name(), process.name());
  }
}

void require_madgraph_flows(const Process& process) {
  bool has_sextet = false;
  for (int leg = 0; leg < process.legs(); ++leg) has_sextet |= process.particle(leg).is_sextet();
  if (!has_sextet && !amplitude::has_epsilon_tensor(amplitude::find_diagrams(process, false))) return;
  fail(
      "'{}' has a sextet or an epsilon tensor, so its colour flows would not have MadGraph's numbers; "
      "kaon_bridge_create_in_model takes it",
      process.name());
}

// MadGraph lists a leg's polarisations as they were written, which a Process does not keep.
void require_madgraph_helicities(const Process& process) {
  for (const std::string_view piece : pieces_of(process.name(), '{')) {
    const std::size_t end = piece.find('}');
    if (end == std::string_view::npos || end == 1 ||
        (end == 2 && std::isalnum(piece[0]) == 0 && std::isdigit(piece[1]) != 0))
      continue;
    fail("a library takes T or a single state as a polarisation, and not {}", quote(piece.substr(0, end)));
  }
}

CallerNumbering own_numbering(std::span<const Process> flavours, std::optional<VertexOrder> order) {
  CallerNumbering numbering{.flows = all_flows(flavours)};
  for (const int combination : combinations_in_madgraphs_order(flavours[0]))
    numbering.helicities.push_back(flavours[0].helicities(combination));
  if (order) add_channels(flavours, *order, numbering);
  return numbering;
}

CallerNumbering merged_into_configurations(CallerNumbering numbering, const Process& process) {
  std::set<std::vector<Channel::Line>> known;
  for (Channel& channel : std::exchange(numbering.channels, {})) {
    std::vector<Channel::Line> kinds = channel.lines;
    for (Channel::Line& line : kinds) {
      if (is_mapped_as_massless(process, line)) line.pdg = -particle_of(process, line)->colour_states();
    }
    if (!known.insert(kinds).second) continue;
    channel.orders.clear();
    numbering.configurations.push_back(static_cast<int>(numbering.channels.size()));
    numbering.channels.push_back(std::move(channel));
  }
  return numbering;
}

}  // namespace kaon::detail::madgraph
