#pragma once

#include <memory>

#include "kaon/solve/block/derived_matrix.hpp"

namespace kaon::detail {

/// For a sparse matrix S with a border of a few dense rows and columns, such as those of a Lagrange multiplier that
/// fixes a mean. With M the preconditioner that `make` sets up for S, this is the exact inverse of [M^-1, B; C, D], by
/// block elimination. S may be singular, and `sign` is that of its diagonal. Collective.
std::unique_ptr<ApproximateInverse> make_bordered(Context& context, const Matrix& matrix, double sign,
                                                  const MakePreconditioner& make);

}  // namespace kaon::detail
