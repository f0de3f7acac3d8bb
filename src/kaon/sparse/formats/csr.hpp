#pragma once

// For the kernels that read or make the CSR arrays of a Matrix.

#include <string_view>

#include "kaon/core/compiler_hints.hpp"
#include "kaon/core/launch.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon::detail {

/// Local rows as a kernel reads them.
struct RowPointers {
  RowPointers() = default;
  RowPointers(const LocalRows& rows)
      : offsets(rows.offsets.data()), columns(rows.columns.data()), values(rows.values.data()) {}

  /// Calls visit(column, value) for a row's entries in turn. A GPU thread loads several at once. One by one, the cache
  /// would lose each line to the other threads' rows before all of it was used.
  template <class Visit>
  KAON_INLINE void for_each_entry(LocalIndex row, const Visit& visit) const {
    constexpr int group = on_gpu ? 8 : 1;
    for (LocalIndex first = offsets[row], end = offsets[row + 1]; first < end; first += group) {
      LocalIndex column[group];
      double value[group];
      KAON_UNROLL
      for (int member = 0; member < group; ++member) {
        const LocalIndex entry = first + member < end ? first + member : end - 1;
        column[member] = columns[entry];
        value[member] = values[entry];
      }
      KAON_UNROLL
      for (int member = 0; member < group; ++member) {
        if (first + member < end) visit(column[member], value[member]);
      }
    }
  }

  const LocalIndex* offsets = nullptr;
  const LocalIndex* columns = nullptr;
  const double* values = nullptr;
};

/// Tells a kernel the global number of a local column, or its address.
struct GlobalColumns {
  GlobalColumns(Context& context, const Matrix& matrix)
      : addressing(context.communicator(), matrix.column_partition()),
        ghosts(matrix.halo()->addresses().data()),
        first(matrix.column_partition().owned().begin) {}

  KOKKOS_FORCEINLINE_FUNCTION GlobalIndex operator()(LocalIndex column) const {
    return column < addressing.owned ? first + column : addressing.index_of(ghosts[column - addressing.owned]);
  }
  KOKKOS_FORCEINLINE_FUNCTION GlobalIndex address(LocalIndex column) const {
    return column < addressing.owned ? addressing.first_own + column : ghosts[column - addressing.owned];
  }

  Addressing addressing;
  const GlobalIndex* ghosts;
  GlobalIndex first;
};

/// Rows with offsets from `length_of(row)`, whose entries are not yet set. Refuses more than a rank can index, on this
/// rank alone.
template <class Length>
LocalRows allocate_own_rows(Context& context, const Kernel& kernel, LocalIndex rows, const Length& length_of) {
  const auto offsets = allocate<DeviceView<LocalIndex>>(kernel.label, rows + std::size_t{1});
  const auto entries = static_cast<double>(offsets_from_counts(context, kernel, offsets, length_of));
  require_local_indices("entries", entries, entries * context.communicator().size());
  return {offsets, allocate<DeviceView<LocalIndex>>(kernel.label, static_cast<std::size_t>(entries)),
          allocate<DeviceView<double>>(kernel.label, static_cast<std::size_t>(entries))};
}

/// The same, but a failure is thrown on all ranks. Collective.
template <class Length>
LocalRows allocate_rows(Context& context, const Kernel& kernel, LocalIndex rows, const Length& length_of) {
  LocalRows result;
  context.communicator().agree([&] { result = allocate_own_rows(context, kernel, rows, length_of); });
  return result;
}

/// Refuses a matrix that the ranks could not build, index and solve with, before anything is allocated.
void require_room_for_matrix(const Context& context, std::string_view name, double rows, double entries);

}  // namespace kaon::detail
