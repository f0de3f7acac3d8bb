#pragma once

#include "kaon/amplitude/kernel/product_operations.hpp"
#include "kaon/amplitude/kernel/source_operations.hpp"
#include "kaon/amplitude/kernel/square_operations.hpp"
#include "kaon/amplitude/kernel/store_operations.hpp"

namespace kaon::amplitude {

/// Runs instructions up to the next Op::end_of_level, and returns the one after that.
template <class State>
KAON_INLINE const typename State::Code* run_level(State& state, const typename State::Code* next) {
  // A GPU fetches an instruction ahead, since each one starts a chain of dependent loads; programs end with a spare.
  typename State::Code fetched = *next;
  while (true) {
    const typename State::Code held = fetched;
    const typename State::Code& code = on_gpu ? held : *next;
    ++next;
    if constexpr (on_gpu) fetched = *next;
    switch (code.op) {
#define KAON_CASE(name, arithmetic) \
  case Op::name: operations::name(state, code); break;
      KAON_OPERATIONS(KAON_CASE)
#undef KAON_CASE
      case Op::end_of_level: return next;
      default: __builtin_unreachable();
    }
  }
}

}  // namespace kaon::amplitude
