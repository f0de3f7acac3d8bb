#include "kaon/sparse/algebra.hpp"

#include "kaon/sparse/complex.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/product/unit_rows.hpp"

namespace kaon {

using namespace detail;

LocalRows detail::unit_rows(Context& context, LocalIndex count, LocalIndex first) {
  const Kernel kernel{"kaon::matrix::identity", 16.0 * count};
  LocalRows rows{allocate<DeviceView<LocalIndex>>(kernel.label, count + std::size_t{1}),
                 allocate<DeviceView<LocalIndex>>(kernel.label, count),
                 allocate<DeviceView<double>>(kernel.label, count)};
  for_each(
      context, kernel, count + 1, KOKKOS_LAMBDA(LocalIndex row) {
        rows.offsets(row) = row;
        if (row == count) return;
        rows.columns(row) = first + row;
        rows.values(row) = 1;
      });
  return rows;
}

namespace {

/// Collective, so that a rank without room does not fail alone.
LocalRows ones_on_diagonal(Context& context, const Partition& rows) {
  LocalRows ones;
  context.communicator().agree([&] { ones = unit_rows(context, rows.local_size(), 0); });
  return ones;
}

Vector product_with(Context& context, const Matrix& matrix, const Vector& x, bool of_magnitudes) {
  const Vector operand = with_ghosts(context, x, matrix.halo());
  Vector result("kaon::matrix::product", matrix.row_partition());
  const RowPointers rows = matrix.local();
  const double* in = operand.data();
  double* out = result.data();
  for_each(
      context, {"kaon::matrix::multiply", 12.0 * matrix.local_entries()}, matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row) {
        double sum = 0;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          sum += (of_magnitudes ? fabs(rows.values[entry]) : rows.values[entry]) * in[rows.columns[entry]];
        }
        out[row] = sum;
      });
  return result;
}

}  // namespace

Matrix identity_matrix(Context& context, const Partition& partition) {
  return {context, partition, partition, ones_on_diagonal(context, partition), {partition.local_size()}};
}

Matrix selection_matrix(Context& context, const Partition& rows, const Partition& column_partition,
                        std::vector<GlobalIndex> columns) {
  return {context,
          rows,
          column_partition,
          ones_on_diagonal(context, rows),
          {0, addresses_of(context, column_partition, std::move(columns))}};
}

Vector multiply(Context& context, const Matrix& matrix, const Vector& x) {
  return product_with(context, matrix, x, false);
}

ComplexVector multiply(Context& context, const ComplexMatrix& matrix, const ComplexVector& x) {
  const Vector real = multiply(context, matrix.real, x.real);
  const Vector imaginary = x.imaginary ? multiply(context, matrix.real, *x.imaginary)
                                       : make_vector(context, "kaon::matrix::product", matrix.real.row_partition());
  if (matrix.imaginary) add(context, imaginary, multiply(context, *matrix.imaginary, x.real));
  if (matrix.imaginary && x.imaginary) add(context, real, multiply(context, *matrix.imaginary, *x.imaginary), -1);
  return {real, imaginary};
}

Vector multiply_magnitudes(Context& context, const Matrix& matrix, const Vector& x) {
  return product_with(context, matrix, x, true);
}

}  // namespace kaon
