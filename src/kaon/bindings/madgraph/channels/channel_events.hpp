#pragma once

// From an event's Weights to what fbridge and UMAMI return: a channel's share, and draws as MadGraph makes them.

#include "kaon/bindings/bridge/host_events.hpp"
#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"
#include "kaon/bindings/madgraph/channels/weights.hpp"

namespace kaon::detail::madgraph {

/// HostEvents with the arrays that concern diagrams, any of which may be null. Numbers count from
/// `events.first_number`, and the one before that stands for none.
struct ChannelEvents {
  HostEvents events;
  /// These count from 0.
  const int* flavours = nullptr;
  const int* given_diagrams = nullptr;
  /// For events that have no given diagram.
  const double* diagram_randoms = nullptr;
  /// The configuration that the colour flow must fit. Without one, it fits the diagram.
  const int* configurations = nullptr;
  /// Whether the value is multiplied by the given diagram's share.
  bool weighs_by_diagram = false;

  int* diagrams = nullptr;
  /// As [diagram][event]. An event's shares add up to one.
  double* shares = nullptr;
  std::size_t share_stride = 0;

  /// Whether they need the diagrams' numbers, and the channels' weights as well.
  bool needs_diagrams() const { return needs_channels() || given_diagrams != nullptr || configurations != nullptr; }
  bool needs_channels() const { return weighs_by_diagram || shares != nullptr || diagram_randoms != nullptr; }
};

/// Throws Error for a number that `numbering` lacks, or a negative coupling.
void require_valid_inputs(const ChannelEvents& batch, const CallerNumbering& numbering);

/// Fills in the outputs of the event at `place`. If its momenta are faulty, spoils all results and throws Error.
void write_outputs(const ChannelEvents& batch, const CallerNumbering& numbering, std::int64_t place, Weights& weights);

}  // namespace kaon::detail::madgraph
