// A solve is a sequence of cycles. Each starts from the true residual b - A x, and runs the method's recurrences until
// their own residual reaches a target. Rounding makes the two drift apart, so only the true one is ever judged. If it
// fails, the next cycle aims lower, and may weigh the rows.

#include "kaon/solve/krylov/iteration.hpp"

#include <cfloat>
#include <cmath>

#include "kaon/solve/krylov/residual_trend.hpp"
#include "kaon/sparse/formats/normalising_factor.hpp"

namespace kaon::detail {
namespace {

/// Below this fraction of its starting value a recurrence's residual says nothing about the true one.
constexpr double deepest_reduction = 1e-16;
/// No matrix that double precision can solve lets the residual grow by this much.
constexpr double divergent_growth = 1e15;
/// A restart aims below the tolerance, to leave room for the drift that caused it.
constexpr double restart_margin = 0.5;
/// A restart that leaves more of the residual than this has made no progress.
constexpr double worthwhile_progress = 0.9;
/// GMRES restarts by design, and may gain little in each cycle and still arrive.
constexpr double least_progress_of_a_cycle = 0.9999;
constexpr int restarts_without_progress = 3;
/// Symmetric methods often cope with a little asymmetry, so they get this many iterations to find a smaller residual.
constexpr int iteration_budget_without_symmetry = 1000;
/// The verdict's weights follow x, and each renewal gains about as many digits as the tolerance has.
constexpr int most_renewals = 30;
/// The worst rounding errors change an x that has blown up by more than this share.
constexpr double most_aligned_change = 0.2;

/// A tolerance beyond double precision asks for iterations until they stall, as when they are timed.
bool asks_for_all_iterations(const ConvergenceTest& test) { return test.tolerance() < DBL_EPSILON; }

}  // namespace

/// The state of a solve between its cycles. Residuals are measured with the weights in use.
struct Iteration::RunState {
  /// What the history's residuals are relative to: the 2-norm of b.
  double rhs_norm = 0;
  /// Where a cycle ends.
  double target = 0;
  std::int64_t most_iterations = 0;
  bool is_monitored = true;
  Rival rival;

  /// The true residual, plain and as measured.
  double plain = 0;
  double measured = 0;
  double first_plain = 0;
  /// As measured: at the start, and the smallest so far.
  double first = 0;
  double best = HUGE_VAL;
  int cycles_without_progress = 0;
  /// Whether the last cycle stopped short of its target, as GMRES's do.
  bool was_cut_short = false;
  int renewals = 0;
  /// The verdict's weights are renewed once the residual is below this.
  double renewal_level = HUGE_VAL;
  ResidualTrend trend;
  bool is_slow = false;
  bool is_outrun = false;
  std::optional<StopReason> failure;

  /// Takes in a new true residual, and sets `failure` if there is no use in going on.
  void note_residual(std::int64_t iterations) {
    const bool has_gained = measured < (was_cut_short ? least_progress_of_a_cycle : worthwhile_progress) * best;
    cycles_without_progress = has_gained ? 0 : cycles_without_progress + 1;
    best = std::min(best, measured);
    if (!failure && !std::isfinite(measured)) failure = StopReason::breakdown;
    if (!failure && iterations == most_iterations) failure = StopReason::max_iterations;
    if (!failure && cycles_without_progress == restarts_without_progress) failure = StopReason::stagnated;
  }

  AttemptOutcome failed_outcome(const Verdict& verdict) const {
    // Residuals before and after a change of weights cannot be compared, but such a change follows only on progress.
    // Weights can hide an x that has grown by many orders, whose rounding errors would hold up the next attempt.
    const bool has_fallen = measured < first || (renewals > 0 && std::isfinite(measured));
    return {.reason = *failure,
            .is_slow = is_slow,
            .rate = trend.rate(),
            .is_outrun = is_outrun,
            .is_at_rounding_floor = *failure == StopReason::stagnated && verdict.is_near_rounding,
            .has_improved = has_fallen && (plain <= first_plain || verdict.passes_plain),
            .fails_only_scaled = verdict.passes_plain};
  }
};

Iteration::Iteration(Context& context, const LinearOperator& matrix, const MatrixTraits& traits,
                     const SolveOptions& options, const Attempt& attempt, ApproximateInverse& preconditioner,
                     const Vector* row_scales)
    : context_(context),
      matrix_(matrix),
      traits_(traits),
      options_(options),
      attempt_(attempt),
      preconditioner_(preconditioner),
      method_name_(attempt.method) {
  if (row_scales != nullptr && !needs_symmetry(attempt.method)) starting_weights_ = *row_scales;
  use_weights(starting_weights_);
}

void Iteration::use_method(Method method) {
  const int sign = definite_sign(traits_, options_);
  const LinearOperator& matrix = weighted_ ? *weighted_ : matrix_;
  ApproximateInverse& preconditioner = weighted_ ? *weighted_ : preconditioner_;
  const auto* jacobi = dynamic_cast<const Jacobi*>(&preconditioner);
  const bool is_identity = dynamic_cast<const NoPreconditioner*>(&preconditioner) != nullptr;
  const bool is_fused = sign > 0 && (jacobi != nullptr || is_identity);
  const DiagonalScaling scaling = jacobi != nullptr ? jacobi->scaling() : DiagonalScaling{};
  method_name_ = method;
  method_.reset();
  context_.communicator().agree([&] {
    switch (method) {
      case Method::pipelined_cg:
        method_ = is_fused ? make_pipelined_cg(context_, matrix, scaling)
                           : make_pipelined_cg(context_, matrix, preconditioner);
        break;
      case Method::gmres:
        // The flexible variant also saves a last use of the preconditioner, which for complete factors is one of two.
        method_ = make_gmres(context_, matrix, preconditioner, attempt_.restart,
                             !attempt_.preconditioner.is_linear() || attempt_.is_direct());
        break;
      case Method::bicgstab: method_ = make_bicgstab(context_, matrix, preconditioner); break;
      case Method::minres: method_ = make_minres(context_, matrix, preconditioner, sign); break;
      default:
        method_ =
            is_fused ? make_cg(context_, matrix, scaling) : make_flexible_cg(context_, matrix, preconditioner, sign);
    }
  });
}

void Iteration::use_weights(std::optional<Vector> weights) {
  method_.reset();
  weighted_.reset();
  weights_ = std::move(weights);
  if (weights_)
    context_.communicator().agree([&] { weighted_.emplace(context_, matrix_, preconditioner_, *weights_); });
  use_method(method_name_);
}

double Iteration::measure(const Vector& r) const {
  if (!weights_) return norm(context_, r);
  multiply_entries(context_, method_->spare_operand(), r, *weights_);
  return norm(context_, method_->spare_operand());
}

double Iteration::compute_residual(const Vector& b, const Vector& x) {
  assign(context_, method_->spare_operand(), x);
  matrix_.residual(b, method_->spare_operand(), method_->residual());
  return norm(context_, method_->residual());
}

void Iteration::update_residual(const Vector& b, const Vector& x, RunState& state) {
  state.plain = compute_residual(b, x);
  state.measured = weights_ ? measure(method_->residual()) : state.plain;
}

AttemptOutcome Iteration::run(const Vector& b, const Vector& x, ConvergenceTest& test, SolveResult& result,
                              const Rival& rival) {
  if (std::exchange(has_renewed_weights_, false)) use_weights(starting_weights_);
  RunState state{test.rhs_norm(), test.tolerance() * (weights_ ? measure(b) : test.rhs_norm()),
                 options_.max_iterations};
  if (!asks_for_all_iterations(test)) state.rival = rival;
  for (int cycle = 0;; ++cycle) {
    update_residual(b, x, state);
    if (cycle == 0) state.first = state.measured, state.first_plain = state.plain;
    result.method = method_name_;
    result.relative_residual = result.history.back() = state.plain / state.rhs_norm;
    state.note_residual(result.iterations);
    const bool has_ended_cycle = cycle > 0 && !state.was_cut_short;
    if (state.measured <= state.target || has_ended_cycle || state.failure) {
      const Verdict verdict = test.judge(x, method_->residual(), state.plain, result.iterations);
      if (verdict.passes()) return {};
      if (verdict.is_at_rounding && !asks_for_all_iterations(test) && state.failure != StopReason::breakdown)
        state.failure = StopReason::stagnated;
      if (state.failure) return state.failed_outcome(verdict);
      result.restarts += has_ended_cycle ? 1 : 0;
      set_next_target(verdict, test, b, x, state);
    }
    run_cycle(x, state, result);
  }
}

/// Sets a new target after a verdict that did not pass. If rows with small numbers were overlooked, they get weight.
void Iteration::set_next_target(const Verdict& verdict, const ConvergenceTest& test, const Vector& b, const Vector& x,
                                RunState& state) {
  // Weights aim at the tolerance without slack, which can take many more iterations. A near miss is often due to the
  // residual's oscillating part, which a restart's first step damps. It ends before restarts would count as stagnation.
  if (verdict.is_near_miss && !weights_ && state.cycles_without_progress + 1 < restarts_without_progress) {
    if (!asks_for_all_iterations(test)) state.target = state.measured;
    return;
  }
  const bool needs_weights = weights_ || !verdict.passes_scaled;
  if (!needs_weights || state.measured > state.renewal_level || state.renewals == most_renewals) {
    if (!asks_for_all_iterations(test))
      state.target = restart_margin * state.measured / std::max(verdict.shortfall, 1.0);
    return;
  }
  use_weights(test.weights());
  has_renewed_weights_ = true;
  compute_residual(b, x);
  state.best = state.measured = measure(method_->residual());
  state.target = restart_margin * std::min(state.measured, 1.0);
  state.renewal_level = 0.1 * state.measured;
  state.cycles_without_progress = 0;
  state.trend = {};
  ++state.renewals;
}

double Iteration::estimate_error(const Vector& b, const Vector& x, const ConvergenceTest& test,
                                 const Vector* null_vector) {
  const Vector r("kaon::solver::residual", b.partition());
  const Vector error = make_vector(context_, "kaon::solver::error", b.partition());
  const double residual_norm = compute_residual(b, x);
  // Beside a huge x the residual takes only a few values, which by chance may cancel along a null vector and so hide
  // it. Changed by up to a tenth, they are as good a sample of the rounding errors, and never cancel.
  multiply_by_noise(context_, method_->residual(), 0, r);
  assign(context_, r, r, 0.1);
  add(context_, r, method_->residual());
  if (null_vector != nullptr) add(context_, r, *null_vector, -dot(context_, r, *null_vector));
  RunState state{residual_norm, test.target_for_estimate(measure(r), measure(b)), SolveOptions().max_iterations, false};
  for (SolveResult uncounted;; run_cycle(error, state, uncounted)) {
    update_residual(r, error, state);
    if (state.measured <= state.target / restart_margin) {
      const double shortfall = test.shortfall_of_estimate(method_->residual());
      if (shortfall <= 1) return test.relative_size(error);
      state.target = restart_margin * state.measured / shortfall;
    }
    state.note_residual(uncounted.iterations);
    if (state.failure) return HUGE_VAL;
  }
}

// A sample of rounding errors can cancel along a null vector by chance. But an x that has blown up is itself near that
// vector, so errors with its signs add up along it. A e = those errors then has no solution, or one as large as x.
bool Iteration::has_blown_up(const Vector& x, const ConvergenceTest& test, const Vector* null_vector) {
  use_weights(test.weights());
  has_renewed_weights_ = true;
  const Vector errors = test.aligned_rounding(x);
  if (null_vector != nullptr) add(context_, errors, *null_vector, -dot(context_, errors, *null_vector));
  const Vector change = make_vector(context_, "kaon::solver::error", x.partition());
  // With these weights, each row in which rounding matters has an error of at least 1 / sqrt(n).
  const double target = 0.3 / std::sqrt(static_cast<double>(x.partition().global_size()));
  RunState state{test.rhs_norm(), restart_margin * target, SolveOptions().max_iterations, false};
  for (SolveResult uncounted;; run_cycle(change, state, uncounted)) {
    update_residual(errors, change, state);
    if (state.measured <= std::max(target, measure(test.aligned_rounding(change))))
      return !(test.relative_size(change) <= most_aligned_change);
    state.note_residual(uncounted.iterations);
    if (state.failure) return true;
  }
}

/// Runs the recurrences from the true residual until theirs reaches the target, or until they fail.
void Iteration::run_cycle(const Vector& x, RunState& state, SolveResult& result) {
  // A residual of norm near one keeps the sums of squares in range, whatever the units of b.
  const double factor = normalising_factor(state.plain);
  const double unit = weights_ ? state.plain / state.measured : 1;
  if (weights_) {
    weighted_->set_unit(unit);
    multiply_entries(context_, method_->residual(), method_->residual(), *weights_, unit);
  }
  assign(context_, method_->residual(), method_->residual(), factor);
  const Vector& updated = weighted_ ? weighted_->correction() : x;
  const bool is_stable = take_steps(updated, factor, unit, state, result);
  if (is_stable) method_->finish(updated, 1 / factor);
  if (weighted_) weighted_->add_correction(x);
  if (!is_stable) use_method(Method::cg);
}

/// The method's residual is `factor` times `unit` times the measured one. False if the recurrences proved unstable.
bool Iteration::take_steps(const Vector& x, double factor, double unit, RunState& state, SolveResult& result) {
  using Status = KrylovMethod::Status;
  const double target = std::max(state.target, deepest_reduction * state.measured);
  method_->start();
  state.was_cut_short = false;
  while (!state.failure && !state.was_cut_short && result.iterations < state.most_iterations) {
    const KrylovMethod::Step step = method_->step(x, 1 / factor);
    if (step.status == Status::unstable) return false;
    if (step.status != Status::advanced) {
      state.failure = step.status == Status::breakdown ? StopReason::breakdown : StopReason::not_positive_definite;
      break;
    }
    const double estimate = step.residual_norm / factor / unit;
    result.history.push_back(step.residual_norm / factor / state.rhs_norm);
    ++result.iterations;
    if (options_.monitor && state.is_monitored) options_.monitor(result.iterations, result.history.back());
    if (estimate <= target) break;
    state.was_cut_short = step.ends_cycle;
    watch_progress(estimate, target, state);
  }
  return true;
}

/// Takes in the recurrence's residual, and sets `failure` if it diverges or falls too slowly.
void Iteration::watch_progress(double estimate, double target, RunState& state) const {
  state.trend.add(estimate);
  const bool lacks_symmetry = !traits_.is_symmetric() && needs_symmetry(method_name_);
  const bool diverges = estimate > divergent_growth * state.measured;
  if (lacks_symmetry && (diverges || state.trend.is_stuck_for(iteration_budget_without_symmetry))) {
    state.failure = StopReason::not_symmetric;
  } else if (diverges) {
    state.failure = StopReason::breakdown;
  } else if (state.trend.is_slow(target, attempt_.iteration_budget)) {
    state.is_slow = true;
    state.failure = StopReason::stagnated;
  } else if (state.rival && state.rival(state.trend.iterations(), state.trend.likely_remaining(target))) {
    state.is_slow = state.is_outrun = true;
    state.failure = StopReason::stagnated;
  }
}

}  // namespace kaon::detail
