#pragma once

// The instruction set of the amplitude machine; the *_operations.hpp files define what each operation does.
//
// The machine has four complex accumulators, enough for a vector or a Dirac spinor. A "term" is an operation that adds
// to them, and any other clears them when it is done. So a current is some terms, one for each vertex, and then a
// store. An event's memory is counted in "pairs" of real numbers, each a complex number or half a real vector.

#include <cstdint>

#include "kaon/amplitude/machine/momentum_blocks.hpp"

// Each operation with its arithmetic instructions, a multiply-add counting as one. Those with 0 depend on arguments.
// In a product's name, r and c are real and complex vectors, and 2x2 or 4x1 the helicities that the sides hold.
#define KAON_OPERATIONS(X)         \
  X(momentum, 8)                   \
  X(propagator, 20)                \
  X(narrow_propagator, 26)         \
  X(forward_propagator, 44)        \
  X(massless_polarisations, 20)    \
  X(massive_polarisations, 26)     \
  X(massless_spinors, 24)          \
  X(massive_spinors, 34)           \
  X(external_scalar, 0)            \
  X(coupling_power, 2)             \
  X(complex_constant, 0)           \
  X(has_helicity, 2)               \
  X(unit_vector, 0)                \
  X(add_real, 4)                   \
  X(add_imaginary, 4)              \
  X(add_four, 8)                   \
  X(add_2_fours, 16)               \
  X(add_3_fours, 24)               \
  X(add_4_fours, 32)               \
  X(add_two, 4)                    \
  X(add_one, 2)                    \
  X(scalar_times_four, 18)         \
  X(scalar_times_left, 10)         \
  X(scalar_times_right, 10)        \
  X(slash_r_dirac, 30)             \
  X(slash_c_dirac, 48)             \
  X(slash_r_to_left, 18)           \
  X(slash_c_to_left, 28)           \
  X(slash_r_to_right, 18)          \
  X(slash_c_to_right, 28)          \
  X(weyl_current, 32)              \
  X(dirac_current, 48)             \
  X(triple_rr, 32)                 \
  X(triple_rc, 63)                 \
  X(triple_cc, 90)                 \
  X(quartic_rrr, 28)               \
  X(quartic_crr, 50)               \
  X(quartic_rcr, 50)               \
  X(quartic_ccc, 103)              \
  X(epsilon_ccc, 108)              \
  X(product_rc, 10)                \
  X(product_cc, 18)                \
  X(product_dirac, 18)             \
  X(product_weyl, 10)              \
  X(product_scalar, 6)             \
  X(product_rc_2x2, 32)            \
  X(product_cr_2x2, 32)            \
  X(product_cc_2x2, 64)            \
  X(product_dirac_2x2, 64)         \
  X(product_weyl_2x2, 32)          \
  X(product_scalar_2x2, 16)        \
  X(product_rc_4x1, 32)            \
  X(product_cr_4x1, 32)            \
  X(product_cc_4x1, 64)            \
  X(product_dirac_4x1, 64)         \
  X(product_weyl_4x1, 32)          \
  X(product_scalar_4x1, 16)        \
  X(record_square, 8)              \
  X(discard, 0)                    \
  X(store_real, 0)                 \
  X(store_four, 0)                 \
  X(store_left, 0)                 \
  X(store_right, 0)                \
  X(store_one, 0)                  \
  X(store_reciprocal, 5)           \
  X(store_root, 1)                 \
  X(store_tile, 0)                 \
  X(store_rotated_tile, 24)        \
  X(propagate_real, 4)             \
  X(propagate_massless_vector, 8)  \
  X(propagate_massive_vector, 34)  \
  X(propagate_unstable_vector, 36) \
  X(propagate_coulomb_vector, 36)  \
  X(propagate_dirac, 50)           \
  X(propagate_unstable_dirac, 58)  \
  X(propagate_left, 18)            \
  X(propagate_right, 18)           \
  X(propagate_scalar, 4)           \
  X(rotate_massless_0, 2)          \
  X(rotate_massless_1, 8)          \
  X(rotate_massless_2, 24)         \
  X(rotate_massless_3, 64)         \
  X(rotate_massless_4, 160)        \
  X(rotate_pairs, 8)               \
  X(transform_2, 4)                \
  X(transform_4, 16)               \
  X(transform_8, 48)               \
  X(transform_16, 128)             \
  X(square_1_row, 0)               \
  X(square_2_rows, 0)              \
  X(square_3_rows, 0)              \
  X(square_4_rows, 0)              \
  X(square_rotated, 0)             \
  X(interfere, 3)                  \
  X(magnitude, 0)                  \
  X(idle, 0)

namespace kaon::detail::amplitude {

#define KAON_ENUMERATOR(name, arithmetic) name,
enum class Op : std::uint32_t { KAON_OPERATIONS(KAON_ENUMERATOR) end_of_level };
#undef KAON_ENUMERATOR

/// Whether the accumulators go on to the next instruction.
template <Op Operation>
inline constexpr bool is_term = Operation >= Op::add_real&& Operation <= Op::record_square;

/// Whether only tables with details use it.
template <Op Operation>
inline constexpr bool serves_details = Operation == Op::has_helicity || Operation == Op::record_square ||
                                       Operation == Op::store_rotated_tile || Operation == Op::square_rotated ||
                                       (Operation >= Op::rotate_massless_0 && Operation <= Op::rotate_pairs);

inline constexpr int argument_count = 5;
/// A square's second argument is its columns times this, plus its repeats.
inline constexpr std::uint32_t repeat_limit = 256;
/// In place of the row of EventBatch::details that an operation adds to.
inline constexpr std::uint32_t no_detail = 0xffffffff;

/// Operands are byte offsets into an event's memory, which holds pairs of numbers.
template <class Scalar>
struct alignas(16) Instruction {
  Op op = Op::idle;
  std::uint32_t arg[argument_count] = {};
  Scalar value = 0;
};

}  // namespace kaon::detail::amplitude
