#pragma once

#include <memory>

#include "kaon/solve/jacobi.hpp"
#include "kaon/sparse/sliced_matrix.hpp"

namespace kaon {

/// The recurrences of one Krylov method. When to stop, and whether to believe them, is for the Solver to decide.
class KrylovMethod {
 public:
  /// `unstable` means that rounding errors defeat these recurrences, and plain CG should take over.
  enum class Status { advanced, not_positive_definite, breakdown, unstable };
  struct Step {
    Status status = Status::advanced;
    double residual_norm = 0;
  };

  virtual ~KrylovMethod() = default;

  /// Where start() expects the residual.
  virtual const Vector& residual() const = 0;
  /// A vector with ghosts that is free to use until start().
  virtual const Vector& spare_operand() const = 0;

  virtual void start() = 0;
  /// Adds `scale` times one iteration's correction to x, unless it fails. The residual is in units of `scale`.
  virtual Step step(const Vector& x, double scale) = 0;
};

/// Three kernels and two reductions an iteration.
std::unique_ptr<KrylovMethod> make_cg(Context& context, const SlicedMatrix& matrix, DiagonalScaling preconditioner);

/// Ghysels and Vanroose's variant: one reduction an iteration, which travels during the product.
std::unique_ptr<KrylovMethod> make_pipelined_cg(Context& context, const SlicedMatrix& matrix,
                                                DiagonalScaling preconditioner);

}  // namespace kaon
