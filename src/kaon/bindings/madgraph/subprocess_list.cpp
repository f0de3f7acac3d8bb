#include "kaon/bindings/madgraph/subprocess_list.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

namespace kaon::detail::madgraph {
namespace {

using nlohmann::json;
using Lines = std::vector<Channel::Line>;

/// All numbers that are read are small integers, to which the library would cut down any other.
bool without_huge_numbers(int /*depth*/, json::parse_event_t /*event*/, json& value) {
  if (value.is_number() && std::abs(value.get<double>()) > 1e9) value = nullptr;
  return true;
}

std::optional<int> flavour_index(const json& entry, const Process& process) {
  std::vector<int> codes(process.legs());
  for (int leg = 0; leg < process.legs(); ++leg) codes[leg] = process.particle(leg).pdg;
  for (const json& flavour : entry.at("flavors")) {
    for (const json& option : flavour.at("options")) {
      if (option.get<std::vector<int>>() == codes) return flavour.at("index").get<int>();
    }
  }
  return std::nullopt;
}

// A channel's vertices join the legs i0, i1, o0, o1 and so on into the lines p0, p1 and so on. Each of its diagrams has
// the same shape, with its leg l in the place of the channel's leg permutation[l].
Lines lines_of_diagram(const json& channel, const json& diagram, const Process& process) {
  std::map<std::string, amplitude::LegSet> legs_of;
  for (int leg = 0; leg < process.legs(); ++leg) {
    const int place = diagram.at("permutation").at(leg), outgoing = place - process.incoming();
    legs_of[outgoing < 0 ? fmt::format("i{}", place) : fmt::format("o{}", outgoing)] = amplitude::LegSet{1} << leg;
  }
  const std::vector<int> codes = diagram.value("propagator_pdgs", channel.at("propagators"));
  Lines lines;
  for (const int code : codes) {
    const std::vector<std::string> names = channel.at("vertices").at(lines.size());
    amplitude::LegSet legs = 0;
    for (const std::string& name : names) legs |= legs_of[name];
    legs_of[fmt::format("p{}", lines.size())] = legs;
    lines.push_back({amplitude::without_first_leg(process, legs), std::abs(code)});
  }
  std::ranges::sort(lines);
  return lines;
}

/// The codes of MadGraph 7's merged flavours are no particles of the model, and stay.
Lines by_families(Lines lines, const Process& process) {
  for (Channel::Line& line : lines) {
    if (const Particle* particle = particle_of(process, line)) line.pdg = family_code(*particle);
  }
  return lines;
}

/// Nothing unless the entry has just the diagrams of `own`. Diagrams with the same lines keep their order.
std::optional<CallerNumbering> renumbered_as(const json& entry, const Process& process, const CallerNumbering& own) {
  CallerNumbering numbering{
      .helicities = entry.at("helicities"), .flows = entry.at("color_flows"), .diagrams = entry.at("diagram_count")};
  for (const json& channel : entry.at("channels")) {
    for (const json& diagram : channel.at("diagrams"))
      numbering.channels.push_back({.diagram = diagram.at("diagram"),
                                    .lines = lines_of_diagram(channel, diagram, process),
                                    .flows = diagram.at("active_colors")});
  }
  std::ranges::sort(numbering.channels, {}, &Channel::diagram);
  std::multimap<Lines, const Channel*> unmatched;
  for (const Channel& channel : own.channels) unmatched.emplace(by_families(channel.lines, process), &channel);
  const auto is_known_flow = [&](int flow) { return flow >= 0 && flow < std::ssize(numbering.flows); };
  for (Channel& channel : numbering.channels) {
    const auto [first, end] = unmatched.equal_range(by_families(channel.lines, process));
    if (first == end || channel.diagram < 0 || channel.diagram >= own.diagrams ||
        !std::ranges::all_of(channel.flows, is_known_flow))
      return std::nullopt;
    auto match = std::find_if(first, end, [&](const auto& one) { return one.second->lines == channel.lines; });
    if (match == end) match = first;
    channel.lines = match->second->lines;
    channel.orders = match->second->orders;
    unmatched.erase(match);
  }
  return unmatched.empty() && numbering.diagrams == own.diagrams ? std::optional(numbering) : std::nullopt;
}

}  // namespace

std::optional<CallerNumbering> numbering_in_subprocess_list(const std::string& text, const std::string& file,
                                                            std::span<const Process> flavours,
                                                            const CallerNumbering& own) try {
  bool has_particles = false;
  for (const json& entry : json::parse(text, without_huge_numbers)) {
    if (!flavour_index(entry, flavours[0])) continue;
    has_particles = true;
    std::optional<CallerNumbering> numbering = renumbered_as(entry, flavours[0], own);
    if (!numbering) continue;
    for (int index = 0; index < std::ssize(flavours); ++index) {
      if (flavour_index(entry, flavours[index]) == index) continue;
      fail(
          "'{}' has the flavour index {} in this library, but not in {}; give kaon library the processes in that order",
          flavours[index].name(), index, file);
    }
    return numbering;
  }
  if (has_particles) {
    fail("{} has the particles of '{}' with other diagrams; give kaon library all their flavours, with the same orders",
         file, flavours[0].name());
  }
  return std::nullopt;
} catch (const json::exception& error) {
  fail("{} is not as MadGraph 7 writes it: {}", file, error.what());
}

}  // namespace kaon::detail::madgraph
