#pragma once

#include "kaon/core/launch/chunked_loops.hpp"

namespace kaon {

namespace detail {

/// Kokkos copies a reduction's result to the host itself, within the kernel's time.
inline void count_awaited_result(Context& context, double bytes) {
  context.profile().add("kaon::copy::result", {Activity::copy, 1, 0, bytes});
}

}  // namespace detail

/// Queues body(item) for each item. For arrays without ghosts; access.hpp has the launch for distributed fields.
template <class Body>
void for_each(Context& context, const Kernel& kernel, LocalIndex items, const Body& body) {
  const KernelTimer timer(context, context.device(), kernel);
  detail::launch_for(context, context.device(), kernel, 0, items, body);
}

/// This rank's sums of what body(item, sums) adds. Waits for them.
template <int N, class Body>
Sums<N> sum_each(Context& context, const Kernel& kernel, LocalIndex items, const Body& body) {
  static_assert(N <= Context::most_sums);
  const auto result = part_of(DeviceView<double>(context.partial_sums()), 0, N);
  {
    const KernelTimer timer(context, context.device(), kernel);
    detail::launch_chunked_sum<N>(context, kernel, 0, items, body, nullptr, result);
  }
  Sums<N> sums;
  copy_to_host(context, HostView<double>(sums.value, N), result);
  return sums;
}

/// Reduces this rank's items with a Kokkos reducer, such as Kokkos::Max. Waits for the result.
template <class Reducer, class Body>
auto reduce_each(Context& context, const Kernel& kernel, LocalIndex items, const Body& body) {
  const KernelTimer timer(context, context.device(), kernel);
  typename Reducer::value_type result;
  Kokkos::parallel_reduce(kernel.label, Kokkos::RangePolicy<Device>(context.device(), 0, items), body, Reducer(result));
  detail::count_awaited_result(context, sizeof result);
  return result;
}

/// Sets offsets(i) to the sum of count_of(j) over j < i, for items + 1 offsets, and returns the last. That total is
/// exact even where the offsets have overflowed.
template <class Body>
GlobalIndex offsets_from_counts(Context& context, const Kernel& kernel, const DeviceView<LocalIndex>& offsets,
                                const Body& count_of) {
  const KernelTimer timer(context, context.device(), kernel);
  const detail::ScanEach<Body> scan{count_of, offsets};
  GlobalIndex total = 0;
  if (!on_gpu && detail::backend::host_threads() == 1) {
    // Kokkos would make two passes even so.
    for (std::size_t item = 0; item < offsets.size(); ++item) scan(static_cast<LocalIndex>(item), total, true);
  } else {
    Kokkos::parallel_scan(kernel.label, Kokkos::RangePolicy<Device>(context.device(), 0, offsets.size()), scan, total);
  }
  detail::count_awaited_result(context, sizeof total);
  return total;
}

/// The items for which `chosen(item)` holds, in order.
template <class Predicate>
DeviceView<LocalIndex> select_items(Context& context, const Kernel& kernel, LocalIndex items, const Predicate& chosen) {
  const auto offsets = allocate<DeviceView<LocalIndex>>(kernel.label, items + std::size_t{1});
  // nvcc 13.0 crashes on a kernel lambda within the initialiser of a const integer in a template.
  const auto one_if_chosen = KOKKOS_LAMBDA(LocalIndex item) { return chosen(item) ? 1 : 0; };
  const GlobalIndex count = offsets_from_counts(context, kernel, offsets, one_if_chosen);
  auto selected = allocate<DeviceView<LocalIndex>>(kernel.label, count);
  for_each(
      context, kernel, count > 0 ? items : 0, KOKKOS_LAMBDA(LocalIndex item) {
        if (offsets(item + 1) > offsets(item)) selected(offsets(item)) = item;
      });
  return selected;
}

}  // namespace kaon
