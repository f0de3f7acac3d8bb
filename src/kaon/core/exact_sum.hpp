#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "kaon/core/views.hpp"

namespace kaon {

/// A sum of doubles held in fixed point over their whole range. It is exact, so it does not depend on the order of
/// its terms, nor on how they are shared out over ranks, threads and batches.
class ExactSum {
 public:
  /// Adds `values` on this rank. NaN and infinity are counted, and left out of the sum.
  void add(Context& context, const DeviceView<const double>& values);

  /// Adds up all ranks' sums. Collective.
  ExactSum over_ranks(const Communicator& communicator) const;

  /// The sum, rounded to a double.
  double value() const;
  std::int64_t nonfinite_terms() const { return words_[digits]; }

  /// Base 2^32, from 2^-1074 upwards, with room for carries.
  static constexpr int digits = 68;
  /// The digits, and the count of terms that are not finite.
  static constexpr int word_count = digits + 1;

  /// One thread's terms, for a kernel that forms a sum among other work.
  class Terms {
   public:
    /// Adds one more.
    KOKKOS_INLINE_FUNCTION void add(double term) {
      std::uint64_t bits = 0;
      memcpy(&bits, &term, sizeof(bits));
      const int exponent = static_cast<int>(bits >> 52 & 0x7ff);
      if (exponent == 0x7ff) {
        ++words_[digits];
        return;
      }
      constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
      const std::uint64_t mantissa = (bits & (hidden_bit - 1)) | (exponent > 0 ? hidden_bit : 0);
      const int position = exponent > 0 ? exponent - 1 : 0;
      const int shift = position % digit_bits;
      const std::int64_t sign = bits >> 63 != 0 ? -1 : 1;
      const std::uint64_t upper = mantissa >> (digit_bits - shift);
      std::int64_t* digit = words_ + position / digit_bits;
      digit[0] += sign * static_cast<std::int64_t>(mantissa << shift & digit_mask);
      digit[1] += sign * static_cast<std::int64_t>(upper & digit_mask);
      digit[2] += sign * static_cast<std::int64_t>(upper >> digit_bits);
    }

    /// Adds them to `word_count` words in device memory, which start as zeros and hold up to 2^31 terms.
    KOKKOS_INLINE_FUNCTION void add_to(std::int64_t* totals) const {
      for (int word = 0; word < word_count; ++word) {
        if (words_[word] != 0) Kokkos::atomic_add(totals + word, words_[word]);
      }
    }

   private:
    std::int64_t words_[word_count] = {};
  };

  /// Adds such words, once they are on the host.
  void add_words(const std::int64_t* added);

 private:
  static constexpr int digit_bits = 32;
  static constexpr std::uint64_t digit_mask = 0xffffffff;

  void propagate_carries();

  std::array<std::int64_t, digits + 1> words_{};
};

}  // namespace kaon
