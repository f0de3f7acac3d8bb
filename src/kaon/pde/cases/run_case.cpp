#include <fmt/ranges.h>

#include "kaon/pde/cases/case_run.hpp"
#include "kaon/pde/element/lagrange.hpp"
#include "kaon/pde/grid/grid.hpp"
#include "kaon/pde/mesh/capacity.hpp"
#include "kaon/pde/mesh/gmsh/gmsh_file.hpp"

namespace kaon {

using namespace detail;

namespace {

Mesh final_mesh(Context& context, const Case& problem, const std::optional<GmshFile>& from_file) {
  const double cells = from_file ? std::ldexp(context.communicator().sum<double>(from_file->mesh.cells()),
                                              problem.dimension * problem.refine)
                                 : problem.grid->point_count() * (problem.dimension == 2 ? 2 : 6);
  require_room_for_cells(context, cells, detail::bytes_for_cell(problem));
  if (!from_file) return box_mesh(context, *problem.grid, problem.periodic);
  // New vertices lie on the curves even if the cells between them are to be straight.
  const Mesh refined = refine(context, from_file->mesh, problem.refine);
  return problem.straightens_cells ? refined.straightened() : refined;
}

/// Settles what the case leaves to its mesh, and refuses what does not go with that.
void fit_to_file(Context& context, Case& problem, GmshFile& file) {
  if (problem.periodic && !file.is_periodic)
    fail("{}: periodic = true, but {} has no $Periodic section to say which sides to join", problem.name, file.path);
  file.apply(context, {problem.allows_cracks, problem.ignores_periodicity});
  if (problem.straightens_cells) return;
  if (file.mesh.is_second_order && !problem.states_order) problem.order = 2;
  if (file.mesh.is_curved && (problem.is_flow() || problem.order == 1)) {
    fail("{} has curved cells, which only fem of order 2 takes; curved = false makes their edges straight", file.path);
  }
}

/// For the summary, since a mesh may be periodic without the case's author knowing it.
std::string name_joined_sides(const Mesh& mesh) {
  std::vector<std::string> names;
  for (const auto& group : mesh.boundary_names) {
    const auto& [name, labels] = group;
    const bool is_number = name.find_first_not_of("0123456789") == std::string::npos;
    const auto is_alias = [&](const auto& other) { return other.first > group.first && other.second == group.second; };
    if (is_number && std::ranges::any_of(mesh.boundary_names, is_alias)) continue;
    if (std::ranges::find_first_of(labels, mesh.joined_facets) != labels.end()) names.push_back(name);
  }
  return names.empty() ? "some sides" : fmt::format("the sides in {}", fmt::join(names, ", "));
}

void refuse_default_condition(const Case& problem, std::string_view sides) {
  for (const BoundaryCondition& condition : problem.boundaries) {
    if (!condition.name.empty()) continue;
    fail(
        "{}: the mesh's $Periodic section joins {}, which the default condition would skip; state periodic = true if "
        "that is meant, or periodic = false to make them ordinary boundaries",
        condition.origin, sides);
  }
}

}  // namespace

double detail::bytes_for_cell(const Case& problem) {
  const double components = problem.components();
  if (problem.is_flow()) return 100 + lagrange_size(problem.dimension, problem.order) * (32 * components + 6);
  const double entries = problem.dimension == 2 ? (problem.order == 1 ? 3.5 : 23) : (problem.order == 1 ? 2.5 : 38);
  return 100 + 30 * entries * components * components;
}

CaseResult run_case(Context& context, const std::string& name, const CaseOptions& options) {
  const Communicator& ranks = context.communicator();
  const bool writes_series = VtkSeries::is_named_by(options.output);
  if (!options.output.empty() && !writes_series) check_vtk_path(ranks, options.output);
  const Stopwatch reading;
  std::optional<GmshFile> file;
  CaseResult result{load_case(ranks, name, options.changes,
                              [&](const std::string& path) { return file.emplace(context, path).mesh.dimension; })};
  const Case& problem = result.problem;
  if (file) fit_to_file(context, result.problem, *file);
  const std::string joined_sides = file && file->mesh.joined ? name_joined_sides(file->mesh) : "";
  if (!joined_sides.empty() && !problem.periodic) refuse_default_condition(problem, joined_sides);
  const bool has_differences = problem.discretisation == Discretisation::fd;
  const bool is_fas = problem.solver == NonlinearMethod::fas;
  if (options.matrix_free && (!has_differences || is_fas))
    fail("only Newton's method on finite differences has a matrix-free Jacobian");
  if (options.matrix_free && !problem.is_steady()) fail("time steps have no matrix-free Jacobian");
  if (writes_series && problem.is_steady())
    fail("{} is steady, so it has no series in time to write as {}; end the name in .vtu", problem.name,
         options.output);
  if (options.to_discretisation_error && !is_fas) fail("only the solver fas can stop at the discretisation error");
  result.read_seconds = context.wall_seconds(reading);

  detail::CaseRun run{context, options, problem, result};
  if (writes_series) run.series.emplace(ranks, options.output, problem.frames + 1);
  if (has_differences) {
    require_room_for_grid(context, *problem.grid, is_fas ? 32 : 80 * problem.dimension);
    result.domain_measure = problem.grid->measure();
  } else {
    if (file && problem.is_steady()) run.parts = parts_by_vertices(context, file->mesh);
    if (file && problem.equation == Equation::elasticity) run.rigid_parts = parts_by_faces(context, file->mesh);
    run.mesh = final_mesh(context, problem, std::exchange(file, std::nullopt));
    result.cells = ranks.sum<GlobalIndex>(run.mesh->cells());
    result.domain_measure = measure(context, *run.mesh);
  }
  // Misspelt names are refused before the work starts.
  for (const BoundaryCondition& condition : problem.boundaries) {
    run.facets_of(condition);
    if (condition.kind == BoundaryCondition::exchange) run.exchange_check(condition)(0);
  }
  switch (problem.equation) {
    case Equation::diffusion:
      has_differences            ? run_diffusion_on_grid(run)
      : problem.is_anisotropic() ? run_anisotropic_diffusion(run)
                                 : run_diffusion_on_mesh(run);
      break;
    case Equation::elasticity: run_elasticity(run); break;
    case Equation::advection: run_advection(run); break;
    case Equation::euler: run_euler(run); break;
  }
  if (!joined_sides.empty()) result.notes.push_back("The mesh's $Periodic section joins " + joined_sides);
  if (problem.states_frames && !writes_series)
    result.warnings.emplace_back(
        "time.frames has no effect, since the output is no series; write one with -o FILE.pvd");
  return result;
}

}  // namespace kaon
