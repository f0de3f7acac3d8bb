#pragma once

#include "kaon/amplitude/table/table.hpp"

namespace kaon::detail::amplitude {

/// The table for the weights of leading-colour flows at one helicity combination, which may differ from event to event.
/// Each event's first detail must hold the helicity_code() of its combination, and the weights are added to the
/// details in Table::flow_details. It computes no value.
Table build_flow_table(const Process& process, const TableOptions& options);

/// What it takes to draw a helicity combination and then a colour flow that suits it. `by_helicity` gives the value and
/// the combinations' weights, and `by_flow` runs after the first draw.
struct DrawTables {
  DrawTables(const Process& process, TableOptions options);

  Table by_helicity;
  Table by_flow;
};

/// All legs' states in one number, each at its helicity_shift(). Combinations are numbered as by Process::helicities().
double helicity_code(const Process& process, int combination);

}  // namespace kaon::detail::amplitude
