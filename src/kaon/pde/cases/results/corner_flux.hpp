#pragma once

// Where a Robin side meets another temperature in a corner of the angle a, its flux is h dT only within k / h of the
// corner, and further out k dT / (a r). A width w of the side thus passes about (k dT / a) ln(1 + a h w / k). A node in
// the corner counts h dT w, which is far more if the cells are larger than k / h. The excess only passes through that
// node from one boundary to the other, so u is right, and the totals leave it out.

#include "kaon/pde/formula/formula.hpp"

namespace kaon::detail {

/// The h of an exchange, which is minus its derivative by u. It is never quite zero.
KAON_INLINE double film_coefficient(const Formula& exchange, const ValueAt<double, double, 1>& at) {
  using T = Dual<double, 1>;
  return math::max(-exchange.of_unknown(ValueAt<double, T, 1>{at, {T::variable(at.u[0], 0)}}).slope[0], 1e-100);
}

/// The share to leave out of what a corner's node passes beyond its neighbours' flux. `biot` is h w / k for the width
/// that the node stands for.
KAON_INLINE double excess_share(double biot, double angle, int order) {
  const double x = angle * biot;
  if (!(x > 1e-9 && x < HUGE_VAL)) return 0;
  // These match the sum over all nodes to the closed form for a right angle, as h grows without bound.
  const double far_limit = order == 1 ? 0.34 : 0.57;
  return 1 - std::log(1 + x * ((1 + far_limit * x) / (1 + x))) / x;
}

}  // namespace kaon::detail
