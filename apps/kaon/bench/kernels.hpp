#pragma once

// The kernels that `kaon bench` times. Each makes its data, times itself and checks its result, all collectively.

#include <functional>

#include "kaon/sparse/vector.hpp"

namespace kaon::detail::cli::bench {

inline constexpr const char* data_label = "kaon::bench::data";

struct Measurement {
  double seconds = 0;
  /// On this rank: the least memory traffic that the kernel needs, and the number of items that it works on.
  double bytes = 0;
  double items = 0;
  bool is_correct = false;
};

struct Bench {
  /// The fastest of several runs.
  double time(const std::function<void()>& run) const;

  /// A rank's entries for a kernel that holds `share` times the usual data: `entries / share`, but at least 64.
  LocalIndex entries_over(int share) const { return std::max(64, entries / share); }
  Partition partition(int share = 1) const {
    return Partition::even(context.communicator(), GlobalIndex{entries_over(share)} * context.communicator().size());
  }
  /// The side of a cube that has entries_over(share) points for each rank, but at least `least`.
  int side(int share, int least) const;

  /// Whether x is y, to within `tolerance` of y's norm.
  bool agree(const Vector& x, const Vector& y, double tolerance = 1e-12) const;

  Context& context;
  /// A rank's doubles in one array; two such arrays are several times the cache.
  LocalIndex entries;
};

/// Sets x to numbers between -1 and 1.
void fill_with_noise(Context& context, const Vector& x, GlobalIndex seed);

Measurement triad(const Bench& bench);
Measurement axpy(const Bench& bench);
Measurement dot_product(const Bench& bench);
Measurement atomic_dot_product(const Bench& bench);
Measurement minmax(const Bench& bench);
Measurement maxpy(const Bench& bench);
Measurement sort(const Bench& bench);
Measurement gather(const Bench& bench);
Measurement scatter_add(const Bench& bench);
Measurement halo(const Bench& bench);

Measurement empty_launch(const Bench& bench);
Measurement round_trip(const Bench& bench);
Measurement host_copy(const Bench& bench);
Measurement one_message(const Bench& bench);
Measurement many_messages(const Bench& bench);
Measurement long_message(const Bench& bench);
Measurement reduction(const Bench& bench);

Measurement spmv(const Bench& bench);
Measurement trisolve(const Bench& bench);
Measurement ptap(const Bench& bench);

Measurement fd_residual(const Bench& bench);
Measurement fd_jacobian(const Bench& bench);
Measurement ngs(const Bench& bench);
Measurement fem_residual(const Bench& bench);
Measurement fem_jacobian(const Bench& bench);
Measurement fem_assembly(const Bench& bench);
Measurement dg_rhs(const Bench& bench);

}  // namespace kaon::detail::cli::bench
