#pragma once

// What follows from the solution of diffusion or elasticity. Everything is collective.

#include "kaon/pde/cases/equations/loads.hpp"

namespace kaon::detail {

/// How the equations that were solved differ from the system's steady ones.
struct Balance {
  /// The upwind scheme, if one took the system's place.
  NonlinearSystem* upwind = nullptr;
  /// M du/dt.
  const Vector* inertia = nullptr;
  /// Changes the solution into the one to be shown, once the totals have been taken from the equations' own.
  std::function<void()> cut_overshoots;
};

/// The solution with its heat flux or its stress.
VtkPiece solution_piece(CaseRun& run, GridSystem& system);
VtkPiece solution_piece(CaseRun& run, ElementSystem& system);

/// Measures the solution and writes it.
void finish_solution(CaseRun& run, GridSystem& system, const Balance& balance = {});
void finish_solution(CaseRun& run, ElementSystem& system, const Balance& balance = {});

/// The field `heat_flux`, at a grid's owned points and ghosts.
VtkPiece::PointField heat_flux_on_grid(CaseRun& run, GridSystem& system);

/// The field `heat_flux`, or the fields `stress` and `von_mises`, at the function's owned and ghost nodes.
std::vector<VtkPiece::PointField> recover_fluxes(CaseRun& run, const MeshFunction& function);

/// The place in Case::materials of each region's.
std::vector<int> materials_of_regions(const CaseRun& run);

/// Takes the field `von_mises`.
void record_stress_peaks(CaseRun& run, const MeshFunction& function, const std::vector<double>& von_mises);

/// For each facet's label, a bit for each component that it fixes, and a higher one if it has an exchange.
std::vector<int> held_components(const CaseRun& run);

/// For each facet's label, or each side of a grid: its measure, and then each component of what enters through it.
std::vector<double> totals_by_label(CaseRun& run, GridSystem& system, const Balance& balance);
std::vector<double> totals_by_label(CaseRun& run, ElementSystem& system, const Balance& balance);

}  // namespace kaon::detail
