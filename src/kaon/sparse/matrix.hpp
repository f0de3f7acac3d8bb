#pragma once

#include <memory>
#include <string_view>

#include "kaon/core/halo.hpp"
#include "kaon/core/launch.hpp"
#include "kaon/sparse/vector.hpp"

namespace kaon {

/// One rank's rows in compressed row storage.
template <class Column, template <class> class View>
struct RowStorage {
  /// One for each row, and the number of entries.
  View<LocalIndex> offsets;
  View<Column> columns;
  View<double> values;
};

using GlobalRows = RowStorage<GlobalIndex, DeviceView>;
/// Columns count this rank's own entries of a vector and then its ghosts.
using LocalRows = RowStorage<LocalIndex, DeviceView>;

/// Local rows as a kernel reads them.
struct RowPointers {
  RowPointers() = default;
  RowPointers(const LocalRows& rows)
      : offsets(rows.offsets.data()), columns(rows.columns.data()), values(rows.values.data()) {}

  const LocalIndex* offsets = nullptr;
  const LocalIndex* columns = nullptr;
  const double* values = nullptr;
};

/// What local column numbers stand for: first a run of global columns, then some others, in any order.
struct ColumnNumbering {
  IndexRange run;
  std::vector<GlobalIndex> others;

  LocalIndex size() const { return static_cast<LocalIndex>(run.size() + std::ssize(others)); }
};

/// A sparse matrix shared out by rows, on the device. Copies are handles to the same arrays.
class Matrix {
 public:
  /// Keeps the offsets and values without a copy. Refuses a column out of range or a value that is not finite.
  /// Entries of a row may come in any order, and repeated ones add up. Collective.
  Matrix(Context& context, const Partition& rows, const Partition& columns, const GlobalRows& storage);
  /// For rows that a kernel of the library made, which need no checks. Renumbers their columns in place. Collective.
  Matrix(Context& context, const Partition& rows, const Partition& columns, const LocalRows& storage,
         const ColumnNumbering& numbering);

  /// The same pattern with other values, which are neither copied nor checked.
  Matrix with_values(const DeviceView<double>& values) const;

  const Partition& row_partition() const { return rows_; }
  const Partition& column_partition() const { return halo_->partition(); }
  const std::shared_ptr<const Halo>& halo() const { return halo_; }

  GlobalIndex rows() const { return rows_.global_size(); }
  GlobalIndex columns() const { return column_partition().global_size(); }
  GlobalIndex entries() const { return entries_; }

  const LocalRows& local() const { return local_; }
  LocalIndex local_rows() const { return rows_.local_size(); }
  LocalIndex local_entries() const { return static_cast<LocalIndex>(local_.values.size()); }
  ColumnNumbering numbering() const { return {column_partition().owned(), halo_->ghosts()}; }

 private:
  Partition rows_;
  std::shared_ptr<const Halo> halo_;
  LocalRows local_;
  GlobalIndex entries_ = 0;
};

/// Tells a kernel the global number of a local column.
struct GlobalColumns {
  GlobalColumns(Context& context, const Matrix& matrix)
      : ghosts(upload(context, "kaon::matrix::ghosts", matrix.halo()->ghosts())),
        first(matrix.column_partition().owned().begin),
        owned(matrix.column_partition().local_size()) {}

  KOKKOS_FORCEINLINE_FUNCTION GlobalIndex operator()(LocalIndex column) const {
    return column < owned ? first + column : ghosts(column - owned);
  }

  DeviceView<GlobalIndex> ghosts;
  GlobalIndex first;
  LocalIndex owned;
};

/// Rows with offsets from `length_of(row)`, whose entries are not yet set. Refuses more than a rank can index.
template <class Length>
LocalRows allocate_rows(Context& context, const Kernel& kernel, LocalIndex rows, const Length& length_of) {
  LocalRows result;
  context.communicator().agree([&] {
    result.offsets = allocate<DeviceView<LocalIndex>>(kernel.label, rows + std::size_t{1});
    const auto entries = static_cast<double>(offsets_from_counts(context, kernel, result.offsets, length_of));
    require_local_indices("entries", entries, entries * context.communicator().size());
    result.columns = allocate<DeviceView<LocalIndex>>(kernel.label, static_cast<std::size_t>(entries));
    result.values = allocate<DeviceView<double>>(kernel.label, static_cast<std::size_t>(entries));
  });
  return result;
}

/// Refuses a matrix that the ranks could not build, index and solve with, before anything is allocated.
void require_room_for_matrix(const Context& context, std::string_view name, double rows, double entries);

}  // namespace kaon
