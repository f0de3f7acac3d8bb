// How a PreparedSystem sets up its attempts, for the first values and for new ones. prepared_solve.cpp runs them.

#include "kaon/solve/automatic/prepared_system.hpp"

#include "kaon/solve/automatic/inspection.hpp"
#include "kaon/solve/automatic/preconditioners.hpp"
#include "kaon/solve/convergence/large_row_scaling.hpp"

namespace kaon::detail {

PreparedSystem::PreparedSystem(Context& context, Matrix matrix, const MatrixTraits& traits, const SolveOptions& options,
                               MultigridHints hints, const Reordering* reordering, const LinearOperator* product)
    : context_(context),
      options_(options),
      reordering_(reordering),
      traits_(traits),
      hints_(std::move(hints)),
      matrix_(std::in_place, context, matrix, make_slice_pattern(context, matrix, SliceSearch::thorough)),
      product_(product != nullptr ? *product : *matrix_),
      fingerprint_(options.reusable ? pattern_fingerprint(context, matrix) : 0),
      queue_(plan_attempts(traits, options)),
      rationale_(rationale_for(traits, options)) {
  measure(matrix);
  // CG and MINRES keep their own norm, and their preconditioners must stay symmetric.
  if (!needs_symmetry(options.method)) balance_ = balance_if_uneven(context, matrix, traits, magnitudes_.scale_spread);
  for (std::size_t position = 0; position < queue_.size(); ++position) {
    if (prepare_or_go_direct(position, &matrix)) break;
  }
  // The sliced values are allocated only now, when the preconditioner's set-up has let go of its work space.
  matrix_->set_values(std::move(matrix));
  if (!iteration_ && setup_failure_ && setup_failure_->reason() == StopReason::too_large)
    fail("{} Try `pc = auto`.", setup_failure_->what());
}

PreparedSystem::PreparedSystem(Context& context, const LinearOperator& product, const MatrixTraits& traits,
                               const SolveOptions& options, bool may_scale_rows)
    : context_(context),
      options_(options),
      traits_(traits),
      product_(product),
      queue_(plan_attempts(traits, options)),
      may_scale_rows_(may_scale_rows) {
  prepare(0, nullptr);
}

bool PreparedSystem::is_reusable() const {
  // Complete factors suit any values, and check the pattern themselves. Inner solvers are made anew.
  return options_.reusable && iteration_ && !current().preconditioner.is_composite() &&
         (current().is_direct() || (!uses_recovered_matrix_ && !setup_failure_ && !queue_.is_known_indefinite()));
}

bool PreparedSystem::has_same_strategy(const MatrixTraits& traits) const {
  if (traits.is_complex && traits.is_symmetric() != traits_.is_symmetric()) return false;
  return traits.diagonal_sign == traits_.diagonal_sign && traits.has_zero_on_diagonal == traits_.has_zero_on_diagonal &&
         plan_attempts(traits, options_) == queue_.attempts();
}

bool PreparedSystem::try_new_values(const Matrix& matrix, const MatrixTraits& traits) {
  if (!is_reusable() || !has_same_strategy(traits)) return false;
  if (context_.communicator().any(pattern_fingerprint(context_, matrix) != fingerprint_)) return false;
  traits_ = traits;
  const bool needed_balance = magnitudes_.scale_spread.misleads_factorisation();
  measure(matrix);
  if (!traits.is_symmetric() && magnitudes_.scale_spread.misleads_factorisation() && !needed_balance) return false;
  iteration_.reset();
  direct_.forget();
  matrix_->set_values(matrix);
  try {
    preconditioner_->set_values(matrix);
  } catch (const Unsuitable&) {
    return false;
  }
  start_iteration();
  return true;
}

bool PreparedSystem::prepare_or_go_direct(std::size_t position, const Matrix* matrix) {
  const std::size_t index = queue_.index_at(position);
  if (!queue_.applies(index)) return false;
  if (iteration_ && index == current_) return true;
  const std::optional<std::size_t> direct = queue_.direct_solve_behind(position);
  const auto source = [&] { return matrix != nullptr ? *matrix : matrix_->to_matrix(); };
  if (!direct || !direct_.beats_starting(queue_.attempts()[index], source, direct_options()))
    return prepare(index, matrix);
  queue_.bring_forward(*direct, position);
  return prepare(queue_.index_at(position), matrix);
}

bool PreparedSystem::prepare(std::size_t index, const Matrix* matrix) {
  if (iteration_ && index == current_) return true;
  const Attempt& attempt = queue_.attempts()[index];
  iteration_.reset();
  if (options_.announce) options_.announce(attempt.name());
  try {
    if (!preconditioner_ || attempt.preconditioner != current().preconditioner) set_up_preconditioner(attempt, matrix);
  } catch (const Unsuitable& failure) {
    pass_over(index, failure);
    return false;
  }
  current_ = index;
  start_iteration();
  const std::string rationale = std::exchange(rationale_, "");
  if (!rationale.empty() || index > 0 || queue_.position_of(index) > 0) {
    notes_.push_back(fmt::format("Chose {}{}{}.", attempt.name(), rationale.empty() ? "" : ": ", rationale));
  }
  return true;
}

void PreparedSystem::set_up_preconditioner(const Attempt& attempt, const Matrix* matrix) {
  preconditioner_.reset();
  uses_recovered_matrix_ = matrix == nullptr;
  if (!matrix_) {
    if (options_.user_preconditioner) {
      preconditioner_ = share_users_preconditioner(options_);
    } else if (may_scale_rows_ && LargeRowScaling::pays_for(magnitudes_)) {
      preconditioner_ = std::make_unique<LargeRowScaling>(context_, magnitudes_);
    } else {
      preconditioner_ = std::make_unique<NoPreconditioner>(context_, 1);
    }
    return;
  }
  const SetupInputs inputs{.traits = traits_,
                           .options = options_,
                           .hints = hints_,
                           .pattern = matrix != nullptr ? &matrix_->slices() : nullptr,
                           .scale_spread = magnitudes_.scale_spread,
                           .balance = balance_ ? &*balance_ : nullptr,
                           .direct = direct_options()};
  Attempt allowed = attempt;
  if (attempt.is_direct()) {
    if (direct_.has_won()) allowed.preconditioner.most_seconds = HUGE_VAL;
    std::unique_ptr<DirectSolver> analysed = direct_.take_solver();
    if (analysed && !gains_from_balance(attempt.preconditioner, inputs)) {
      analysed->factorise(allowed.preconditioner.most_seconds);
      preconditioner_ = std::move(analysed);
      return;
    }
  }
  preconditioner_ = make_preconditioner(context_, matrix != nullptr ? *matrix : matrix_->to_matrix(), allowed, inputs);
}

DirectOptions PreparedSystem::direct_options() const {
  return {traits_.may_be_definite() && !traits_.has_waves && !queue_.is_known_indefinite(),
          needs_symmetry(options_.method), traits_.is_complex && !traits_.is_symmetric(),
          std::max(hints_.block_size, 1)};
}

void PreparedSystem::pass_over(std::size_t index, const Unsuitable& failure) {
  GlobalIndex row = failure.row();
  if (row >= 0 && reordering_ != nullptr) row = reordering_->old_number(row);
  if (row >= 0 && traits_.is_complex) row /= 2;
  const Unsuitable for_user = failure.for_row(row);
  if (!setup_failure_) setup_failure_ = for_user;
  queue_.rule_out(index);
  queue_.learn(failure.reason());
  if (queue_.attempts().size() == 1) return;
  notes_.push_back(fmt::format("Passed over {}. {}", queue_.attempts()[index].name(), for_user.what()));
}

void PreparedSystem::start_iteration() {
  iteration_.emplace(context_, product_, traits_, options_, current(), *preconditioner_,
                     balance_ ? &balance_->rows : nullptr);
}

MagnitudeProduct PreparedSystem::sampled_magnitudes() const {
  return sampled_magnitude_product(
      context_, [this] { return product_.make_operand("kaon::solver::operand"); },
      [this](const Vector& x, const Vector& y) { product_.multiply(x, y); });
}

void PreparedSystem::follow_product() {
  const bool was_uneven = LargeRowScaling::pays_for(magnitudes_);
  magnitudes_ = measure_magnitudes(context_, sampled_magnitudes(), product_.row_partition());
  const bool is_uneven = LargeRowScaling::pays_for(magnitudes_);
  if (!may_scale_rows_ || !(was_uneven || is_uneven)) return;
  iteration_.reset();
  set_up_preconditioner(current(), nullptr);
  start_iteration();
  notes_.clear();
  if (is_uneven) notes_.emplace_back("The operator's rows differ widely in size, so the largest were scaled down.");
}

void PreparedSystem::measure(const Matrix& matrix) {
  magnitudes_ = traits_.is_evenly_scaled ? Magnitudes{} : measure_magnitudes(context_, matrix);
  magnitudes_.product = &product_ == &*matrix_ ? magnitude_product(context_, *matrix_) : sampled_magnitudes();
}

}  // namespace kaon::detail
