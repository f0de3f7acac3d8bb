#include "kaon/sparse/formats/real_form.hpp"

#include "kaon/core/access.hpp"
#include "kaon/core/comm/sum_over_ranks.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

constexpr const char* real_form_label = "kaon::complex::real_form";

}  // namespace

ComplexMatrix with_common_pattern(Context& context, const ComplexMatrix& matrix) {
  if (!matrix.imaginary) return matrix;
  const Matrix &real = matrix.real, &imaginary = *matrix.imaginary;
  // with_values() keeps the halo, which no other matrix has.
  if (!context.communicator().any(real.halo() != imaginary.halo())) return matrix;
  if (context.communicator().any(real.local_rows() != imaginary.local_rows() ||
                                 real.column_partition().local_size() != imaginary.column_partition().local_size())) {
    fail("the real part, {} by {}, and the imaginary part, {} by {}, must have one shape and be shared out alike",
         real.rows(), real.columns(), imaginary.rows(), imaginary.columns());
  }
  const Matrix zeros = real.with_values(DeviceView<double>(std::string(real_form_label), real.local_entries()));
  const Matrix widened = matrix_sum(context, real, imaginary, 0);
  return {widened, widened.with_values(matrix_sum(context, zeros, imaginary).local().values)};
}

Partition doubled(const Communicator& ranks, const Partition& partition) {
  require_local_indices("rows", 2.0 * ranks.max(partition.local_size()),
                        2 * static_cast<double>(partition.global_size()));
  return Partition::with_directory(ranks, 2 * GlobalIndex{partition.local_size()});
}

Matrix real_form(Context& context, const ComplexMatrix& matrix, const Partition& rows, const Partition& columns,
                 std::complex<double> factor) {
  const ComplexMatrix parts = with_common_pattern(context, matrix);
  const RowPointers real = parts.real.local();
  const double* imaginary = parts.imaginary ? parts.imaginary->local().values.data() : nullptr;
  const double cosine = factor.real(), sine = factor.imag();
  const int width = parts.imaginary || sine != 0 ? 2 : 1;
  const LocalRows blocks = allocate_rows(
      context, {real_form_label}, rows.local_size(), KOKKOS_LAMBDA(LocalIndex row) {
        return GlobalIndex{width} * (real.offsets[row / 2 + 1] - real.offsets[row / 2]);
      });
  for_each(
      context, {real_form_label, 12.0 * static_cast<double>(blocks.values.size())}, rows.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) {
        const LocalIndex part = row % 2;
        LocalIndex place = blocks.offsets(row);
        for (LocalIndex entry = real.offsets[row / 2]; entry < real.offsets[row / 2 + 1]; ++entry, place += width) {
          const double a = real.values[entry], b = imaginary != nullptr ? imaginary[entry] : 0;
          const LocalIndex own = width == 2 ? part : 0;
          blocks.columns(place + own) = 2 * real.columns[entry] + part;
          blocks.values(place + own) = cosine * a - sine * b;
          if (width == 1) continue;
          blocks.columns(place + 1 - part) = 2 * real.columns[entry] + 1 - part;
          blocks.values(place + 1 - part) = (part == 0 ? -1 : 1) * (cosine * b + sine * a);
        }
      });
  return {context,
          rows,
          columns,
          blocks,
          {columns.local_size(), addresses_of_blocks(context, parts.real.halo()->addresses(), 2)}};
}

Vector real_form(Context& context, const ComplexVector& vector, const Partition& rows, std::complex<double> factor) {
  Vector pairs(real_form_label, rows);
  const double *real = vector.real.data(), *imaginary = vector.imaginary ? vector.imaginary->data() : nullptr;
  const double cosine = factor.real(), sine = factor.imag();
  double* out = pairs.data();
  launch(
      context, {real_form_label}, Access().reads(vector.real).writes(pairs), vector.real.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) {
        const double x = real[row], y = imaginary != nullptr ? imaginary[row] : 0;
        out[2 * GlobalIndex{row}] = cosine * x - sine * y;
        out[2 * GlobalIndex{row} + 1] = cosine * y + sine * x;
      });
  return pairs;
}

Matrix sum_of_parts(Context& context, const Matrix& real_form) {
  const RowPointers rows = real_form.local();
  const Kernel kernel{real_form_label, 12.0 * real_form.local_entries()};
  const auto add_signs = KOKKOS_LAMBDA(LocalIndex pair, Sums<1> & sums) {
    const LocalIndex row = 2 * pair + 1;
    double a = 0, b = 0;
    for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      a += rows.columns[entry] == row ? rows.values[entry] : 0;
      b += rows.columns[entry] == row - 1 ? rows.values[entry] : 0;
    }
    sums[0] += b == 0 ? 0 : (a < 0) == (b < 0) ? 1 : -1;
  };
  const double signs = sum_over_ranks<1>(context, kernel, real_form.local_rows() / 2, add_signs)[0];
  const double sign = (signs > 0) - (signs < 0);
  const LocalRows moved{real_form.local().offsets,
                        allocate<DeviceView<LocalIndex>>(real_form_label, real_form.local_entries()),
                        allocate<DeviceView<double>>(real_form_label, real_form.local_entries())};
  for_each(
      context, kernel, real_form.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          const bool is_imaginary = (rows.columns[entry] ^ row) % 2 != 0;
          moved.columns(entry) = rows.columns[entry] ^ (is_imaginary ? 1 : 0);
          moved.values(entry) = (!is_imaginary ? 1 : row % 2 == 0 ? -sign : sign) * rows.values[entry];
        }
      });
  // The product adds up the two entries that each place now has.
  const Matrix identity = identity_matrix(context, real_form.row_partition());
  return triple_product(
      context, identity,
      {context, real_form.row_partition(), real_form.column_partition(), moved, real_form.numbering()}, identity);
}

void split_real_form(Context& context, const Vector& pairs, const Vector& real, const Vector& imaginary) {
  const double* in = pairs.data();
  double *x = real.data(), *y = imaginary.data();
  launch(
      context, {real_form_label}, Access().reads(pairs).writes(real).writes(imaginary), real.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) {
        x[row] = in[2 * GlobalIndex{row}];
        y[row] = in[2 * GlobalIndex{row} + 1];
      });
}

}  // namespace kaon::detail
