#include "kaon/solve/nonlinear/jacobian_solver.hpp"

#include <cmath>

#include "kaon/core/launch.hpp"

namespace kaon::detail {
namespace {

bool has_finite_values(Context& context, const Matrix& matrix) {
  const double* values = matrix.local().values.data();
  // Zero times a value is NaN unless the value is finite.
  const Sums<1> zero = sum_each<1>(
      context, {"kaon::newton::check_jacobian", 8.0 * matrix.local_entries()}, matrix.local_entries(),
      KOKKOS_LAMBDA(LocalIndex entry, Sums<1> & sums) { sums[0] += 0 * values[entry]; });
  return !context.communicator().any(zero[0] != 0);
}

}  // namespace

bool JacobianSolver::form_jacobian() {
  jacobian_ = &system_.jacobian(u_);
  return has_finite_values(context_, *jacobian_);
}

bool JacobianSolver::renew_solver() {
  const bool is_set_up = solver_ != nullptr;
  if (is_set_up && (system_.is_linear() || (options_.matrix_free && !is_preconditioner_stale_))) return true;
  if (!form_jacobian()) return false;
  if (is_set_up) {
    setups_ += solver_->set_values(*jacobian_) ? 0 : 1;
    return true;
  }
  SolveOptions linear = options_.linear;
  linear.reusable = !system_.is_linear();
  if (options_.matrix_free) {
    const auto action = [this](const Vector& v, const Vector& y) {
      assign(context_, spare_, v);
      system_.jacobian_action(u_, spare_, y);
    };
    solver_ =
        std::make_unique<Solver>(context_, MatrixFree{u_.partition(), action}, *jacobian_, linear, system_.hints());
  } else {
    solver_ = std::make_unique<Solver>(context_, *jacobian_, linear, system_.hints());
  }
  ++setups_;
  first_iterations_per_e_fold_ = 0;
  return true;
}

std::string JacobianSolver::solve(const Vector& r, const Vector& step, double tolerance) {
  const bool is_reused = solver_ != nullptr;
  if (!renew_solver()) return not_finite;
  fill(context_, step, 0);
  solver_->set_tolerances(tolerance, 0);
  const SolveResult linear = solver_->solve(r, step);
  iterations_ += linear.iterations;
  was_accurate_ = linear.converged() || linear.estimated_error.value_or(1) < 0.5;
  const double iterations_per_e_fold = static_cast<double>(linear.iterations + 2) / -std::log(tolerance);
  if (first_iterations_per_e_fold_ == 0) first_iterations_per_e_fold_ = iterations_per_e_fold;
  is_preconditioner_stale_ = iterations_per_e_fold > 1.5 * first_iterations_per_e_fold_;
  // Aggregates that were chosen for other coefficients no longer suit these.
  if (is_reused && !system_.is_linear() &&
      (iterations_per_e_fold > 3 * first_iterations_per_e_fold_ || !linear.converged()))
    solver_.reset();
  if (was_accurate_ || linear.relative_residual < 0.5) return "";
  return solver_ ? "a linear solve failed: " + linear.message : solve(r, step, tolerance);
}

}  // namespace kaon::detail
