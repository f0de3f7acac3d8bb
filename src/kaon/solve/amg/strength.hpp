#pragma once

#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon::detail::amg {

/// Couplings that differ by less than this share count as equal, so that rounding does not shape the aggregates.
inline constexpr double tie_margin = 1e-9;

/// Which couplings matter to each row: those of the sign opposite to the diagonal's that are comparable to its
/// largest. The relation has a direction: a cell of low conductivity depends on a neighbour of high conductivity, but
/// not the other way round.
struct Strength {
  /// Keeps what `rows` points to.
  LocalRows storage;
  RowPointers rows;
  LocalIndex owned = 0;
  /// The row's least strong coupling, with the sign of an entry that is strong; zero if it has none, or if the
  /// diagonal dominates it so that smoothing alone is enough.
  DeviceView<double> thresholds;
  /// The largest of their magnitudes on this rank.
  double highest = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool is_isolated(LocalIndex row) const { return thresholds(row) == 0; }

  KOKKOS_FORCEINLINE_FUNCTION static bool passes(double value, double threshold) {
    return threshold < 0 ? value <= threshold : value >= threshold;
  }

  /// Calls visit(neighbour, magnitude) for this rank's rows on which a row that is not isolated depends strongly.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_influence(LocalIndex row, const Visit& visit) const {
    const double threshold = thresholds(row);
    rows.for_each_entry(row, [&](LocalIndex column, double value) KAON_INLINE_LAMBDA {
      if (column < owned && passes(value, threshold)) visit(column, fabs(value));
    });
  }

  /// Calls visit(neighbour) for this rank's rows that would depend strongly on `row` if the matrix were symmetric.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_dependent(LocalIndex row, const Visit& visit) const {
    rows.for_each_entry(row, [&](LocalIndex column, double value) KAON_INLINE_LAMBDA {
      if (column < owned && !is_isolated(column) && passes(value, thresholds(column))) visit(column);
    });
  }

  static constexpr int strength_classes = 32;
  /// 0 for the most strongly coupled rows, and one more for each factor of four below them.
  KOKKOS_FORCEINLINE_FUNCTION int strength_class(LocalIndex row) const {
    int exponent = 0;
    frexp(highest / thresholds(row) * 0.99, &exponent);
    return exponent < 1 ? 0 : exponent > 2 * strength_classes ? strength_classes - 1 : (exponent - 1) / 2;
  }
};

Strength measure_strength(Context& context, const Matrix& matrix, bool is_finest);

/// Each row with the entries of its column too, as far as this rank has them, so that aggregates grow downstream as
/// well as upstream.
Matrix with_mirrored_entries(Context& context, const Matrix& matrix, const Matrix& transposed);

}  // namespace kaon::detail::amg
