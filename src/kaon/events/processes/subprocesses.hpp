#pragma once

#include <vector>

#include "kaon/events/cuts/cut_rules.hpp"
#include "kaon/events/processes/process_pattern.hpp"
#include "kaon/events/setup/subprocess_group.hpp"

namespace kaon::detail::events {

struct GroupingOptions {
  /// Subprocesses that differ in the order of the beams share a group.
  bool mirror = false;
  /// Those of a group have the same unstable particles, as they must to decay alike.
  bool by_unstable_particles = false;
};

/// Every subprocess that has a diagram. Without coupling orders, a scattering has one bound on WEIGHTED for all.
/// Throws Error if two patterns have the same subprocess.
std::vector<SubprocessGroup> group_subprocesses(const std::vector<ProcessPattern>& patterns, const CutRules& rules,
                                                const GroupingOptions& options);

/// The name of a subprocess of `others` whose particles are those of no subprocess of `groups`; empty if there is none.
std::string subprocess_beyond(const std::vector<SubprocessGroup>& groups, const std::vector<SubprocessGroup>& others);

}  // namespace kaon::detail::events
