#pragma once

#include "kaon/sparse/matrix.hpp"

namespace kaon::detail {

/// Rows with a one each, in successive columns from `first` on.
LocalRows unit_rows(Context& context, LocalIndex count, LocalIndex first);

}  // namespace kaon::detail
