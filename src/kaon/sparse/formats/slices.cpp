#include "kaon/sparse/formats/slices.hpp"

#include "kaon/core/launch.hpp"

namespace kaon::detail {
namespace {

constexpr int most_diagonals = 48;
constexpr LocalIndex largest_short = 0xffff;

/// The distinct values of column minus row in a slice, in ascending order.
struct Diagonals {
  LocalIndex start[most_diagonals];
  int count = 0;
};

/// The rows of one slice, as they are in compressed row storage.
struct SliceRows {
  const LocalIndex* offsets;
  const LocalIndex* columns;
  int height;

  KOKKOS_INLINE_FUNCTION LocalIndex entries() const { return offsets[height] - offsets[0]; }
  KOKKOS_INLINE_FUNCTION LocalIndex length(int row) const { return offsets[row + 1] - offsets[row]; }

  KOKKOS_INLINE_FUNCTION LocalIndex longest() const {
    LocalIndex most = 0;
    for (int row = 0; row < height; ++row) most = length(row) > most ? length(row) : most;
    return most;
  }

  KOKKOS_INLINE_FUNCTION LocalIndex highest_column() const {
    LocalIndex most = -1;
    for (LocalIndex entry = offsets[0]; entry < offsets[height]; ++entry) {
      most = columns[entry] > most ? columns[entry] : most;
    }
    return most;
  }

  /// Whether a row is the one before it, moved along by one column.
  KOKKOS_INLINE_FUNCTION bool follows_previous(int row) const {
    const LocalIndex count = length(row);
    if (count != length(row - 1)) return false;
    LocalIndex differences = 0;
    for (LocalIndex entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      differences |= columns[entry] - columns[entry - count] - 1;
    }
    return differences == 0;
  }

  /// False if there are more than `limit`.
  KOKKOS_INLINE_FUNCTION bool find_diagonals(Diagonals& found, int limit) const {
    for (int row = 0; row < height; ++row) {
      if (row > 0 && follows_previous(row)) continue;
      int place = 0;
      for (LocalIndex entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        const LocalIndex start = columns[entry] - row;
        if (place > 0 && found.start[place - 1] >= start) place = 0;
        while (place < found.count && found.start[place] < start) ++place;
        if (place < found.count && found.start[place] == start) continue;
        if (found.count == limit) return false;
        for (int moved = found.count++; moved > place; --moved) found.start[moved] = found.start[moved - 1];
        found.start[place] = start;
      }
    }
    return true;
  }

  /// The lowest and highest column among the rows' entries at `position`.
  KOKKOS_INLINE_FUNCTION Kokkos::pair<LocalIndex, LocalIndex> column_range(int position) const {
    Kokkos::pair<LocalIndex, LocalIndex> range(INT32_MAX, 0);
    for (int row = 0; row < height; ++row) {
      if (position >= length(row)) continue;
      const LocalIndex column = columns[offsets[row] + position];
      range = {column < range.first ? column : range.first, column > range.second ? column : range.second};
    }
    return range;
  }

  KOKKOS_INLINE_FUNCTION bool fits_short_offsets(int width) const {
    for (int position = 0; position < width; ++position) {
      const auto range = column_range(position);
      if (range.second - range.first > largest_short) return false;
    }
    return true;
  }
};

struct CsrSource {
  const LocalIndex* offsets;
  const LocalIndex* columns;
  LocalIndex rows;
  LocalIndex owned_columns;
  LocalIndex all_columns;
  SliceSearch search;

  KOKKOS_INLINE_FUNCTION LocalIndex highest_column(const SliceRows& slice) const {
    return all_columns > owned_columns ? slice.highest_column() : -1;
  }

  KOKKOS_INLINE_FUNCTION SliceRows rows_from(LocalIndex first_row) const {
    return {offsets + first_row, columns, rows - first_row < slice_height ? rows - first_row : slice_height};
  }
};

/// For now, `first_value` and `first_index` hold the slice's sizes, which place_slices() turns into positions.
KOKKOS_INLINE_FUNCTION Slice choose_layout(const CsrSource& source, LocalIndex first_row) {
  const SliceRows rows = source.rows_from(first_row);
  const LocalIndex width = rows.longest();
  const bool pads_little = GlobalIndex{width} * slice_height <= 2 * GlobalIndex{rows.entries()};
  const auto sized = [&](SliceLayout layout, LocalIndex columns, LocalIndex indices, LocalIndex highest) {
    return Slice{static_cast<std::uint32_t>(columns),
                 static_cast<std::uint32_t>((indices + 1) / 2),
                 first_row,
                 static_cast<std::uint16_t>(columns),
                 layout,
                 highest >= source.owned_columns};
  };
  if (rows.height == slice_height && pads_little && width > 0 && width <= largest_short) {
    const auto with_whole_indices = [&] {
      return sized(SliceLayout::whole_indices, width, width * slice_height, source.highest_column(rows));
    };
    if (source.search == SliceSearch::quick) return with_whole_indices();
    // A diagonal costs 8 bytes an entry and a column of offsets 10, which buys a quarter more diagonals.
    const int affordable = width + width / 4;
    Diagonals found;
    if (rows.find_diagonals(found, affordable < most_diagonals ? affordable : most_diagonals)) {
      const LocalIndex highest = found.start[found.count - 1] + slice_height - 1;
      if (found.start[0] >= 0 && highest < source.all_columns) {
        return sized(SliceLayout::diagonals, found.count, found.count, highest);
      }
    }
    if (rows.fits_short_offsets(width)) {
      return sized(SliceLayout::short_offsets, width, width + width * slice_height / 2, source.highest_column(rows));
    }
    return with_whole_indices();
  }
  return sized(SliceLayout::csr, (rows.entries() + slice_height - 1) / slice_height, slice_height + 1 + rows.entries(),
               source.highest_column(rows));
}

KOKKOS_INLINE_FUNCTION void write_slice_indices(const CsrSource& source, const Slice& slice, SliceIndex* indices) {
  const SliceRows rows = source.rows_from(slice.first_row);
  if (slice.layout == SliceLayout::diagonals) {
    Diagonals found;
    rows.find_diagonals(found, most_diagonals);
    for (int position = 0; position < found.count; ++position) indices[position].whole = found.start[position];
  } else if (slice.layout == SliceLayout::short_offsets) {
    for (int position = 0; position < slice.width; ++position) {
      indices[position].whole = rows.column_range(position).first;
    }
  } else if (slice.layout == SliceLayout::csr) {
    for (int row = 0; row <= slice_height; ++row) {
      indices[row].whole = rows.offsets[row < rows.height ? row : rows.height] - rows.offsets[0];
    }
  }
}

/// Padding repeats a column that the slice reads anyway, so that it touches no stale ghost and no new cache line.
KOKKOS_INLINE_FUNCTION void write_row_indices(const CsrSource& source, const Slice& slice, int row,
                                              SliceIndex* indices) {
  const LocalIndex first = source.offsets[slice.first_row + row];
  const LocalIndex length = source.offsets[slice.first_row + row + 1] - first;
  const LocalIndex* columns = source.columns + first;
  if (slice.layout == SliceLayout::short_offsets) {
    for (int position = 0; position < slice.width; ++position) {
      const int place = position * slice_height + row;
      indices[slice.width + place / 2].halves[place % 2] =
          static_cast<std::uint16_t>(position < length ? columns[position] - indices[position].whole : 0);
    }
  } else if (slice.layout == SliceLayout::whole_indices) {
    const LocalIndex padding = source.columns[source.offsets[slice.first_row]];
    for (int position = 0; position < slice.width; ++position) {
      indices[position * slice_height + row].whole = position < length ? columns[position] : padding;
    }
  } else if (slice.layout == SliceLayout::csr) {
    for (LocalIndex entry = 0; entry < length; ++entry) {
      indices[slice_height + 1 + indices[row].whole + entry].whole = columns[entry];
    }
  }
}

/// In the order of the rows.
DeviceView<Slice> choose_layouts(Context& context, const CsrSource& source, double entries) {
  const LocalIndex count = divide_up(source.rows, slice_height);
  auto by_row = allocate<DeviceView<Slice>>("kaon::slices::by_row", count);
  for_each(
      context, {"kaon::slices::choose_layout", 4 * entries, slice_height}, count,
      KOKKOS_LAMBDA(LocalIndex slice) { by_row(slice) = choose_layout(source, slice * slice_height); });
  return by_row;
}

/// Turns the sizes in `by_row` into positions, and allocates the pattern. Slices that read no ghost come first in it,
/// so that they can run while the halo travels. Writes the indices that a slice's rows share.
SlicePattern place_slices(Context& context, const CsrSource& source, const DeviceView<Slice>& by_row, double entries) {
  const auto count = static_cast<LocalIndex>(by_row.size());
  const auto offsets = [&] { return allocate<DeviceView<LocalIndex>>("kaon::slices::offsets", count + 1); };
  const DeviceView<LocalIndex> value_offsets = offsets();
  const DeviceView<LocalIndex> index_offsets = offsets();
  const DeviceView<LocalIndex> interior_before = offsets();
  const Kernel scan{"kaon::slices::scan", 20.0 * count};
  const GlobalIndex value_units = offsets_from_counts(
      context, scan, value_offsets, KOKKOS_LAMBDA(LocalIndex slice) { return by_row(slice).first_value; });
  const GlobalIndex index_units = offsets_from_counts(
      context, scan, index_offsets, KOKKOS_LAMBDA(LocalIndex slice) { return by_row(slice).first_index; });
  const auto interior = static_cast<LocalIndex>(offsets_from_counts(
      context, scan, interior_before, KOKKOS_LAMBDA(LocalIndex slice) { return by_row(slice).reads_ghosts ? 0 : 1; }));

  SlicePattern result{allocate<DeviceView<Slice>>("kaon::slices::slices", count), interior,
                      allocate<DeviceView<SliceIndex>>("kaon::slices::indices", index_units * 2),
                      static_cast<std::size_t>(value_units) * slice_height};
  Slice* slices = result.slices.data();
  SliceIndex* indices = result.indices.data();
  for_each(
      context, {"kaon::slices::indices", 4 * entries, slice_height}, count, KOKKOS_LAMBDA(LocalIndex number) {
        Slice& slice = by_row(number);
        slice.first_value = value_offsets(number);
        slice.first_index = index_offsets(number);
        write_slice_indices(source, slice, indices + std::size_t{2} * slice.first_index);
        slices[slice.reads_ghosts ? interior + (number - interior_before(number)) : interior_before(number)] = slice;
      });
  return result;
}

}  // namespace

SlicePattern make_slice_pattern(Context& context, const Matrix& matrix, SliceSearch search) {
  const LocalRows& local = matrix.local();
  const LocalIndex owned = matrix.column_partition().local_size();
  const LocalIndex all_columns = owned + matrix.halo()->ghost_count();
  const CsrSource source{local.offsets.data(), local.columns.data(), matrix.local_rows(), owned, all_columns, search};
  const auto entries = static_cast<double>(local.values.size());
  const DeviceView<Slice> by_row = choose_layouts(context, source, entries);
  SlicePattern result = place_slices(context, source, by_row, entries);
  SliceIndex* indices = result.indices.data();
  for_each(
      context, {"kaon::slices::row_indices", 4.0 * static_cast<double>(result.indices.size())}, source.rows,
      KOKKOS_LAMBDA(LocalIndex row) {
        const Slice slice = by_row(row / slice_height);
        write_row_indices(source, slice, row % slice_height, indices + std::size_t{2} * slice.first_index);
      });
  return result;
}

Slices make_slices(Context& context, const Matrix& matrix) {
  Slices result{make_slice_pattern(context, matrix, SliceSearch::thorough)};
  fill_slices(context, result, matrix);
  return result;
}

}  // namespace kaon::detail
