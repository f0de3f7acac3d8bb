#pragma once

#include "kaon/solve/krylov.hpp"
#include "kaon/solve/strategy.hpp"

namespace kaon {

struct Outcome {
  StopReason reason = StopReason::converged;
  /// The attempt ran out of patience. Then `rate` is by how many factors of e an iteration lately cut the residual.
  bool is_slow = false;
  double rate = 0;
  /// The residual is as small as the rounding of A x allows.
  bool is_at_rounding_floor = false;
  bool has_improved = false;
};

/// Drives one Krylov method, and believes only the recomputed residual. Every member is collective.
class Iteration {
 public:
  /// The references must outlive it.
  Iteration(Context& context, const LinearOperator& matrix, const MatrixTraits& traits, const SolveOptions& options,
            const Attempt& attempt, ApproximateInverse& preconditioner);

  /// Goes on from x and from what `result` has counted so far.
  Outcome run(const Vector& b, const Vector& x, double rhs_norm, SolveResult& result);

 private:
  class Progress;

  void use_method(Method method);
  std::optional<StopReason> run_cycle(const Vector& x, double residual_norm, double rhs_norm, double target,
                                      Progress& progress, SolveResult& result);

  Context& context_;
  const LinearOperator& matrix_;
  const MatrixTraits& traits_;
  const SolveOptions& options_;
  const Attempt& attempt_;
  ApproximateInverse& preconditioner_;
  Method method_name_ = Method::cg;
  std::unique_ptr<KrylovMethod> method_;
  /// Whether the last cycle stopped short of its target, as GMRES's do.
  bool was_cut_short_ = false;
};

/// The sign that a definite preconditioner takes. CG that the user asked for insists on a positive definite matrix.
int definite_sign(const MatrixTraits& traits, const SolveOptions& options);

}  // namespace kaon
