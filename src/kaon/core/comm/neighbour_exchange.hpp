#pragma once

// One-off messages between neighbours that know each other, from device memory to device memory. Set-up uses them along
// a Halo, in either direction. They involve no other rank.

#include "kaon/core/comm/addresses.hpp"
#include "kaon/core/halo.hpp"

namespace kaon::detail {

/// Each neighbour's part of an array, in ascending order.
using Parts = std::span<const Halo::Neighbour>;

inline LocalIndex items_in(Parts parts) { return parts.empty() ? 0 : parts.back().begin + parts.back().size; }

void exchange_bytes(Context& context, Parts to, const void* outgoing, Parts from, void* incoming, int item_bytes);

/// Sends the parts `to` of `outgoing`, and returns what the ranks `from` have sent here.
template <class T>
auto exchange_parts(Context& context, Parts to, const DeviceView<T>& outgoing, Parts from) {
  auto incoming = allocate<DeviceView<std::remove_const_t<T>>>("kaon::message", items_in(from));
  exchange_bytes(context, to, outgoing.data(), from, incoming.data(), sizeof(T));
  return incoming;
}

/// Tells each rank of `from` the size of its part, and returns `to` with the sizes that its ranks have named.
std::vector<Halo::Neighbour> accepted_parts(Context& context, Parts to, Parts from);

/// Each rank gives some of its entries new `numbers`, and the others a negative one. Its number 0 has the address
/// `first`. Returns the new address of each ghost, or no_address.
Addresses renumbered_ghosts(Context& context, const Halo& halo, const DeviceView<const LocalIndex>& numbers,
                            GlobalIndex first);

}  // namespace kaon::detail
