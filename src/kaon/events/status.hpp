#pragma once

#include <functional>

#include "kaon/core/index.hpp"

namespace kaon {

struct GeneratorStatus {
  enum class Stage { adapting, integrating, unweighting };

  Stage stage = Stage::adapting;
  /// The estimate so far, in pb or, for a decay, in GeV.
  double value = 0;
  double error = 0;
  GlobalIndex events = 0;
  /// Until the last event; 0 while that is unknown.
  double seconds_left = 0;
};

/// Called on each rank between batches, and not in step. If it returns false on any, all stop soon after.
using GeneratorMonitor = std::function<bool(const GeneratorStatus&)>;

}  // namespace kaon
