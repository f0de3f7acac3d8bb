#pragma once

// The error control sees the data only at a step's three stages, and so misses a pulse between them. Before each step,
// every formula in t is therefore bounded over the step by interval arithmetic, all over the domain or the boundary.
// Where the bounds reach well beyond the stages' values, bisection finds the time of that value or rules it out.

#include "kaon/pde/cases/equations/loads.hpp"

namespace kaon::detail {

/// As TimeOptions::find_pulse.
using PulseFinder = std::function<std::optional<double>(const StageTimes&)>;

/// For a diffusion, whose run and system must outlive the result. Null if no formula uses t. Collective, as is the
/// result.
PulseFinder pulse_finder(CaseRun& run, GridSystem& system);
PulseFinder pulse_finder(CaseRun& run, ElementSystem& system);

}  // namespace kaon::detail
