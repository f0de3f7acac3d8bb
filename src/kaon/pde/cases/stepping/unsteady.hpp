#pragma once

#include "kaon/pde/cases/equations/diffusion.hpp"

namespace kaon::detail {

/// Adds the conditions, the loads and the initial state to a diffusion's system, takes it through time, and records the
/// result. Collective.
void solve_in_time(CaseRun& run, GridSystem& system, const DiffusionFormulas& formulas);
void solve_in_time(CaseRun& run, ElementSystem& system, const DiffusionFormulas& formulas);

/// Whether a coefficient on the left of the equation, or a source in u, changes with time.
bool has_operator_in_time(const Case& problem);

}  // namespace kaon::detail
