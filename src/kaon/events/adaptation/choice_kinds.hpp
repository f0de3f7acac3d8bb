#pragma once

// Which adaptive choices may learn from each other's points.

#include "kaon/events/phase_space/channels.hpp"

namespace kaon::detail::events {

/// Numbers that are equal for alternatives or choices of one kind.
struct ChoiceKinds {
  ChoiceKinds(const SubprocessGroup& group, const Channels& channels);

  /// Two are twins if exchanging identical particles turns one into the other. They should have the same probability.
  /// For each alternative, this is its first twin.
  std::vector<int> twin_of;
  /// For each choice, how many twins it has, itself included.
  std::vector<int> twins;
  /// For each choice that is a grid, a name for its variable in which all massless partons count as one particle. Grids
  /// of one name, in any group, will be similar.
  std::vector<std::string> variables;
};

}  // namespace kaon::detail::events
