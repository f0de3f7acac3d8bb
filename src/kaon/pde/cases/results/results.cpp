#include "kaon/pde/cases/results/results.hpp"

#include "kaon/core/text/text.hpp"
#include "kaon/pde/output/pieces.hpp"

namespace kaon::detail {
namespace {

using NamedLabels = std::pair<std::string, Labels>;

std::vector<NamedLabels> groups_of_domain(const CaseRun& run) {
  if (run.mesh) return {run.mesh->boundary_names.begin(), run.mesh->boundary_names.end()};
  std::vector<NamedLabels> sides;
  for (int side = 0; side < 2 * run.problem.dimension; ++side) sides.emplace_back(Box::side_names[side], Labels{side});
  return sides;
}

/// Those that the case names, and then the other exterior ones. Groups that the default condition covers are left to
/// it, so that the totals add up unless the user's own groups overlap.
std::vector<NamedLabels> reported_boundaries(const CaseRun& run, const std::vector<double>& totals, int width) {
  std::vector<NamedLabels> reported;
  Labels taken = run.mesh ? run.mesh->joined_facets : Labels();
  for (const BoundaryCondition& condition : run.problem.boundaries) {
    const NamedLabels boundary{condition.name.empty() ? "default" : condition.name, run.facets_of(condition)};
    if (std::ranges::count(reported, boundary) == 0) reported.push_back(boundary);
    if (condition.name.empty()) taken.insert(taken.end(), boundary.second.begin(), boundary.second.end());
  }
  const auto is_left_out = [&](int label) {
    const bool is_interior = run.mesh && label % 2 == 0 && totals[static_cast<std::size_t>(label) * width] > 0;
    return is_interior || std::ranges::count(taken, label) > 0;
  };
  for (const NamedLabels& group : groups_of_domain(run)) {
    const auto is_same = [&](const NamedLabels& other) {
      return other.first == group.first ||
             (lower_case(other.first) == lower_case(group.first) && other.second == group.second);
    };
    if (std::ranges::none_of(reported, is_same) && std::ranges::none_of(group.second, is_left_out))
      reported.push_back(group);
  }
  return reported;
}

void record_boundaries(CaseRun& run, const std::vector<double>& totals) {
  const int components = run.problem.components();
  for (const auto& [name, labels] : reported_boundaries(run, totals, 1 + components)) {
    BoundaryTotal& boundary =
        run.result.boundaries.emplace_back(BoundaryTotal{name, 0, std::vector<double>(components)});
    for (const std::size_t label : labels) {
      const double* own = &totals[label * (1 + components)];
      boundary.measure += own[0];
      for (int c = 0; c < components; ++c) boundary.total[c] += own[1 + c];
    }
  }
}

double time_residual(Context& context, GridSystem& system) {
  const Vector r = make_vector(context, "kaon::case::residual", system.solution().partition());
  double least = HUGE_VAL;
  for (int round = 0; round < 2; ++round) {
    context.wall_seconds({});
    const Stopwatch evaluating;
    system.residual(system.solution(), r);
    least = std::min(least, context.wall_seconds(evaluating));
  }
  return least;
}

}  // namespace

VtkPiece solution_piece(CaseRun& run, GridSystem& system) {
  VtkPiece piece = vtk_piece(run.context, system.grid(), system.solution());
  piece.fields.push_back(heat_flux_on_grid(run, system));
  return piece;
}

VtkPiece solution_piece(CaseRun& run, ElementSystem& system) {
  return vtk_piece(run.context, system.function(), recover_fluxes(run, system.function()));
}

void finish_solution(CaseRun& run, GridSystem& system, const Balance& balance) {
  if (run.problem.solver == NonlinearMethod::fas) run.result.residual_seconds = time_residual(run.context, system);
  const Stopwatch deriving;
  if (run.result.converged) record_boundaries(run, totals_by_label(run, system, balance));
  if (balance.cut_overshoots) balance.cut_overshoots();
  run.result.derive_seconds = run.context.wall_seconds(deriving);
  if (!run.problem.exact.empty()) run.result.l2_error = system.l2_error(run.formulas.add_components(run.problem.exact));
  run.finish(system.solution(), [&] { return solution_piece(run, system); });
}

void finish_solution(CaseRun& run, ElementSystem& system, const Balance& balance) {
  const MeshFunction& function = system.function();
  const Stopwatch deriving;
  std::vector<VtkPiece::PointField> stresses;
  if (run.result.converged) record_boundaries(run, totals_by_label(run, system, balance));
  if (balance.cut_overshoots) balance.cut_overshoots();
  if (run.result.converged && run.problem.equation == Equation::elasticity) {
    stresses = recover_fluxes(run, function);
    record_stress_peaks(run, function, stresses.back().values);
  }
  run.result.derive_seconds = run.context.wall_seconds(deriving);
  run.measure_error(function);
  run.finish(system.solution(), [&] {
    return stresses.empty() ? solution_piece(run, system) : vtk_piece(run.context, function, std::move(stresses));
  });
}

}  // namespace kaon::detail
