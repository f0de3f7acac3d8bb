#pragma once

#include "kaon/amplitude/table/table.hpp"

namespace kaon::detail::amplitude {

/// As build_table() with details, but each flow's weight is the square of its whole partial amplitude, with the terms
/// of order 1/N. That is MadGraph's JAMP2. No flow is subleading then.
Table build_table_with_whole_flows(const Process& process, TableOptions options);

}  // namespace kaon::detail::amplitude
