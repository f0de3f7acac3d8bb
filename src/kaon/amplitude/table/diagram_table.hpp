#pragma once

// Single diagrams and their squares, by which MadEvent shares a matrix element out among its integration channels. The
// squares have no colour factors, are summed over helicities, and depend on the gauge.

#include "kaon/amplitude/recursion/diagram_filter.hpp"
#include "kaon/amplitude/table/table.hpp"

namespace kaon::detail::amplitude {

/// A diagram as a tree of three-point vertices.
struct SingleDiagram {
  struct Line {
    /// In place of a particle, for a line that only takes a larger vertex apart.
    static constexpr int contact = -1;

    /// Those on the side without the first leg.
    LegSet legs = 0;
    /// The particle that flows towards them.
    int particle = contact;
    /// Whether it is an s-channel of a particle that the process names after `$`.
    bool must_be_off_shell = false;
  };

  /// Three fewer than the process has legs.
  std::vector<Line> lines;
  /// The power of g_s.
  int strong = 0;
};

/// The diagrams for which MadEvent has channels: those whose largest vertex is smallest. Throws Error if there are too
/// many; `purpose` is the subject of that message.
std::vector<SingleDiagram> channel_diagrams(const Process& process, std::string_view purpose);

/// A table that adds the square of each of those diagrams to its one of `details`. It computes no value.
/// The sums are over all combinations of helicities but those `left_out`.
Table build_diagram_table(const Process& process, const TableOptions& options, std::span<const int> details,
                          std::span<const int> left_out = {});

}  // namespace kaon::detail::amplitude
