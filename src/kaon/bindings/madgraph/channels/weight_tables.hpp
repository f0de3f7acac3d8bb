#pragma once

// The two tables that give what MadGraph's integrators need, with their details put in a caller's numbers.

#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"

namespace kaon::detail::madgraph {

/// For the value, and the weights of helicities and colour flows.
struct ValueTable {
  /// Throws Error if the caller lacks a helicity or a flow that the process has.
  ValueTable(const Process& process, const CallerNumbering& numbering, const amplitude::TableOptions& options);

  amplitude::Table table;
  /// For each of the caller's numbers, or -1 where the weight is always zero.
  std::vector<int> helicity_details;
  std::vector<int> flow_details;
};

/// For each channel the diagrams that it stands for, with its place as their detail. MadEvent's channel stands for all
/// whose lines have the same legs and are mapped alike. Among such channels, a diagram goes to the most alike.
std::vector<amplitude::DiagramSum> diagrams_of_channels(const Process& process, const amplitude::DiagramTrees& trees,
                                                        const CallerNumbering& numbering);

/// Its details are the channels' weights, summed over all the caller's helicities but those `left_out`.
amplitude::Table build_channel_table(const Process& process, const CallerNumbering& numbering,
                                     const amplitude::TableOptions& options, std::span<const int> left_out);

}  // namespace kaon::detail::madgraph
