#include "kaon/solve/amg/strength.hpp"
#include "kaon/solve/amg/tune.hpp"

namespace kaon::amg {

Strength measure_strength(Context& context, const Matrix& matrix) {
  const double strong_fraction = tune("THETA", 0.25);
  const double dominance = tune("DOM", 4);
  const RowPointers rows = matrix.local();
  const auto thresholds = allocate<DeviceView<double>>("kaon::amg::thresholds", matrix.local_rows());
  const double highest = reduce_each<Kokkos::Max<double>>(
      context, {"kaon::amg::strength", 12.0 * matrix.local_entries()}, matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row, double& most) {
        double diagonal = 0, others = 0, lowest = 0, largest = 0;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          const double coupling = rows.columns[entry] == row ? 0 : rows.values[entry];
          diagonal += rows.values[entry] - coupling;
          others += fabs(coupling);
          lowest = coupling < lowest ? coupling : lowest;
          largest = coupling > largest ? coupling : largest;
        }
        const double threshold =
            fabs(diagonal) > dominance * others ? 0 : strong_fraction * (diagonal < 0 ? largest : lowest);
        thresholds(row) = threshold;
        most = fabs(threshold) > most ? fabs(threshold) : most;
      });
  return {rows, matrix.local_rows(), thresholds, highest};
}

}  // namespace kaon::amg
