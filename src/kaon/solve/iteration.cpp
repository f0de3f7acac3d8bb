#include "kaon/solve/iteration.hpp"

#include <cfloat>

#include "kaon/core/access.hpp"
#include "kaon/core/hash.hpp"

namespace kaon {
namespace {

/// Below this fraction of its starting value a recurrence's residual says nothing about the true one.
constexpr double deepest_reduction = 1e-16;
/// No matrix that double precision can solve lets the residual grow by this much.
constexpr double divergent_growth = 1e15;
/// A restart aims below the tolerance, to leave room for the drift that caused it.
constexpr double restart_margin = 0.5;
constexpr double worthwhile_progress = 0.9;
/// A method that restarts by design may creep.
constexpr double least_progress_of_a_cycle = 0.9999;
constexpr int restarts_without_progress = 3;
/// Symmetric methods often cope with a little asymmetry, so they get this many iterations to find a smaller residual.
constexpr int patience_without_symmetry = 1000;

/// About the error in A x that the rounding of x causes. The two vectors are work space.
double rounding_floor(Context& context, const LinearOperator& matrix, const Vector& x, const Vector& operand,
                      const Vector& product) {
  const GlobalIndex first_row = x.partition().owned().begin;
  const double* in = x.data();
  double* out = operand.data();
  launch(
      context, {"kaon::solver::rounding_floor"}, Access().reads(x).writes(operand), x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = noise(first_row + row) < 0 ? -in[row] : in[row]; });
  matrix.multiply(operand, product);
  return DBL_EPSILON * norm(context, product);
}

}  // namespace

/// The smallest residual so far, after each iteration.
class Iteration::Progress {
 public:
  void add(double residual) { lowest_.push_back(lowest_.empty() ? residual : std::min(lowest_.back(), residual)); }

  /// Over the later half of the iterations.
  double rate() const {
    const std::size_t half = lowest_.size() / 2;
    return half == 0 ? 0 : std::log(lowest_[lowest_.size() - 1 - half] / lowest_.back()) / static_cast<double>(half);
  }
  bool is_slow(double target, int patience) const {
    return patience > 0 && 3 * std::ssize(lowest_) >= patience && std::log(lowest_.back() / target) > patience * rate();
  }
  bool is_stuck_for(std::size_t iterations) const {
    return lowest_.size() > iterations && lowest_.back() == lowest_[lowest_.size() - 1 - iterations];
  }

  bool was_given_up = false;

 private:
  std::vector<double> lowest_;
};

int definite_sign(const MatrixTraits& traits, const SolveOptions& options) {
  return traits.diagonal_sign < 0 && !is_cg(options.method) ? -1 : 1;
}

Iteration::Iteration(Context& context, const LinearOperator& matrix, const MatrixTraits& traits,
                     const SolveOptions& options, const Attempt& attempt, ApproximateInverse& preconditioner)
    : context_(context),
      matrix_(matrix),
      traits_(traits),
      options_(options),
      attempt_(attempt),
      preconditioner_(preconditioner) {
  use_method(attempt.method);
}

void Iteration::use_method(Method method) {
  const int sign = definite_sign(traits_, options_);
  const auto* jacobi = dynamic_cast<const Jacobi*>(&preconditioner_);
  const bool is_fused = sign > 0 && (jacobi != nullptr || attempt_.recipe.kind == Preconditioner::none);
  const DiagonalScaling scaling = jacobi != nullptr ? jacobi->scaling() : DiagonalScaling{};
  method_name_ = method;
  method_.reset();
  context_.communicator().agree([&] {
    switch (method) {
      case Method::pipelined_cg:
        method_ = is_fused ? make_pipelined_cg(context_, matrix_, scaling)
                           : make_pipelined_cg(context_, matrix_, preconditioner_);
        break;
      case Method::gmres:
        method_ = make_gmres(context_, matrix_, preconditioner_, attempt_.restart, !attempt_.recipe.is_linear());
        break;
      case Method::bicgstab: method_ = make_bicgstab(context_, matrix_, preconditioner_); break;
      case Method::minres: method_ = make_minres(context_, matrix_, preconditioner_, sign); break;
      default:
        method_ =
            is_fused ? make_cg(context_, matrix_, scaling) : make_flexible_cg(context_, matrix_, preconditioner_, sign);
    }
  });
}

Outcome Iteration::run(const Vector& b, const Vector& x, double rhs_norm, SolveResult& result) {
  const double tolerance = std::max(options_.relative_tolerance * rhs_norm, options_.absolute_tolerance);
  Progress progress;
  std::optional<StopReason> failure;
  double first_norm = 0;
  double residual_norm = 0;
  double best_norm = HUGE_VAL;
  was_cut_short_ = false;
  for (int cycle = 0, fruitless = 0;; ++cycle) {
    assign(context_, method_->spare_operand(), x);
    matrix_.residual(b, method_->spare_operand(), method_->residual());
    residual_norm = norm(context_, method_->residual());
    if (cycle == 0) first_norm = residual_norm;
    result.method = method_name_;
    result.relative_residual = result.history.back() = residual_norm / rhs_norm;
    if (residual_norm <= tolerance) return {};
    fruitless = residual_norm < (was_cut_short_ ? least_progress_of_a_cycle : worthwhile_progress) * best_norm
                    ? 0
                    : fruitless + 1;
    best_norm = std::min(best_norm, residual_norm);
    if (!failure && !std::isfinite(residual_norm)) failure = StopReason::breakdown;
    if (!failure && result.iterations == options_.max_iterations) failure = StopReason::max_iterations;
    if (!failure && fruitless == restarts_without_progress) failure = StopReason::stagnated;
    if (failure) break;
    const bool has_drifted = cycle > 0 && !was_cut_short_;
    result.restarts += has_drifted ? 1 : 0;
    failure = run_cycle(x, residual_norm, rhs_norm, (has_drifted ? restart_margin : 1) * tolerance, progress, result);
  }
  const bool is_at_floor =
      *failure == StopReason::stagnated &&
      residual_norm < 10 * rounding_floor(context_, matrix_, x, method_->spare_operand(), method_->residual());
  return {*failure, progress.was_given_up, progress.rate(), is_at_floor, residual_norm < first_norm};
}

/// Runs the recurrences from the true residual until theirs reaches `target`, or until they fail.
std::optional<StopReason> Iteration::run_cycle(const Vector& x, double residual_norm, double rhs_norm, double target,
                                               Progress& progress, SolveResult& result) {
  // A residual of norm near one keeps the sums of squares in range, whatever the units of b.
  const double factor = normalising_factor(residual_norm);
  const bool lacks_symmetry = !traits_.is_symmetric() && needs_symmetry(method_name_);
  assign(context_, method_->residual(), method_->residual(), factor);
  method_->start();
  std::optional<StopReason> failure;
  for (was_cut_short_ = false; !failure && !was_cut_short_ && result.iterations < options_.max_iterations;) {
    const KrylovMethod::Step step = method_->step(x, 1 / factor);
    if (step.status == KrylovMethod::Status::unstable) {
      use_method(Method::cg);
      return std::nullopt;
    }
    if (step.status != KrylovMethod::Status::advanced) {
      failure =
          step.status == KrylovMethod::Status::breakdown ? StopReason::breakdown : StopReason::not_positive_definite;
      break;
    }
    const double estimate = step.residual_norm / factor;
    result.history.push_back(estimate / rhs_norm);
    ++result.iterations;
    if (options_.monitor) options_.monitor(result.iterations, result.history.back());
    if (estimate <= std::max(target, deepest_reduction * residual_norm)) break;
    progress.add(estimate);
    was_cut_short_ = step.ends_cycle;
    const bool diverges = estimate > divergent_growth * residual_norm;
    if (lacks_symmetry && (diverges || progress.is_stuck_for(patience_without_symmetry))) {
      failure = StopReason::not_symmetric;
    } else if (diverges) {
      failure = StopReason::breakdown;
    } else if (progress.is_slow(std::max(target, deepest_reduction * rhs_norm), attempt_.patience)) {
      progress.was_given_up = true;
      failure = StopReason::stagnated;
    }
  }
  method_->finish(x, 1 / factor);
  return failure;
}

}  // namespace kaon
