#pragma once

#include "kaon/core/compiler_hints.hpp"

namespace kaon::detail {

/// Adds to memory that other items of a kernel may add to. One thread needs no atomics, which cost a CPU tenfold.
class Adder {
 public:
  template <class T>
  KAON_INLINE void add(T* sum, T value) const {
    if (on_gpu || is_shared_) {
      Kokkos::atomic_add(sum, value);
    } else {
      *sum += value;
    }
  }

  /// With all loads before any store, a CPU need not find out whether one depends on another.
  template <class T, int N>
  KAON_INLINE void add_to_distinct(T* const (&sums)[N], const T (&values)[N]) const {
    if (on_gpu || is_shared_) {
      KAON_UNROLL
      for (int n = 0; n < N; ++n) Kokkos::atomic_add(sums[n], values[n]);
    } else if constexpr (!on_gpu) {
      T totals[N];
      KAON_UNROLL
      for (int n = 0; n < N; ++n) totals[n] = *sums[n] + values[n];
      KAON_UNROLL
      for (int n = 0; n < N; ++n) *sums[n] = totals[n];
    }
  }

  /// Claims `places` places by counting up, and returns the first.
  template <class T>
  KAON_INLINE T take_next(T* counter, T places = 1) const {
    return on_gpu || is_shared_ ? Kokkos::atomic_fetch_add(counter, places) : (*counter += places) - places;
  }

 private:
  bool is_shared_ = backend::host_threads() > 1;
};

}  // namespace kaon::detail
