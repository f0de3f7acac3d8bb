#pragma once

/// \file
/// Solving a case file, as `kaon pde` does.

#include "kaon/core/context.hpp"
#include "kaon/pde/cases/case.hpp"
#include "kaon/pde/output/vtk.hpp"

namespace kaon {

/// What a caller adds to a case.
struct CaseOptions {
  /// Keys to set before the case is checked.
  CaseChanges changes;
  /// A .vtu or .pvtu file, or a .pvd file for a series in time. A run that fails writes nothing.
  std::string output;
  /// As in NonlinearOptions.
  bool matrix_free = false;
  bool to_discretisation_error = false;
  /// Called on every rank with a line on how far the work has come.
  std::function<void(const std::string&)> monitor;
  /// Called on every rank with its piece of the final solution, as `output` would have it, unless the run fails.
  std::function<void(const VtkPiece&)> take_solution;
};

/// What passes through one named boundary, at the time reached.
struct BoundaryTotal {
  /// As the case spells it, or else the mesh.
  std::string name;
  /// Its length or area.
  double measure = 0;
  /// The one flux into the domain, or the force on the body along each axis.
  std::vector<double> total;
};

/// A maximum of the von Mises stress over the nodes.
struct StressPeak {
  /// The stress.
  double von_mises = 0;
  /// The node's coordinates.
  std::array<double, 3> place{};
};

/// The outcome of run_case(). docs/pde.md describes the figures, under their names in the JSON report.
struct CaseResult {
  /// The case with its changes.
  Case problem;
  /// Whether a solution was found, or the end time reached.
  bool converged = false;
  /// After a failure, its cause.
  std::string message;
  /// What Kaon chose to do, for a person.
  std::vector<std::string> notes;
  /// Reasons to doubt the solution.
  std::vector<std::string> warnings;

  /// On all ranks, those on the boundary included.
  GlobalIndex unknowns = 0;
  /// None for finite differences.
  GlobalIndex cells = 0;
  /// The length, area or volume.
  double domain_measure = 0;
  /// Over the nodes: the unknown, the length of a displacement, or a gas's density.
  double max_u = 0;
  double min_u = 0;
  /// If the case has an exact solution.
  std::optional<double> l2_error;
  /// A solid's greatest stress, if it lies where the true one is infinite, and so depends on the mesh alone.
  std::optional<StressPeak> singular_stress;
  /// Its greatest stress otherwise, or else the highest local maximum elsewhere, if there is one.
  std::optional<StressPeak> regular_stress;
  /// For diffusion and elasticity.
  std::vector<BoundaryTotal> boundaries;

  /// This and the next five are as in NonlinearResult. Implicit time steps have the first three.
  std::int64_t nonlinear_iterations = 0;
  std::int64_t linear_iterations = 0;
  int setups = 0;
  int levels = 0;
  double relative_residual = 0;
  /// As in NonlinearResult, or in TimeResult.
  std::optional<double> estimated_error;

  /// This and the next three are as in TimeResult.
  std::int64_t steps = 0;
  std::int64_t limited_steps = 0;
  std::int64_t rejected_steps = 0;
  double time = 0;
  /// The integral of a flow's first component, at the start and at the end.
  double initial_mass = 0;
  double mass = 0;

  /// Wall-clock times of the phases.
  double read_seconds = 0;
  double setup_seconds = 0;
  double solve_seconds = 0;
  double derive_seconds = 0;
  double write_seconds = 0;
  /// The time of one residual, which is measured after FAS.
  double residual_seconds = 0;
};

/// Solves a built-in case or a case file. Bad input throws Error, but a failure to solve is reported in the result.
/// Collective.
CaseResult run_case(Context& context, const std::string& name, const CaseOptions& options = {});

}  // namespace kaon
