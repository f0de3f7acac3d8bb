#pragma once

// A rank's rows in slices, each stored in whichever of three layouts moves the fewest bytes.

#include <cstdint>

#include "kaon/core/pack.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon {

/// A warp on a GPU.
inline constexpr int slice_height = on_gpu ? 32 : 16;

enum class SliceLayout : std::uint8_t {
  /// ELLPACK whose columns are diagonals: one index each, the column of its first row. Vectors are read in runs.
  diagonals,
  /// ELLPACK with a base index for each column, and a 16-bit offset from it for each entry.
  short_offsets,
  /// Compressed rows, where padding would cost more than it saves or offsets would overflow.
  ragged,
};

struct alignas(16) Slice {
  /// In units of slice_height.
  std::uint32_t first_value = 0;
  /// In units of two indices.
  std::uint32_t first_index = 0;
  LocalIndex first_row = 0;
  std::uint16_t width = 0;
  SliceLayout layout = SliceLayout::ragged;
  bool reads_ghosts = false;
};

/// How a slice's indices are stored: two offsets share the space of one index.
union SliceIndex {
  LocalIndex whole;
  std::uint16_t halves[2];
};

struct Slices {
  /// Those that read no ghost come first.
  DeviceView<Slice> slices;
  LocalIndex interior = 0;
  DeviceView<double> values;
  DeviceView<SliceIndex> indices;

  double bytes() const { return static_cast<double>(16 * slices.size() + 8 * values.size() + 4 * indices.size()); }
};

Slices make_slices(Context& context, const Matrix& matrix);

}  // namespace kaon
