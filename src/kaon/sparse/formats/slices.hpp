#pragma once

// Sliced ELLPACK (SELL-C). A rank's rows are cut into slices of C = slice_height rows. A slice is padded to its longest
// row and stored column by column, so that C neighbouring rows are read together, by a SIMD register or a warp. Each
// slice stores its indices in whichever of four layouts moves the fewest bytes.
//
// Source: the Ginkgo user guide, "Sellp (Slice-ELLPACK)".

#include <cstdint>

#include "kaon/core/pack.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon::detail {

/// A warp on a GPU.
inline constexpr int slice_height = on_gpu ? backend::warp_threads : 16;

enum class SliceLayout : std::uint8_t {
  /// ELLPACK whose columns are diagonals: one index each, the column of its first row. Vectors are read in runs.
  diagonals,
  /// ELLPACK with a base index for each column, and a 16-bit offset from it for each entry.
  short_offsets,
  /// Compressed rows, where padding would cost more than it saves.
  csr,
  /// ELLPACK with a whole index for each entry.
  whole_indices,
};

/// The search for diagonals and short offsets pays on a problem's own matrix, but not on multigrid's irregular ones.
enum class SliceSearch { thorough, quick };

struct alignas(16) Slice {
  /// Where its values start, in units of slice_height.
  std::uint32_t first_value = 0;
  /// Where its indices start, in units of two.
  std::uint32_t first_index = 0;
  LocalIndex first_row = 0;
  /// The entries in each row, padding included.
  std::uint16_t width = 0;
  SliceLayout layout = SliceLayout::csr;
  bool reads_ghosts = false;
};

/// How a slice's indices are stored: two offsets share the space of one index.
union SliceIndex {
  LocalIndex whole;
  std::uint16_t halves[2];
};

/// All that does not depend on the values. Copies in two precisions share it.
struct SlicePattern {
  /// Those that read no ghost come first.
  DeviceView<Slice> slices;
  LocalIndex interior = 0;
  DeviceView<SliceIndex> indices;
  /// Padding included.
  std::size_t value_count = 0;
};

template <class Real>
struct SlicesOf : SlicePattern {
  DeviceView<Real> values;

  double bytes() const {
    return static_cast<double>(16 * slices.size() + sizeof(Real) * values.size() + 4 * indices.size());
  }
};
using Slices = SlicesOf<double>;

/// Device arrays by whose entries each row and each column, ghosts included, is multiplied; or null for none.
struct SliceScaling {
  const double* rows = nullptr;
  const double* columns = nullptr;
  /// For values that are BFloat16: receives what each row's diagonal must gain to make up for their rounding, so that
  /// the scaled matrix does to the scaled constant vector what it should.
  float* compensation = nullptr;
};

SlicePattern make_slice_pattern(Context& context, const Matrix& matrix, SliceSearch search);

/// Sets the values from a matrix that has the pattern, allocating them if need be.
template <class Real>
void fill_slices(Context& context, SlicesOf<Real>& slices, const Matrix& matrix, SliceScaling scaling = {});

/// The same without scaling. If nothing else holds the matrix's arrays, a CPU frees them as the slices fill.
void move_into_slices(Context& context, Slices& slices, Matrix matrix);

Slices make_slices(Context& context, const Matrix& matrix);

/// The rows that the slices were made from, less any stored zeros.
LocalRows rows_of(Context& context, const Slices& slices, LocalIndex rows);

}  // namespace kaon::detail
