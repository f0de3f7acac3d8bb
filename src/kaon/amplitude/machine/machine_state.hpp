#pragma once

#include <cstddef>
#include <type_traits>

#include "kaon/amplitude/machine/instruction.hpp"
#include "kaon/amplitude/machine/lorentz.hpp"

namespace kaon::detail::amplitude {

/// A GPU thread takes two events in single precision, since its loads cost the same up to 16 bytes.
template <class Scalar>
inline constexpr int events_in_pack = on_gpu ? (sizeof(Scalar) == sizeof(float) ? 2 : 1) : pack_width<Scalar>;

/// Details are computed in double precision alone. With their operations, the interpreter for two events a thread would
/// be too long for nvcc to inline into Kokkos's kernel.
template <class Scalar>
inline constexpr bool computes_details = std::is_same_v<Scalar, double>;

template <class Scalar, Op Operation>
inline constexpr bool has_operation = computes_details<Scalar> || !serves_details<Operation>;

/// What a program needs besides its instructions.
template <class Scalar>
struct Constants {
  int incoming = 2;
  /// Pairs of numbers: M^2 and M Gamma of each propagator, and the constants that complex masses bring.
  const double* poles = nullptr;
  const Scalar* colour_factors = nullptr;
  /// Offsets of the amplitudes that a transform combines.
  const std::uint32_t* orbits = nullptr;
};

/// The arrays of a batch of events.
struct EventBatch {
  /// In blocks; see events_in_block.
  const double* momenta = nullptr;
  int events = 0;
  int legs = 0;
  /// Null for the model's value.
  const double* alpha_s = nullptr;
  double model_alpha_s = 1;
  int lowest_qcd = 0;
  double* values = nullptr;
  /// Further results, called details: the weights of helicity combinations and colour flows, as [detail][event].
  /// They start as zero, and have room for whole blocks. Null if the program has none.
  double* details = nullptr;
  std::size_t detail_stride = 0;
};

/// One pack of events on its way through a program. It holds little, since a GPU keeps all of it in registers.
template <class ScalarType>
struct EventPack {
  using Scalar = ScalarType;
  using Real = Pack<Scalar, events_in_pack<Scalar>>;
  using Wide = Pack<double, events_in_pack<Scalar>>;
  static constexpr bool is_single = sizeof(Scalar) == sizeof(float);

  const Constants<Scalar>& constants;
  const EventBatch& batch;
  int first = 0;
  /// A factor on every external state, which keeps single precision in range.
  Real scale{};
  Real total{};
  /// In single precision, what the total would be if nothing cancelled, as Op::magnitude estimates it.
  Real uncancelled{};

  KAON_INLINE const double* component(int leg, int mu) const {
    const std::size_t block = static_cast<unsigned>(first) / events_in_block;
    const unsigned place = static_cast<unsigned>(first) % events_in_block;
    const int in_block = (4 * leg + mu) * events_in_block;
    return batch.momenta + (block * batch.legs * 4 * events_in_block + place) + in_block;
  }

  KAON_INLINE Real momentum_of(int leg, int mu) const {
    const double* lanes = component(leg, mu);
    return make_pack<Real>([&](int index) { return static_cast<Scalar>(lanes[index]); });
  }

  /// Each event's strong coupling divided by the model's. Lanes past the end repeat the last event's.
  KAON_INLINE Wide relative_alpha_s() const {
    if (batch.alpha_s == nullptr) return splat<Wide>(1);
    const int last = batch.events - 1;
    return make_pack<Wide>([&](int index) { return batch.alpha_s[first + index < last ? first + index : last]; }) /
           batch.model_alpha_s;
  }
};

/// What operations work on: the accumulators `sum`, and the events' memory. Successive pairs of the events' memory lie
/// PairBytes apart.
template <class ScalarType, int PairBytes>
struct MachineState {
  using Scalar = ScalarType;
  using Real = typename EventPack<Scalar>::Real;
  using Wide = typename EventPack<Scalar>::Wide;
  using Number = Complex<Real>;
  using Code = Instruction<Scalar>;

  EventPack<Scalar>& events;
  char* memory = nullptr;
  Number sum[4] = {};

  /// `pair` counts within one operand, so its bytes fit in 32 bits, in which a GPU multiplies faster.
  KAON_INLINE char* address_of(std::uint32_t offset, int pair) const {
    const int bytes = pair * PairBytes;
    return base_address(memory, offset) + bytes;
  }

  KAON_INLINE Number load(std::uint32_t offset, int pair) const {
    const Number& stored = *reinterpret_cast<const Number*>(address_of(offset, pair));
    // A GPU moves a pair in one instruction. GCC would copy a pair of packs through the stack, half a pack at a time.
    if constexpr (on_gpu) {
      return stored;
    } else {
      return {stored.re, stored.im};
    }
  }
  KAON_INLINE void store(std::uint32_t offset, int pair, const Number& value) const {
    Number& stored = *reinterpret_cast<Number*>(address_of(offset, pair));
    if constexpr (on_gpu) {
      stored = value;
    } else {
      stored.re = value.re;
      stored.im = value.im;
    }
  }

  /// The components 2 * half and 2 * half + 1 of a real vector, which takes two pairs, or of anything complex.
  /// A scalar has only the first, and may be the last thing in memory.
  template <bool IsReal, bool IsScalar = false>
  KAON_INLINE auto two_components(std::uint32_t offset, int half) const {
    if constexpr (IsReal) {
      const Number pair = load(offset, half);
      return Components<Real, 2>{{pair.re, pair.im}};
    } else if constexpr (IsScalar) {
      return Components<Number, 2>{{load(offset, 0), Number{}}};
    } else {
      return Components<Number, 2>{{load(offset, 2 * half), load(offset, 2 * half + 1)}};
    }
  }

  template <bool IsReal>
  KAON_INLINE auto vector(std::uint32_t offset) const {
    if constexpr (IsReal) {
      const Number first = load(offset, 0);
      const Number second = load(offset, 1);
      return FourVector<Real>{{first.re, first.im, second.re, second.im}};
    } else {
      return FourVector<Number>{{load(offset, 0), load(offset, 1), load(offset, 2), load(offset, 3)}};
    }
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

}  // namespace kaon::detail::amplitude

/// Starts the definition of what Op::name does to a MachineState.
#define KAON_OPERATION(name) \
  template <class State>     \
  KAON_INLINE void name([[maybe_unused]] State& state, [[maybe_unused]] const typename State::Code& code)
