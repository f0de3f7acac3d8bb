#pragma once

// How a loop over items becomes Kokkos teams. Kernels use launch.hpp or access.hpp instead.

#include <algorithm>

#include "kaon/core/kernel.hpp"
#include "kaon/core/views.hpp"

namespace kaon::detail {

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

/// Up to this many teams, Kokkos's own reduction is quick enough on a GPU; see launch_chunked_sum().
inline constexpr int few_teams = 32;

/// The first stage of a GPU's reduction: each team leaves its N sums in `team_sums`.
template <int N, class Body>
struct SumByTeam {
  Chunks chunks;
  Body body;
  double* team_sums;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    Sums<N> sums;
    chunks.for_each_item(team, [&](LocalIndex item) { body(item, sums); });
    for (int index = 0; index < N; ++index) {
      double total = 0;
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, chunks.threads), [&](int, double& part) { part += sums[index]; }, total);
      if (team.team_rank() == 0) team_sums[N * team.league_rank() + index] = total;
    }
  }
};

template <int N>
struct AddTeamSums {
  const double* team_sums;

  KOKKOS_INLINE_FUNCTION void operator()(LocalIndex team, Sums<N>& sums) const {
    for (int index = 0; index < N; ++index) sums[index] += team_sums[N * team + index];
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
void reduce_chunks(Context& context, const Kernel& kernel, SumEach<N, Body> functor, const DeviceView<double>& result) {
  const auto policy = team_policy(context.device(), functor, Kokkos::ParallelReduceTag());
  Kokkos::parallel_reduce(kernel.label, policy, functor,
                          Kokkos::View<Sums<N>, DeviceMemory>(reinterpret_cast<Sums<N>*>(result.data())));
}

// On a GPU, Kokkos's reduction takes 14 ns for each block, while a kernel needs thousands of blocks to keep up with
// the memory. So each team leaves its sums, and a second, small reduction adds them.
template <int N, class Body>
void launch_chunked_sum(Context& context, const Kernel& kernel, LocalIndex begin, LocalIndex end, const Body& body,
                        const double* carried, const DeviceView<double>& result) {
  Chunks chunks = plan_chunks(context, kernel, begin, end);
  if constexpr (on_gpu) {
    if (chunks.count() > few_teams) {
      chunks.size = std::max(chunks.size, divide_up(end - begin, Context::most_teams));
      SumByTeam<N, Body> first{chunks, body, context.team_sums()};
      const auto policy = team_policy(context.device(), first, Kokkos::ParallelForTag());
      Kokkos::parallel_for(kernel.label, policy, first);
      const Chunks teams{0, chunks.count(), Context::most_teams / few_teams, 256};
      return reduce_chunks(context, kernel, SumEach<N, AddTeamSums<N>>{teams, {context.team_sums()}, carried}, result);
    }
  }
  reduce_chunks(context, kernel, SumEach<N, Body>{chunks, body, carried}, result);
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

}  // namespace kaon::detail
