#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "kaon/core/comm/local_failure.hpp"
#include "kaon/core/halo.hpp"
#include "kaon/sparse/vector.hpp"

namespace kaon {

/// One rank's rows in compressed sparse row (CSR) storage.
template <class Column, template <class> class View>
struct RowStorage {
  /// Where each row's entries start, followed by the number of entries.
  View<LocalIndex> offsets;
  /// Each entry's column, counted from 0.
  View<Column> columns;
  /// Each entry's value.
  View<double> values;
};

/// Rows on the device with global column numbers, from which a Matrix is made.
using GlobalRows = RowStorage<GlobalIndex, DeviceView>;
/// Rows as a Matrix holds them. Columns count this rank's own entries of a vector, and then its ghosts.
using LocalRows = RowStorage<LocalIndex, DeviceView>;

namespace detail {

/// What local column numbers stand for: this rank's first `own` columns, and then some others, in any order. Those may
/// repeat, and may be the rank's own too.
struct ColumnNumbering {
  LocalIndex own = 0;
  Addresses others;

  LocalIndex size() const { return own + static_cast<LocalIndex>(others.size()); }
};

/// That of a vector with the halo's ghosts.
inline ColumnNumbering numbering_of(const Halo& halo) { return {halo.partition().local_size(), halo.addresses()}; }

}  // namespace detail

/// A sparse matrix on the device, of which each rank holds a run of rows. Copies are handles to the same arrays.
class Matrix {
 public:
  /// `rows` shares out the rows, and `columns` the vectors that the matrix multiplies. The offsets and values are kept
  /// without a copy. Entries of a row may come in any order, and repeated ones add up. Collective.
  /// @throws Error for offsets that do not rise from 0, a column out of range, or a value that is not finite.
  Matrix(Context& context, const Partition& rows, const Partition& columns, const GlobalRows& storage);
  /// For rows that a kernel of the library made, which need no checks. Renumbers their columns in place. Its one
  /// collective call also throws any rank's `failure` on all; such a rank's storage is not read.
  Matrix(Context& context, const Partition& rows, const Partition& columns, const LocalRows& storage,
         const detail::ColumnNumbering& numbering, const detail::LocalFailure& failure = {});

  Matrix(const Matrix&) = default;
  Matrix& operator=(const Matrix&) = default;
  /// Leaves `other` without its arrays, which a move of Kokkos's views does not do in every version.
  Matrix(Matrix&& other) noexcept
      // NOLINTNEXTLINE(performance-move-constructor-init): `other` keeps its shape.
      : rows_(other.rows_), halo_(other.halo_), local_(std::exchange(other.local_, {})), entries_(other.entries_) {}
  Matrix& operator=(Matrix&&) = default;
  ~Matrix() = default;

  /// The same pattern with other values, one for each of local_entries(). They are neither copied nor checked.
  Matrix with_values(const DeviceView<double>& values) const;

  /// How the rows are shared out, and so the result of a product.
  const Partition& row_partition() const { return rows_; }
  /// How a vector that the matrix multiplies is shared out.
  const Partition& column_partition() const { return halo_->partition(); }
  /// Its ghosts are the columns in this rank's rows that other ranks own.
  const std::shared_ptr<const Halo>& halo() const { return halo_; }

  /// The number of rows over all ranks.
  GlobalIndex rows() const { return rows_.global_size(); }
  /// The number of columns.
  GlobalIndex columns() const { return column_partition().global_size(); }
  /// The number of stored entries over all ranks, zeros and repeats included.
  GlobalIndex entries() const { return entries_; }

  /// This rank's rows.
  const LocalRows& local() const { return local_; }
  /// The number of this rank's rows.
  LocalIndex local_rows() const { return rows_.local_size(); }
  /// The number of entries in this rank's rows.
  LocalIndex local_entries() const { return static_cast<LocalIndex>(local_.values.size()); }
  /// The global columns that the local ones stand for.
  detail::ColumnNumbering numbering() const { return detail::numbering_of(*halo_); }

 private:
  Partition rows_;
  std::shared_ptr<const Halo> halo_;
  LocalRows local_;
  GlobalIndex entries_ = 0;
};

namespace detail {

/// A square matrix that shares all three arrays, once they have been checked. On one rank, global columns are local.
Matrix matrix_on_one_rank(Context& context, const Partition& rows, const LocalRows& storage);

}  // namespace detail

}  // namespace kaon
