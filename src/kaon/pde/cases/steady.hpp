#pragma once

// From a discretised equation without loads or conditions to a solved case. Both functions are collective.

#include "kaon/pde/cases/case_run.hpp"
#include "kaon/pde/element/element_system.hpp"
#include "kaon/pde/grid/grid_system.hpp"

namespace kaon::detail {

void solve_steady(CaseRun& run, GridSystem& system);
void solve_steady(CaseRun& run, ElementSystem& system);

}  // namespace kaon::detail
