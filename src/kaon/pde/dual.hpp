#pragma once

// Forward automatic differentiation, and the functions that pointwise physics is written with. All of them take
// doubles, packs and dual numbers of either.

#include "kaon/core/pack.hpp"

namespace kaon {

/// A value with its derivatives in N directions.
template <class Real, int N>
struct Dual;

template <class T>
inline constexpr bool is_dual = false;
template <class Real, int N>
inline constexpr bool is_dual<Dual<Real, N>> = true;

template <class T>
concept Plain = !is_dual<T>;

template <class Real, int N>
struct Dual {
  Real value;
  Real slope[N];

  /// `combine(n)` gives each slope.
  template <class Slopes>
  KAON_INLINE static Dual from(const Real& value, const Slopes& combine) {
    Dual result;
    result.value = value;
    KAON_UNROLL
    for (int n = 0; n < N; ++n) result.slope[n] = combine(n);
    return result;
  }
  /// With a slope of one in `direction`, which is negative for a constant.
  KAON_INLINE static Dual variable(const Real& value, int direction) {
    return from(value, [&](int n) { return splat<Real>(n == direction ? 1 : 0); });
  }

  /// f(*this), from f and f' at the value. What does not vary stays so, even where f' is not finite.
  KAON_INLINE Dual through(const Real& f, const Real& derivative) const {
    return from(f, [&](int n) { return choose(slope[n] == 0, Real{}, slope[n] * derivative); });
  }

  KAON_INLINE Dual operator-() const {
    return from(-value, [&](int n) { return -slope[n]; });
  }
  KAON_INLINE Dual operator+(const Dual& b) const {
    return from(value + b.value, [&](int n) { return slope[n] + b.slope[n]; });
  }
  KAON_INLINE Dual operator-(const Dual& b) const {
    return from(value - b.value, [&](int n) { return slope[n] - b.slope[n]; });
  }
  KAON_INLINE Dual operator*(const Dual& b) const {
    return from(value * b.value, [&](int n) { return slope[n] * b.value + value * b.slope[n]; });
  }
  KAON_INLINE Dual operator/(const Dual& b) const {
    const Real inverse = 1 / b.value;
    const Real quotient = value / b.value;
    return from(quotient, [&](int n) { return (slope[n] - quotient * b.slope[n]) * inverse; });
  }
  template <Plain B>
  KAON_INLINE Dual operator+(const B& b) const {
    return from(value + b, [&](int n) { return slope[n]; });
  }
  template <Plain B>
  KAON_INLINE Dual operator-(const B& b) const {
    return from(value - b, [&](int n) { return slope[n]; });
  }
  template <Plain B>
  KAON_INLINE Dual operator*(const B& b) const {
    return from(value * b, [&](int n) { return slope[n] * b; });
  }
  template <Plain B>
  KAON_INLINE Dual operator/(const B& b) const {
    return from(value / b, [&](int n) { return slope[n] / b; });
  }

  template <class B>
  KAON_INLINE Dual& operator+=(const B& b) {
    return *this = *this + b;
  }
  template <class B>
  KAON_INLINE Dual& operator-=(const B& b) {
    return *this = *this - b;
  }
  template <class B>
  KAON_INLINE Dual& operator*=(const B& b) {
    return *this = *this * b;
  }
};

/// `value` as a T, which is the same or a richer kind of number.
template <class T, class Value>
KAON_INLINE T promote(const Value& value) {
  if constexpr (std::is_same_v<T, Value>) {
    return value;
  } else if constexpr (is_dual<T>) {
    return T::variable(promote<decltype(T::value)>(value), -1);
  } else {
    return splat<T>(value);
  }
}

template <Plain A, class Real, int N>
KAON_INLINE Dual<Real, N> operator+(const A& a, const Dual<Real, N>& b) {
  return b + a;
}
template <Plain A, class Real, int N>
KAON_INLINE Dual<Real, N> operator-(const A& a, const Dual<Real, N>& b) {
  return -b + a;
}
template <Plain A, class Real, int N>
KAON_INLINE Dual<Real, N> operator*(const A& a, const Dual<Real, N>& b) {
  return b * a;
}
template <Plain A, class Real, int N>
KAON_INLINE Dual<Real, N> operator/(const A& a, const Dual<Real, N>& b) {
  return promote<Dual<Real, N>>(a) / b;
}

/// For comparisons, whose results go to choose().
template <class T>
KAON_INLINE auto value_of(const T& number) {
  if constexpr (is_dual<T>) {
    return number.value;
  } else {
    return number;
  }
}

template <class Condition, class Real, int N>
KAON_INLINE Dual<Real, N> choose(const Condition& condition, const Dual<Real, N>& yes, const Dual<Real, N>& no) {
  return Dual<Real, N>::from(choose(condition, yes.value, no.value),
                             [&](int n) { return choose(condition, yes.slope[n], no.slope[n]); });
}

}  // namespace kaon
