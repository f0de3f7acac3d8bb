#include "kaon/pde/cases/equations/steady.hpp"

#include "kaon/pde/cases/guards/free_parts.hpp"

namespace kaon::detail {
namespace {

/// Radiation has no slope at u = 0. Newton's method comes down safely from the first power of two at which a uniform u
/// loses more than it gains.
template <class System>
void guess_hot_enough(Context& context, System& system, const Vector& r) {
  const Vector ones = make_vector(context, "kaon::case::ones", r.partition(), 1);
  for (int power = 0; power < 30; ++power) {
    system.set_guess(FormulaVector{{std::ldexp(1.0, power)}});
    system.residual(system.solution(), r);
    if (!(dot(context, r, ones) < 0)) return;
  }
}

template <class System>
NonlinearOptions options_and_guess(CaseRun& run, System& system) {
  NonlinearOptions options{run.problem.relative_tolerance, 0, run.problem.max_iterations, run.options.matrix_free,
                           run.options.to_discretisation_error};
  if (run.options.monitor) {
    options.monitor = [&run](std::int64_t iteration, double residual) {
      run.options.monitor(fmt::format("iteration {}, relative residual {:.2e}", iteration, residual));
    };
  }
  if (run.problem.initial.empty() && !run.problem.radiates()) return options;

  const Vector r("kaon::case::residual", system.solution().partition());
  const auto residual_norm = [&] {
    system.residual(system.solution(), r);
    return norm(run.context, r);
  };
  const double without_guess = residual_norm();
  if (run.problem.initial.empty()) {
    if (without_guess > 0) guess_hot_enough(run.context, system, r);
  } else {
    system.set_guess(run.formulas.add_components(run.problem.initial));
  }
  run.require_finite(system.solution(), run.problem.name + ": initial");
  if (!std::isfinite(without_guess) || without_guess == 0) return options;
  // The tolerance is relative to the first residual. A good guess must not tighten it much, nor a poor one loosen it.
  options.absolute_tolerance = 1e-3 * options.relative_tolerance * without_guess;
  options.relative_tolerance *= std::min(1.0, without_guess / residual_norm());
  return options;
}

template <class System>
void pose_and_solve(CaseRun& run, System& system, const SteadySolve& solve) {
  Loads(run).add_to(system);
  const FreeParts free_parts(run, system);
  const NonlinearOptions options = options_and_guess(run, system);
  run.time_solve([&] { solve(options); });
  free_parts.remove_motions(system.solution());
}

}  // namespace

void solve_steady(CaseRun& run, GridSystem& system, const SteadySolve& solve) { pose_and_solve(run, system, solve); }

void solve_steady(CaseRun& run, ElementSystem& system, const SteadySolve& solve) { pose_and_solve(run, system, solve); }

void record_solve(const NonlinearResult& solved, CaseRun& run) {
  CaseResult& result = run.result;
  run.solver_warnings = solved.warnings;
  result.estimated_error = solved.estimated_error;
  result.converged = solved.converged;
  result.message = solved.message;
  result.notes = solved.notes;
  result.nonlinear_iterations += solved.iterations;
  result.linear_iterations += solved.linear_iterations;
  result.setups += solved.setups;
  result.levels = solved.levels;
  result.relative_residual = solved.relative_residual;
}

}  // namespace kaon::detail
