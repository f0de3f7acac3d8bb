#pragma once

// Copies of other ranks' rows. Kernels pack and renumber them, and only neighbours talk.

#include "kaon/core/comm/local_failure.hpp"
#include "kaon/sparse/formats/row_list.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon::detail {

/// Copies on the host of the rows with these global numbers, in that order, whoever owns them. Collective.
RowList fetch_rows(Context& context, const Matrix& matrix, const std::vector<GlobalIndex>& wanted);

/// Sends the `chosen` of `rows`, one for each of the halo's entries to send, and returns those for its ghosts. All
/// number the columns of `columns` by `numbering`, which is continued with those that are new here.
LocalRows rows_of_ghosts(Context& context, const Halo& halo, const LocalRows& rows,
                         const DeviceView<const LocalIndex>& chosen, const Partition& columns,
                         ColumnNumbering& numbering, LocalFailure& failure);

}  // namespace kaon::detail
