#include "kaon/pde/cases/equations/diffusion.hpp"

#include "kaon/pde/cases/convection/bounded_solve.hpp"
#include "kaon/pde/cases/equations/steady.hpp"
#include "kaon/pde/cases/guards/diffusion_checks.hpp"
#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/cases/stepping/unsteady.hpp"
#include "kaon/solve/nonlinear/fas.hpp"
#include "kaon/solve/nonlinear/newton.hpp"

namespace kaon::detail {
namespace {

NonlinearResult solve_centred(CaseRun& run, GridSystem& system, const NonlinearOptions& options) {
  return run.problem.solver == NonlinearMethod::fas ? solve_fas(run.context, system, system.solution(), options)
                                                    : solve_newton(run.context, system, system.solution(), options);
}

NonlinearResult solve_centred(CaseRun& run, ElementSystem& system, const NonlinearOptions& options) {
  return solve_newton(run.context, system, system.solution(), options);
}

template <class System>
void solve_at_rest(CaseRun& run, System& system, const DiffusionFormulas& formulas, const DiffusionChecks& checks) {
  std::unique_ptr<UpwindScheme> upwind;
  solve_steady(run, system, [&](const NonlinearOptions& options) {
    if (checks.is_resolved(system)) {
      record_solve(solve_centred(run, system, options), run);
      if (formulas.is_linear() || checks.is_resolved(system)) return;
    }
    checks.require_upwind_scheme();
    require_upstream_condition(run, system, formulas);
    upwind = upwind_scheme(run, system, formulas);
    solve_within_bounds(run, *upwind, system.solution(), options);
  });
  const bool depends_on_u = std::ranges::any_of(
      run.problem.materials, [](const Material& material) { return material.diffusivity.uses(Variable::u); });
  const std::string objection = depends_on_u ? checks.objection_to_diffusivity(system, upwind != nullptr) : "";
  if (!objection.empty()) {
    run.reject(run.result.converged ? fmt::format("the solution is not physical, since {}", objection)
                                    : fmt::format("{}; at the last iterate {}", run.result.message, objection));
  }
  finish_solution(run, system, {upwind ? &upwind->system() : nullptr});
}

template <class System>
void check_and_solve(CaseRun& run, System& system, const DiffusionFormulas& formulas) {
  for (int axis = 0; axis < run.problem.dimension; ++axis) {
    const Formula velocity = run.coefficient([&](const Material& material) { return material.velocity[axis]; });
    run.require_between(velocity, "velocity", -HUGE_VAL, HUGE_VAL);
  }
  const DiffusionChecks checks(run, formulas);
  checks.require_positive_diffusivity();
  run.problem.is_steady() ? solve_at_rest(run, system, formulas, checks) : solve_in_time(run, system, formulas);
}

}  // namespace

DiffusionFormulas::DiffusionFormulas(CaseRun& run) {
  const auto reaction = [](const Material& material) {
    if (!material.source[0].uses(Variable::u)) return material.reaction;
    return material.reaction.constant() == 0 ? Expression::apply(Operation::negate, material.source[0])
                                             : material.reaction - material.source[0];
  };
  diffusivity_ = run.coefficient(&Material::diffusivity);
  reaction_ = run.coefficient(reaction);
  for (int axis = 0; axis < run.problem.dimension; ++axis) {
    velocity_[axis] = run.coefficient([&](const Material& material) { return material.velocity[axis]; });
    has_velocity_ |= !velocity_[axis].is_zero();
  }
  for (const Material& material : run.problem.materials)
    is_linear_ &= !material.diffusivity.uses(Variable::u) && reaction(material).is_linear();
  // A Jacobian that changes with time must be renewed like that of a nonlinear problem.
  is_linear_ &= !has_operator_in_time(run.problem);
}

void solve_diffusion(CaseRun& run, GridSystem& system, const DiffusionFormulas& formulas) {
  check_and_solve(run, system, formulas);
}

void solve_diffusion(CaseRun& run, ElementSystem& system, const DiffusionFormulas& formulas) {
  add_exchanges(run, system);
  check_and_solve(run, system, formulas);
}

}  // namespace kaon::detail
