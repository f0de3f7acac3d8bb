#include "kaon/pde/cases/steady.hpp"

#include "kaon/pde/output/pieces.hpp"
#include "kaon/solve/nonlinear/fas.hpp"
#include "kaon/solve/nonlinear/newton.hpp"

namespace kaon::detail {
namespace {

void fix(GridSystem& system, const Labels& sides, const BoundaryCondition&, const Formulas& value) {
  for (const int side : sides) system.fix(side, value);
}

void fix(ElementSystem& system, const Labels& facets, const BoundaryCondition& condition, const Formulas& value) {
  if (std::ranges::count(condition.is_free, true) == 0) return system.fix(facets, value);
  for (int component = 0; component < std::ssize(condition.is_free); ++component) {
    if (!condition.is_free[component]) system.fix(facets, value, component);
  }
}

void add_flux(GridSystem& system, const Labels& sides, const Formulas& flux) {
  for (const int side : sides) system.add_flux(side, flux);
}

void add_flux(ElementSystem& system, const Labels& facets, const Formulas& flux) { system.add_flux(facets, flux); }

template <class System>
void add_conditions_and_loads(CaseRun& run, System& system) {
  for (const auto kind : {BoundaryCondition::dirichlet, BoundaryCondition::neumann}) {
    for (const BoundaryCondition& condition : run.problem.boundaries) {
      if (condition.kind != kind) continue;
      const Formulas values = run.formulas.add_components(condition.values);
      const Labels facets = run.facets_of(condition);
      kind == BoundaryCondition::dirichlet ? fix(system, facets, condition, values) : add_flux(system, facets, values);
      run.require_finite(kind == BoundaryCondition::dirichlet ? system.solution() : system.load(), condition.origin);
    }
  }
  Formulas source;
  bool has_source = false;
  for (int c = 0; c < run.problem.components(); ++c) {
    source.of[c] = run.coefficient(
        [&](const Material& material) { return material.source[c].uses(Variable::u) ? 0 : material.source[c]; });
    has_source |= !source.of[c].is_zero();
  }
  if (!has_source) return;
  system.add_source(source);
  run.require_finite(system.load(), run.problem.name + (run.problem.equation == Equation::elasticity ? ": the force"
                                                                                                     : ": the source"));
}

void warn_if_unanchored(CaseRun& run) {
  const Case& problem = run.problem;
  const auto has_reaction = [](const Material& material) {
    return material.reaction.uses(Variable::u) || material.source[0].uses(Variable::u);
  };
  if (std::ranges::any_of(problem.materials, has_reaction)) return;
  for (int c = 0; c < problem.components(); ++c) {
    const auto fixes = [&](const BoundaryCondition& condition) {
      return condition.kind == BoundaryCondition::dirichlet && !condition.is_free[c];
    };
    if (std::ranges::any_of(problem.boundaries, fixes)) continue;
    run.result.warnings.push_back(
        fmt::format("no Dirichlet condition fixes u{}, so a constant may be added to it, and there is a solution only "
                    "if the loads balance",
                    problem.components() > 1 ? fmt::format(" along {}", "xyz"[c]) : ""));
  }
}

template <class System>
NonlinearOptions prepare(CaseRun& run, System& system) {
  add_conditions_and_loads(run, system);
  warn_if_unanchored(run);
  NonlinearOptions options{run.problem.relative_tolerance, 0, run.problem.max_iterations, run.options.matrix_free,
                           run.options.to_discretisation_error};
  if (run.options.monitor) {
    options.monitor = [&run](std::int64_t iteration, double residual) {
      run.options.monitor(fmt::format("iteration {}, relative residual {:.2e}", iteration, residual));
    };
  }
  if (run.problem.initial.empty()) return options;

  // A good guess must not tighten the tolerance beyond what rounding allows.
  const Vector r("kaon::case::residual", system.solution().partition());
  system.residual(system.solution(), r);
  if (const double plain = norm(run.context, r); std::isfinite(plain))
    options.absolute_tolerance = 1e-3 * options.relative_tolerance * plain;
  system.set_guess(run.formulas.add_components(run.problem.initial));
  run.require_finite(system.solution(), run.problem.name + ": initial");
  return options;
}

void record(const NonlinearResult& solved, CaseResult& result) {
  result.converged = solved.converged;
  result.message = solved.message;
  result.notes = solved.notes;
  result.nonlinear_iterations = solved.iterations;
  result.linear_iterations = solved.linear_iterations;
  result.setups = solved.setups;
  result.levels = solved.levels;
  result.relative_residual = solved.relative_residual;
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

void solve_steady(CaseRun& run, GridSystem& system) {
  const NonlinearOptions options = prepare(run, system);
  const Vector& u = system.solution();
  const bool is_fas = run.problem.solver == NonlinearMethod::fas;
  run.time_solve([&] {
    record(is_fas ? solve_fas(run.context, system, u, options) : solve_newton(run.context, system, u, options),
           run.result);
  });
  if (is_fas) run.result.residual_seconds = time_residual(run.context, system);
  if (!run.problem.exact.empty()) run.result.l2_error = system.l2_error(run.formulas.add_components(run.problem.exact));
  run.finish(u, [&] { return vtk_piece(run.context, system.grid(), u); });
}

void solve_steady(CaseRun& run, ElementSystem& system) {
  const NonlinearOptions options = prepare(run, system);
  run.time_solve([&] { record(solve_newton(run.context, system, system.solution(), options), run.result); });
  if (!run.problem.exact.empty())
    run.result.l2_error = l2_error(run.context, system.function(), run.formulas.add_components(run.problem.exact));
  run.finish(system.solution(), [&] { return vtk_piece(run.context, system.function()); });
}

}  // namespace kaon::detail
