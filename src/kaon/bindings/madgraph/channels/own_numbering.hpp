#pragma once

#include <span>

#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"
#include "kaon/bindings/madgraph/channels/generation_order.hpp"

namespace kaon::detail::madgraph {

/// Throws Error unless the processes differ only in their flavours, so that they can share their numbers.
void require_same_but_for_flavours(std::span<const Process> flavours);

/// Throws Error for a process whose flows or helicities MadGraph numbers in a way that Kaon does not know.
void require_madgraph_flows(const Process& process);
void require_madgraph_helicities(const Process& process);

/// The numbers that MadGraph gives where it generates these flavours of one process and nothing else. They must share
/// one Model. Each diagram is its own channel. Without an `order` there are no diagrams, and no limit on their number.
CallerNumbering own_numbering(std::span<const Process> flavours, std::optional<VertexOrder> order);

/// MadEvent has one configuration for all diagrams whose lines it maps alike, at the first of them.
CallerNumbering merged_into_configurations(CallerNumbering numbering, const Process& process);

}  // namespace kaon::detail::madgraph
