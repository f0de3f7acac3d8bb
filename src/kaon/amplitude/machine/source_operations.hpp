#pragma once

// Operations that start from the event: external states and propagators. Each writes to arg[0].

#include "kaon/amplitude/machine/machine_state.hpp"
#include "kaon/amplitude/machine/wave_functions.hpp"

namespace kaon::detail::amplitude::operations {

template <class State>
KAON_INLINE FourVector<typename State::Real> leg_momentum(const State& state, int leg) {
  FourVector<typename State::Real> p;
  KAON_UNROLL
  for (int mu = 0; mu < 4; ++mu) p[mu] = state.events.momentum_of(leg, mu);
  return p;
}

/// Stores the momentum that flows in through the legs in the mask arg[1], and returns its square minus `mass_squared`.
/// Both are formed in double precision, for which a CPU's pack in single precision takes two registers in turn.
template <class State>
KAON_INLINE typename State::Real store_momentum(State& state, const typename State::Code& code, double mass_squared) {
  using Real = typename State::Real;
  constexpr int width = on_gpu ? lanes_of<Real> : pack_width<double>;
  using Rounded = Pack<typename State::Scalar, width>;
  typename State::Scalar results[5][lanes_of<Real>];
  KAON_UNROLL
  for (int first = 0; first < lanes_of<Real>; first += width) {
    FourVector<Pack<double, width>> sum{};
    KAON_GPU_UNROLL(1)
    for (int leg = 0; code.arg[1] >> leg != 0; ++leg) {
      if ((code.arg[1] >> leg & 1) == 0) continue;
      const double sign = leg < state.events.constants.incoming ? 1 : -1;
      KAON_UNROLL
      for (int mu = 0; mu < 4; ++mu)
        sum[mu] += sign * load_pack<Pack<double, width>>(state.events.component(leg, mu) + first);
    }
    KAON_UNROLL
    for (int mu = 0; mu < 4; ++mu) store_pack(results[mu] + first, convert_pack<Rounded>(sum[mu]));
    store_pack(results[4] + first, convert_pack<Rounded>(dot(sum, sum) - mass_squared));
  }
  state.store(code.arg[0], 0, {load_pack<Real>(results[0]), load_pack<Real>(results[1])});
  state.store(code.arg[0], 1, {load_pack<Real>(results[2]), load_pack<Real>(results[3])});
  return load_pack<Real>(results[4]);
}

KAON_OPERATION(momentum) { store_momentum(state, code, 0); }

/// The momentum, followed by 1 / (p^2 - M^2 + i M Gamma) for pole arg[2].
KAON_OPERATION(propagator) {
  using Real = typename State::Real;
  const double* pole = state.events.constants.poles + 2 * code.arg[2];
  const Real re = store_momentum(state, code, pole[0]);
  const Real im = splat<Real>(static_cast<typename State::Scalar>(pole[1]));
  const Real inverse_norm = splat<Real>(1) / (re * re + im * im);
  state.store(code.arg[0], 2, {re * inverse_norm, -im * inverse_norm});
}

template <class State>
KAON_INLINE typename State::Real constant_at(const State& state, std::uint32_t pair, int part) {
  return splat<typename State::Real>(
      static_cast<typename State::Scalar>(state.events.constants.poles[2 * pair + part]));
}

/// As Op::propagator, for a peak that is too narrow for the momenta to resolve, or that is cut out. Two more pairs
/// follow the pole: a window W and a number a, then a complex b. The value is the window's offset c. Where
/// |p^2 - M^2 - c| < W the inverse denominator is b + sign(p^2 - M^2 - c) a.
KAON_OPERATION(narrow_propagator) {
  using Real = typename State::Real;
  const std::uint32_t pole = code.arg[2];
  const Real re = store_momentum(state, code, state.events.constants.poles[2 * pole]);
  const Real im = constant_at(state, pole, 1);
  const Real inverse_norm = splat<Real>(1) / (re * re + im * im);
  const Real from_centre = re - state.factor(code);
  const auto is_above = from_centre >= Real{};
  const auto is_inside = constant_at(state, pole + 1, 0) > choose(is_above, from_centre, -from_centre);
  const Real odd = constant_at(state, pole + 1, 1);
  state.store(code.arg[0], 2,
              {choose(is_inside, constant_at(state, pole + 2, 0) + choose(is_above, odd, -odd), re * inverse_norm),
               choose(is_inside, constant_at(state, pole + 2, 1), -im * inverse_norm)});
}

/// As Op::propagator, for a massless boson k = p - p' that the beam arg[2] emits. The value is the beam's m^2. In
/// forward scattering k^2 falls far below m^2, and k0^2 - |k|^2 is then all rounding. With both legs on shell,
///   k^2 = -2 (m^2 |k|^2 + |p x k|^2) / (m^2 + E E' + p . p')
/// in three-vectors, where nothing cancels.
KAON_OPERATION(forward_propagator) {
  using Real = typename State::Real;
  const Real plain = store_momentum(state, code, 0);
  const FourVector<Real> k = state.template vector<true>(code.arg[0]);
  const FourVector<Real> p = leg_momentum(state, code.arg[2]);
  Real squares{};
  Real alignment{};
  KAON_UNROLL
  for (int axis = 1; axis < 4; ++axis) {
    const int next = axis % 3 + 1;
    const Real cross = p[axis] * k[next] - p[next] * k[axis];
    squares += cross * cross + state.factor(code) * k[axis] * k[axis];
    alignment += p[axis] * (p[axis] - k[axis]);
  }
  const auto is_forward = alignment > Real{};
  const Real numerator = choose(is_forward, state.factor(code) + p[0] * (p[0] - k[0]) + alignment, splat<Real>(1));
  state.store(code.arg[0], 2, {numerator / choose(is_forward, -(squares + squares), plain), Real{}});
}

/// The pair arg[1] of the poles, as a scalar.
KAON_OPERATION(complex_constant) {
  state.store(code.arg[0], 0, {constant_at(state, code.arg[1], 0), constant_at(state, code.arg[1], 1)});
}

/// The unit vector along the axis arg[1], as a complex vector.
KAON_OPERATION(unit_vector) {
  using Real = typename State::Real;
  KAON_UNROLL
  for (std::uint32_t mu = 0; mu < 4; ++mu)
    state.store(code.arg[0], static_cast<int>(mu), {splat<Real>(mu == code.arg[1] ? 1 : 0), Real{}});
}

/// An event's first detail holds all its legs' states. This is 1 if their bits arg[1] are arg[2], and otherwise 0.
KAON_OPERATION(has_helicity) {
  using Real = typename State::Real;
  const double* states = state.events.batch.details + state.events.first;
  const std::uint32_t mask = code.arg[1];
  const std::uint32_t wanted = code.arg[2];
  const Real matches = make_pack<Real>([&](int index) {
    const auto all = static_cast<std::uint32_t>(states[index]);
    return static_cast<typename State::Scalar>((all & mask) == wanted);
  });
  state.store(code.arg[0], 0, {matches, Real{}});
}

/// The states of leg arg[1], one after the other. The value is 1 / M.
template <int States, class State>
KAON_INLINE void store_polarisations(State& state, const typename State::Code& code) {
  const auto states = polarisations(leg_momentum(state, code.arg[1]), state.factor(code), state.events.scale);
  KAON_UNROLL
  for (int index = 0; index < States; ++index) state.store_vector(code.arg[0], 2 * index, states[index]);
}
KAON_OPERATION(massless_polarisations) { store_polarisations<2>(state, code); }
KAON_OPERATION(massive_polarisations) { store_polarisations<3>(state, code); }

/// The left-handed state, then the right-handed one.
KAON_OPERATION(massless_spinors) {
  const auto spinors = helicity_spinors(leg_momentum(state, code.arg[1]), state.events.scale);
  KAON_UNROLL
  for (int index = 0; index < 2; ++index) {
    state.store(code.arg[0], index, spinors.against[index]);
    state.store(code.arg[0], 2 + index, spinors.along[index]);
  }
}

/// The mostly left-handed state, then the other. The value is the mass, negative for an outgoing leg's v spinors.
KAON_OPERATION(massive_spinors) {
  const auto spinors = helicity_spinors(leg_momentum(state, code.arg[1]), state.events.scale);
  const typename State::Real minor = state.factor(code) / spinors.energy_plus_length;
  KAON_UNROLL
  for (int index = 0; index < 2; ++index) {
    state.store(code.arg[0], index, spinors.against[index]);
    state.store(code.arg[0], 2 + index, times(minor, spinors.against[index]));
    state.store(code.arg[0], 4 + index, times(minor, spinors.along[index]));
    state.store(code.arg[0], 6 + index, spinors.along[index]);
  }
}

KAON_OPERATION(external_scalar) { state.store(code.arg[0], 0, {state.events.scale, typename State::Real{}}); }

/// The event's relative strong coupling to the power arg[1], as a scalar.
KAON_OPERATION(coupling_power) {
  const auto ratio = convert_pack<typename State::Real>(square_root(state.events.relative_alpha_s()));
  auto power = ratio;
  for (std::uint32_t exponent = 1; exponent < code.arg[1]; ++exponent) power *= ratio;
  state.store(code.arg[0], 0, {power, typename State::Real{}});
}

}  // namespace kaon::detail::amplitude::operations
