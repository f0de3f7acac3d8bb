#pragma once

#include <cstddef>

#include "kaon/amplitude/kernel/instruction.hpp"
#include "kaon/amplitude/kernel/lorentz.hpp"

namespace kaon::amplitude {

/// What a program needs besides its instructions.
template <class Scalar>
struct Constants {
  int incoming = 2;
  /// M^2 and M Gamma of each propagator.
  const double* poles = nullptr;
  const Scalar* colour_factors = nullptr;
  /// Offsets of the amplitudes that a transform combines.
  const std::uint32_t* orbits = nullptr;
};

/// One pack of events on its way through a program.
template <class ScalarType>
struct Events {
  using Scalar = ScalarType;
  using Real = Pack<Scalar>;
  using Wide = Pack<double, pack_width<Scalar>>;

  Constants<Scalar> constants;
  /// The first leg's energy for the pack's first event.
  const double* momenta = nullptr;
  /// The first event's first detail, and the distance to its next; see Op::record_square.
  double* details = nullptr;
  std::size_t detail_stride = 0;
  /// The strong coupling over the model's.
  Real coupling_ratio{};
  /// A factor on every external state, which keeps single precision in range.
  Real scale{};

  Real total{};
  /// What the total would be if nothing cancelled, as Op::magnitude estimates it.
  Real uncancelled{};

  KAON_INLINE Wide momentum_of(int leg, int mu) const {
    return load_pack<Wide>(momenta + (4 * leg + mu) * events_in_block);
  }
};

/// What operations work on. Successive pairs of the events' memory lie PairBytes apart.
template <class ScalarType, int PairBytes>
struct MachineState {
  using Scalar = ScalarType;
  using Real = typename Events<Scalar>::Real;
  using Wide = typename Events<Scalar>::Wide;
  using Number = Complex<Real>;
  using Code = Instruction<Scalar>;

  Events<Scalar>& events;
  char* memory = nullptr;
  Number sum[4] = {};

  KAON_INLINE Number load(std::uint32_t offset, int pair) const {
    const Number& stored = *reinterpret_cast<const Number*>(memory + offset + pair * PairBytes);
    // A GPU moves a pair in one instruction. GCC would copy a pair of packs through the stack, half a pack at a time.
    if constexpr (on_gpu) return stored;
    return {stored.re, stored.im};
  }
  KAON_INLINE void store(std::uint32_t offset, int pair, const Number& value) const {
    Number& stored = *reinterpret_cast<Number*>(memory + offset + pair * PairBytes);
    if constexpr (on_gpu) {
      stored = value;
    } else {
      stored.re = value.re;
      stored.im = value.im;
    }
  }

  /// A component of a real vector, which takes two pairs, or of anything complex.
  template <bool IsReal>
  KAON_INLINE auto component(std::uint32_t offset, int index) const {
    if constexpr (IsReal) {
      const Number pair = load(offset, index / 2);
      return index % 2 == 0 ? pair.re : pair.im;
    } else {
      return load(offset, index);
    }
  }

  template <bool IsReal>
  KAON_INLINE auto vector(std::uint32_t offset) const {
    return FourVector<decltype(component<IsReal>(0, 0))>{{component<IsReal>(offset, 0), component<IsReal>(offset, 1),
                                                          component<IsReal>(offset, 2), component<IsReal>(offset, 3)}};
  }

  KAON_INLINE void store_vector(std::uint32_t offset, int first_pair, const FourVector<Real>& vector) const {
    store(offset, first_pair, {vector[0], vector[1]});
    store(offset, first_pair + 1, {vector[2], vector[3]});
  }

  KAON_INLINE static Real factor(const Code& code) { return splat<Real>(code.value); }

  KAON_INLINE void clear() {
    KAON_UNROLL
    for (int index = 0; index < 4; ++index) sum[index] = Number{Real{}, Real{}};
  }
};

}  // namespace kaon::amplitude

/// Starts the definition of what Op::name does to a MachineState.
#define KAON_OPERATION(name) \
  template <class State>     \
  KAON_INLINE void name([[maybe_unused]] State& state, [[maybe_unused]] const typename State::Code& code)
