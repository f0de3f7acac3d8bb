#include "kaon/amplitude/precise/precise_matrix_element.hpp"

#include <algorithm>

#include "kaon/amplitude/machine/operations.hpp"

namespace kaon::detail::amplitude {

/// One event with its own momenta, in place of a pack that points into a batch.
template <>
struct EventPack<DoubleDouble> {
  using Real = DoubleDouble;
  using Wide = DoubleDouble;
  static constexpr bool is_single = false;

  KAON_INLINE Real momentum_of(int leg, int mu) const { return momenta[4 * leg + mu]; }

  Constants<DoubleDouble> constants;
  DoubleDouble momenta[4 * most_legs] = {};
  double relative_alpha_s = 1;
  Real scale = 1;
  Real total = 0;
  Real uncancelled = 0;
};

using PrecisePair = Complex<DoubleDouble>;
using PreciseState = MachineState<DoubleDouble, sizeof(PrecisePair)>;

// Argument-dependent lookup makes the operations call this in place of their own, which works on a batch's arrays.
KAON_INLINE DoubleDouble store_momentum(PreciseState& state, const PreciseState::Code& code, double mass_squared) {
  FourVector<DoubleDouble> sum{};
  for (int leg = 0; code.arg[1] >> leg != 0; ++leg) {
    if ((code.arg[1] >> leg & 1) == 0) continue;
    const double sign = leg < state.events.constants.incoming ? 1 : -1;
    for (int mu = 0; mu < 4; ++mu) sum[mu] += sign * state.events.momentum_of(leg, mu);
  }
  state.store_vector(code.arg[0], 0, sum);
  return dot(sum, sum) - mass_squared;
}

namespace {

template <Op Operation, class State>
void execute(State& state, const typename State::Code& code) {
  constexpr bool is_shared = has_operation<DoubleDouble, Operation> && Operation != Op::coupling_power;
#define KAON_BRANCH(name, arithmetic) \
  if constexpr (Operation == Op::name && is_shared) operations::name(state, code);
  KAON_OPERATIONS(KAON_BRANCH)
#undef KAON_BRANCH
  if constexpr (Operation == Op::coupling_power) {
    const DoubleDouble ratio = square_root(DoubleDouble(state.events.relative_alpha_s));
    DoubleDouble power = 1;
    for (std::uint32_t exponent = 0; exponent < code.arg[1]; ++exponent) power *= ratio;
    state.store(code.arg[0], 0, {power, 0});
  }
  if constexpr (!is_term<Operation>) state.clear();
}

}  // namespace

PreciseMatrixElement::PreciseMatrixElement(const Process& process, TChannelWidths widths, double memory_limit)
    : incoming_(process.incoming()) {
  TableOptions options;
  options.t_channel_widths = widths;
  options.memory_limit = memory_limit;
  const Table table = build_table(process, options);
  program_ = assemble(table, {.pair_bytes = sizeof(PrecisePair)});
  lowest_qcd_ = table.lowest_qcd;
  poles_ = table.poles;
  colour_factors_.assign(table.colour_factors.begin(), table.colour_factors.end());
}

double PreciseMatrixElement::evaluate(const ExactMomenta& momenta, double relative_alpha_s) const {
#define KAON_HANDLER(name, arithmetic) execute<Op::name, PreciseState>,
  static constexpr void (*handlers[])(PreciseState&, const PreciseState::Code&) = {KAON_OPERATIONS(KAON_HANDLER)};
#undef KAON_HANDLER
  EventPack<DoubleDouble> event{{incoming_, poles_.data(), colour_factors_.data(), program_.orbits.data()}};
  event.relative_alpha_s = relative_alpha_s;
  for (int leg = 0; leg < most_legs; ++leg) std::ranges::copy(momenta[leg], &event.momenta[std::size_t{4} * leg]);
  std::vector<PrecisePair> memory(program_.memory_pairs);
  PreciseState state{event, reinterpret_cast<char*>(memory.data())};
  for (const Instruction<double>* next = program_.code.data(); next->op != Op::end_of_level; ++next) {
    PreciseState::Code code;
    std::ranges::copy(next->arg, code.arg);
    code.value = next->value;
    handlers[static_cast<int>(next->op)](state, code);
  }
  return event.total.high * std::pow(relative_alpha_s, lowest_qcd_);
}

}  // namespace kaon::detail::amplitude
