#pragma once

// Interval arithmetic for the interpreter of formulas: bounds on all values that a formula takes while its variables
// run through spans. They are exact if each variable appears once, and otherwise too wide by a margin that shrinks with
// the span. Rounding is ignored.

#include <numbers>

#include "kaon/pde/formula/formula.hpp"

namespace kaon::detail {

struct Enclosure {
  double low;
  double high;

  KAON_INLINE static Enclosure of(double value) { return {value, value}; }
  KAON_INLINE static Enclosure empty() { return {HUGE_VAL, -HUGE_VAL}; }
  KAON_INLINE static Enclosure unbounded() { return {-HUGE_VAL, HUGE_VAL}; }

  KAON_INLINE bool is_point() const { return low == high; }
  KAON_INLINE bool has(double value) const { return low <= value && value <= high; }
  /// Whether it has `first` plus some multiple of `period`.
  KAON_INLINE bool has_any(double first, double period) const {
    return std::ceil((low - first) / period) <= std::floor((high - first) / period);
  }
  /// What is not a number is passed over.
  KAON_INLINE void include(double value) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  /// Zero in place of nothing, as for zero times an unbounded span.
  KAON_INLINE Enclosure or_zero() const { return low <= high ? *this : of(0); }
};

KAON_INLINE Enclosure constant_like(const Enclosure&, double value) { return Enclosure::of(value); }

/// A function has its extremes at the ends, where it turns, or where its domain ends.
KAON_INLINE Enclosure apply_to_one(const FormulaStep& step, const Enclosure& a) {
  constexpr double pi = std::numbers::pi;
  const Operation operation = step.operation;
  Enclosure result = Enclosure::empty();
  for (int place = 0; place < (a.is_point() ? 1 : 5); ++place) {
    const double at = place == 0 ? a.low : place == 1 ? a.high : place - 3;
    if (a.has(at)) result.include(apply_to_one(step, at));
  }
  if (operation == Operation::tan && !a.is_point() && a.has_any(pi / 2, pi)) return Enclosure::unbounded();
  if (operation == Operation::sin || operation == Operation::cos) {
    const double crest = operation == Operation::sin ? pi / 2 : 0;
    if (a.has_any(crest, 2 * pi)) result.include(1);
    if (a.has_any(crest + pi, 2 * pi)) result.include(-1);
  }
  return result.or_zero();
}

/// Apart from poles, cuts and zeros, each operation is monotone in either operand.
KAON_INLINE Enclosure apply_to_two(Operation operation, const Enclosure& a, const Enclosure& b) {
  if (a.is_point() && b.is_point()) return Enclosure::of(apply_to_two(operation, a.low, b.low));
  if (operation == Operation::add) return {a.low + b.low, a.high + b.high};
  if (operation == Operation::subtract) return {a.low - b.high, a.high - b.low};
  if (operation == Operation::divide && b.has(0)) return Enclosure::unbounded();
  if (operation == Operation::power && a.has(0) && b.low < 0) return Enclosure::unbounded();
  if (operation == Operation::atan2 && a.has(0) && b.low <= 0) return {-std::numbers::pi, std::numbers::pi};
  Enclosure result = Enclosure::empty();
  for (int corner = 0; corner < 4; ++corner)
    result.include(apply_to_two(operation, corner % 2 == 0 ? a.low : a.high, corner < 2 ? b.low : b.high));
  if (operation == Operation::power && a.has(0)) result.include(b.low > 0 ? 0 : 1);
  if (operation == Operation::equal && a.low <= b.high && b.low <= a.high) result.include(1);
  return result.or_zero();
}

KAON_INLINE Enclosure if_else(const Enclosure& condition, const Enclosure& yes, const Enclosure& no) {
  if (!condition.has(0)) return yes;
  return condition.is_point() ? no : Enclosure{math::min(yes.low, no.low), math::max(yes.high, no.high)};
}

/// The formula's store must not have been given a time.
KAON_INLINE Enclosure enclose(const Formula& formula, const Place& at, const Enclosure& t, double u) {
  return formula.of_numbers(at.label, Enclosure::of(at.x[0]), Enclosure::of(at.x[1]), Enclosure::of(at.x[2]), t,
                            Enclosure::of(u));
}

/// On the host, all over a box.
inline Enclosure enclose(const Expression& formula, const Enclosure (&box)[3], const Enclosure& t, const Enclosure& u) {
  const std::span<const FormulaStep> steps = formula.steps();
  return interpret(steps.data(), steps.data() + steps.size(), box[0], box[1], box[2], t, u);
}

}  // namespace kaon::detail
