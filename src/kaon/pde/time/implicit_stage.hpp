#pragma once

// One stage of an implicit method: shift M (u - base) + F(u) = known, solved by Newton's method with a Jacobian that is
// kept for as long as it serves. Multigrid is set up once, for the longest step, where M matters least. Other shifts
// and Jacobians keep its aggregates and transfers.

#include "kaon/pde/time/transient.hpp"
#include "kaon/solve/solver.hpp"

namespace kaon::detail {

/// Every member is collective. Vectors are zero at fixed unknowns, apart from states.
class ImplicitStage {
 public:
  /// Counts iterations and set-ups in `result`. All arguments must outlive this.
  ImplicitStage(Context& context, TransientSystem& system, const TimeOptions& options, double least_shift,
                TimeResult& result);

  /// From the guess in the system's solution. `known` may be null. False if no solution was found.
  bool solve(double time, double shift, const Vector& base, const Vector* known);

  /// shift M (u - base), at the last stage's solution.
  const Vector& inertia() const { return inertia_; }

  /// (M + J / shift)^-1 b, roughly, with the last stage's matrix. The next call overwrites it.
  const Vector& damped(const Vector& b);

  /// Takes the Jacobian at the system's solution for damp(), since Newton's method may have made do with an old one.
  void linearise();
  /// Replaces x by (M + J / shift)^-1 M x, with an error that is a small share of the change.
  void damp(const Vector& x);

 private:
  /// Equal steps differ by rounding.
  bool has_shift(double shift) const { return std::abs(shift - shift_) <= 1e-9 * shift; }
  void find_inertia(double shift, const Vector& base);
  /// Returns its norm.
  double find_residual(const Vector* known);
  /// These two are false if the Jacobian is not finite.
  bool renew_jacobian();
  bool renew_matrix(double shift);
  bool find_update(const Vector& b, double tolerance);

  Context& context_;
  TransientSystem& system_;
  const TimeOptions& options_;
  TimeResult& result_;
  /// Without the rows and columns of fixed unknowns.
  Matrix free_mass_;
  std::optional<Matrix> jacobian_;
  std::optional<Solver> solver_;
  SolveOptions linear_;
  double least_shift_;
  /// That of the solver's matrix, or zero if that must be renewed.
  double shift_ = 0;
  Vector change_;
  Vector inertia_;
  Vector residual_;
  Vector update_;
};

}  // namespace kaon::detail
