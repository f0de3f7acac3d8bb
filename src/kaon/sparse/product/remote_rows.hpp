#pragma once

#include "kaon/core/comm/local_failure.hpp"
#include "kaon/sparse/formats/row_list.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon::detail {

/// Copies on the host of the rows with these global numbers, in that order, whoever owns them. Collective.
RowList fetch_rows(Context& context, const Matrix& matrix, const std::vector<GlobalIndex>& wanted);

/// A rank's own rows followed by copies of others', in one numbering of the columns. All of it is made on the device.
struct ExtendedRows {
  /// The further rows are the ghosts of `halo`. Only its neighbours talk.
  ExtendedRows(Context& context, const Matrix& matrix, const Halo& halo, LocalFailure& failure);
  /// They are those that `wanted` names, in its order. Collective.
  ExtendedRows(Context& context, const Matrix& matrix, const Addresses& wanted, LocalFailure& failure);

  LocalRows own;
  LocalRows further;
  /// That of the matrix, continued.
  ColumnNumbering numbering;
};

}  // namespace kaon::detail
