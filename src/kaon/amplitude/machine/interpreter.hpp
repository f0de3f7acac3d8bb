#pragma once

#include "kaon/amplitude/machine/operations.hpp"

namespace kaon::detail::amplitude {

/// For a GPU: runs instructions up to the next Op::end_of_level, and returns the one after that.
template <class State>
KAON_INLINE const typename State::Code* run_level(State& state, const typename State::Code* next) {
  // Each operation fetches the next instruction along with its own operands, so that it waits only once.
  typename State::Code fetched = load_here(next);
  while (true) {
    const typename State::Code code = fetched;
    ++next;
    switch (code.op) {
#define KAON_CASE(name, arithmetic)                                                               \
  case Op::name:                                                                                  \
    fetched = load_here(next);                                                                    \
    if constexpr (has_operation<typename State::Scalar, Op::name>) operations::name(state, code); \
    if (!is_term<Op::name>) state.clear();                                                        \
    break;
      KAON_OPERATIONS(KAON_CASE)
#undef KAON_CASE
      default: return next;
    }
  }
}

/// For a CPU: each operation is a function that jumps to the next one's. In one large switch, compilers spill the
/// accumulators; as arguments they stay in the eight vector registers that calling conventions provide.
template <class State>
class ThreadedCode {
 public:
  using Code = typename State::Code;
  using Real = typename State::Real;
  using Events = EventPack<typename State::Scalar>;

  static void run_level(Events& events, char* memory, const Code* next) {
    const Real zero{};
    while (next->op != Op::end_of_level) {
      next = handler(next)(events, memory, next, zero, zero, zero, zero, zero, zero, zero, zero);
    }
  }

 private:
  using Handler = const Code* (*)(Events&, char*, const Code*, Real, Real, Real, Real, Real, Real, Real, Real);

  // Only terms jump on. The others return, so that the stack stays shallow even where tail calls are not optimised.
  template <Op Operation, void (*Execute)(State&, const Code&)>
  static const Code* handle(Events& events, char* memory, const Code* code, Real re0, Real im0, Real re1, Real im1,
                            Real re2, Real im2, Real re3, Real im3) {
    State state{events, memory, {{re0, im0}, {re1, im1}, {re2, im2}, {re3, im3}}};
    Execute(state, *code++);
    if constexpr (!is_term<Operation>) return code;
    const auto& sum = state.sum;
    return handler(code)(events, memory, code, sum[0].re, sum[0].im, sum[1].re, sum[1].im, sum[2].re, sum[2].im,
                         sum[3].re, sum[3].im);
  }

  KAON_INLINE static Handler handler(const Code* code) {
#define KAON_HANDLER(name, arithmetic) handle<Op::name, operations::name<State>>,
    static constexpr Handler handlers[] = {KAON_OPERATIONS(KAON_HANDLER)};
#undef KAON_HANDLER
    return handlers[static_cast<int>(code->op)];
  }
};

}  // namespace kaon::detail::amplitude
