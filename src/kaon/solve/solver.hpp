#pragma once

#include <memory>
#include <optional>

#include "kaon/solve/krylov.hpp"
#include "kaon/solve/options.hpp"

namespace kaon {

/// Solves A x = b for any number of right-hand sides on one set-up. It keeps its own copy of the matrix, so the
/// caller may let go of theirs. Every member is collective.
class Solver {
 public:
  Solver(Context& context, const Matrix& matrix, SolveOptions options = {});
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// Starts from the x given. A failure to converge is reported in the result, not thrown.
  SolveResult solve(const Vector& b, const Vector& x);

 private:
  void use_method(Method method);
  double true_residual_norm(const Vector& b, const Vector& x);
  std::optional<StopReason> iterate(const Vector& x, double residual_norm, double rhs_norm, double target,
                                    SolveResult& result);
  std::string explain(const SolveResult& result) const;

  Context& context_;
  SolveOptions options_;
  bool symmetric_;
  SlicedMatrix matrix_;
  std::optional<Jacobi> jacobi_;
  std::unique_ptr<KrylovMethod> method_;
};

/// Refuses a matrix that is not square, naming it as `name`.
void require_square(const Matrix& matrix, std::string_view name);

}  // namespace kaon
