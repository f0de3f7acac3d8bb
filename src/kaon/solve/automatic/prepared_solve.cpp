// How a PreparedSystem solves for one right-hand side: it runs its attempts in turn, until one passes the verdict.

#include "kaon/solve/automatic/diagnosis.hpp"
#include "kaon/solve/automatic/prepared_system.hpp"
#include "kaon/solve/automatic/rounding_noise.hpp"

namespace kaon::detail {
namespace {

/// With less rounding noise than this, a cycle in single precision converges as one in double would.
constexpr double harmless_noise = 1e-3;

/// A preconditioner that the user chose may be slow on any matrix. A weak one lags further in the scaled tests, and
/// that lag varies twofold with rounding. An automatic choice that needs many iterations has met small eigenvalues,
/// which magnify what the slack lets through.
Slack slack_for(const SolveOptions& options) {
  if (options.preconditioner == Preconditioner::automatic) return {.most_iterations = 100};
  return {.factor = 300, .near_miss = 2};
}

/// Whether no other attempt is worth making. One whose error is known to be rounding's is final too, since no other
/// method would be spared the same rounding.
bool is_final(const AttemptOutcome& outcome, const SolveResult& result) {
  return outcome.reason == StopReason::converged || outcome.reason == StopReason::max_iterations ||
         result.estimated_error.value_or(HUGE_VAL) < 1;
}

/// Of the attempts that were left for being slow, the one that gained most for its work.
struct FastestAttempt {
  std::optional<std::size_t> index;
  double rate_for_work = -1;

  void consider(std::size_t candidate, const Attempt& attempt, const AttemptOutcome& outcome) {
    const double rate = outcome.rate / attempt.work();
    if (outcome.is_slow && rate > rate_for_work) *this = {candidate, rate};
  }
};

/// A guess to go back to, which takes no memory while it is zero.
class SavedGuess {
 public:
  SavedGuess(Context& context, const Vector& x) : context_(context) {
    if (largest_magnitude(context, x) > 0) assign(context, copy_.emplace("kaon::solver::guess", x.partition()), x);
  }
  void restore(const Vector& x) const { copy_ ? assign(context_, x, *copy_) : fill(context_, x, 0); }

 private:
  Context& context_;
  std::optional<Vector> copy_;
};

}  // namespace

ConvergenceTest PreparedSystem::make_test(const Vector& b, double rhs_norm) const {
  const double tolerance = std::max(options_.relative_tolerance, options_.absolute_tolerance / rhs_norm);
  return {context_, magnitudes_, b, rhs_norm, tolerance, slack_for(options_)};
}

std::optional<Vector> PreparedSystem::null_vector() const {
  if (!matrix_ || &product_ != &*matrix_ || !traits_.rows_sum_to_zero || !traits_.is_symmetric()) return std::nullopt;
  return make_vector(context_, "kaon::solver::constant", product_.row_partition(),
                     1 / std::sqrt(static_cast<double>(traits_.rows)));
}

Verdict PreparedSystem::judge(const Vector& b, const Vector& x, ConvergenceTest& test, SolveResult& result) const {
  const Vector operand = product_.make_operand("kaon::solver::operand");
  const Vector residual("kaon::solver::residual", b.partition());
  assign(context_, operand, x);
  product_.residual(b, operand, residual);
  const double residual_norm = norm(context_, residual);
  result.relative_residual = residual_norm / test.rhs_norm();
  return test.judge(x, residual, residual_norm, result.iterations);
}

/// An attempt that ends at the rounding floor has succeeded if its error is small.
AttemptOutcome PreparedSystem::run_attempt(const Vector& b, const Vector& x, ConvergenceTest& test, SolveResult& result,
                                           const Rival& rival) {
  result.preconditioner = current().preconditioner.kind;
  result.estimated_error.reset();
  const AttemptOutcome outcome = iteration_->run(b, x, test, result, rival);
  if (!outcome.is_at_rounding_floor) return outcome;
  const std::optional<Vector> constant = null_vector();
  const Vector* known_null_vector = constant ? &*constant : nullptr;
  result.estimated_error = iteration_->estimate_error(b, x, test, known_null_vector);
  if (!(*result.estimated_error <= ConvergenceTest::most_rounding_error)) return outcome;
  if (iteration_->has_blown_up(x, test, known_null_vector)) {
    result.estimated_error = HUGE_VAL;
    return outcome;
  }
  result.warnings.push_back(rounding_warning(result.relative_residual, *result.estimated_error));
  return {};
}

/// The direct solve, if it still waits. Its factors are no rival where the matrix only stands in for the operator.
Rival PreparedSystem::rival_at(std::size_t position) {
  if (!queue_.direct_solve_behind(position) || &product_ != &*matrix_) return {};
  return [this](double done, double remaining) {
    return direct_.beats_going_on(
        current(), done, remaining, [this] { return matrix_->to_matrix(); }, direct_options());
  };
}

/// Rearranges the queue after the attempt at `position` has failed.
void PreparedSystem::plan_after(const AttemptOutcome& outcome, std::size_t position, const Vector& b) {
  queue_.learn(outcome.reason);
  if (outcome.is_outrun) {
    // Should the direct solve fail, the attempt that it displaced goes on.
    queue_.bring_forward(queue_.direct_solve_behind(position).value(), position);
    return;
  }
  // More precision mends a slow iteration only if rounding is to blame.
  const std::optional<std::size_t> twin = queue_.more_precise_twin(position);
  if (outcome.is_slow && twin && rounding_noise(context_, product_, *preconditioner_, b) < harmless_noise) {
    queue_.remove(*twin);
  }
}

/// Nothing if no attempt could even be set up.
std::optional<AttemptOutcome> PreparedSystem::try_attempts_in_turn(const Vector& b, const Vector& x,
                                                                   ConvergenceTest& test, SolveResult& result) {
  std::optional<AttemptOutcome> outcome;
  FastestAttempt fastest;
  for (std::size_t next = queue_.position_of(current_); next < queue_.size();) {
    const std::size_t position = next++;
    if (!prepare_or_go_direct(position, nullptr)) continue;
    if (queue_.attempts().size() == 1) return run_attempt(b, x, test, result);
    const SavedGuess guess(context_, x);
    outcome = run_attempt(b, x, test, result, rival_at(position));
    if (is_final(*outcome, result)) return outcome;
    note_failure(*outcome, result);
    fastest.consider(current_, current(), *outcome);
    plan_after(*outcome, position, b);
    if (outcome->is_outrun) next = position;
    if (outcome->has_improved) continue;
    guess.restore(x);
    judge(b, x, test, result);
  }
  if (fastest.index && queue_.applies(*fastest.index)) {
    queue_.lift_budget(*fastest.index);
    notes_.emplace_back("Nothing did better, so the fastest of those goes on.");
    if (prepare(*fastest.index, nullptr)) outcome = run_attempt(b, x, test, result);
  }
  return outcome;
}

void PreparedSystem::note_failure(const AttemptOutcome& outcome, const SolveResult& result) {
  notes_.push_back(fmt::format("That {}, at a residual of {:.1e} after iteration {}.", why_abandoned(outcome),
                               result.relative_residual, result.iterations));
}

void PreparedSystem::report_failed_setup(SolveResult& result) const {
  result.reason = setup_failure_ ? setup_failure_->reason() : StopReason::not_positive_definite;
  result.message = (setup_failure_ ? setup_failure_->what() : "The matrix is not positive definite.") +
                   advice(result.reason, traits_, options_);
}

void PreparedSystem::find_solution(const Vector& b, const Vector& x, double rhs_norm, SolveResult& result) {
  if (!matrix_) follow_product();
  ConvergenceTest test = make_test(b, rhs_norm);
  // No x can match the part of b along a null vector.
  const std::optional<Vector> constant = null_vector();
  const double least_residual = constant ? std::abs(dot(context_, b, *constant)) / rhs_norm : 0;
  if (least_residual > std::max(test.tolerance(), 1e-13)) {
    judge(b, x, test, result);
    result.reason = StopReason::inconsistent;
    result.message = explain_inconsistency(least_residual);
  } else if (const std::optional<AttemptOutcome> outcome = try_attempts_in_turn(b, x, test, result)) {
    result.reason = outcome->reason;
    if (!result.converged()) result.message = explain(*outcome, result, traits_, options_);
  } else if (!judge(b, x, test, result).passes()) {
    report_failed_setup(result);
  }
}

SolveOptions PreparedSystem::solver_in_use() const {
  const PreconditionerSpec& spec = current().preconditioner;
  return {.method = current().method,
          .preconditioner = spec.kind,
          .relative_tolerance = options_.relative_tolerance,
          .absolute_tolerance = options_.absolute_tolerance,
          .max_iterations = options_.max_iterations,
          .restart = current().restart,
          .fill = spec.fill,
          .overlap = options_.overlap,
          .repartition = options_.repartition,
          .user_preconditioner = options_.user_preconditioner};
}

SolveResult PreparedSystem::solve(const Vector& b, const Vector& x) {
  const Attempt& first = current();
  SolveResult result{.history = {0}, .method = first.method, .preconditioner = first.preconditioner.kind};
  const double rhs_norm = norm(context_, b);
  if (!std::isfinite(rhs_norm)) fail("the right-hand side is not finite");
  if (rhs_norm == 0) {
    fill(context_, x, 0);
  } else {
    find_solution(b, x, rhs_norm, result);
  }
  result.history.back() = result.relative_residual;
  result.notes = notes_;
  result.solver = solver_in_use();
  if (preconditioner_) preconditioner_->describe(result);
  return result;
}

}  // namespace kaon::detail
