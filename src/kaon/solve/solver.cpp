#include "kaon/solve/solver.hpp"

#include <cmath>

#include "kaon/sparse/matrix_properties.hpp"

namespace kaon {
namespace {

/// Below this fraction of its starting value a recurrence's residual says nothing about the true one.
constexpr double deepest_reduction = 1e-16;
/// No positive definite matrix that double precision can solve lets CG's residual grow by this much.
constexpr double divergent_growth = 1e15;
/// A restart aims below the tolerance, to leave room for the drift that caused it.
constexpr double restart_margin = 0.5;
constexpr double worthwhile_progress = 0.9;
constexpr int restarts_without_progress = 3;
/// CG often copes with a little asymmetry, so it is given this many iterations to find a smaller residual.
constexpr int patience_without_symmetry = 1000;

SolveOptions resolve(SolveOptions options) {
  validate(options);
  if (options.method == Method::automatic) options.method = Method::cg;
  if (options.preconditioner == Preconditioner::automatic) options.preconditioner = Preconditioner::jacobi;
  return options;
}

bool same_rows(const Communicator& ranks, const Partition& left, const Partition& right) {
  return !ranks.any(left.local_size() != right.local_size());
}

const Matrix& checked(const Context& context, const Matrix& matrix) {
  require_square(matrix, "the matrix");
  if (!same_rows(context.communicator(), matrix.row_partition(), matrix.column_partition())) {
    fail("the matrix's rows and columns must be shared out over the ranks alike");
  }
  return matrix;
}

}  // namespace

void require_square(const Matrix& matrix, std::string_view name) {
  if (matrix.rows() == matrix.columns()) return;
  fail("{} is not square: it has {} rows and {} columns", name, matrix.rows(), matrix.columns());
}

Solver::Solver(Context& context, const Matrix& matrix, SolveOptions options)
    : context_(context),
      options_(resolve(std::move(options))),
      symmetric_(is_symmetric(context, checked(context, matrix))),
      matrix_(context, matrix) {
  if (options_.preconditioner == Preconditioner::jacobi) jacobi_.emplace(context, matrix);
  use_method(options_.method);
}

void Solver::use_method(Method method) {
  const DiagonalScaling scaling = jacobi_ ? jacobi_->scaling() : DiagonalScaling{};
  options_.method = method;
  method_ = method == Method::cg ? make_cg(context_, matrix_, scaling) : make_pipelined_cg(context_, matrix_, scaling);
}

double Solver::true_residual_norm(const Vector& b, const Vector& x) {
  assign(context_, method_->spare_operand(), x);
  matrix_.residual(b, method_->spare_operand(), method_->residual());
  return norm(context_, method_->residual());
}

SolveResult Solver::solve(const Vector& b, const Vector& x) {
  for (const Vector* vector : {&b, &x}) {
    if (same_rows(context_.communicator(), vector->partition(), matrix_.row_partition())) continue;
    fail("a vector of length {} is not shared out like the matrix's {} rows", vector->partition().global_size(),
         matrix_.row_partition().global_size());
  }
  SolveResult result{.method = options_.method, .preconditioner = options_.preconditioner};
  const double rhs_norm = norm(context_, b);
  if (!std::isfinite(rhs_norm)) fail("the right-hand side is not finite");
  if (rhs_norm == 0) {
    fill(context_, x, 0);
    result.history = {0};
    return result;
  }
  const double tolerance = std::max(options_.relative_tolerance * rhs_norm, options_.absolute_tolerance);
  result.history.resize(1);
  std::optional<StopReason> failure;
  if (jacobi_ && jacobi_->first_nonpositive()) failure = StopReason::not_positive_definite;
  double best_norm = HUGE_VAL;
  for (int fruitless = 0;;) {
    const double residual_norm = true_residual_norm(b, x);
    result.relative_residual = result.history.back() = residual_norm / rhs_norm;
    if (residual_norm <= tolerance) return result;
    fruitless = residual_norm < worthwhile_progress * best_norm ? 0 : fruitless + 1;
    best_norm = std::min(best_norm, residual_norm);
    if (!failure && !std::isfinite(residual_norm)) failure = StopReason::breakdown;
    if (!failure && result.iterations == options_.max_iterations) failure = StopReason::max_iterations;
    if (!failure && fruitless == restarts_without_progress) failure = StopReason::stagnated;
    if (failure) break;
    const bool is_restart = result.iterations > 0;
    result.restarts += is_restart ? 1 : 0;
    failure = iterate(x, residual_norm, rhs_norm, (is_restart ? restart_margin : 1) * tolerance, result);
  }
  result.reason = *failure;
  result.message = explain(result);
  return result;
}

/// Runs the recurrences from the true residual until theirs reaches `target`, or until they fail.
std::optional<StopReason> Solver::iterate(const Vector& x, double residual_norm, double rhs_norm, double target,
                                          SolveResult& result) {
  // A residual of norm near one keeps the sums of squares in range, whatever the units of b.
  const double factor = normalising_factor(residual_norm);
  assign(context_, method_->residual(), method_->residual(), factor);
  method_->start();
  double best_norm = HUGE_VAL;
  std::int64_t best_iteration = result.iterations;
  while (result.iterations < options_.max_iterations) {
    const KrylovMethod::Step step = method_->step(x, 1 / factor);
    if (step.status == KrylovMethod::Status::not_positive_definite) return StopReason::not_positive_definite;
    if (step.status == KrylovMethod::Status::breakdown) return StopReason::breakdown;
    if (step.status == KrylovMethod::Status::unstable) {
      use_method(result.method = Method::cg);
      break;
    }
    const double estimate = step.residual_norm / factor;
    result.history.push_back(estimate / rhs_norm);
    ++result.iterations;
    if (options_.monitor) options_.monitor(result.iterations, result.history.back());
    if (estimate <= std::max(target, deepest_reduction * residual_norm)) break;
    if (estimate < best_norm) std::tie(best_norm, best_iteration) = std::pair(estimate, result.iterations);
    const bool diverges = estimate > divergent_growth * residual_norm;
    if (symmetric_ && diverges) return StopReason::breakdown;
    if (!symmetric_ && (diverges || result.iterations - best_iteration > patience_without_symmetry)) {
      return StopReason::not_symmetric;
    }
  }
  return std::nullopt;
}

std::string Solver::explain(const SolveResult& result) const {
  const std::string_view asymmetry = symmetric_ ? "" : " The matrix is not symmetric, which CG requires.";
  if (jacobi_ && jacobi_->first_nonpositive()) {
    const Jacobi::DiagonalEntry entry = *jacobi_->first_nonpositive();
    return fmt::format("The matrix is not positive definite: row {} has {} on the diagonal.{}", entry.row + 1,
                       entry.value, asymmetry);
  }
  switch (result.reason) {
    case StopReason::max_iterations:
      return fmt::format("The limit of {} iterations was reached.{}", options_.max_iterations, asymmetry);
    case StopReason::stagnated:
      return fmt::format(
          "The true residual stagnates at {:.1e} through restarts: rounding allows no less on this matrix, so ask for "
          "a "
          "larger tolerance.{}",
          result.relative_residual, asymmetry);
    case StopReason::not_positive_definite:
      return fmt::format("The matrix is not positive definite: iteration {} found a direction p with p.Ap <= 0.{}",
                         result.iterations + 1, asymmetry);
    case StopReason::not_symmetric: return fmt::format("The residual has stopped falling.{}", asymmetry);
    default:
      return fmt::format("The iteration broke down: the residual grows without bound, as with a singular matrix.{}",
                         asymmetry);
  }
}

}  // namespace kaon
