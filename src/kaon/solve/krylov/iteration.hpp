#pragma once

#include "kaon/solve/automatic/attempt.hpp"
#include "kaon/solve/convergence/convergence.hpp"
#include "kaon/solve/krylov/krylov.hpp"
#include "kaon/solve/krylov/weighted_system.hpp"

namespace kaon::detail {

/// How a run of one attempt ended.
struct AttemptOutcome {
  StopReason reason = StopReason::converged;
  /// The attempt would have exceeded its budget of iterations. Then `rate` is by how many factors of e an iteration
  /// lately cut the residual.
  bool is_slow = false;
  double rate = 0;
  /// It was left because its rival is quicker.
  bool is_outrun = false;
  /// The residual is as small as the rounding of A x allows.
  bool is_at_rounding_floor = false;
  /// x is better than the guess that the attempt started from.
  bool has_improved = false;
  /// The plain residual passes, but not that of the rows with small numbers.
  bool fails_only_scaled = false;
};

/// Says whether another method should take over, after `done` iterations that are likely to need `remaining` more.
using Rival = std::function<bool(double done, double remaining)>;

/// Drives one Krylov method, and believes only the recomputed residual. Every member is collective.
class Iteration {
 public:
  /// The references must outlive it. `row_scales` may be null; if not, they weigh the residual of GMRES and BiCGStab.
  Iteration(Context& context, const LinearOperator& matrix, const MatrixTraits& traits, const SolveOptions& options,
            const Attempt& attempt, ApproximateInverse& preconditioner, const Vector* row_scales);

  /// Goes on from x and from what `result` has counted so far. `rival` may be empty.
  AttemptOutcome run(const Vector& b, const Vector& x, ConvergenceTest& test, SolveResult& result, const Rival& rival);

  /// After a run that ended at the rounding floor: solves A e = b - A x roughly, and returns the relative size of e,
  /// or infinity if that fails. `null_vector` may be null; if not, it has norm one and A annihilates it.
  double estimate_error(const Vector& b, const Vector& x, const ConvergenceTest& test, const Vector* null_vector);
  /// After such a run too: whether x has grown along another null vector until its rounding errors hide b.
  bool has_blown_up(const Vector& x, const ConvergenceTest& test, const Vector* null_vector);

 private:
  struct RunState;

  void use_method(Method method);
  void use_weights(std::optional<Vector> weights);
  /// In the weights' norm, if there are any.
  double measure(const Vector& r) const;
  /// Leaves b - A x where the method expects it, and returns its 2-norm.
  double compute_residual(const Vector& b, const Vector& x);
  void update_residual(const Vector& b, const Vector& x, RunState& state);
  void set_next_target(const Verdict& verdict, const ConvergenceTest& test, const Vector& b, const Vector& x,
                       RunState& state);
  void run_cycle(const Vector& x, RunState& state, SolveResult& result);
  bool take_steps(const Vector& x, double factor, double unit, RunState& state, SolveResult& result);
  void watch_progress(double estimate, double target, RunState& state) const;

  Context& context_;
  const LinearOperator& matrix_;
  const MatrixTraits& traits_;
  const SolveOptions& options_;
  const Attempt& attempt_;
  ApproximateInverse& preconditioner_;
  std::optional<Vector> starting_weights_;
  std::optional<Vector> weights_;
  bool has_renewed_weights_ = false;
  std::optional<WeightedSystem> weighted_;
  Method method_name_;
  std::unique_ptr<KrylovMethod> method_;
};

}  // namespace kaon::detail
