#pragma once

// Copies of other ranks' rows. Kernels pack and renumber them, and only neighbours talk.

#include "kaon/core/comm/local_failure.hpp"
#include "kaon/sparse/formats/row_list.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon::detail {

/// Copies on the host of the rows with these global numbers, in that order, whoever owns them. Collective.
RowList fetch_rows(Context& context, const Matrix& matrix, const std::vector<GlobalIndex>& wanted);

/// A halo exchange of whole rows: in place of the halo's i-th entry to send goes row chosen(i) of `rows`, and the
/// result has a row for each ghost. Both have local columns, which `numbering` maps to those of `columns`. Columns that
/// are new to this rank are appended to it.
LocalRows rows_of_ghosts(Context& context, const Halo& halo, const LocalRows& rows,
                         const DeviceView<const LocalIndex>& chosen, const Partition& columns,
                         ColumnNumbering& numbering, LocalFailure& failure);

}  // namespace kaon::detail
