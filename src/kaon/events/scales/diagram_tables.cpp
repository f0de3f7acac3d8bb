#include "kaon/events/scales/diagram_tables.hpp"

#include <algorithm>
#include <set>

#include "kaon/amplitude/table/diagram_table.hpp"
#include "kaon/core/math/place_among.hpp"
#include "kaon/events/scales/jet_lines.hpp"

namespace kaon::detail::events {
namespace {

LineKind kind_for(const Particle& particle, const ClusteringRules& rules) {
  const int code = std::abs(particle.pdg);
  return {.code = code,
          .colour = particle.colour_states(),
          .is_jet = code == 21 || code <= rules.jet_flavours,
          .is_parton = code == 21 || code <= std::max(rules.jet_flavours, rules.parton_flavours),
          .mass = particle.mass,
          .width = particle.width};
}

/// How many jets a diagram has does not depend on the momenta, so any will do, even if they do not add up.
int jets_of(const DiagramIndex& index, const ClusteringRules& rules, int diagram) {
  FourMomentum momenta[most_legs] = {{1e4, 0, 0, 1e4}, {1e4, 0, 0, -1e4}};
  for (int leg = 2; leg < index.legs; ++leg)
    momenta[leg] = {30.0 * leg, 10 * leg * std::cos(leg), 10 * leg * std::sin(leg), 20 * leg * std::cos(3 * leg)};
  return JetLines(index, Clustering(index, rules, momenta, diagram).along_channel(), momenta).jets();
}

}  // namespace

DiagramTables::DiagramTables(const Process& process, const ClusteringRules& rules)
    : legs(process.legs()), row_of_line(std::size_t{1} << (legs - 1), DiagramIndex::no_row) {
  for (int leg = 0; leg < legs; ++leg) kinds.push_back(kind_for(process.particle(leg), rules));
  const std::vector<amplitude::SingleDiagram> diagrams = amplitude::channel_diagrams(process, "clustering");
  words = static_cast<int>((diagrams.size() + 63) / 64);
  int row_count = std::ranges::max(diagrams, {}, &amplitude::SingleDiagram::strong).strong + 1;
  for (std::size_t number = 0; number < diagrams.size(); ++number) {
    const auto enter = [&](std::size_t row) {
      rows.resize(std::size_t{1} * row_count * words);
      rows[row * words + number / 64] |= std::uint64_t{1} << number % 64;
    };
    enter(strong_powers.emplace_back(std::max(diagrams[number].strong, 0)));
    for (const amplitude::SingleDiagram::Line& line : diagrams[number].lines) {
      LineKind kind = line.particle < 0 ? LineKind() : kind_for(process.model().particles[line.particle], rules);
      kind.is_parent = process.decay_to(line.legs) != nullptr;
      kind.must_be_off_shell = line.must_be_off_shell;
      lines.push_back({line.legs, place_among(kinds, kind)});
      int& row = row_of_line[line.legs / 2];
      if (row == DiagramIndex::no_row) row = std::exchange(row_count, row_count + 2);
      enter(row);
      if (kind.width > 0) enter(row + 1);
    }
  }
}

DiagramIndex DiagramTables::index() const {
  return {legs,
          static_cast<int>(strong_powers.size()),
          kinds.data(),
          lines.data(),
          strong_powers.data(),
          rows.data(),
          words,
          row_of_line.data()};
}

bool DiagramTables::depends_on_channel(const ClusteringRules& rules) const {
  const DiagramIndex all = index();
  std::set<std::tuple<int, int, std::set<std::pair<std::uint32_t, int>>>> outcomes;
  for (int diagram = 0; diagram < all.diagrams; ++diagram) {
    std::set<std::pair<std::uint32_t, int>> resonances;
    for (const DiagramLine& line : std::span(all.lines_of(diagram), legs - 3)) {
      if (kinds[line.kind].width > 0 && !has_bit(line.legs, 1)) resonances.emplace(line.legs, line.kind);
    }
    outcomes.emplace(strong_powers[diagram], rules.follows_channel ? diagram : jets_of(all, rules, diagram),
                     resonances);
    if (outcomes.size() > 1) return true;
  }
  return false;
}

}  // namespace kaon::detail::events
