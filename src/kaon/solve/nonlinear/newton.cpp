#include "kaon/solve/nonlinear/newton.hpp"

#include <cmath>

#include "kaon/solve/solver.hpp"

namespace kaon {
namespace {

/// Past a fold there is no root, and the line search creeps towards a minimum of |F| with ever shorter steps.
constexpr double shortest_step = 1e-5;
constexpr int most_idle_steps = 4;

bool has_finite_values(Context& context, const Matrix& matrix) {
  const double* values = matrix.local().values.data();
  const Sums<1> zero = sum_each<1>(
      context, {"kaon::newton::check_jacobian", 8.0 * matrix.local_entries()}, matrix.local_entries(),
      KOKKOS_LAMBDA(LocalIndex entry, Sums<1> & sums) { sums[0] += 0 * values[entry]; });
  return !context.communicator().any(zero[0] != 0);
}

class Newton {
 public:
  Newton(Context& context, NonlinearSystem& system, const Vector& u, const NonlinearOptions& options)
      : context_(context),
        system_(system),
        options_(options),
        u_(u),
        r_("kaon::newton::residual", u.partition()),
        step_("kaon::newton::step", u.partition()),
        trial_(system.make_state()) {}

  NonlinearResult solve() {
    system_.residual(u_, r_);
    const double start = norm_ = norm(context_, r_);
    tolerance_ = std::max(options_.relative_tolerance * start, options_.absolute_tolerance);
    const std::string obstacle = std::isfinite(start) ? iterate(start) : "the starting guess has no finite residual";
    result_.relative_residual = start == 0 ? 0 : std::isfinite(start) ? norm_ / start : HUGE_VAL;
    result_.converged = obstacle.empty();
    if (!result_.converged) result_.message = "no solution was found: " + obstacle;
    return result_;
  }

 private:
  /// Returns what stopped it, or nothing on success.
  std::string iterate(double start) {
    // A poor guess inflates the tolerance, so u must have settled too.
    const double settled = std::sqrt(std::max(options_.relative_tolerance, 1e-8));
    const double least_size = settled * norm(context_, u_);
    bool has_settled = true;
    double contraction = 1;
    for (int idle_steps = 0; norm_ > tolerance_ || (!has_settled && norm_ > 0);) {
      if (result_.iterations == options_.max_iterations) {
        return fmt::format("the relative residual is still {:.2e} after {} steps", norm_ / start, result_.iterations);
      }
      if (idle_steps == most_idle_steps) return stall(start);
      // Eisenstat and Walker's second choice: no more linear accuracy than the next step can use.
      const double wanted = system_.is_linear() ? 0 : std::min(1e-2, 0.9 * contraction * contraction);
      const double forcing = std::clamp(std::max(wanted, 0.5 * tolerance_ / norm_), 1e-12, 1e-2);
      if (std::string obstacle = find_step(forcing); !obstacle.empty()) return obstacle;
      const double before = norm_;
      if (!search_line()) return norm_ <= tolerance_ ? "" : stall(start);
      ++result_.iterations;
      contraction = norm_ / before;
      idle_steps = contraction > 0.99 ? idle_steps + 1 : 0;
      has_settled = system_.is_linear() || norm(context_, step_) <= settled * std::max(norm(context_, u_), least_size);
      if (options_.monitor) options_.monitor(result_.iterations, norm_ / start);
    }
    return "";
  }

  std::string stall(double start) const {
    const bool is_rounding = norm(context_, step_) <= 1e-10 * norm(context_, u_);
    return fmt::format(
        "the relative residual stays at {:.2e}, {}", norm_ / start,
        is_rounding ? "where rounding errors allow no less; loosen the tolerance"
                    : "and no step lowers it; there may be none for these parameters, or none near the starting guess");
  }

  /// False if the Jacobian is not finite.
  bool renew_solver() {
    const bool is_set_up = solver_ != nullptr;
    if (is_set_up && (system_.is_linear() || (options_.matrix_free && !is_preconditioner_stale_))) return true;
    const Matrix& jacobian = system_.jacobian(u_);
    if (!has_finite_values(context_, jacobian)) return false;
    if (is_set_up) {
      result_.setups += solver_->set_values(jacobian) ? 0 : 1;
      return true;
    }
    SolveOptions linear = options_.linear;
    linear.reusable = !system_.is_linear();
    if (options_.matrix_free) {
      const auto action = [this](const Vector& v, const Vector& y) {
        assign(context_, trial_, v);
        system_.jacobian_action(u_, trial_, y);
      };
      solver_ =
          std::make_unique<Solver>(context_, MatrixFree{u_.partition(), action}, jacobian, linear, system_.hints());
    } else {
      solver_ = std::make_unique<Solver>(context_, jacobian, linear, system_.hints());
    }
    ++result_.setups;
    first_pace_ = 0;
    return true;
  }

  /// Solves F'(u) step = F(u). Returns what stopped it, if anything.
  std::string find_step(double forcing) {
    const bool is_reused = solver_ != nullptr;
    if (!renew_solver()) return "the Jacobian is not finite; try another starting guess";
    fill(context_, step_, 0);
    solver_->set_tolerances(forcing, 0);
    const SolveResult linear = solver_->solve(r_, step_);
    result_.linear_iterations += linear.iterations;
    const double pace = static_cast<double>(linear.iterations + 2) / -std::log(forcing);
    if (first_pace_ == 0) first_pace_ = pace;
    is_preconditioner_stale_ = pace > 1.5 * first_pace_;
    // Aggregates that were chosen for other coefficients no longer suit these.
    if (is_reused && !system_.is_linear() && (pace > 3 * first_pace_ || !linear.converged())) solver_.reset();
    if (linear.converged() || linear.relative_residual < 0.5) return "";
    return solver_ ? "a linear solve failed: " + linear.message : find_step(forcing);
  }

  /// Backtracks to Armijo's condition on |F|, by the minimum of a parabola.
  bool search_line() {
    for (double length = 1; length >= shortest_step;) {
      assign(context_, trial_, u_);
      add(context_, trial_, step_, -length);
      system_.residual(trial_, r_);
      const double ratio = norm(context_, r_) / norm_;
      if (ratio <= 1 - 1e-4 * length) {
        assign(context_, u_, trial_);
        norm_ *= ratio;
        return true;
      }
      length *= std::clamp(length / (ratio * ratio - 1 + 2 * length), 0.1, 0.5);
    }
    return false;
  }

  Context& context_;
  NonlinearSystem& system_;
  const NonlinearOptions& options_;
  const Vector& u_;
  Vector r_;
  Vector step_;
  Vector trial_;
  std::unique_ptr<Solver> solver_;
  /// Iterations for each factor of e, just after a full set-up.
  double first_pace_ = 0;
  bool is_preconditioner_stale_ = false;
  double norm_ = 0;
  double tolerance_ = 0;
  NonlinearResult result_;
};

}  // namespace

NonlinearResult solve_newton(Context& context, NonlinearSystem& system, const Vector& u,
                             const NonlinearOptions& options) {
  if (options.matrix_free && !system.has_jacobian_action()) fail("only finite differences have a matrix-free Jacobian");
  return Newton(context, system, u, options).solve();
}

}  // namespace kaon
