#include "kaon/bindings/madgraph/channels/weight_tables.hpp"

#include <algorithm>
#include <map>

#include "kaon/amplitude/table/whole_flows.hpp"

namespace kaon::detail::madgraph {
namespace {

/// The lines are numbered as they occur, so that equal flows compare equal.
std::vector<amplitude::ColourLines> renumbered(std::vector<amplitude::ColourLines> flow) {
  std::map<int, int> numbers{{0, 0}};
  for (amplitude::ColourLines& pair : flow) {
    for (int& line : pair) line = numbers.emplace(line, numbers.size()).first->second;
  }
  return flow;
}

/// The combination of Process::helicities() for each of the caller's numbers.
std::vector<int> combinations_of(const Process& process, const CallerNumbering& numbering) {
  std::map<std::vector<int>, int> known;
  for (int combination = 0; combination < process.helicity_combinations(); ++combination)
    known[process.helicities(combination)] = combination;
  std::vector<int> combinations;
  for (const std::vector<int>& helicities : numbering.helicities) {
    if (!known.contains(helicities)) fail("MadGraph has helicities that '{}' lacks in Kaon", process.name());
    combinations.push_back(known[helicities]);
  }
  return combinations;
}

std::vector<amplitude::LegSet> shape_of(const Channel& channel) {
  std::vector<amplitude::LegSet> shape;
  for (const Channel::Line& line : channel.lines) shape.push_back(line.legs);
  return shape;
}

/// For two of the same shape. Nothing if the channel cannot stand for the diagram.
std::optional<int> likeness(const Process& process, const Channel& channel, const Channel& diagram) {
  const auto mapping_of = [&](const Channel::Line& line) {
    const Particle& particle = *particle_of(process, line);
    const double scale = is_mapped_as_massless(process, line) ? 0 : 1;
    return std::tuple(scale * particle.mass, scale * particle.width, particle.colour_states());
  };
  int score = channel.orders == diagram.orders ? 1 : 0;
  for (std::size_t line = 0; line < channel.lines.size(); ++line) {
    const Particle* theirs = particle_of(process, channel.lines[line]);
    const Particle* ours = particle_of(process, diagram.lines[line]);
    if (theirs == nullptr || mapping_of(channel.lines[line]) != mapping_of(diagram.lines[line])) return std::nullopt;
    score += theirs == ours ? 4 : family_code(*theirs) == family_code(*ours) ? 2 : 0;
  }
  return score;
}

}  // namespace

ValueTable::ValueTable(const Process& process, const CallerNumbering& numbering, const amplitude::TableOptions& options)
    : table(amplitude::build_table_with_whole_flows(process, options)), flow_details(numbering.flows.size(), -1) {
  for (const int combination : combinations_of(process, numbering))
    helicity_details.push_back(table.helicity_details[combination]);
  const auto contributes = [](int detail) { return detail >= 0; };
  if (std::ranges::count_if(helicity_details, contributes) !=
      std::ranges::count_if(table.helicity_details, contributes))
    fail("'{}' has helicities in Kaon that MadGraph lacks", process.name());
  std::map<std::vector<amplitude::ColourLines>, int> numbers;
  for (int number = 0; number < std::ssize(numbering.flows); ++number)
    numbers[renumbered(numbering.flows[number])] = number;
  for (std::size_t flow = 0; flow < table.colour_flows.size(); ++flow) {
    const auto found = numbers.find(renumbered(table.colour_flows[flow]));
    if (found == numbers.end()) fail("'{}' has a colour flow in Kaon that MadGraph lacks", process.name());
    flow_details[found->second] = table.flow_details[flow];
  }
}

std::vector<amplitude::DiagramSum> diagrams_of_channels(const Process& process, const amplitude::DiagramTrees& trees,
                                                        const CallerNumbering& numbering) {
  std::vector<amplitude::DiagramSum> sums;
  std::map<std::vector<amplitude::LegSet>, std::vector<int>> by_shape;
  for (const Channel& channel : numbering.channels) {
    const int place = static_cast<int>(sums.size());
    by_shape[shape_of(channel)].push_back(place);
    sums.push_back({{}, place});
  }
  for (int index = 0; index < trees.size(); ++index) {
    const Channel diagram = channel_of(process, trees.tree(index));
    std::map<int, std::vector<int>> by_likeness;
    for (const int place : by_shape[shape_of(diagram)]) {
      if (const std::optional<int> score = likeness(process, numbering.channels[place], diagram))
        by_likeness[*score].push_back(place);
    }
    if (by_likeness.empty()) continue;
    for (const int place : by_likeness.rbegin()->second) sums[place].diagrams.push_back(index);
  }
  return sums;
}

amplitude::Table build_channel_table(const Process& process, const CallerNumbering& numbering,
                                     const amplitude::TableOptions& options, std::span<const int> left_out) {
  const std::vector<int> combinations = combinations_of(process, numbering);
  std::vector<int> dropped;
  for (const int number : left_out) dropped.push_back(combinations[number]);
  const amplitude::DiagramTrees trees(process, "weighting by single diagrams");
  return trees.table(options, diagrams_of_channels(process, trees, numbering), dropped);
}

}  // namespace kaon::detail::madgraph
