#pragma once

// An "address" is a global index together with its owner: owner * (number of indices) + index. Whoever receives one
// knows whom to ask for that entry, with no directory and so with no collective call. Addresses sort like their
// indices.

#include "kaon/core/partition.hpp"
#include "kaon/core/views.hpp"

namespace kaon::detail {

using Addresses = DeviceView<const GlobalIndex>;

/// Stands for an entry that does not exist.
inline constexpr GlobalIndex no_address = -1;

/// The addresses of one partition's indices.
struct Addressing {
  /// @throws Error if they would not fit in 63 bits.
  Addressing(const Communicator& ranks, const Partition& partition);

  KOKKOS_FORCEINLINE_FUNCTION GlobalIndex address(int owner, GlobalIndex index) const { return owner * size + index; }
  KOKKOS_FORCEINLINE_FUNCTION int owner_of(GlobalIndex address) const { return static_cast<int>(address / size); }
  KOKKOS_FORCEINLINE_FUNCTION GlobalIndex index_of(GlobalIndex address) const { return address % size; }

  KOKKOS_FORCEINLINE_FUNCTION bool is_own(GlobalIndex address) const {
    return address >= first_own && address < first_own + owned;
  }
  /// The local index of an entry that is_own().
  KOKKOS_FORCEINLINE_FUNCTION LocalIndex local(GlobalIndex address) const {
    return static_cast<LocalIndex>(address - first_own);
  }

  GlobalIndex size;
  GlobalIndex first_own;
  LocalIndex owned;
};

/// Looks up the indices' owners. Collective.
Addresses addresses_of(Context& context, const Partition& partition, std::vector<GlobalIndex> indices);

/// The addresses of `block` consecutive entries for each of these, in the partition with `block` times the shares.
Addresses addresses_of_blocks(Context& context, const Addresses& addresses, int block);

/// `count` addresses from `first` on.
Addresses run_of_addresses(Context& context, GlobalIndex first, LocalIndex count);

Addresses concatenated(Context& context, const Addresses& first, const Addresses& second);

}  // namespace kaon::detail
