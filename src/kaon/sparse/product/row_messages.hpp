#pragma once

// Sparse rows on their way between neighbouring ranks. Their columns are addresses, which mean the same on every rank.

#include "kaon/core/comm/local_failure.hpp"
#include "kaon/core/comm/neighbour_exchange.hpp"

namespace kaon::detail {

struct AddressedEntry {
  GlobalIndex column;
  double value;
};

struct AddressedRows {
  DeviceView<LocalIndex> offsets;
  DeviceView<AddressedEntry> entries;
};

/// Rows of these lengths, whose entries are not yet set. If there is no room, that is a `failure`, and they are empty.
AddressedRows allocate_message(Context& context, const DeviceView<const LocalIndex>& lengths, LocalFailure& failure);

/// Sends the rows' parts `to`, and returns the rows that the ranks `from` have sent here. If there is no room for
/// those, that is a `failure`: they are empty, and their senders do not wait.
AddressedRows exchange_rows(Context& context, Parts to, const AddressedRows& rows, Parts from, LocalFailure& failure);

}  // namespace kaon::detail
