#pragma once

#include <optional>

#include "kaon/sparse/matrix.hpp"

namespace kaon {

/// A diagonal preconditioner as kernels see it, to be fused into their loops.
struct DiagonalScaling {
  /// Null for the identity.
  const double* factors = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(LocalIndex row, double value) const {
    return factors != nullptr ? factors[row] * value : value;
  }
  double bytes(LocalIndex rows) const { return factors != nullptr ? 8.0 * rows : 0; }
};

class Jacobi {
 public:
  struct DiagonalEntry {
    GlobalIndex row = 0;
    double value = 0;
  };

  /// Collective.
  Jacobi(Context& context, const Matrix& matrix);

  DiagonalScaling scaling() const { return {inverse_diagonal_.data()}; }

  /// The first diagonal entry that is not positive. With one, the preconditioner is not positive definite.
  const std::optional<DiagonalEntry>& first_nonpositive() const { return first_nonpositive_; }

 private:
  Vector inverse_diagonal_;
  std::optional<DiagonalEntry> first_nonpositive_;
};

}  // namespace kaon
