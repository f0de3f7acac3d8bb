#pragma once

#include "kaon/solve/automatic/attempt_queue.hpp"
#include "kaon/solve/automatic/direct_alternative.hpp"
#include "kaon/solve/convergence/balance.hpp"
#include "kaon/solve/hints.hpp"
#include "kaon/solve/krylov/iteration.hpp"
#include "kaon/sparse/partition/reordering.hpp"

namespace kaon::detail {

/// A matrix with the attempt of its strategy that is in use. It moves on when that one fails, and stays with the one
/// that succeeds. Every member is collective.
class PreparedSystem {
 public:
  /// `reordering`, if not null, made the matrix, and serves to name rows as the user knows them. `product`, if not
  /// null, takes the matrix's place in all but the preconditioner. They and `options` must outlive this object.
  PreparedSystem(Context& context, Matrix matrix, const MatrixTraits& traits, const SolveOptions& options,
                 MultigridHints hints, const Reordering* reordering, const LinearOperator* product);
  /// With no matrix, and so no preconditioner but the user's, or a LargeRowScaling if it `may_scale_rows`.
  PreparedSystem(Context& context, const LinearOperator& product, const MatrixTraits& traits,
                 const SolveOptions& options, bool may_scale_rows);

  /// False if the matrix differs in more than its values, or calls for another strategy. This object is then of no
  /// further use.
  bool try_new_values(const Matrix& matrix, const MatrixTraits& traits);

  SolveResult solve(const Vector& b, const Vector& x);

 private:
  bool is_reusable() const;
  bool has_same_strategy(const MatrixTraits& traits) const;
  const Attempt& current() const { return queue_.attempts()[current_]; }
  /// Prepares the attempt at a position of the queue, which is first given to the direct solve if that is quicker.
  bool prepare_or_go_direct(std::size_t position, const Matrix* matrix);
  /// Makes an attempt the current one, or returns false if its preconditioner cannot be set up. If `matrix` is null,
  /// the CSR form is recovered from the sliced copy.
  bool prepare(std::size_t index, const Matrix* matrix);
  void set_up_preconditioner(const Attempt& attempt, const Matrix* matrix);
  DirectOptions direct_options() const;
  void pass_over(std::size_t index, const Unsuitable& failure);
  void start_iteration();
  MagnitudeProduct sampled_magnitudes() const;
  void measure(const Matrix& matrix);
  /// Without a matrix, the product may change from one solve to the next.
  void follow_product();
  ConvergenceTest make_test(const Vector& b, double rhs_norm) const;
  /// The unit vector of equal entries, if the matrix is symmetric and annihilates it.
  std::optional<Vector> null_vector() const;
  AttemptOutcome run_attempt(const Vector& b, const Vector& x, ConvergenceTest& test, SolveResult& result,
                             const Rival& rival = {});
  Rival rival_at(std::size_t position);
  void plan_after(const AttemptOutcome& outcome, std::size_t position, const Vector& b);
  std::optional<AttemptOutcome> try_attempts_in_turn(const Vector& b, const Vector& x, ConvergenceTest& test,
                                                     SolveResult& result);
  void note_failure(const AttemptOutcome& outcome, const SolveResult& result);
  void report_failed_setup(SolveResult& result) const;
  /// Recomputes the residual of x, notes it in the result, and tests it.
  Verdict judge(const Vector& b, const Vector& x, ConvergenceTest& test, SolveResult& result) const;
  /// Without its inner solvers, which the preconditioner adds.
  SolveOptions solver_in_use() const;
  void find_solution(const Vector& b, const Vector& x, double rhs_norm, SolveResult& result);

  Context& context_;
  const SolveOptions& options_;
  const Reordering* reordering_ = nullptr;
  MatrixTraits traits_;
  MultigridHints hints_;
  std::optional<SlicedMatrix> matrix_;
  const LinearOperator& product_;
  std::uint64_t fingerprint_ = 0;
  Magnitudes magnitudes_;
  std::optional<Balance> balance_;
  AttemptQueue queue_;
  /// It is given once, with the first attempt that is used.
  std::string rationale_;
  /// The index of the attempt in use.
  std::size_t current_ = 0;
  DirectAlternative direct_{context_, traits_};
  std::unique_ptr<ApproximateInverse> preconditioner_;
  std::optional<Iteration> iteration_;
  /// Of the first preconditioner that could not be set up.
  std::optional<Unsuitable> setup_failure_;
  /// A recovered matrix lacks the original's stored zeros, so its preconditioner has another pattern.
  bool uses_recovered_matrix_ = false;
  bool may_scale_rows_ = false;
  std::vector<std::string> notes_;
};

}  // namespace kaon::detail
