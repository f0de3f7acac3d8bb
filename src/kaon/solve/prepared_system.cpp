#include "kaon/solve/prepared_system.hpp"

#include "kaon/solve/diagnosis.hpp"
#include "kaon/solve/inspection.hpp"
#include "kaon/solve/preconditioners.hpp"

namespace kaon {
namespace {

/// The part of b along the constant vector, which no x can match if that is a null vector.
double constant_component(Context& context, const Vector& b, double rhs_norm) {
  const Vector weights = make_vector(context, "kaon::solver::constant", b.partition(),
                                     1 / std::sqrt(static_cast<double>(b.partition().global_size())));
  return std::abs(dot(context, b, weights)) / rhs_norm;
}

/// A guess to go back to, which takes no memory while it is zero.
class SavedGuess {
 public:
  SavedGuess(Context& context, const Vector& x) : context_(context) {
    if (norm(context, x) > 0) assign(context, copy_.emplace("kaon::solver::guess", x.partition()), x);
  }
  void restore(const Vector& x) const { copy_ ? assign(context_, x, *copy_) : fill(context_, x, 0); }

 private:
  Context& context_;
  std::optional<Vector> copy_;
};

}  // namespace

PreparedSystem::PreparedSystem(Context& context, const Matrix& matrix, const MatrixTraits& traits,
                               const SolveOptions& options, MultigridHints hints, const Reordering* reordering,
                               const LinearOperator* product)
    : context_(context),
      options_(options),
      reordering_(reordering),
      traits_(traits),
      hints_(std::move(hints)),
      matrix_(std::in_place, context, matrix, make_slice_pattern(context, matrix, SliceSearch::thorough)),
      product_(product != nullptr ? *product : *matrix_),
      fingerprint_(options.reusable ? pattern_fingerprint(context, matrix) : 0),
      strategy_(choose_strategy(traits, options)) {
  for (std::size_t index = 0; index < strategy_.attempts.size(); ++index) {
    if (applies(index) && prepare(index, &matrix)) break;
  }
  // Only now, when the preconditioner's set-up has let go of its work space.
  matrix_->set_values(matrix);
  if (iteration_) return;
  const Unsuitable& obstacle = obstacles_.at(0);
  if (obstacle.reason() == StopReason::too_large) fail("{} Try --pc auto.", obstacle.what());
}

PreparedSystem::PreparedSystem(Context& context, const LinearOperator& product, const MatrixTraits& traits,
                               const SolveOptions& options)
    : context_(context),
      options_(options),
      traits_(traits),
      product_(product),
      strategy_{choose_strategy(traits, options).attempts} {
  prepare(0, nullptr);
}

bool PreparedSystem::try_new_values(const Matrix& matrix, const MatrixTraits& traits) {
  if (!options_.reusable || !iteration_ || uses_recovered_matrix_ || !obstacles_.empty() || is_known_indefinite_ ||
      traits.diagonal_sign != traits_.diagonal_sign || traits.has_zero_on_diagonal != traits_.has_zero_on_diagonal ||
      choose_strategy(traits, options_).attempts != strategy_.attempts ||
      context_.communicator().any(pattern_fingerprint(context_, matrix) != fingerprint_)) {
    return false;
  }
  traits_ = traits;
  iteration_.reset();
  matrix_->set_values(matrix);
  try {
    preconditioner_->set_values(matrix);
  } catch (const Unsuitable&) {
    return false;
  }
  iteration_.emplace(context_, product_, traits_, options_, strategy_.attempts[current_], *preconditioner_);
  return true;
}

bool PreparedSystem::applies(std::size_t index) const {
  const Attempt::Needs needs = strategy_.attempts[index].needs;
  return needs != (is_known_indefinite_ ? Attempt::Needs::definite : Attempt::Needs::indefinite) &&
         !obstacles_.contains(index);
}

bool PreparedSystem::prepare(std::size_t index, const Matrix* matrix) {
  if (iteration_ && index == current_) return true;
  const Attempt& attempt = strategy_.attempts[index];
  iteration_.reset();
  if (!preconditioner_ || attempt.recipe != strategy_.attempts[current_].recipe) {
    preconditioner_.reset();
    uses_recovered_matrix_ = matrix == nullptr;
    try {
      preconditioner_ =
          !matrix_ ? std::make_unique<NoPreconditioner>(context_, 1)
                   : make_preconditioner(context_, matrix != nullptr ? *matrix : matrix_->to_matrix(), attempt,
                                         {traits_, options_, hints_, matrix != nullptr ? &matrix_->slices() : nullptr});
    } catch (const Unsuitable& obstacle) {
      const bool is_renumbered = reordering_ != nullptr && obstacle.row() >= 0;
      const auto added = obstacles_.emplace(
          index, is_renumbered ? obstacle.for_row(reordering_->old_number(obstacle.row())) : obstacle);
      is_known_indefinite_ = is_known_indefinite_ || obstacle.reason() == StopReason::not_positive_definite;
      if (strategy_.attempts.size() > 1)
        notes_.push_back(fmt::format("Passed over {}. {}", attempt.name(), added.first->second.what()));
      return false;
    }
  }
  current_ = index;
  iteration_.emplace(context_, product_, traits_, options_, attempt, *preconditioner_);
  const bool gives_grounds = !strategy_.grounds.empty();
  if (gives_grounds || index > 0) {
    notes_.push_back(
        fmt::format("Chose {}{}{}.", attempt.name(), gives_grounds ? ": " : "", std::exchange(strategy_.grounds, "")));
  }
  return true;
}

double PreparedSystem::relative_residual(const Vector& b, const Vector& x, double rhs_norm) const {
  const Vector operand = product_.make_operand("kaon::solver::operand");
  const Vector residual("kaon::solver::residual", b.partition());
  assign(context_, operand, x);
  product_.residual(b, operand, residual);
  return norm(context_, residual) / rhs_norm;
}

/// Nothing if no attempt could even be set up.
std::optional<Outcome> PreparedSystem::work_through_attempts(const Vector& b, const Vector& x, double rhs_norm,
                                                             SolveResult& result) {
  std::vector<Attempt>& attempts = strategy_.attempts;
  std::optional<Outcome> outcome;
  std::optional<std::size_t> best_slow;
  double best_rate = -1;
  const auto run = [&](std::size_t index) {
    result.preconditioner = attempts[index].recipe.kind;
    outcome = iteration_->run(b, x, rhs_norm, result);
  };
  for (std::size_t index = current_; index < attempts.size(); ++index) {
    if (!applies(index) || !prepare(index, nullptr)) continue;
    std::optional<SavedGuess> guess;
    if (attempts.size() > 1) guess.emplace(context_, x);
    run(index);
    const bool is_best_possible = outcome->is_at_rounding_floor && result.relative_residual < 1e-3;
    if (outcome->reason == StopReason::converged || outcome->reason == StopReason::max_iterations || is_best_possible ||
        !guess) {
      return outcome;
    }
    notes_.push_back(fmt::format("That {}, at a residual of {:.1e} after iteration {}.", why_left(*outcome),
                                 result.relative_residual, result.iterations));
    is_known_indefinite_ = is_known_indefinite_ || outcome->reason == StopReason::not_positive_definite;
    if (outcome->is_slow && outcome->rate / attempts[index].work() > best_rate) {
      best_slow = index;
      best_rate = outcome->rate / attempts[index].work();
    }
    if (outcome->has_improved) continue;
    guess->restore(x);
    result.relative_residual = relative_residual(b, x, rhs_norm);
  }
  if (best_slow && applies(*best_slow)) {
    attempts[*best_slow].patience = 0;
    notes_.emplace_back("Nothing did better, so the fastest of those goes on.");
    if (prepare(*best_slow, nullptr)) run(*best_slow);
  }
  return outcome;
}

SolveResult PreparedSystem::solve(const Vector& b, const Vector& x) {
  const Attempt& first = strategy_.attempts[current_];
  SolveResult result{.history = {0}, .method = first.method, .preconditioner = first.recipe.kind};
  const double rhs_norm = norm(context_, b);
  if (!std::isfinite(rhs_norm)) fail("the right-hand side is not finite");
  const double tolerance = std::max(options_.relative_tolerance, options_.absolute_tolerance / rhs_norm);
  const bool has_null_vector = matrix_ && &product_ == &*matrix_ && traits_.rows_sum_to_zero && traits_.is_symmetric();
  if (rhs_norm == 0) {
    fill(context_, x, 0);
  } else if (const double part = has_null_vector ? constant_component(context_, b, rhs_norm) : 0;
             part > std::max(tolerance, 1e-13)) {
    result.reason = StopReason::inconsistent;
    result.relative_residual = relative_residual(b, x, rhs_norm);
    result.message = fmt::format(
        "The system is inconsistent, and has no solution. The matrix is singular, since its rows add up to zero, so b "
        "must too; its mean leaves a relative residual of {:.1e}. Subtract the mean from b, or fix one unknown.",
        part);
  } else if (const std::optional<Outcome> outcome = work_through_attempts(b, x, rhs_norm, result)) {
    result.reason = outcome->reason;
    if (!result.converged()) result.message = explain(*outcome, result, traits_, options_);
  } else if (result.relative_residual = relative_residual(b, x, rhs_norm); !(result.relative_residual <= tolerance)) {
    const Unsuitable* obstacle = obstacles_.empty() ? nullptr : &obstacles_.begin()->second;
    result.reason = obstacle != nullptr ? obstacle->reason() : StopReason::not_positive_definite;
    result.message = (obstacle != nullptr ? obstacle->what() : "The matrix is not positive definite.") +
                     advice(result.reason, traits_, options_);
  }
  result.history.back() = result.relative_residual;
  result.notes = notes_;
  if (preconditioner_) preconditioner_->describe(result);
  return result;
}

}  // namespace kaon
