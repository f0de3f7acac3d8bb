#pragma once

// Multigrid for systems. Nodes are aggregated and weighted as the rows of a scalar problem would be. Each weight then
// carries all the near-null vectors, so the coarse space holds them exactly however the weights were truncated.

#include "kaon/solve/hints.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon::detail::amg {

struct NearNullSpace {
  int block_size = 1;
  /// 0 for a scalar problem, whose one vector is constant.
  int modes = 0;
  /// For each local row, its entry in each vector.
  DeviceView<double> values;
};

/// Every rank must own whole nodes. Collective, like the next.
NearNullSpace near_null_space(Context& context, const Matrix& matrix, const MultigridHints& hints);

/// Expands each weight between nodes to a block that carries the near-null vectors. Replaces `space` by the coarse
/// level's.
Matrix block_prolongator(Context& context, const Matrix& weights, const Partition& rows, NearNullSpace& space);

}  // namespace kaon::detail::amg
