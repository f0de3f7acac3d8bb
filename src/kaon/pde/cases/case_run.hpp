#pragma once

#include "kaon/pde/cases/run_case.hpp"
#include "kaon/pde/element/interval.hpp"
#include "kaon/pde/formula/formula.hpp"
#include "kaon/pde/mesh/parts.hpp"
#include "kaon/pde/output/vtk.hpp"
#include "kaon/pde/time/time_options.hpp"
#include "kaon/sparse/vector.hpp"

namespace kaon {
struct MeshFunction;
}

namespace kaon::detail {

/// What the runs of all equations share. Every member is collective.
struct CaseRun {
  /// What `pick` takes from each region's material, and that as a coefficient for kernels.
  std::vector<Expression> by_region(const std::function<Expression(const Material&)>& pick) const;
  Formula coefficient(const std::function<Expression(const Material&)>& pick);

  /// Refuses a coefficient that lies outside an open interval at the centre or beside a corner of some cell.
  void require_between(const Formula& coefficient, std::string_view name, double above, double below) const;

  /// Refuses a vector that `what` has just made infinite.
  void require_finite(const Vector& vector, std::string_view what) const;

  /// The facets' labels, or the grid's sides, that a condition holds on.
  Labels facets_of(const BoundaryCondition& condition) const;

  /// Refuses a condition on facets inside the mesh. `what` takes it only on the exterior.
  void require_on_exterior(const BoundaryCondition& condition, std::string_view what) const;

  /// A function that refuses an exchange whose formulas make no sense on some facet. It is given the time that the
  /// formulas have, for its message.
  std::function<void(double)> exchange_check(const BoundaryCondition& exchange);

  /// Turns the run into a failure for this cause, whatever the solver made of it.
  void reject(const std::string& cause);

  /// Why a solution with this range is not physical, if it is not.
  std::string objection_to_range(const Interval& range) const;

  /// Ends the set-up, and times `solve`.
  void time_solve(const std::function<void()>& solve);

  /// Runs and records `advance`, with the case's options. A series gets its frames from `make_piece`.
  void step_through_time(const std::function<VtkPiece()>& make_piece,
                         const std::function<TimeResult(TimeOptions)>& advance);

  /// Records the L2 error at the time reached, if the case has an exact solution.
  void measure_error(const MeshFunction& function);

  /// Records the solution's size and extremes, and writes its piece if there is to be an output.
  void finish(const Vector& u, const std::function<VtkPiece()>& make_piece);

  Context& context;
  const CaseOptions& options;
  const Case& problem;
  CaseResult& result;
  /// None for finite differences.
  std::optional<Mesh> mesh;
  /// The connected components by shared vertices, and by shared faces. A hinge joins two of the second kind.
  MeshParts parts;
  MeshParts rigid_parts;
  /// The warnings of the last solve alone. finish() adds them to the result.
  std::vector<std::string> solver_warnings;
  FormulaStore formulas{context};
  Stopwatch setting_up;
  std::optional<VtkSeries> series;
};

/// An estimate of the memory that a cell needs. It lies a little under the peak, which for Newton's method is that of
/// multigrid's set-up.
double bytes_for_cell(const Case& problem);

void run_diffusion_on_grid(CaseRun& run);
void run_diffusion_on_mesh(CaseRun& run);
void run_anisotropic_diffusion(CaseRun& run);
void run_elasticity(CaseRun& run);
void run_advection(CaseRun& run);
void run_euler(CaseRun& run);

}  // namespace kaon::detail
