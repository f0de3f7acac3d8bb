// Inexact Newton with a line search. A step finds s with |F(u) - F'(u) s| <= eta |F(u)|, and sets u <- u - lambda s.
// The forcing term eta follows the last step's gain, eta = 0.9 (|F_k| / |F_(k-1)|)^2, and lambda backtracks from one.
//
// Source: Eisenstat and Walker's forcing terms, as described in the PETSc manual, "Inexact Newton-like Methods".

#include "kaon/solve/nonlinear/newton.hpp"

#include <cfloat>
#include <cmath>

#include "kaon/solve/convergence/convergence.hpp"
#include "kaon/solve/nonlinear/jacobian_solver.hpp"
#include "kaon/solve/nonlinear/resume.hpp"
#include "kaon/sparse/algebra.hpp"

namespace kaon {

using namespace detail;

namespace {

/// Past a fold there is no root, and the line search creeps towards a minimum of |F| with ever shorter steps.
constexpr double shortest_step = 1e-5;
constexpr int most_idle_steps = 4;
/// Near a root, a step that leaves more of the residual than this may have met rounding errors.
constexpr double slow_contraction = 0.1;
/// At the level of rounding, steps still remove a smooth error that the residual's noise hides.
constexpr int most_refinements = 4;
class Newton {
 public:
  /// `first_residual` is what the tolerance is relative to; null for the residual of u.
  Newton(Context& context, NonlinearSystem& system, const Vector& u, const NonlinearOptions& options,
         const Vector* first_residual)
      : context_(context),
        system_(system),
        options_(options),
        u_(u),
        r_("kaon::newton::residual", u.partition()),
        first_r_("kaon::newton::first_residual", u.partition()),
        step_("kaon::newton::step", u.partition()),
        trial_(system.make_state()),
        linear_(context, system, u, trial_, options) {
    system_.residual(u_, r_);
    assign(context_, first_r_, first_residual != nullptr ? *first_residual : r_);
    start_ = norm(context_, first_r_);
    norm_ = norm(context_, r_);
    tolerance_ = std::max(options_.relative_tolerance * start_, options_.absolute_tolerance);
  }

  NonlinearResult solve() {
    const std::string failure = std::isfinite(start_ + norm_) ? iterate() : "the starting guess has no finite residual";
    result_.relative_residual = start_ == 0 ? 0 : std::isfinite(start_) ? relative_residual() : HUGE_VAL;
    result_.linear_iterations = linear_.iterations();
    result_.setups = linear_.setups();
    result_.converged = failure.empty();
    if (!result_.converged) result_.message = "no solution was found: " + failure;
    if (result_.converged && result_.estimated_error) {
      result_.warnings.push_back(rounding_warning(result_.relative_residual, *result_.estimated_error));
    }
    return result_;
  }

 private:
  /// Returns what stopped it, or nothing on success.
  std::string iterate() {
    if (norm_ == 0) return "";
    // Towards a solution of zero no step is small beside u, and a nonlinear system may get there slowly.
    least_size_ = (system_.is_linear() ? DBL_EPSILON : settled_step()) * norm(context_, u_);
    while (norm_ > 0) {
      if (const std::optional<std::string> ending = test_convergence()) return *ending;
      if (result_.iterations == options_.max_iterations) {
        return fmt::format("the relative residual is still {:.2e} after {} steps", relative_residual(),
                           result_.iterations);
      }
      if (is_stuck()) return stall();
      if (std::string failure = linear_.solve(r_, step_, forcing_term()); !failure.empty()) return failure;
      take_step();
    }
    return "";
  }

  bool is_stuck() const { return idle_steps_ == most_idle_steps; }

  /// A poor guess inflates the tolerance, so a success also needs a last step below this share of u.
  double settled_step() const { return std::sqrt(std::max(options_.relative_tolerance, 1e-8)); }

  /// Nothing if the iteration is to go on, and otherwise what iterate() returns.
  std::optional<std::string> test_convergence() {
    const bool is_slow = result_.iterations > 0 && (contraction_ > slow_contraction || system_.is_linear());
    if (!(norm_ <= tolerance_ || is_slow || is_stuck())) return std::nullopt;
    if (linear_.jacobian() == nullptr && !linear_.form_jacobian())
      return norm_ <= tolerance_ ? "" : JacobianSolver::not_finite;
    ConvergenceTest test(context_, measure_magnitudes(context_, *linear_.jacobian()), first_r_, start_,
                         wanted_reduction());
    const Verdict verdict = test.judge(u_, r_, norm(context_, r_));
    if (verdict.passes()) {
      if (has_settled_ || is_stuck()) return "";
    } else if (verdict.is_near_rounding) {
      return refine(test);
    } else if (norm_ <= tolerance_) {
      weigh_rows(test);
      idle_steps_ = 0;
    }
    return std::nullopt;
  }

  /// The linear solve's relative tolerance: no more accuracy than the next step can use, or than the end needs.
  double forcing_term() const {
    const double wanted = system_.is_linear() ? 0 : std::min(1e-2, 0.9 * contraction_ * contraction_);
    return std::clamp(std::max(wanted, 0.5 * tolerance_ / norm_), 1e-12, 1e-2);
  }

  void take_step() {
    const double before = norm_;
    if (!search_line()) {
      idle_steps_ = most_idle_steps;
      return;
    }
    contraction_ = norm_ / before;
    idle_steps_ = contraction_ > 0.99 ? idle_steps_ + 1 : 0;
    has_settled_ = (system_.is_linear() && (least_size_ == 0 || had_fair_guess())) ||
                   norm(context_, step_) <= settled_step() * std::max(norm(context_, u_), least_size_);
    count_step();
  }

  double relative_residual() const { return (weights_ ? norm(context_, r_) : norm_) / start_; }
  double wanted_reduction() const {
    return std::max(options_.relative_tolerance, options_.absolute_tolerance / start_);
  }

  void count_step() {
    ++result_.iterations;
    if (options_.monitor) options_.monitor(result_.iterations, relative_residual());
  }

  /// For a linear system, whose right-hand side is about J u: whether the first residual was not far above that.
  bool had_fair_guess() const { return start_ <= 10 * norm(context_, multiply(context_, *linear_.jacobian(), u_)); }

  /// From here on the line search sees the rows with small numbers too.
  void weigh_rows(const ConvergenceTest& test) {
    weights_ = test.weights();
    tolerance_ = 1;
    norm_ = measure_residual();
  }

  double measure_residual() const {
    if (!weights_) return norm(context_, r_);
    const Vector weighted("kaon::newton::weighted_residual", r_.partition());
    multiply_entries(context_, weighted, r_, *weights_);
    return norm(context_, weighted);
  }

  /// With a residual of rounding errors no line search is possible, and a whole step is as large as the error.
  std::string refine(const ConvergenceTest& test) {
    weights_.reset();
    norm_ = norm(context_, r_);
    double error = HUGE_VAL;
    for (int round = 0; round < most_refinements && norm_ > 0; ++round) {
      if (!linear_.solve(r_, step_, test.target_for_estimate(1, start_ / norm_)).empty() || !linear_.was_accurate())
        break;
      const double before = std::exchange(error, test.relative_size(step_));
      if (!(error < std::min(1.0, 0.5 * before))) break;
      add(context_, u_, step_, -1);
      system_.residual(u_, r_);
      norm_ = norm(context_, r_);
      count_step();
      if (error <= wanted_reduction()) break;
    }
    result_.estimated_error = error;
    if (error <= ConvergenceTest::most_rounding_error) return "";
    return fmt::format(
        "the problem is singular to within rounding, which leaves {}; look for a part that is hardly held, loads that "
        "do not balance, or coefficients very far apart",
        error < 1 ? fmt::format("a relative error of about {:.1e}", error) : "no digit of u certain");
  }

  std::string stall() const {
    return fmt::format(
        "the relative residual stays at {:.2e}, and no step lowers it; there may be none for these parameters, or none "
        "near the starting guess",
        relative_residual());
  }

  /// Backtracks to Armijo's condition on |F|, by the minimum of a parabola.
  bool search_line() {
    for (double length = 1; length >= shortest_step;) {
      assign(context_, trial_, u_);
      add(context_, trial_, step_, -length);
      system_.residual(trial_, r_);
      const double ratio = measure_residual() / norm_;
      if (ratio <= 1 - 1e-4 * length) {
        assign(context_, u_, trial_);
        norm_ *= ratio;
        return true;
      }
      length *= std::clamp(length / (ratio * ratio - 1 + 2 * length), 0.1, 0.5);
    }
    system_.residual(u_, r_);
    return false;
  }

  Context& context_;
  NonlinearSystem& system_;
  const NonlinearOptions& options_;
  const Vector& u_;
  Vector r_;
  Vector first_r_;
  Vector step_;
  Vector trial_;
  JacobianSolver linear_;
  /// |F| at the start.
  double start_ = 0;
  /// If there are weights, norm_ and tolerance_ are measured with them.
  std::optional<Vector> weights_;
  double norm_ = 0;
  double tolerance_ = 0;
  /// The share of the residual that the last step left.
  double contraction_ = 1;
  /// Steps in a row that gained less than 1%.
  int idle_steps_ = 0;
  bool has_settled_ = true;
  /// u counts as at least this large when a step is compared with it.
  double least_size_ = 0;
  NonlinearResult result_;
};

NonlinearResult run_newton(Context& context, NonlinearSystem& system, const Vector& u, const NonlinearOptions& options,
                           const Vector* first_residual) {
  if (options.matrix_free && !system.has_jacobian_action()) fail("only finite differences have a matrix-free Jacobian");
  return Newton(context, system, u, options, first_residual).solve();
}

}  // namespace

NonlinearResult solve_newton(Context& context, NonlinearSystem& system, const Vector& u,
                             const NonlinearOptions& options) {
  return run_newton(context, system, u, options, nullptr);
}

NonlinearResult detail::resume_with_newton(Context& context, NonlinearSystem& system, const Vector& u,
                                           const NonlinearOptions& options, const Vector& first_residual) {
  return run_newton(context, system, u, options, &first_residual);
}

}  // namespace kaon
