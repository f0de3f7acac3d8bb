#pragma once

// Elementary functions of all lanes of a pack at once. A single number goes to the standard library.
//
// Each reduces its argument to a short interval and sums a Taylor series there, to a few units in the last place.
// Arguments outside the stated domains give numbers without meaning, but raise no fault.

#include <cstdint>
#include <numbers>

#include "kaon/core/pack.hpp"

namespace kaon::detail {

/// What a comparison of two packs gives: a bool, or integers of the lanes' size.
template <class P>
using MaskOf = decltype(P{} < P{});

template <class P>
inline constexpr bool is_single_precision = sizeof(LaneOf<P>) == sizeof(float);

/// `value` in every lane, rounded to their type.
template <class P>
KAON_INLINE P in_lanes(double value) {
  return splat<P>(static_cast<LaneOf<P>>(value));
}

template <class P>
KAON_INLINE void set_lane(P& pack, [[maybe_unused]] int index, double value) {
  if constexpr (std::is_arithmetic_v<P>) {
    pack = static_cast<P>(value);
  } else {
    pack[index] = static_cast<LaneOf<P>>(value);
  }
}

template <class Mask>
KAON_INLINE bool any_lane(const Mask& mask) {
  LaneOf<Mask> found = 0;
  KAON_UNROLL
  for (int index = 0; index < lanes_of<Mask>; ++index) found |= lane(mask, index);
  return found != 0;
}

template <class P>
KAON_INLINE P absolute(const P& x) {
  return x < 0 ? -x : x;
}

/// The sum of coefficient(k) x^k for k from `Power` to below `Terms`, over x^Power.
template <int Terms, int Power = 0, class P, class Coefficient>
KAON_INLINE P power_series(const P& x, Coefficient coefficient) {
  constexpr auto own = static_cast<LaneOf<P>>(coefficient(Power));
  if constexpr (Power + 1 == Terms) {
    return splat<P>(own);
  } else {
    return own + x * power_series<Terms, Power + 1>(x, coefficient);
  }
}

constexpr double inverse_factorial(int n) { return n < 2 ? 1 : inverse_factorial(n - 1) / n; }

/// How the lanes of a pack hold their numbers.
template <class P>
struct FloatingLanes {
  using Bits = MaskOf<P>;
  static constexpr int mantissa_bits = is_single_precision<P> ? 23 : 52;

  KAON_INLINE static Bits bits(const P& x) { return __builtin_bit_cast(Bits, x); }
  KAON_INLINE static P number(const Bits& bits) { return __builtin_bit_cast(P, bits); }
  /// Adding this rounds to a whole number, which then stands in the lowest bits.
  KAON_INLINE static P rounder() { return in_lanes<P>(1.5 * static_cast<double>(std::int64_t{1} << mantissa_bits)); }
};

/// For positive, normal numbers. With x = 2^n m, and m between sqrt(1/2) and sqrt(2),
/// log m = 2 atanh((m - 1) / (m + 1)).
template <class P>
KAON_INLINE P logarithm(const P& x) {
  if constexpr (std::is_arithmetic_v<P>) {
    return std::log(x);
  } else {
    using Lanes = FloatingLanes<P>;
    const auto exponent = (Lanes::bits(x) - Lanes::bits(in_lanes<P>(std::numbers::sqrt2 / 2))) >> Lanes::mantissa_bits;
    const P mantissa = Lanes::number(Lanes::bits(x) - (exponent << Lanes::mantissa_bits));
    const P power = Lanes::number(exponent + Lanes::bits(Lanes::rounder())) - Lanes::rounder();
    const P t = (mantissa - 1) / (mantissa + 1);
    constexpr int terms = is_single_precision<P> ? 4 : 10;
    const P series = power_series<terms>(t * t, [](int k) { return 2.0 / (2 * k + 1); });
    return power * in_lanes<P>(std::numbers::ln2) + t * series;
  }
}

/// For results that are normal numbers.
template <class P>
KAON_INLINE P exponential(const P& x) {
  if constexpr (std::is_arithmetic_v<P>) {
    return std::exp(x);
  } else {
    using Lanes = FloatingLanes<P>;
    // log 2 in two parts, of which the first is so short that its multiples are exact.
    constexpr double first_part = 0.693145751953125, second_part = 1.4286068203094173e-6;
    const P rounded = x * in_lanes<P>(std::numbers::log2e) + Lanes::rounder(), power = rounded - Lanes::rounder();
    const P rest = x - power * in_lanes<P>(first_part) - power * in_lanes<P>(second_part);
    constexpr int terms = is_single_precision<P> ? 8 : 14;
    const P series = power_series<terms>(rest, [](int k) { return inverse_factorial(k); });
    const auto exponent = Lanes::bits(rounded) - Lanes::bits(Lanes::rounder());
    return Lanes::number(Lanes::bits(series) + (exponent << Lanes::mantissa_bits));
  }
}

/// The angle of the point (x, y) for y >= 0, from 0 to pi.
template <class P>
KAON_INLINE P angle_of(const P& x, const P& y) {
  if constexpr (std::is_arithmetic_v<P>) {
    return std::atan2(y, x);
  } else {
    constexpr double half_turn = std::numbers::pi;
    const P across = absolute(x);
    const P less = y < across ? y : across, more = y < across ? across : y;
    // Turning by pi / 4 leaves a tangent of at most tan(pi / 8).
    const auto is_steep = less > in_lanes<P>(std::numbers::sqrt2 - 1) * more;
    const P t = (is_steep ? less - more : less) / (is_steep ? less + more : more);
    constexpr int terms = is_single_precision<P> ? 8 : 20;
    P angle = t * power_series<terms>(-t * t, [](int k) { return 1.0 / (2 * k + 1); });
    angle = is_steep ? angle + in_lanes<P>(half_turn / 4) : angle;
    angle = y < across ? angle : in_lanes<P>(half_turn / 2) - angle;
    return x < 0 ? in_lanes<P>(half_turn) - angle : angle;
  }
}

template <class P>
struct CosineAndSine {
  P cosine, sine;
};

/// For angles of a few turns at most, in double precision.
template <class P>
KAON_INLINE CosineAndSine<P> cosine_and_sine(const P& angle) {
  if constexpr (std::is_arithmetic_v<P>) {
    return {std::cos(angle), std::sin(angle)};
  } else {
    using Lanes = FloatingLanes<P>;
    // pi / 2 in two parts.
    constexpr double first_part = 1.5707963267341256, second_part = 6.077100506506192e-11;
    const P rounded = angle * (2 / std::numbers::pi) + Lanes::rounder(), quarters = rounded - Lanes::rounder();
    const P rest = angle - quarters * first_part - quarters * second_part;
    const P cosine = power_series<9>(-rest * rest, [](int k) { return inverse_factorial(2 * k); });
    const P sine = rest * power_series<8>(-rest * rest, [](int k) { return inverse_factorial(2 * k + 1); });
    const auto is_odd = (Lanes::bits(rounded) & 1) != 0, is_opposite = (Lanes::bits(rounded) & 2) != 0;
    const P x = is_odd ? -sine : cosine, y = is_odd ? cosine : sine;
    return {is_opposite ? -x : x, is_opposite ? -y : y};
  }
}

/// Interpolates linearly among `Intervals` + 1 numbers. `place` is from 0 to `Intervals`, which is a power of two.
template <int Intervals, class P>
KAON_INLINE P interpolate_table(const LaneOf<P>* table, const P& place) {
  using Whole = std::conditional_t<std::is_arithmetic_v<P>, int, MaskOf<P>>;
  const P last = in_lanes<P>(Intervals - 1);
  const Whole knot = convert_pack<Whole>(place < last ? place : last);
  const auto entries_of = [&](const LaneOf<P>* numbers) KAON_INLINE_LAMBDA {
#if defined(__GNUC__) && !defined(__clang__) && !defined(KAON_GPU)
    // A permutation picks among the lanes of two registers, several times as fast as a load for each lane.
    if constexpr (constexpr int lanes = lanes_of<P>; 4 * lanes >= Intervals) {
      P found{};
      KAON_UNROLL
      for (int first = 0; first < Intervals; first += 2 * lanes) {
        const P picked = __builtin_shuffle(load_pack<P>(numbers + first), load_pack<P>(numbers + first + lanes), knot);
        found = first == 0 ? picked : knot >= first ? picked : found;
      }
      return found;
    }
#endif
    return make_pack<P>([&](int index) KAON_INLINE_LAMBDA { return numbers[lane(knot, index)]; });
  };
  const P lower = entries_of(table);
  return lower + (place - convert_pack<P>(knot)) * (entries_of(table + 1) - lower);
}

}  // namespace kaon::detail
