#pragma once

// The operator need not be the matrix that Kaon has read, and may have no entries, so these learn about it from its
// products with vectors. They are collective, and need a square operator.

#include <cstdint>
#include <utility>

#include "kaon/bindings/petsc/petsc_calls.hpp"

namespace kaon::detail::petsc {

/// Local rows that have only a diagonal entry, each with that entry.
using DiagonalRows = std::vector<std::pair<std::int32_t, double>>;

/// Those of the candidates that have only a diagonal entry in this matrix too, with its values.
DiagonalRows confirmed_in(Mat matrix, const DiagonalRows& candidates);

/// 1 or -1 for each of this rank's columns. Each `draw` has others.
std::vector<double> random_signs(Mat matrix, unsigned draw);

/// This rank's part of A s for such signs s. Most entries are as large as their row.
std::vector<double> product_with_signs(Mat matrix, unsigned draw);

/// Makes x solve these rows of A x = b, and returns whether that changed it.
bool satisfy(const DiagonalRows& rows, Vec b, Vec x);

}  // namespace kaon::detail::petsc
