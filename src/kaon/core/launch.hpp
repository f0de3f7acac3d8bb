#pragma once

#include <algorithm>

#include "kaon/core/views.hpp"

namespace kaon {

/// What the profile, Kokkos Tools and the user's schedules know of a launch.
struct Kernel {
  const char* label = "";
  /// The least that it must move.
  double bytes = 0;
  /// How many array elements one item stands for; the default chunk shrinks to match.
  int item_weight = 1;
};

/// The value of a reduction.
template <int N>
struct Sums {
  double value[N] = {};

  KOKKOS_INLINE_FUNCTION double& operator[](int index) { return value[index]; }
  KOKKOS_INLINE_FUNCTION double operator[](int index) const { return value[index]; }
};

/// Counts a kernel, or a few launches that act as one, in the profile.
class KernelTimer {
 public:
  KernelTimer(Context& context, const Device& instance, const Kernel& kernel, int calls = 1);
  KernelTimer(const KernelTimer&) = delete;
  KernelTimer& operator=(const KernelTimer&) = delete;
  ~KernelTimer();

 private:
  Context& context_;
  const Device& instance_;
  Kernel kernel_;
  int calls_;
  Stopwatch stopwatch_;
};

namespace detail {

using Team = Kokkos::TeamPolicy<Device>::member_type;

/// Items begin to end, cut into one chunk for each team.
struct Chunks {
  LocalIndex begin = 0;
  LocalIndex end = 0;
  int size = 1;
  int threads = 1;

  int count() const { return std::max(1, divide_up(end - begin, size)); }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_item(const Team& team, const Body& body) const {
    const LocalIndex first = begin + team.league_rank() * size;
    const LocalIndex count = end - first < size ? end - first : size;
    if (on_gpu || threads > 1) {
      for (LocalIndex item = team.team_rank(); item < count; item += threads) body(first + item);
    } else {
      for (LocalIndex item = first; item < first + count; ++item) body(item);
    }
  }
};

Chunks plan_chunks(Context& context, const Kernel& kernel, LocalIndex begin, LocalIndex end);

/// A schedule may ask for more threads than the hardware gives this kernel; then the largest team is used.
template <class Functor, class Tag>
auto team_policy(const Device& instance, Functor& functor, Tag tag) {
  constexpr int always_possible = on_gpu ? 256 : 1;
  Chunks& chunks = functor.chunks;
  if (chunks.threads > always_possible) {
    chunks.threads = std::min(chunks.threads, Kokkos::TeamPolicy<Device>(instance, 1, 1).team_size_max(functor, tag));
  }
  return Kokkos::TeamPolicy<Device>(instance, chunks.count(), chunks.threads);
}

template <class Body>
struct ForEach {
  Chunks chunks;
  Body body;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    // A copy tells the compiler that stores cannot change what the body captured.
    const Body local = body;
    chunks.for_each_item(team, local);
  }
};

template <int N, class Body>
struct SumEach {
  // With an array as the value instead, Kokkos would run no more CUDA blocks than a block has threads.
  using value_type = Sums<N>;
  Chunks chunks;
  Body body;
  /// The sums of earlier pieces of the same reduction, or null.
  const double* carried = nullptr;

  KOKKOS_INLINE_FUNCTION void join(backend::Joined<Sums<N>>& total, const backend::Joined<Sums<N>>& part) const {
    for (int index = 0; index < N; ++index) total.value[index] = total.value[index] + part.value[index];
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team, Sums<N>& total) const {
    const Body local = body;
    Sums<N> sums;
    chunks.for_each_item(team, [&](LocalIndex item) { local(item, sums); });
    const bool carries = carried != nullptr && team.league_rank() == 0 && team.team_rank() == 0;
    for (int index = 0; index < N; ++index) total[index] += sums[index] + (carries ? carried[index] : 0.0);
  }
};

template <class Body>
void launch_for(Context& context, const Device& instance, const Kernel& kernel, LocalIndex begin, LocalIndex end,
                const Body& body) {
  if (begin == end) return;
  ForEach<Body> functor{plan_chunks(context, kernel, begin, end), body};
  const auto policy = team_policy(instance, functor, Kokkos::ParallelForTag());
  Kokkos::parallel_for(kernel.label, policy, functor);
}

template <int N, class Body>
void launch_sum(Context& context, const Kernel& kernel, LocalIndex begin, LocalIndex end, const Body& body,
                const double* carried, const DeviceView<double>& result) {
  SumEach<N, Body> functor{plan_chunks(context, kernel, begin, end), body, carried};
  const auto policy = team_policy(context.device(), functor, Kokkos::ParallelReduceTag());
  Kokkos::parallel_reduce(kernel.label, policy, functor,
                          Kokkos::View<Sums<N>, DeviceMemory>(reinterpret_cast<Sums<N>*>(result.data())));
}

template <class Body>
struct ScanEach {
  Body count_of;
  DeviceView<LocalIndex> offsets;

  KOKKOS_INLINE_FUNCTION void operator()(LocalIndex item, GlobalIndex& running, bool final) const {
    if (final) offsets(item) = static_cast<LocalIndex>(running);
    if (static_cast<std::size_t>(item) + 1 < offsets.size()) running += count_of(item);
  }
};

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
    detail::launch_sum<N>(context, kernel, 0, items, body, nullptr, result);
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
  return result;
}

/// Sets offsets(i) to the sum of count_of(j) over j < i, for items + 1 offsets, and returns the last. That total is
/// exact even where the offsets have overflowed.
template <class Body>
GlobalIndex offsets_from_counts(Context& context, const Kernel& kernel, const DeviceView<LocalIndex>& offsets,
                                const Body& count_of) {
  const KernelTimer timer(context, context.device(), kernel);
  const Kokkos::RangePolicy<Device> policy(context.device(), 0, offsets.size());
  GlobalIndex total = 0;
  Kokkos::parallel_scan(kernel.label, policy, detail::ScanEach<Body>{count_of, offsets}, total);
  return total;
}

/// The items for which `chosen(item)` holds, in order.
template <class Predicate>
DeviceView<LocalIndex> select_items(Context& context, const Kernel& kernel, LocalIndex items, const Predicate& chosen) {
  const auto offsets = allocate<DeviceView<LocalIndex>>(kernel.label, items + std::size_t{1});
  // nvcc 13.0 crashes on a kernel lambda within the initialiser of a const integer in a template.
  const auto one_if_chosen = KOKKOS_LAMBDA(LocalIndex item) { return chosen(item) ? 1 : 0; };
  const GlobalIndex count = offsets_from_counts(context, kernel, offsets, one_if_chosen);
  const auto selected = allocate<DeviceView<LocalIndex>>(kernel.label, count);
  for_each(
      context, kernel, count > 0 ? items : 0, KOKKOS_LAMBDA(LocalIndex item) {
        if (offsets(item + 1) > offsets(item)) selected(offsets(item)) = item;
      });
  return selected;
}

}  // namespace kaon
