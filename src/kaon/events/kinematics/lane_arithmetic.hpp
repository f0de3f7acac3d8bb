#pragma once

// The functions of arithmetic.hpp for packs and for single precision, so that kinematics can be written once for all.

#include "kaon/core/math/pack_functions.hpp"
#include "kaon/events/kinematics/arithmetic.hpp"

namespace kaon::detail::events {

template <class Real>
concept PackOrFloat = std::is_same_v<Real, float> || !std::is_arithmetic_v<Real>;

template <PackOrFloat Real>
KAON_INLINE Real smaller(const Real& first, const Real& second) {
  return first < second ? first : second;
}

template <PackOrFloat Real>
KAON_INLINE Real larger(const Real& first, const Real& second) {
  return first > second ? first : second;
}

template <PackOrFloat Real>
KAON_INLINE Real square(const Real& value) {
  return value * value;
}

template <PackOrFloat Real>
KAON_INLINE Real root_or_zero(const Real& value) {
  return square_root(larger(value, Real{}));
}

/// What is no number becomes `least`.
template <class Real>
KAON_INLINE Real clamped(const Real& value, const Real& least, const Real& most) {
  return smaller(larger(value, least), most);
}

}  // namespace kaon::detail::events
