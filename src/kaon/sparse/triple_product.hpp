#pragma once

#include "kaon/sparse/matrix.hpp"

namespace kaon {

/// Whether triple_product() takes the middle factor's entries as they are, or their magnitudes.
enum class MiddleFactor { values, magnitudes };

/// left * middle * right, such as multigrid's Galerkin product R A P, on the device. A GPU stores middle * right
/// on the way. The entries of a row of the result are in no order. Collective.
/// @throws Error unless each factor's columns are shared out like the next one's rows.
Matrix triple_product(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right,
                      MiddleFactor use = MiddleFactor::values);

}  // namespace kaon
