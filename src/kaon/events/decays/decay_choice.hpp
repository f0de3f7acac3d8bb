#pragma once

#include "kaon/events/decays/decay_plan.hpp"

namespace kaon::detail::events {

/// The flavours that one event's particles decay to.
struct DecayChoice {
  struct Parent {
    int leg = 0;
    const DecayPool* pool = nullptr;
    int group = 0;
    int subprocess = 0;
  };

  /// Draws them. The plan's pools must be filled.
  DecayChoice(const RunSetup& setup, const DecayPlan& plan, const KeptPoint& point);

  /// The same for all events of a group whose decays are of the same groups.
  DecayTries tries(const Process& production, const DecayPlan& plan) const;

  std::vector<Parent> parents;
  /// For each leg after the decays, the leg before them that it comes from.
  std::vector<int> origins;
  /// For the draws of helicities and colours.
  double randoms[2] = {};
};

}  // namespace kaon::detail::events
