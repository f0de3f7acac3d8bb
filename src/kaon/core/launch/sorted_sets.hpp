#pragma once

// Sets of 64-bit numbers on the device, as ascending arrays.

#include "kaon/core/launch.hpp"

namespace kaon::detail {

/// The distinct values among `values`, which are sorted in place on the way.
DeviceView<GlobalIndex> sorted_set(Context& context, const DeviceView<GlobalIndex>& values);

/// The set of value_of(item) over the items, without the negative values.
template <class Value>
DeviceView<GlobalIndex> sorted_set_of(Context& context, const Kernel& kernel, LocalIndex items, const Value& value_of) {
  if (items == 0) return {};
  const auto counts = KOKKOS_LAMBDA(LocalIndex item) { return value_of(item) >= 0; };
  const DeviceView<LocalIndex> chosen = select_items(context, kernel, items, counts);
  const auto values = allocate<DeviceView<GlobalIndex>>(kernel.label, chosen.size());
  for_each(
      context, kernel, static_cast<LocalIndex>(chosen.size()),
      KOKKOS_LAMBDA(LocalIndex item) { values(item) = value_of(chosen(item)); });
  return sorted_set(context, values);
}

/// The place of `value` in the set, or -1.
KOKKOS_INLINE_FUNCTION LocalIndex place_in(const DeviceView<const GlobalIndex>& set, GlobalIndex value) {
  auto count = static_cast<LocalIndex>(set.size());
  if (count == 0) return -1;
  LocalIndex low = 0;
  for (; count > 1; count -= count / 2) low += set(low + count / 2) <= value ? count / 2 : 0;
  return set(low) == value ? low : -1;
}

}  // namespace kaon::detail
