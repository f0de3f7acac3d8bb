#pragma once

// The format bfloat16: the upper half of a float, with its range but only eight significant bits.

#include <cstdint>
#include <cstring>

#include "kaon/core/pack.hpp"

namespace kaon::detail {

struct BFloat16 {
  std::uint16_t bits;

  BFloat16() = default;
  /// Rounds to the nearest.
  KAON_INLINE explicit BFloat16(double value) {
    const auto single = static_cast<float>(value);
    std::uint32_t whole = 0;
    memcpy(&whole, &single, sizeof(whole));
    bits = static_cast<std::uint16_t>((whole + 0x8000U) >> 16);
  }
};

/// A pack of stored values as a pack of numbers.
template <class P, class Stored>
KAON_INLINE P load_stored(const Stored* from) {
  if constexpr (std::is_same_v<Stored, BFloat16>) {
    using Halves = Pack<std::uint16_t, lanes_of<P>>;
    const auto whole = convert_pack<Pack<std::uint32_t, lanes_of<P>>>(load_pack<Halves>(&from->bits)) << 16;
    P values;
    memcpy(&values, &whole, sizeof(P));
    return values;
  } else {
    return load_pack<P>(from);
  }
}

/// The type in which products with `Stored` values are computed.
template <class Stored>
using ComputedAs = std::conditional_t<std::is_same_v<Stored, BFloat16>, float, Stored>;

}  // namespace kaon::detail
