#pragma once

#include <memory>

#include "kaon/solve/approximate_inverse.hpp"

namespace kaon {

struct IncompleteOptions {
  /// The level of fill; 0 keeps the matrix's pattern.
  int fill = 0;
  /// How many layers of other ranks' rows each rank's block takes in.
  int overlap = 0;
  /// Incomplete Cholesky, as L D L^T: the matrix is symmetric, every pivot must have its diagonal entry's sign, and
  /// overlapping blocks are combined symmetrically.
  bool definite = false;
  /// Otherwise a row of zeros makes the matrix Unsuitable.
  bool skips_empty_rows = false;
};

/// Incomplete factors of each rank's block. Where a pivot fails or the factors are unstable, they are those of the
/// matrix with a larger diagonal, and describe() says so. Collective.
std::unique_ptr<ApproximateInverse> make_incomplete_factors(Context& context, const Matrix& matrix,
                                                            const IncompleteOptions& options = {});

}  // namespace kaon
