#include "kaon/sparse/sliced_matrix.hpp"

#include "kaon/core/access.hpp"

namespace kaon {
namespace {

/// A GPU thread takes one row, and a CPU thread a whole slice.
constexpr int rows_in_item = on_gpu ? 1 : slice_height;
constexpr int items_in_slice = slice_height / rows_in_item;

using Rows = Pack<double>;
constexpr int lanes = pack_width<double>;
constexpr int packs_in_item = rows_in_item / lanes;

/// Forms the products of an item's rows with x, and hands each to `finish(row, product, sums...)`.
template <class Finish>
struct Product {
  const Slice* slices;
  const double* all_values;
  const SliceIndex* all_indices;
  LocalIndex rows;
  const double* x;
  Finish finish;

  template <class... Reduction>
  KAON_INLINE void operator()(LocalIndex item, Reduction&... sums) const {
    const Slice slice = slices[static_cast<unsigned>(item) / items_in_slice];
    const int first = static_cast<int>(static_cast<unsigned>(item) % items_in_slice);
    const double* values = all_values + std::size_t{slice_height} * slice.first_value;
    const SliceIndex* indices = all_indices + std::size_t{2} * slice.first_index;
    if (slice.layout == SliceLayout::ragged) {
      for (int row = first; row < first + rows_in_item && slice.first_row + row < rows; ++row) {
        finish(slice.first_row + row, ragged_row(values, indices, row), sums...);
      }
      return;
    }
    Rows products[packs_in_item] = {};
    if (slice.layout == SliceLayout::diagonals) {
      add_diagonals(products, slice.width, values + first, indices, first);
    } else {
      add_short_offsets(products, slice.width, values + first, indices, first);
    }
    KAON_UNROLL
    for (int row = 0; row < rows_in_item; ++row) {
      finish(slice.first_row + first + row, lane(products[row / lanes], row % lanes), sums...);
    }
  }

  KAON_INLINE double ragged_row(const double* values, const SliceIndex* indices, int row) const {
    double sum = 0;
    for (LocalIndex entry = indices[row].whole; entry < indices[row + 1].whole; ++entry) {
      sum += values[entry] * x[indices[slice_height + 1 + entry].whole];
    }
    return sum;
  }

  KAON_INLINE void add_diagonals(Rows* products, int width, const double* values, const SliceIndex* indices,
                                 int first) const {
    add_columns(products, width, values, [&](int position, int pack) {
      return load_pack<Rows>(x + indices[position].whole + first + pack * lanes);
    });
  }

  KAON_INLINE void add_short_offsets(Rows* products, int width, const double* values, const SliceIndex* indices,
                                     int first) const {
    add_columns(products, width, values, [&](int position, int pack) {
      const double* base = x + indices[position].whole;
      const SliceIndex* offsets = indices + width + position * (slice_height / 2);
      return make_pack<Rows>([&](int index) {
        const int row = first + pack * lanes + index;
        return base[offsets[row / 2].halves[row % 2]];
      });
    });
  }

  // A GPU hides its memory's latency by asking for several columns at once. So that no branch comes between those
  // loads, a short last group repeats its final column with a value of zero.
  template <class Operand>
  KAON_INLINE static void add_columns(Rows* products, int width, const double* values, const Operand& operand) {
    constexpr int group = on_gpu ? 8 : 1;
    for (int start = 0; start < width; start += group) {
      KAON_UNROLL
      for (int member = 0; member < group; ++member) {
        const bool is_there = member == 0 || start + member < width;
        const int position = is_there ? start + member : width - 1;
        KAON_UNROLL
        for (int pack = 0; pack < packs_in_item; ++pack) {
          const Rows entries = load_pack<Rows>(values + position * slice_height + pack * lanes);
          products[pack] += (is_there ? entries : Rows{}) * operand(position, pack);
        }
      }
    }
  }
};

template <class Finish>
Product<Finish> product_of(const SlicedMatrix& matrix, const Vector& x, const Finish& finish) {
  const Slices& slices = matrix.slices();
  return {slices.slices.data(),
          slices.values.data(),
          slices.indices.data(),
          matrix.row_partition().local_size(),
          x.data(),
          finish};
}

Items items_of(const Slices& slices) {
  return {slices.interior * items_in_slice, static_cast<LocalIndex>(slices.slices.size()) * items_in_slice};
}

Kernel kernel_of(const char* label, const Slices& slices) { return {label, slices.bytes(), rows_in_item}; }

}  // namespace

SlicedMatrix::SlicedMatrix(Context& context, const Matrix& matrix)
    : context_(context), rows_(matrix.row_partition()), halo_(matrix.halo()), slices_(make_slices(context, matrix)) {}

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

}  // namespace kaon
