#pragma once

#include <Kokkos_Macros.hpp>
#include <cstdint>

// Random123 would otherwise compile its generators for the device alone, or with x86 intrinsics.
#define R123_CUDA_DEVICE KOKKOS_FUNCTION
#define R123_USE_SSE 0
#define R123_USE_PHILOX_64BIT 0
#include <Random123/philox.h>

namespace kaon::detail {

/// Counter-based random numbers. The sequence is a function of seed and item (an event, a cell) alone, so it does
/// not depend on ranks, threads or batches. Another `stream` gives the same item independent numbers.
class RandomSequence {
 public:
  /// It starts after twice `skipped_pairs` numbers.
  KOKKOS_INLINE_FUNCTION RandomSequence(std::uint64_t seed, std::uint64_t item, std::uint32_t stream = 0,
                                        std::uint32_t skipped_pairs = 0)
      : key_{{low(seed), low(seed >> 32)}}, counter_{{skipped_pairs, stream, low(item), low(item >> 32)}} {}

  /// Uniform in (0, 1), never 0 or 1.
  KOKKOS_INLINE_FUNCTION double next() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    const auto bits = r123::Philox4x32()(counter_, key_);
    ++counter_.v[0];
    spare_ = to_unit_interval(bits.v[2], bits.v[3]);
    return to_unit_interval(bits.v[0], bits.v[1]);
  }

 private:
  KOKKOS_INLINE_FUNCTION static std::uint32_t low(std::uint64_t value) { return static_cast<std::uint32_t>(value); }

  KOKKOS_INLINE_FUNCTION static double to_unit_interval(std::uint64_t upper, std::uint64_t lower) {
    return (static_cast<double>(static_cast<std::int64_t>((upper << 32 | lower) >> 12)) + 0.5) * 0x1p-52;
  }

  r123::Philox4x32::key_type key_;
  r123::Philox4x32::ctr_type counter_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace kaon::detail
