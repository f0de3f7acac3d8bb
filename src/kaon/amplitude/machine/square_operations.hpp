#pragma once

// From partial amplitudes to the total. Transforms and squares start at the amplitudes arg[0], and repeat for
// arg[1] helicities that lie arg[2] apart.

#include "kaon/amplitude/machine/machine_state.hpp"

namespace kaon::detail::amplitude::operations {

template <class State>
KAON_INLINE void add_square(typename State::Real& sum, const typename State::Number& number) {
  sum += number.re * number.re;
  sum += number.im * number.im;
}

template <class State>
KAON_INLINE double* detail_at(const State& state, std::uint32_t detail) {
  return state.events.batch.details + detail * state.events.batch.detail_stride + state.events.first;
}

template <class State>
KAON_INLINE void add_to_detail(double* target, const typename State::Real& value) {
  using Wide = typename State::Wide;
  if constexpr (on_gpu) {
    for (int index = 0; index < lanes_of<Wide>; ++index) Kokkos::atomic_add(target + index, double{lane(value, index)});
  } else {
    store_pack(target, load_pack<Wide>(target) + convert_pack<Wide>(value));
  }
}

/// Adds the squares of the accumulators, which it keeps, to the event's detail arg[0].
KAON_OPERATION(record_square) {
  typename State::Real squares{};
  KAON_UNROLL
  for (int index = 0; index < 4; ++index) add_square<State>(squares, state.sum[index]);
  add_to_detail<State>(detail_at(state, code.arg[0]), squares);
}

/// The Walsh-Hadamard transform, in place, of the amplitudes at `first` plus every Stride-th of `orbit`.
template <int Size, int Stride, class State>
KAON_INLINE void butterflies(State& state, std::uint32_t first, const std::uint32_t* orbit) {
  typename State::Number values[Size];
  std::uint32_t places[Size];
  KAON_UNROLL
  for (int index = 0; index < Size; ++index)
    values[index] = state.load(places[index] = first + orbit[std::ptrdiff_t{Stride} * index], 0);
  KAON_UNROLL
  for (int stage = 0; stage < 3; ++stage) {
    KAON_UNROLL
    for (int index = 0; index < Size; ++index) {
      const int partner = index | 1 << stage;
      if (partner == index || partner >= Size) continue;
      const auto difference = values[index] - values[partner];
      values[index] = values[index] + values[partner];
      values[partner] = difference;
    }
  }
  KAON_UNROLL
  for (int index = 0; index < Size; ++index) state.store(places[index], 0, values[index]);
}

/// Transforms the orbit at arg[3]. Sixteen amplitudes would not fit in registers, so they go as four by four.
template <int Size, class State>
KAON_INLINE void transform(State& state, const typename State::Code& code) {
  const std::uint32_t* orbit = state.events.constants.orbits + code.arg[3];
  KAON_GPU_UNROLL(1)
  for (std::uint32_t repeat = 0, first = code.arg[0]; repeat < code.arg[1] % repeat_limit;
       ++repeat, first += code.arg[2]) {
    if constexpr (Size < 16) {
      butterflies<Size, 1>(state, first, orbit);
    } else {
      KAON_GPU_UNROLL(1)
      for (int row = 0; row < 16; row += 4) butterflies<4, 1>(state, first, orbit + row);
      KAON_GPU_UNROLL(1)
      for (int column = 0; column < 4; ++column) butterflies<4, 4>(state, first, orbit + column);
    }
  }
}
KAON_OPERATION(transform_2) { transform<2>(state, code); }
KAON_OPERATION(transform_4) { transform<4>(state, code); }
KAON_OPERATION(transform_8) { transform<8>(state, code); }
KAON_OPERATION(transform_16) { transform<16>(state, code); }

/// Adds the squares of Rows rows of a triangular factor times the amplitudes at `first` to two running sums.
template <int Rows, class State>
KAON_INLINE void add_row_squares(const State& state, const typename State::Scalar* factors, int columns,
                                 std::uint32_t first, typename State::Real* squares) {
  using Real = typename State::Real;
  typename State::Number rows[Rows];
  KAON_UNROLL
  for (int column = 0; column < Rows; ++column, factors += Rows) {
    const auto amplitude = in_register(state.load(first, column));
    KAON_UNROLL
    for (int row = 0; row < column; ++row) add_product(rows[row], splat<Real>(factors[row]), amplitude);
    rows[column] = times(splat<Real>(factors[column]), amplitude);
  }
  KAON_GPU_UNROLL(4)
  for (int column = Rows; column < columns; ++column, factors += Rows) {
    const auto amplitude = in_register(state.load(first, column));
    KAON_UNROLL
    for (int row = 0; row < Rows; ++row) add_product(rows[row], splat<Real>(factors[row]), amplitude);
  }
  KAON_UNROLL
  for (int row = 0; row < Rows; ++row) add_square<State>(squares[row % 2], rows[row]);
}

/// Adds such squares to the total. The factor is at arg[3], column by column, and arg[1] also holds its number of
/// columns. Unless arg[4] is no_detail, each helicity's squares also go to a detail, from that one on.
template <int Rows, class State>
KAON_INLINE void square(State& state, const typename State::Code& code) {
  using Real = typename State::Real;
  const typename State::Scalar* factors = state.events.constants.colour_factors + code.arg[3];
  const int columns = static_cast<int>(code.arg[1] / repeat_limit);
  const std::uint32_t repeats = code.arg[1] % repeat_limit;
  const std::uint32_t stride = code.arg[2];
  Real squares[2] = {};
  if (!computes_details<typename State::Scalar> || code.arg[4] == no_detail) {
    KAON_GPU_UNROLL(1)
    for (std::uint32_t repeat = 0, first = code.arg[0]; repeat < repeats; ++repeat, first += stride)
      add_row_squares<Rows>(state, factors, columns, first, squares);
  } else if constexpr (computes_details<typename State::Scalar>) {
    double* detail = detail_at(state, code.arg[4]);
    const std::size_t detail_stride = state.events.batch.detail_stride;
    KAON_GPU_UNROLL(1)
    for (std::uint32_t repeat = 0, first = code.arg[0]; repeat < repeats; ++repeat, first += stride) {
      Real parts[2] = {};
      add_row_squares<Rows>(state, factors, columns, first, parts);
      add_to_detail<State>(detail + repeat * detail_stride, parts[0] + parts[1]);
      squares[0] += parts[0] + parts[1];
    }
  }
  state.events.total += squares[0] + squares[1];
}
KAON_OPERATION(square_1_row) { square<1>(state, code); }
KAON_OPERATION(square_2_rows) { square<2>(state, code); }
KAON_OPERATION(square_3_rows) { square<3>(state, code); }
KAON_OPERATION(square_4_rows) { square<4>(state, code); }

/// Adds the real part of the first accumulator times the conjugate of the scalar arg[0] to the total.
KAON_OPERATION(interfere) {
  const typename State::Number other = state.load(code.arg[0], 0);
  state.events.total += state.sum[0].re * other.re + state.sum[0].im * other.im;
}

/// Adds the value times the squared Euclidean norms of arg[0] and arg[1], which are arg[2] and arg[3] pairs long.
KAON_OPERATION(magnitude) {
  if (!EventPack<typename State::Scalar>::is_single) return;
  typename State::Real norms[2] = {};
  KAON_UNROLL
  for (int side = 0; side < 2; ++side) {
    for (int pair = 0; pair < static_cast<int>(code.arg[2 + side]); ++pair) {
      add_square<State>(norms[side], state.load(code.arg[side], pair));
    }
  }
  state.events.uncancelled += state.factor(code) * norms[0] * norms[1];
}

/// Keeps a GPU worker in step with its neighbours.
KAON_OPERATION(idle) {}

}  // namespace kaon::detail::amplitude::operations
