#pragma once

// From a discretised equation without loads or conditions to a solved case. Everything is collective.

#include "kaon/pde/cases/equations/loads.hpp"

namespace kaon::detail {

/// Leaves the solution in the system, and records how it went.
using SteadySolve = std::function<void(const NonlinearOptions&)>;

/// Adds the conditions, the loads and the guess, refuses loads that nothing bears, and solves.
void solve_steady(CaseRun& run, GridSystem& system, const SteadySolve& solve);
void solve_steady(CaseRun& run, ElementSystem& system, const SteadySolve& solve);

/// The verdict is that of the last solve, and the counts add up.
void record_solve(const NonlinearResult& solved, CaseRun& run);

}  // namespace kaon::detail
