// Strength of connection. With a positive diagonal, row i depends strongly on column j if
//
//   -a_ij >= max(0.25 n, min(c p, 0.55 n)),   n = max_k (-a_ik),   p = max_k a_ik,   k != i,
//
// and with a negative one the signs are reversed. The second term is for stretched bilinear elements. Their couplings
// across a cell's diagonal, up to n / 2, only cancel the positive ones along its weak direction. On the finest level
// c = 1. Below it c = 1.5, because where the aggregates of neighbouring lines are staggered, such a coupling can
// exceed every positive one. A row whose diagonal is over four times the sum of its other entries depends on none.
//
// Source: the classical measure; see the option `strength` of PyAMG's smoothed_aggregation_solver.

#include "kaon/solve/amg/strength.hpp"

#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail::amg {

Strength measure_strength(Context& context, const Matrix& matrix, bool is_finest) {
  constexpr double strong_fraction = 0.25, surely_strong_fraction = 0.55;
  constexpr double dominance = 4 * (1 + tie_margin);
  const double cancelling = is_finest ? 1 : 1.5;
  const RowPointers rows = matrix.local();
  const auto thresholds = allocate<DeviceView<double>>("kaon::amg::thresholds", matrix.local_rows());
  const double highest = reduce_each<Kokkos::Max<double>>(
      context, {"kaon::amg::strength", 12.0 * matrix.local_entries()}, matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row, double& most) {
        double diagonal = 0, others = 0, lowest = 0, largest = 0;
        rows.for_each_entry(row, [&](LocalIndex column, double value) {
          const double coupling = column == row ? 0 : value;
          diagonal += value - coupling;
          others += fabs(coupling);
          lowest = coupling < lowest ? coupling : lowest;
          largest = coupling > largest ? coupling : largest;
        });
        const double opposed = diagonal < 0 ? largest : -lowest, aligned = diagonal < 0 ? -lowest : largest;
        const double least_strong =
            fmax(strong_fraction * opposed, fmin(cancelling * aligned, surely_strong_fraction * opposed));
        const double threshold = fabs(diagonal) > dominance * others ? 0 : (1 - tie_margin) * least_strong;
        thresholds(row) = diagonal < 0 ? threshold : -threshold;
        most = threshold > most ? threshold : most;
      });
  return {matrix.local(), rows, matrix.local_rows(), thresholds, highest};
}

Matrix with_mirrored_entries(Context& context, const Matrix& matrix, const Matrix& transposed) {
  const Kernel kernel{"kaon::amg::mirror", 24.0 * matrix.local_entries()};
  const RowPointers own = matrix.local();
  const RowPointers mirrored = transposed.local();
  const LocalIndex rows = matrix.local_rows();
  const LocalRows both = allocate_rows(
      context, {kernel.label}, rows, KOKKOS_LAMBDA(LocalIndex row) {
        return own.offsets[row + 1] - own.offsets[row] + mirrored.offsets[row + 1] - mirrored.offsets[row];
      });
  for_each(
      context, kernel, rows, KOKKOS_LAMBDA(LocalIndex row) {
        LocalIndex place = both.offsets(row);
        for (LocalIndex entry = own.offsets[row]; entry < own.offsets[row + 1]; ++entry, ++place) {
          both.columns(place) = own.columns[entry];
          both.values(place) = own.values[entry];
        }
        for (LocalIndex entry = mirrored.offsets[row]; entry < mirrored.offsets[row + 1]; ++entry, ++place) {
          const bool is_local = mirrored.columns[entry] < rows;
          both.columns(place) = is_local ? mirrored.columns[entry] : row;
          both.values(place) = is_local ? mirrored.values[entry] : 0;
        }
      });
  return {context, matrix.row_partition(), matrix.column_partition(), both, matrix.numbering()};
}

}  // namespace kaon::detail::amg
