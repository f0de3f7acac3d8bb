#pragma once

#include "kaon/solve/amg/aggregation.hpp"

namespace kaon::detail::amg {

/// Where a rank's aggregates lie among the coarse level's rows.
struct CoarseNumbers {
  Partition partition;
  GlobalIndex first_address = 0;
  /// They are this rank's first rows there. Otherwise it has handed them to another.
  bool are_own = true;
};

/// The matrix that gives each row its aggregate's value, after one Jacobi step on the strong couplings with this
/// damping. A row keeps only its largest few weights, and their sum. Collective.
Matrix make_prolongator(Context& context, const Matrix& matrix, const Strength& strength, const Aggregates& aggregates,
                        const CoarseNumbers& coarse, double damping);

}  // namespace kaon::detail::amg
