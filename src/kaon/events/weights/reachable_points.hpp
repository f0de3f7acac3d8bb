#pragma once

// Reweighting only rescales the run's events, so they must cover all that another parameter point has.

#include <set>

#include "kaon/events/script/command_lines.hpp"
#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

class ReachablePoints {
 public:
  explicit ReachablePoints(const RunSetup& setup);

  /// Refuses `line` if the model gives an external particle another mass, or has a subprocess that the run lacks.
  void require(const Model& model, const CommandLine& line);

 private:
  /// The particles and orders of each vertex that does not vanish. They decide which subprocesses there are.
  using Interactions = std::set<std::pair<std::vector<int>, std::vector<int>>>;

  static Interactions interactions_of(const Model& model);

  const RunSetup& setup_;
  /// Those of the run, and of the points that were found to have no further subprocess.
  std::vector<Interactions> covered_;
};

}  // namespace kaon::detail::events
