#pragma once

#include <vector>

#include "kaon/events/scales/diagram_index.hpp"
#include "kaon/events/scales/scales.hpp"

namespace kaon::detail::events {

/// The arrays of a DiagramIndex, on the host. Diagrams are numbered as by amplitude::channel_diagrams().
struct DiagramTables {
  DiagramTables(const Process& process, const ClusteringRules& rules);

  DiagramIndex index() const;
  /// False if every diagram, taken as a point's channel, leads to the same clustering.
  bool depends_on_channel(const ClusteringRules& rules) const;

  int legs;
  std::vector<LineKind> kinds;
  std::vector<DiagramLine> lines;
  std::vector<int> strong_powers;
  int words = 0;
  std::vector<std::uint64_t> rows;
  std::vector<int> row_of_line;
};

}  // namespace kaon::detail::events
