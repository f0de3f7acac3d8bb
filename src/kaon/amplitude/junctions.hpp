#pragma once

namespace kaon {

/// What colour flows make of epsilon tensors, at each of which three lines start or end.
enum class Junctions {
  /// One of each kind become plain lines, as in MadGraph.
  reduced,
  /// All stay, and there may be two. After its legs a flow lists three rows for each, which hold its lines in the
  /// column in which outgoing particles have them.
  kept,
};

}  // namespace kaon
