#pragma once

// Operations that end a current: they write the accumulators to arg[0]. Propagators take the result
// of Op::propagator as arg[1]; their constant factors are already in the terms.

#include "kaon/amplitude/machine/vertex_operations.hpp"

namespace kaon::detail::amplitude::operations {

template <int Count, class State>
KAON_INLINE void store_numbers(State& state, const typename State::Code& code, const typename State::Number* values) {
  KAON_UNROLL
  for (int index = 0; index < Count; ++index) state.store(code.arg[0], index, values[index]);
}

template <int Count, class State, class Weight>
KAON_INLINE void store_multiple(State& state, const typename State::Code& code, const Weight& weight,
                                const typename State::Number* values) {
  KAON_UNROLL
  for (int index = 0; index < Count; ++index) state.store(code.arg[0], index, times(weight, values[index]));
}

template <class State>
KAON_INLINE typename State::Number inverse_denominator(const State& state, const typename State::Code& code) {
  return state.load(code.arg[1], 2);
}

KAON_OPERATION(discard) {}
KAON_OPERATION(store_four) { store_numbers<4>(state, code, state.sum); }
KAON_OPERATION(store_left) { store_numbers<2>(state, code, state.sum); }
KAON_OPERATION(store_right) { store_numbers<2>(state, code, state.sum + 2); }
KAON_OPERATION(store_one) { store_numbers<1>(state, code, state.sum); }

KAON_OPERATION(store_real) {
  const typename State::Number pairs[] = {{state.sum[0].re, state.sum[1].re}, {state.sum[2].re, state.sum[3].re}};
  store_numbers<2>(state, code, pairs);
}

KAON_OPERATION(store_reciprocal) {
  const typename State::Number z = state.sum[0];
  const auto inverse_norm = splat<typename State::Real>(1) / (z.re * z.re + z.im * z.im);
  state.store(code.arg[0], 0, {z.re * inverse_norm, -z.im * inverse_norm});
}

/// Of a scalar that is real and not negative.
KAON_OPERATION(store_root) { state.store(code.arg[0], 0, {square_root(state.sum[0].re), typename State::Real{}}); }

/// Each accumulator goes to its own argument.
KAON_OPERATION(store_tile) {
  KAON_UNROLL
  for (int index = 0; index < 4; ++index) state.store(code.arg[index], 0, state.sum[index]);
}

KAON_OPERATION(propagate_real) {
  const typename State::Number pairs[] = {{state.sum[0].re, state.sum[1].re}, {state.sum[2].re, state.sum[3].re}};
  store_multiple<2>(state, code, inverse_denominator(state, code).re, pairs);
}
KAON_OPERATION(propagate_massless_vector) {
  store_multiple<4>(state, code, inverse_denominator(state, code).re, state.sum);
}
KAON_OPERATION(propagate_scalar) { store_multiple<1>(state, code, inverse_denominator(state, code), state.sum); }

/// In unitary gauge: (J - p (p . J) / M^2) / (p^2 - M^2 + i M Gamma).
template <class State, class Weight>
KAON_INLINE void propagate_vector(State& state, const typename State::Code& code, const Weight& inverse_mass_squared) {
  const auto p = state.template vector<real>(code.arg[1]);
  const FourVector<typename State::Number> current{{state.sum[0], state.sum[1], state.sum[2], state.sum[3]}};
  add_vector<-1>(state, times(inverse_mass_squared, dot(p, current)), p);
  store_multiple<4>(state, code, inverse_denominator(state, code), state.sum);
}
/// The value is 1 / M^2.
KAON_OPERATION(propagate_massive_vector) { propagate_vector(state, code, state.factor(code)); }
/// The scalar arg[2] is 1 / (M^2 - i M Gamma).
KAON_OPERATION(propagate_unstable_vector) { propagate_vector(state, code, state.load(code.arg[2], 0)); }

/// A beam's spacelike photon, less the multiple of its momentum k that leaves its three-vector transverse. A
/// gauge-invariant amplitude does not feel that multiple, but in forward scattering it is by far the largest part, and
/// magnifies any rounding or lack of invariance. It is taken off where -k^2 is below the value times |k|^2.
KAON_OPERATION(propagate_coulomb_vector) {
  using Real = typename State::Real;
  const auto p = state.template vector<real>(code.arg[1]);
  const Real inverse_virtuality = inverse_denominator(state, code).re,
             length_squared = p[1] * p[1] + p[2] * p[2] + p[3] * p[3];
  const auto is_forward = -inverse_virtuality * length_squared * state.factor(code) > splat<Real>(1);
  const Real inverse_length_squared = choose(is_forward, splat<Real>(1) / length_squared, Real{});
  // The current is conserved, so its time component is left with -k^2 / |k|^2 of itself.
  const auto temporal =
      times(choose(is_forward, -inverse_length_squared / inverse_virtuality, splat<Real>(1)), state.sum[0]);
  typename State::Number along{};
  KAON_UNROLL
  for (int axis = 1; axis < 4; ++axis) add_product(along, p[axis], state.sum[axis]);
  add_vector<-1>(state, times(inverse_length_squared, along), p);
  state.sum[0] = temporal;
  store_multiple<4>(state, code, inverse_virtuality, state.sum);
}

template <class State, class Weight>
KAON_INLINE void propagate_spinor(State& state, const typename State::Code& code, const Weight& mass) {
  const auto p = state.template vector<real>(code.arg[1]);
  typename State::Number spinor[4];
  KAON_UNROLL
  for (int index = 0; index < 4; ++index) spinor[index] = times(mass, state.sum[index]);
  add_slashed<-1>(spinor, p, state.sum[2], state.sum[3]);
  add_slashed<1>(spinor + 2, p, state.sum[0], state.sum[1]);
  store_multiple<4>(state, code, inverse_denominator(state, code), spinor);
}
/// The value is the mass.
KAON_OPERATION(propagate_dirac) { propagate_spinor(state, code, state.factor(code)); }
/// The scalar arg[2] is the complex mass.
KAON_OPERATION(propagate_unstable_dirac) { propagate_spinor(state, code, state.load(code.arg[2], 0)); }

/// A massless propagator turns the left-handed accumulators into a right-handed spinor, and the other way round.
template <int Side, class State>
KAON_INLINE void propagate_weyl(State& state, const typename State::Code& code) {
  constexpr int half = Side > 0 ? 0 : 2;
  typename State::Number spinor[2] = {};
  add_slashed<Side>(spinor, state.template vector<real>(code.arg[1]), state.sum[half], state.sum[half + 1]);
  store_multiple<2>(state, code, inverse_denominator(state, code).re, spinor);
}
KAON_OPERATION(propagate_left) { propagate_weyl<1>(state, code); }
KAON_OPERATION(propagate_right) { propagate_weyl<-1>(state, code); }

}  // namespace kaon::detail::amplitude::operations
