#pragma once

#include "kaon/solve/amg/strength.hpp"

namespace kaon::detail::amg {

inline constexpr LocalIndex no_aggregate = -1;

/// Groups of a rank's rows. Each has a root, from which every member is reached over at most a few couplings that are
/// strong for the member, so no group joins two stiff regions through a soft one.
struct Aggregates {
  /// Isolated rows are in none.
  DeviceView<LocalIndex> of_row;
  LocalIndex count = 0;
};

/// With `may_spread`, they are made larger where that saves more work than it adds in iterations.
Aggregates aggregate(Context& context, const Strength& strength, bool may_spread);

/// Sets roots(row) to 1 for a set of rows that are over two strong couplings apart, and to 0 for the others. Rows with
/// larger couplings are chosen first.
void choose_roots(Context& context, const Strength& strength, bool may_spread, const DeviceView<std::uint8_t>& roots);

}  // namespace kaon::detail::amg
