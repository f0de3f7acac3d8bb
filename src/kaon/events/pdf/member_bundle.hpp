#pragma once

// Many members of a PDF set at one point. If they have the same knots, they have the same sixteen weights in the
// interpolation, and a table with the member as its fastest index turns that into sums of vectors.

#include <algorithm>
#include <span>

#include "kaon/events/pdf/parton_tables.hpp"

namespace kaon::detail::events {

inline constexpr int most_bundled = 32;

inline bool can_be_bundled(const PdfSet& first, const PdfSet& second) {
  const auto is_alike = [](const PdfSubgrid& one, const PdfSubgrid& other) {
    return one.xs == other.xs && one.scales == other.scales;
  };
  return first.knots == second.knots && std::ranges::equal(first.subgrids, second.subgrids, is_alike) &&
         first.least_value == second.least_value;
}

/// The members' values, as [place in PdfSet::values][member].
inline std::vector<double> bundled_values(std::span<const PdfSet* const> members) {
  std::vector<double> values;
  values.reserve(members.size() * members[0]->values.size());
  for (std::size_t place = 0; place < members[0]->values.size(); ++place) {
    for (const PdfSet* member : members) values.push_back(member->values[place]);
  }
  return values;
}

/// Sets x f of one parton for `count` members, whose knots are those of `table`. False if the point is off the grid.
KOKKOS_INLINE_FUNCTION bool interpolate_bundle(const PdfTable& table, const double* values, int count, double log_x,
                                               double log_q2, int parton, double* densities) {
  const PdfSubgrid& grid = table.subgrid_at(log_q2);
  const double *xs = table.knots + grid.first_x, *scales = table.knots + grid.first_scale;
  if (log_x < xs[0] || log_x > xs[grid.xs - 1] || log_q2 < scales[0] || log_q2 > scales[grid.scales - 1]) return false;
  const KnotWeights in_x(xs, grid.xs, log_x, grid.scales == 2), in_scale(scales, grid.scales, log_q2, grid.scales == 2);
  for (int member = 0; member < count; ++member) densities[member] = 0;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      const std::ptrdiff_t place =
          grid.first_value + (in_x.index[row] * grid.scales + in_scale.index[column]) * parton_count + parton;
      const double weight = in_x.weight[row] * in_scale.weight[column];
      for (int member = 0; member < count; ++member) densities[member] += weight * values[place * count + member];
    }
  }
  for (int member = 0; member < count; ++member) densities[member] = larger(densities[member], table.least_value);
  return true;
}

}  // namespace kaon::detail::events
