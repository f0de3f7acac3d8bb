#pragma once

// Which aggregate a free row joins. Each rule is told the row's strong couplings, with the root of the aggregate that
// the neighbour is in, and then names a root, or no_aggregate if it was told none.

#include <type_traits>

#include "kaon/solve/amg/aggregation.hpp"

namespace kaon::detail::amg {

/// Chooses the aggregate with the strongest single coupling. The first wins a tie, so that roots in a regular order
/// get aggregates of one shape.
struct StrongestCoupling {
  LocalIndex root = no_aggregate;
  double strongest = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(LocalIndex candidate, double coupling) {
    if (coupling <= strongest * (1 + tie_margin)) return;
    root = candidate;
    strongest = coupling;
  }
  KOKKOS_FORCEINLINE_FUNCTION LocalIndex chosen() const { return root; }
};

/// Chooses the aggregate whose couplings add up to the most, which rounds off the ragged aggregates of random roots.
/// Only the lowest roots are candidates, so the choice fits in registers and is the same in any order of the entries.
struct LargestSum {
  static constexpr int most_candidates = 8;
  /// In ascending order. A place whose sum is zero is free.
  LocalIndex roots[most_candidates] = {};
  double sums[most_candidates] = {};

  KOKKOS_FORCEINLINE_FUNCTION void add(LocalIndex candidate, double coupling) {
    KAON_GPU_UNROLL(8)
    for (int place = 0; place < most_candidates; ++place) {
      const LocalIndex root = roots[place];
      const double sum = sums[place];
      if (sum != 0 && root < candidate) continue;
      const bool displaces = sum != 0 && root != candidate;
      roots[place] = candidate;
      sums[place] = displaces ? coupling : sum + coupling;
      if (!displaces) return;
      candidate = root;
      coupling = sum;
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION LocalIndex chosen() const {
    StrongestCoupling best;
    KAON_GPU_UNROLL(8)
    for (int place = 0; place < most_candidates; ++place) best.add(roots[place], sums[place]);
    return best.chosen();
  }
};

using AggregateChoice = std::conditional_t<on_gpu, LargestSum, StrongestCoupling>;

}  // namespace kaon::detail::amg
