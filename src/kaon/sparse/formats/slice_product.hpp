#pragma once

// The kernel of every product with a sliced matrix. It hands each row's product to a function of the caller's, so that
// a vector update can be fused into it.

#include "kaon/core/access.hpp"
#include "kaon/sparse/formats/bfloat16.hpp"
#include "kaon/sparse/formats/slices.hpp"

namespace kaon::detail {

/// A GPU thread takes one row, and a CPU thread a whole slice.
inline constexpr int rows_in_item = on_gpu ? 1 : slice_height;
inline constexpr int items_in_slice = slice_height / rows_in_item;
inline constexpr int usual_group = on_gpu ? 8 : 1;

/// Forms the products of an item's rows with x, and calls finish(first row, products, sums...) with a pack of them,
/// or with a single one. With `of_magnitudes`, the product is |A| x.
template <class Stored, class Finish, bool of_magnitudes = false, int Group = usual_group>
struct SliceProduct {
  using Real = ComputedAs<Stored>;
  using Rows = Pack<Real>;
  static constexpr int lanes = pack_width<Real>;
  static constexpr int packs_in_item = rows_in_item / lanes;

  const Slice* slices;
  const Stored* all_values;
  const SliceIndex* all_indices;
  LocalIndex rows;
  const Real* x;
  Finish finish;

  template <class... Reduction>
  KAON_INLINE void operator()(LocalIndex item, Reduction&... sums) const {
    const Slice slice = slices[static_cast<unsigned>(item) / items_in_slice];
    const int first = static_cast<int>(static_cast<unsigned>(item) % items_in_slice);
    const Stored* values = all_values + std::size_t{slice_height} * slice.first_value;
    const SliceIndex* indices = all_indices + std::size_t{2} * slice.first_index;
    if (slice.layout == SliceLayout::csr) {
      for (int row = first; row < first + rows_in_item && slice.first_row + row < rows; ++row) {
        const LocalIndex begin = indices[row].whole;
        const SliceIndex* columns = indices + slice_height + 1 + begin;
        const auto column_at = [&](int position) KAON_INLINE_LAMBDA { return columns[position].whole; };
        finish(slice.first_row + row, row_product<1>(indices[row + 1].whole - begin, values + begin, column_at),
               sums...);
      }
    } else if constexpr (on_gpu) {
      prefetch_for(item, slice, indices);
      finish(slice.first_row + first, sliced_row_product(slice, values + first, indices, first), sums...);
    } else {
      Rows products[packs_in_item] = {};
      add_slice_products(products, slice, values, indices);
      KAON_UNROLL
      for (int pack = 0; pack < packs_in_item; ++pack) finish(slice.first_row + pack * lanes, products[pack], sums...);
    }
  }

  template <class P>
  KAON_INLINE static P factor_at(const Stored* values) {
    const P entries = load_stored<P>(values);
    if constexpr (of_magnitudes) return entries < 0 ? -entries : entries;
    return entries;
  }

  // A slice's width has 16 bits, so offsets within it fit 32, in which a GPU multiplies faster.
  // NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

  /// A GPU hides its memory's latency by asking for a group of entries at once, and then for all their operands.
  template <int Stride, class Column>
  KAON_INLINE Real row_product(int length, const Stored* values, const Column& column_at) const {
    Real sum = 0;
    KAON_GPU_UNROLL(1)
    for (int start = 0; start < length; start += Group, values += Group * Stride) {
      const int left = length - start;
      LocalIndex columns[Group];
      Real entries[Group], operands[Group];
      KAON_UNROLL
      for (int member = 0; member < Group; ++member) columns[member] = member < left ? column_at(start + member) : 0;
      KAON_UNROLL
      for (int member = 0; member < Group; ++member)
        entries[member] = member < left ? factor_at<Real>(values + member * Stride) : 0;
      KAON_UNROLL
      for (int member = 0; member < Group; ++member) operands[member] = member < left ? x[columns[member]] : 0;
      KAON_UNROLL
      for (int member = 0; member < Group; ++member) sum += entries[member] * operands[member];
    }
    return sum;
  }

  KAON_INLINE Real sliced_row_product(const Slice& slice, const Stored* values, const SliceIndex* indices,
                                      int row) const {
    if (slice.layout == SliceLayout::diagonals)
      return row_product<slice_height>(slice.width, values,
                                       [&](int position) { return indices[position].whole + row; });
    if (slice.layout == SliceLayout::whole_indices) {
      const SliceIndex* columns = indices + row;
      return row_product<slice_height>(slice.width, values,
                                       [&](int position) { return columns[position * slice_height].whole; });
    }
    const std::uint16_t* offsets = indices[slice.width].halves + row;
    return row_product<slice_height>(
        slice.width, values, [&](int position) { return indices[position].whole + offsets[position * slice_height]; });
  }

  /// Each of these loads would wait for the one before. The thread's next item lies a team's worth of slices on.
  KAON_INLINE void prefetch_for(unsigned item, const Slice& slice, const SliceIndex* indices) const {
    constexpr int ahead = 256 / slice_height;
    prefetch(slices + item / items_in_slice + ahead);
    if (slice.layout == SliceLayout::diagonals) prefetch(indices + ahead * (slice.width + slice.width % 2));
    if constexpr (requires { finish.prefetch_row(0); }) finish.prefetch_row(slice.first_row + item % items_in_slice);
  }

  /// Asks for the slice's column that lies some way beyond this one. By itself a core keeps too few lines on their way.
  template <class Entry>
  KAON_INLINE static void prefetch_stream(const Entry* column) {
    constexpr std::size_t line = 64, distance = 2048;
    for (std::size_t byte = 0; byte < slice_height * sizeof(Entry); byte += line)
      prefetch_on_cpu(reinterpret_cast<const char*>(column) + distance + byte);
  }

  KAON_INLINE void add_slice_products(Rows* products, const Slice& slice, const Stored* values,
                                      const SliceIndex* indices) const {
    const auto add_columns = [&](const auto& operand) KAON_INLINE_LAMBDA {
      for (int position = 0; position < slice.width; ++position) {
        prefetch_stream(values + position * slice_height);
        KAON_UNROLL
        for (int pack = 0; pack < packs_in_item; ++pack)
          products[pack] +=
              factor_at<Rows>(values + position * slice_height + pack * lanes) * operand(position, pack * lanes);
      }
    };
    if (slice.layout == SliceLayout::diagonals) {
      add_columns([&](int position, int row)
                      KAON_INLINE_LAMBDA { return load_pack<Rows>(x + indices[position].whole + row); });
    } else if (slice.layout == SliceLayout::short_offsets) {
      add_columns([&](int position, int row) KAON_INLINE_LAMBDA {
        const Real* base = x + indices[position].whole;
        const SliceIndex* offsets = indices + slice.width + position * (slice_height / 2);
        return make_pack<Rows>([&](int index) { return base[offsets[(row + index) / 2].halves[(row + index) % 2]]; });
      });
    } else {
      add_columns([&](int position, int row) KAON_INLINE_LAMBDA {
        const SliceIndex* columns = indices + position * slice_height + row;
        if (row == 0) prefetch_stream(columns);
        return make_pack<Rows>([&](int index) { return x[columns[index].whole]; });
      });
    }
  }
  // NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
};

template <bool of_magnitudes = false, int Group = usual_group, class Stored, class Finish>
SliceProduct<Stored, Finish, of_magnitudes, Group> slice_product(const SlicesOf<Stored>& slices, LocalIndex rows,
                                                                 const ComputedAs<Stored>* x, const Finish& finish) {
  return {slices.slices.data(), slices.values.data(), slices.indices.data(), rows, x, finish};
}

inline Items items_of(const SlicePattern& slices) {
  return {slices.interior * items_in_slice, static_cast<LocalIndex>(slices.slices.size()) * items_in_slice};
}

template <class Real>
Kernel kernel_of(const char* label, const SlicesOf<Real>& slices) {
  return {label, slices.bytes(), rows_in_item};
}

}  // namespace kaon::detail
