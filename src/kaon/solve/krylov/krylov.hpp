#pragma once

#include <memory>

#include "kaon/solve/krylov/jacobi.hpp"
#include "kaon/sparse/formats/sliced_matrix.hpp"

namespace kaon::detail {

/// The recurrences of one Krylov method. When to stop, and whether to believe them, is for Iteration to decide.
class KrylovMethod {
 public:
  /// `unstable` means that rounding errors defeat these recurrences, and plain CG should take over.
  enum class Status { advanced, not_positive_definite, breakdown, unstable };
  struct Step {
    Status status = Status::advanced;
    double residual_norm = 0;
    /// The method has no room, or no direction, for another step, and must start again from the true residual.
    bool ends_cycle = false;
  };

  virtual ~KrylovMethod() = default;

  /// Where start() expects the residual.
  virtual const Vector& residual() const = 0;
  /// A vector with ghosts that is free to use until start().
  virtual const Vector& spare_operand() const = 0;

  virtual void start() = 0;
  /// Adds `scale` times one iteration's correction to x, unless it fails. The residual is in units of `scale`.
  virtual Step step(const Vector& x, double scale) = 0;
  /// Adds the corrections that step() has held back. Call it before x is read.
  virtual void finish(const Vector& /*x*/, double /*scale*/) {}
};

/// Three kernels and two reductions an iteration.
std::unique_ptr<KrylovMethod> make_cg(Context& context, const LinearOperator& matrix, DiagonalScaling preconditioner);

/// Ghysels and Vanroose's variant: one reduction an iteration, which travels during the product.
std::unique_ptr<KrylovMethod> make_pipelined_cg(Context& context, const LinearOperator& matrix,
                                                DiagonalScaling preconditioner);
/// `preconditioner` must be linear to within double precision.
std::unique_ptr<KrylovMethod> make_pipelined_cg(Context& context, const LinearOperator& matrix,
                                                ApproximateInverse& preconditioner);

/// CG that keeps each direction conjugate to the last explicitly, so the preconditioner may vary a little. `sign` is
/// -1 for a negative definite matrix and preconditioner.
std::unique_ptr<KrylovMethod> make_flexible_cg(Context& context, const LinearOperator& matrix,
                                               ApproximateInverse& preconditioner, int sign);

/// Preconditioned on the right. If `flexible`, the preconditioner may vary, at the price of a second basis.
std::unique_ptr<KrylovMethod> make_gmres(Context& context, const LinearOperator& matrix,
                                         ApproximateInverse& preconditioner, int restart, bool flexible);

/// Preconditioned on the right. An iteration has two products.
std::unique_ptr<KrylovMethod> make_bicgstab(Context& context, const LinearOperator& matrix,
                                            ApproximateInverse& preconditioner);

/// For a symmetric matrix that need not be definite. `sign` times the preconditioner must be positive definite.
std::unique_ptr<KrylovMethod> make_minres(Context& context, const LinearOperator& matrix,
                                          ApproximateInverse& preconditioner, int sign);

}  // namespace kaon::detail
