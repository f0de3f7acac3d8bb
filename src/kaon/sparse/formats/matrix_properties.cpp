#include "kaon/sparse/formats/matrix_properties.hpp"

#include <cstring>

#include "kaon/core/access.hpp"
#include "kaon/core/comm/sum_over_ranks.hpp"
#include "kaon/core/math/hash.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

double entry_bytes(const Matrix& matrix, double bytes_each) {
  return bytes_each * static_cast<double>(matrix.local().values.size());
}

/// Changes sign under transposition, so the fingerprints of a symmetric matrix cancel.
KOKKOS_INLINE_FUNCTION std::uint64_t fingerprint(GlobalIndex row, GlobalIndex column, double value) {
  if (row == column || value == 0) return 0;
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof(bits));
  const std::uint64_t low = row < column ? row : column;
  const std::uint64_t high = row < column ? column : row;
  const std::uint64_t hash = mix_bits(mix_bits(mix_bits(high) + low) ^ bits);
  return row < column ? hash : 0 - hash;
}

}  // namespace

void require_square(const Matrix& matrix, std::string_view name) {
  if (matrix.rows() == matrix.columns()) return;
  fail("{} is not square: it has {} rows and {} columns", name, matrix.rows(), matrix.columns());
}

EntrySums entry_sums(Context& context, const Matrix& matrix, const Matrix* imaginary) {
  const double* values = matrix.local().values.data();
  const double* others = imaginary != nullptr ? imaginary->local().values.data() : nullptr;
  const Sums<2> totals = sum_over_ranks<2>(
      context, {"kaon::matrix::entry_sums", entry_bytes(matrix, 8)},
      static_cast<LocalIndex>(matrix.local().values.size()), KOKKOS_LAMBDA(LocalIndex entry, Sums<2> & sums) {
        sums[0] += values[entry];
        sums[1] += others != nullptr ? hypot(values[entry], others[entry]) : fabs(values[entry]);
      });
  return {totals[0], totals[1]};
}

bool is_symmetric(Context& context, const Matrix& matrix) {
  if (matrix.rows() != matrix.columns()) return false;
  const LocalRows& local = matrix.local();
  const GlobalColumns global(context, matrix);
  const GlobalIndex first_row = matrix.row_partition().owned().begin;
  const std::uint64_t asymmetry = reduce_each<Kokkos::Sum<std::uint64_t>>(
      context, {"kaon::matrix::symmetry", entry_bytes(matrix, 12)}, matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row, std::uint64_t & total) {
        std::uint64_t sum = 0;
        for (LocalIndex entry = local.offsets(row); entry < local.offsets(row + 1); ++entry) {
          sum += fingerprint(first_row + row, global(local.columns(entry)), local.values(entry));
        }
        total += sum;
      });
  return context.communicator().sum(asymmetry) == 0;
}

Vector diagonal(Context& context, const Matrix& matrix) {
  Vector result("kaon::matrix::diagonal", matrix.row_partition());
  const LocalRows& local = matrix.local();
  double* out = result.data();
  launch(
      context, {"kaon::matrix::diagonal", entry_bytes(matrix, 4)}, Access().writes(result), matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row) {
        double sum = 0;
        for (LocalIndex entry = local.offsets(row); entry < local.offsets(row + 1); ++entry) {
          if (local.columns(entry) == row) sum += local.values(entry);
        }
        out[row] = sum;
      });
  return result;
}

Vector row_sums(Context& context, const Matrix& matrix) {
  Vector result("kaon::matrix::row_sums", matrix.row_partition());
  const LocalRows& local = matrix.local();
  double* out = result.data();
  launch(
      context, {"kaon::matrix::row_sums", entry_bytes(matrix, 8)}, Access().writes(result), matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row) {
        double sum = 0;
        for (LocalIndex entry = local.offsets(row); entry < local.offsets(row + 1); ++entry) sum += local.values(entry);
        out[row] = sum;
      });
  return result;
}

std::vector<Vector> columns_of(Context& context, const Matrix& matrix) {
  const LocalIndex rows = matrix.local_rows();
  const double bytes =
      static_cast<double>(matrix.columns()) * (8.0 * context.communicator().max(rows) + sizeof(Vector));
  context.require_memory(fmt::format("a table of {} columns", matrix.columns()), bytes, bytes);
  const DeviceView<double> table("kaon::matrix::columns", matrix.columns() * rows);
  const RowPointers local = matrix.local();
  const GlobalColumns global(context, matrix);
  for_each(
      context, {"kaon::matrix::columns", entry_bytes(matrix, 20)}, rows, KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex entry = local.offsets[row]; entry < local.offsets[row + 1]; ++entry) {
          table(global(local.columns[entry]) * rows + row) += local.values[entry];
        }
      });
  std::vector<Vector> columns;
  for (GlobalIndex column = 0; column < matrix.columns(); ++column) {
    columns.emplace_back(matrix.row_partition(), part_of(table, column * rows, rows));
  }
  return columns;
}

}  // namespace kaon::detail
