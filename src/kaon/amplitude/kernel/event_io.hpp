#pragma once

// How a pack of events enters the machine, and how its values leave.

#include <cfloat>
#include <cstring>

#include "kaon/amplitude/kernel/machine_state.hpp"

namespace kaon::amplitude {

/// Written in place of a single-precision value that cannot be trusted; true values are never negative.
inline constexpr double needs_double = -1;

/// Single precision is trusted while the uncancelled magnitude exceeds the total by no more than this.
inline constexpr double most_cancellation = 1e6;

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
  /// [detail][event], zeroed, with room for whole blocks; or null.
  double* details = nullptr;
  std::size_t detail_stride = 0;

  /// Lanes past the end repeat the last event's coupling.
  template <class Wide>
  KAON_INLINE Wide relative_alpha_s(int first_event) const {
    if (alpha_s == nullptr) return splat<Wide>(1);
    return make_pack<Wide>([&](int index) { return alpha_s[first_event + index < events ? first_event + index : events - 1]; }) /
           model_alpha_s;
  }

  /// What the model's value must be multiplied by, besides the ratios between orders that the program applies.
  template <class Wide>
  KAON_INLINE Wide coupling_factor(int first_event) const {
    const Wide ratio = relative_alpha_s<Wide>(first_event);
    Wide factor = splat<Wide>(1);
    for (int power = 0; alpha_s != nullptr && power < lowest_qcd; ++power) factor *= ratio;
    return factor;
  }

  template <class EventPack>
  KAON_INLINE void begin(EventPack& pack, int first_event) const {
    using Real = typename EventPack::Real;
    const auto event = static_cast<std::size_t>(first_event);
    pack.momenta = momenta + event / events_in_block * events_in_block * 4 * legs + event % events_in_block;
    pack.details = details + event;
    pack.detail_stride = detail_stride;
    pack.coupling_ratio = pack.scale = splat<Real>(1);
    if (alpha_s != nullptr) pack.coupling_ratio = convert_pack<Real>(square_root(relative_alpha_s<typename EventPack::Wide>(first_event)));
    if constexpr (sizeof(typename EventPack::Scalar) == sizeof(float)) {
      auto energy = pack.momentum_of(0, 0);
      if (pack.constants.incoming == 2) energy += pack.momentum_of(1, 0);
      pack.scale = make_pack<Real>([&](int index) { return balancing_scale(static_cast<float>(lane(energy, index))); });
    }
  }

  /// An amplitude goes with energy^(4 - legs); this power of two on each leg brings it near one.
  KAON_INLINE float balancing_scale(float energy) const {
    constexpr int bias = FLT_MAX_EXP - 1;
    constexpr int mantissa_bits = FLT_MANT_DIG - 1;
    std::int32_t bits = 0;
    memcpy(&bits, &energy, sizeof(bits));
    const auto exponent = static_cast<float>((bits >> mantissa_bits) - bias);
    bits = (static_cast<int>(exponent * (1 - 4.0F / static_cast<float>(legs))) + bias) << mantissa_bits;
    float scale = 0;
    memcpy(&scale, &bits, sizeof(scale));
    return scale;
  }

  template <class EventPack>
  KAON_INLINE void finish(const EventPack& pack, int first_event) const {
    using Wide = typename EventPack::Wide;
    using Real = typename EventPack::Real;
    Wide value = convert_pack<Wide>(pack.total) * coupling_factor<Wide>(first_event);
    if constexpr (sizeof(typename EventPack::Scalar) == sizeof(float)) {
      const auto in_range = (pack.total > 1e-25F) & (pack.total < 1e30F);
      const auto trusted = in_range & (pack.uncancelled <= pack.total * static_cast<float>(most_cancellation));
      const Wide inverse_square = convert_pack<Wide>(splat<Real>(1) / (pack.scale * pack.scale));
      for (int leg = 0; leg < legs; ++leg) value *= inverse_square;
      value = make_pack<Wide>([&](int index) { return lane(trusted, index) != 0 ? lane(value, index) : needs_double; });
    }
    if (first_event + lanes_of<Wide> <= events) return store_pack(values + first_event, value);
    for (int index = 0; first_event + index < events; ++index) values[first_event + index] = lane(value, index);
  }
};

}  // namespace kaon::amplitude
