// Values on their way between compressed rows and slices.

#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/formats/slice_product.hpp"

namespace kaon::detail {
namespace {

/// Calls body(slice, row within it) for the rows of an item.
template <class Body>
struct EachSlicedRow {
  const Slice* slices;
  LocalIndex rows;
  Body body;

  KOKKOS_INLINE_FUNCTION void operator()(LocalIndex item) const {
    const Slice slice = slices[item / items_in_slice];
    const int first = item % items_in_slice;
    for (int row = first; row < first + rows_in_item && slice.first_row + row < rows; ++row) body(slice, row);
  }
};

template <class Body>
void for_each_row(Context& context, const Kernel& kernel, const SlicePattern& pattern, LocalIndex rows,
                  const Body& body) {
  for_each(context, kernel, items_of(pattern).all, EachSlicedRow<Body>{pattern.slices.data(), rows, body});
}

template <class Real, bool scaled>
struct FillRow {
  RowPointers source;
  SliceScaling scaling;
  const SliceIndex* all_indices;
  Real* all_values;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Slice& slice, int row) const {
    const SliceIndex* indices = all_indices + std::size_t{2} * slice.first_index;
    const bool is_csr = slice.layout == SliceLayout::csr, has_diagonals = slice.layout == SliceLayout::diagonals;
    Real* values = all_values + std::size_t{slice_height} * slice.first_value + (is_csr ? indices[row].whole : row);
    const std::ptrdiff_t stride = is_csr ? 1 : slice_height;
    const double row_factor = scaled ? scaling.rows[slice.first_row + row] : 1;
    double lost = 0;
    // The positions before this one have been written.
    int next = 0;
    source.for_each_entry(slice.first_row + row, [&](LocalIndex column, double plain) KAON_INLINE_LAMBDA {
      const double column_factor = scaled ? scaling.columns[column] : 1;
      double value = scaled ? row_factor * plain * column_factor : plain;
      int position = next;
      // Entries in the order of the diagonals, which is usual, need no search.
      if (!has_diagonals || (next < slice.width && indices[next].whole + row == column)) {
        ++next;
      } else {
        for (position = 0; indices[position].whole + row != column;) ++position;
        while (next <= position) values[next++ * stride] = Real{};
        value += load_stored<ComputedAs<Real>>(values + position * stride);
      }
      const auto stored = static_cast<Real>(value);
      values[position * stride] = stored;
      if constexpr (std::is_same_v<Real, BFloat16>) lost += (value - load_stored<float>(&stored)) / column_factor;
    });
    while (!is_csr && next < slice.width) values[next++ * stride] = Real{};
    if constexpr (std::is_same_v<Real, BFloat16>)
      scaling.compensation[slice.first_row + row] = static_cast<float>(lost * row_factor);
  }
};

struct StoredEntries {
  const double* all_values;
  const SliceIndex* all_indices;

  /// Calls visit(column, value) for each entry of a row that is not zero.
  template <class Visit>
  KOKKOS_INLINE_FUNCTION void operator()(const Slice& slice, int row, const Visit& visit) const {
    const double* values = all_values + std::size_t{slice_height} * slice.first_value;
    const SliceIndex* indices = all_indices + std::size_t{2} * slice.first_index;
    if (slice.layout == SliceLayout::csr) {
      for (LocalIndex entry = indices[row].whole; entry < indices[row + 1].whole; ++entry) {
        if (values[entry] != 0) visit(indices[slice_height + 1 + entry].whole, values[entry]);
      }
      return;
    }
    for (int position = 0; position < slice.width; ++position) {
      const int place = position * slice_height + row;
      if (values[place] == 0) continue;
      if (slice.layout == SliceLayout::whole_indices) {
        visit(indices[place].whole, values[place]);
      } else {
        const int offset =
            slice.layout == SliceLayout::diagonals ? row : indices[slice.width + place / 2].halves[place % 2];
        visit(indices[position].whole + offset, values[place]);
      }
    }
  }
};

}  // namespace

template <class Real>
void fill_slices(Context& context, SlicesOf<Real>& slices, const Matrix& matrix, SliceScaling scaling) {
  if (slices.values.size() != slices.value_count) {
    slices.values = allocate<DeviceView<Real>>("kaon::slices::values", slices.value_count);
  }
  const Kernel kernel{"kaon::slices::values", 12.0 * matrix.local_entries() + slices.bytes(), rows_in_item};
  if (scaling.rows == nullptr) {
    for_each_row(context, kernel, slices, matrix.local_rows(),
                 FillRow<Real, false>{matrix.local(), scaling, slices.indices.data(), slices.values.data()});
  } else {
    for_each_row(context, kernel, slices, matrix.local_rows(),
                 FillRow<Real, true>{matrix.local(), scaling, slices.indices.data(), slices.values.data()});
  }
}

template void fill_slices(Context&, SlicesOf<double>&, const Matrix&, SliceScaling);
template void fill_slices(Context&, SlicesOf<float>&, const Matrix&, SliceScaling);
template void fill_slices(Context&, SlicesOf<BFloat16>&, const Matrix&, SliceScaling);

// This is the peak of a solver's memory, since both forms of the matrix would exist beside the preconditioner.
void move_into_slices(Context& context, Slices& slices, Matrix matrix) {  // NOLINT(performance-unnecessary-value-param)
  const LocalRows& rows = matrix.local();
  if (on_gpu || rows.values.use_count() != 1 || rows.columns.use_count() != 1)
    return fill_slices(context, slices, matrix);
  slices.values = allocate<DeviceView<double>>("kaon::slices::values", slices.value_count);
  const FillRow<double, false> fill_row{rows, {}, slices.indices.data(), slices.values.data()};
  const auto fill_run = [&](IndexRange run) {
    const auto count = static_cast<double>(run.size());
    const double bytes =
        (12.0 * matrix.local_entries() + slices.bytes()) * count / std::max<double>(slices.slices.size(), 1);
    for_each(context, {"kaon::slices::values", bytes, rows_in_item}, static_cast<LocalIndex>(run.size()),
             EachSlicedRow<FillRow<double, false>>{slices.slices.data() + run.begin, matrix.local_rows(), fill_row});
  };
  // The slices that read ghosts lie among the others, which are in the order of their rows.
  fill_run({slices.interior, static_cast<GlobalIndex>(slices.slices.size())});
  const GlobalIndex steps = 1 + matrix.local_entries() / 1'000'000;
  for (GlobalIndex step = 0; step < steps; ++step) {
    const IndexRange run = even_share(slices.interior, step, steps);
    fill_run(run);
    if (run.end == slices.interior) break;
    const std::size_t done = rows.offsets(slices.slices(run.end).first_row);
    discard_pages(rows.values.data(), done * sizeof(double));
    discard_pages(rows.columns.data(), done * sizeof(LocalIndex));
  }
}

LocalRows rows_of(Context& context, const Slices& slices, LocalIndex rows) {
  const Kernel kernel = kernel_of("kaon::slices::to_rows", slices);
  const StoredEntries stored{slices.values.data(), slices.indices.data()};
  const DeviceView<LocalIndex> lengths(std::string(kernel.label), rows);
  for_each_row(
      context, kernel, slices, rows, KOKKOS_LAMBDA(const Slice& slice, int row) {
        stored(slice, row, [&](LocalIndex, double) { ++lengths(slice.first_row + row); });
      });
  LocalRows result = allocate_rows(
      context, {kernel.label}, rows, KOKKOS_LAMBDA(LocalIndex row) { return lengths(row); });
  for_each_row(
      context, kernel, slices, rows, KOKKOS_LAMBDA(const Slice& slice, int row) {
        LocalIndex entry = result.offsets(slice.first_row + row);
        stored(slice, row, [&](LocalIndex column, double value) {
          result.columns(entry) = column;
          result.values(entry++) = value;
        });
      });
  return result;
}

}  // namespace kaon::detail
