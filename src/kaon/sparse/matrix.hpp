#pragma once

#include <memory>
#include <string_view>

#include "kaon/core/halo.hpp"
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

/// A sparse matrix shared out by rows, on the device. Copies are handles to the same arrays.
class Matrix {
 public:
  /// Keeps the offsets and values without a copy. Refuses a column out of range or a value that is not finite.
  /// Entries of a row may come in any order, and repeated ones add up. Collective.
  Matrix(Context& context, const Partition& rows, const Partition& columns, const GlobalRows& storage);

  const Partition& row_partition() const { return rows_; }
  const Partition& column_partition() const { return halo_->partition(); }
  const std::shared_ptr<const Halo>& halo() const { return halo_; }

  GlobalIndex rows() const { return rows_.global_size(); }
  GlobalIndex columns() const { return column_partition().global_size(); }
  GlobalIndex entries() const { return entries_; }

  const LocalRows& local() const { return local_; }
  LocalIndex local_rows() const { return rows_.local_size(); }

 private:
  Partition rows_;
  std::shared_ptr<const Halo> halo_;
  LocalRows local_;
  GlobalIndex entries_ = 0;
};

/// Refuses a matrix that the ranks could not build, index and solve with, before anything is allocated.
void require_room_for_matrix(const Context& context, std::string_view name, double rows, double entries);

}  // namespace kaon
