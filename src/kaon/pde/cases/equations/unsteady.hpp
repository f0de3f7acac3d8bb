#pragma once

#include "kaon/pde/cases/equations/loads.hpp"

namespace kaon::detail {

/// Adds the conditions, the loads and the initial state to a diffusion's system, and takes it through time. `check` is
/// called at the start and after every step. `growth_rate` is as in TimeOptions. Returns M du/dt at the time reached.
/// Collective.
Vector solve_unsteady(CaseRun& run, GridSystem& system, const std::function<void()>& check,
                      const std::function<double()>& growth_rate);
Vector solve_unsteady(CaseRun& run, ElementSystem& system, const std::function<void()>& check,
                      const std::function<double()>& growth_rate);

/// Whether a coefficient on the left of the equation, or a source in u, changes with time.
bool has_operator_in_time(const Case& problem);

}  // namespace kaon::detail
