#include "kaon/solve/amg/level_scales.hpp"

namespace kaon::amg {
namespace {

constexpr const char* label = "kaon::amg::scales";

/// `floors` holds, for each row, the magnitude up to which its diagonal entry counts as zero; null for zeros.
LevelScales scales_of(Context& context, const Matrix& matrix, const double* floors) {
  const Vector factors(label, matrix.row_partition());
  const auto signs = allocate<DeviceView<std::int8_t>>(label, matrix.local_rows());
  const RowPointers rows = matrix.local();
  double* out = factors.data();
  const double bound = reduce_each<Kokkos::Max<double>>(
      context, {label, 12.0 * matrix.local_entries()}, matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row, double& most) {
        double diagonal = 0;
        double total = 0;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          diagonal += rows.columns[entry] == row ? rows.values[entry] : 0;
          total += fabs(rows.values[entry]);
        }
        const bool counts = fabs(diagonal) > (floors != nullptr ? floors[row] : 0);
        const double factor = counts ? 1 / sqrt(fabs(diagonal)) : 0;
        out[row] = factor;
        signs(row) = static_cast<std::int8_t>(!counts ? 0 : diagonal > 0 ? 1 : -1);
        most = total * factor * factor > most ? total * factor * factor : most;
      });
  const Sums<2> counts = sum_each<2>(
      context, {label}, matrix.local_rows(), KOKKOS_LAMBDA(LocalIndex row, Sums<2> & sums) {
        sums[0] += signs(row) > 0 ? 1 : 0;
        sums[1] += signs(row) < 0 ? 1 : 0;
      });
  double found[] = {bound, counts[0], counts[1]};
  context.communicator().reduce_in_place(std::span<double>(found), MPI_MAX);
  return {factors, found[0], found[1] > 0, found[2] > 0};
}

}  // namespace

LevelScales finest_scales(Context& context, const Matrix& matrix) { return scales_of(context, matrix, nullptr); }

LevelScales coarse_scales(Context& context, const Matrix& coarse, const Transfer& transfer, const LevelScales& fine) {
  const Vector fine_factors = with_ghosts(context, fine.factors, transfer.restriction.halo());
  const double* factors = fine_factors.data();
  const RowPointers weights = transfer.restriction.local();
  const auto floors = allocate<DeviceView<double>>(label, coarse.local_rows());
  for_each(
      context, {label, 12.0 * transfer.restriction.local_entries()}, coarse.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row) {
        double terms = 0;
        for (LocalIndex entry = weights.offsets[row]; entry < weights.offsets[row + 1]; ++entry) {
          const double factor = factors[weights.columns[entry]];
          const double root = factor > 0 ? weights.values[entry] / factor : 0;
          terms += root * root;
        }
        floors(row) = 1e-13 * terms;
      });
  return scales_of(context, coarse, floors.data());
}

Vector reciprocals(Context& context, const Vector& values) {
  Vector result(label, values.partition());
  const double* in = values.data();
  double* out = result.data();
  for_each(
      context, {label, 16.0 * values.local_size()}, values.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = in[row] != 0 ? 1 / in[row] : 0; });
  return result;
}

}  // namespace kaon::amg
