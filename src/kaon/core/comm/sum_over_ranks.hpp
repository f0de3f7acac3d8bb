#pragma once

#include "kaon/core/launch.hpp"

namespace kaon::detail {

/// sum_each() over the items of all ranks, with one reduction for the N sums. Collective.
template <int N, class Body>
Sums<N> sum_over_ranks(Context& context, const Kernel& kernel, LocalIndex items, const Body& body) {
  Sums<N> sums = sum_each<N>(context, kernel, items, body);
  context.communicator().reduce_in_place(std::span<double>(sums.value), MPI_SUM);
  return sums;
}

}  // namespace kaon::detail
