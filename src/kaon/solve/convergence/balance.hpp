#pragma once

// Undoes a bad scaling of an unsymmetric matrix. Pivot tests, strength of connection and the norm that GMRES minimises
// all compare numbers from different rows and columns. All of it is collective.

#include <memory>
#include <optional>

#include "kaon/solve/block/derived_matrix.hpp"
#include "kaon/solve/convergence/magnitudes.hpp"

namespace kaon::detail {

/// The diagonals of R and C, for which the rows and the columns of R A C are all of about one size.
struct Balance {
  Vector rows;
  Vector columns;
};

/// Nothing for a matrix that is symmetric, or even enough as it is.
std::optional<Balance> balance_if_uneven(Context& context, const Matrix& matrix, const MatrixTraits& traits,
                                         const ScaleSpread& scale_spread);

/// C M R, where M is what `make` sets up for R A C.
std::unique_ptr<ApproximateInverse> make_balanced(Context& context, const Matrix& matrix, const Balance& balance,
                                                  const MakePreconditioner& make);

}  // namespace kaon::detail
