#include "kaon/sparse/formats/sliced_matrix.hpp"

#include "kaon/sparse/formats/slice_product.hpp"

namespace kaon::detail {
namespace {

/// Hands the products of a pack of rows to a function that takes one row at a time.
template <class Finish>
struct RowByRow {
  Finish finish;

  template <class P, class... Reduction>
  KAON_INLINE void operator()(LocalIndex first_row, const P& products, Reduction&... sums) const {
    KAON_UNROLL
    for (int row = 0; row < lanes_of<P>; ++row) finish(first_row + row, lane(products, row), sums...);
  }
};

template <bool of_magnitudes = false, class Finish>
SliceProduct<double, RowByRow<Finish>, of_magnitudes> product_of(const SlicedMatrix& matrix, const Vector& x,
                                                                 const Finish& finish) {
  return slice_product<of_magnitudes>(matrix.slices(), matrix.row_partition().local_size(), x.data(),
                                      RowByRow<Finish>{finish});
}

}  // namespace

SlicedMatrix::SlicedMatrix(Context& context, const Matrix& matrix)
    : context_(context), rows_(matrix.row_partition()), halo_(matrix.halo()), slices_(make_slices(context, matrix)) {}

SlicedMatrix::SlicedMatrix(Context& context, const Matrix& matrix, const SlicePattern& pattern)
    : context_(context), rows_(matrix.row_partition()), halo_(matrix.halo()), slices_{pattern} {}

void SlicedMatrix::set_values(Matrix matrix) { move_into_slices(context_, slices_, std::move(matrix)); }

Matrix SlicedMatrix::to_matrix() const {
  const Partition& columns = halo_->partition();
  return {context_, rows_, columns, rows_of(context_, slices_, rows_.local_size()), numbering_of(*halo_)};
}

void SlicedMatrix::check_operands(const Vector& x, const Vector& y) const {
  if (x.halo() != halo_.get()) fail("a matrix multiplies only vectors from its own make_operand()");
  if (y.local_size() != rows_.local_size())
    fail("a product has {} rows here, not {}", rows_.local_size(), y.local_size());
}

void SlicedMatrix::multiply(const Vector& x, const Vector& y) const {
  check_operands(x, y);
  double* out = y.data();
  const auto store = KOKKOS_LAMBDA(LocalIndex row, double product) { out[row] = product; };
  launch(context_, kernel_of("kaon::spmv::multiply", slices_), Access().reads_with_ghosts(x).writes(y),
         items_of(slices_), product_of(*this, x, store));
}

void SlicedMatrix::multiply_magnitudes(const Vector& x, const Vector& y) const {
  check_operands(x, y);
  double* out = y.data();
  const auto store = KOKKOS_LAMBDA(LocalIndex row, double product) { out[row] = product; };
  launch(context_, kernel_of("kaon::spmv::multiply_magnitudes", slices_), Access().reads_with_ghosts(x).writes(y),
         items_of(slices_), product_of<true>(*this, x, store));
}

void SlicedMatrix::multiply_and_dot(const Vector& x, const Vector& y, const DeviceView<double>& product) const {
  check_operands(x, y);
  const double* in = x.data();
  double* out = y.data();
  const auto store_and_add = KOKKOS_LAMBDA(LocalIndex row, double value, Sums<1>& sums) {
    sums[0] += in[row] * value;
    out[row] = value;
  };
  launch_sum<1>(context_, kernel_of("kaon::spmv::multiply_and_dot", slices_), Access().reads_with_ghosts(x).writes(y),
                items_of(slices_), product, product_of(*this, x, store_and_add));
}

void SlicedMatrix::residual(const Vector& b, const Vector& x, const Vector& r) const {
  check_operands(x, r);
  const double* rhs = b.data();
  double* out = r.data();
  const auto subtract = KOKKOS_LAMBDA(LocalIndex row, double product) { out[row] = rhs[row] - product; };
  launch(context_, kernel_of("kaon::spmv::residual", slices_), Access().reads(b).reads_with_ghosts(x).writes(r),
         items_of(slices_), product_of(*this, x, subtract));
}

}  // namespace kaon::detail
