#pragma once

// How many unknowns a node has, and in which order the rows list them. All of it is collective.

#include "kaon/solve/automatic/matrix_traits.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon::detail {

/// Sets `block_size` and `components_in_turn` in traits whose `diagonal_sign` is known.
void detect_blocks(Context& context, const Matrix& matrix, MatrixTraits& traits);

/// Whether the matrix shows that it lists each of this many components for all nodes in turn.
bool lists_components_in_turn(Context& context, const Matrix& matrix, int components);

}  // namespace kaon::detail
