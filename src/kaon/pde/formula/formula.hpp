#pragma once

// Formulas inside kernels: an interpreter for the steps of a stack machine (expression.hpp). It takes packs, and
// differentiates by the unknown with dual numbers. A library such as muparser could do neither, nor run on a GPU.

#include "kaon/core/views.hpp"
#include "kaon/pde/formula/expression.hpp"
#include "kaon/pde/physics.hpp"

namespace kaon::detail {

template <class T>
KAON_INLINE T apply_to_one(const FormulaStep& step, const T& a) {
  switch (step.operation) {
    case Operation::negate: return -a;
    case Operation::abs: return math::abs(a);
    case Operation::floor: return math::floor(a);
    case Operation::sqrt: return math::sqrt(a);
    case Operation::exp: return math::exp(a);
    case Operation::log: return math::log(a);
    case Operation::sin: return math::sin(a);
    case Operation::cos: return math::cos(a);
    case Operation::tan: return math::tan(a);
    case Operation::asin: return math::asin(a);
    case Operation::acos: return math::acos(a);
    case Operation::atan: return math::atan(a);
    case Operation::sinh: return math::sinh(a);
    case Operation::cosh: return math::cosh(a);
    case Operation::tanh: return math::tanh(a);
    default: break;
  }
  T power = a;
  for (int factor = 1; factor < step.argument; ++factor) power *= a;
  return power;
}

template <class T>
KAON_INLINE T apply_to_two(Operation operation, const T& a, const T& b) {
  const auto truth = [](const auto& condition) { return choose(condition, promote<T>(1.0), promote<T>(0.0)); };
  switch (operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return math::pow(a, b);
    case Operation::min: return math::min(a, b);
    case Operation::max: return math::max(a, b);
    case Operation::atan2: return math::atan2(a, b);
    case Operation::less: return truth(value_of(a) < value_of(b));
    case Operation::less_or_equal: return truth(value_of(a) <= value_of(b));
    default: return truth(value_of(a) == value_of(b));
  }
}

template <class T>
KAON_INLINE T if_else(const T& condition, const T& yes, const T& no) {
  return choose(value_of(condition) != 0, yes, no);
}

template <class T>
KAON_INLINE T constant_like(const T&, double value) {
  return promote<T>(value);
}

/// Another kind of number overloads the four functions above, as in enclosure.hpp.
///
/// Out of line also on a GPU: a kernel has dozens of calls, and each copy would hold every elementary function.
template <class Real, class T>
KOKKOS_FUNCTION __attribute__((noinline)) KAON_VECTOR_ABI T interpret(const FormulaStep* step, const FormulaStep* end,
                                                                      Real x, Real y, Real z, Real t, T u) {
  T below[Expression::most_depth];
  int depth = 0;
  T top = u;
  for (; step != end; ++step) {
    if (step->operation <= Operation::variable) {
      below[depth++] = top;
      const int variable = step->argument;
      top = step->operation == Operation::constant      ? constant_like(u, step->value)
            : variable == static_cast<int>(Variable::u) ? u
                                                        : promote<T>(variable == 0   ? x
                                                                     : variable == 1 ? y
                                                                     : variable == 2 ? z
                                                                                     : t);
    } else if (step->operation < Operation::add) {
      top = apply_to_one(*step, top);
    } else if (step->operation < Operation::if_else) {
      top = apply_to_two(step->operation, below[--depth], top);
    } else {
      depth -= 2;
      top = if_else(below[depth], below[depth + 1], top);
    }
  }
  return top;
}

/// A formula has one piece for all labels, or one for each.
KAON_INLINE int piece_of_label(double label, int pieces) {
  return label > 0 && label < pieces ? static_cast<int>(label) : 0;
}

/// For a pack whose lanes may have different labels: one evaluation for each run of lanes with the same label.
template <class Real, class T>
KAON_ROUTINE KAON_VECTOR_ABI T interpret_by_label(const FormulaStep* steps, const int* starts, int count, Real x,
                                                  Real y, Real z, Real t, T u, Real labels) {
  T result = u;
  int last = -1;
  for (int index = 0; index < lanes_of<Real>; ++index) {
    const double label = lane(labels, index);
    const int piece = piece_of_label(label, count);
    if (piece == last) continue;
    last = piece;
    const T value = interpret(steps + starts[piece], steps + starts[piece + 1], x, y, z, t, u);
    result = index == 0 ? value : choose(piece == 0 ? labels <= 0 : labels == label, value, result);
  }
  return result;
}

/// The one call that a kernel makes for a pack. Inlined, the loop over labels would be unrolled at each use of a
/// formula, and make up most of a kernel's code and of its time to compile.
template <class Real, class T>
KAON_ROUTINE KAON_VECTOR_ABI T interpret_pack(const FormulaStep* steps, const int* starts, int count, Real x, Real y,
                                              Real z, Real t, T u, Real labels) {
  if (count == 1) return interpret(steps, steps + starts[1], x, y, z, t, u);
  return interpret_by_label(steps, starts, count, x, y, z, t, u, labels);
}

/// A function of a place and the unknown, which may differ from label to label. It goes into kernels by value.
class Formula {
 public:
  Formula(double value = 0) : constant_(value) {}

  bool is_constant() const { return pieces_ == 0; }
  bool is_zero() const { return is_constant() && constant_ == 0; }

  template <class Real>
  KAON_INLINE Real operator()(const PlaceOf<Real>& place) const {
    return evaluate(place, Real{});
  }

  /// With u as the first component of `at`. The interpreter finds one derivative, by u, and the chain rule the rest.
  template <class Real, class T, int C>
  KAON_INLINE T of_unknown(const ValueAt<Real, T, C>& at) const {
    if constexpr (is_dual<T>) {
      if (!uses_unknown_) return promote<T>((*this)(at));
      const auto result = run_steps(at, Dual<Real, 1>::variable(at.u[0].value, 0));
      return at.u[0].chain_rule(result.value, result.slope[0]);
    } else {
      return evaluate(at, at.u[0]);
    }
  }

  /// With all variables of one kind of number, which is no pack.
  template <class T>
  KAON_INLINE T of_numbers(double label, T x, T y, T z, T t, T u) const {
    if (pieces_ == 0) return constant_like(u, constant_);
    const int* start = starts_ + piece_of_label(label, pieces_);
    return interpret(steps_ + start[0], steps_ + start[1], x, y, z, t, u);
  }

 private:
  friend class FormulaStore;

  template <class Real, class T>
  KAON_INLINE T evaluate(const PlaceOf<Real>& at, const T& u) const {
    if (pieces_ == 0) return promote<T>(constant_);
    return run_steps(at, u);
  }

  template <class Real, class T>
  KAON_INLINE T run_steps(const PlaceOf<Real>& at, const T& u) const {
    if constexpr (lanes_of < Real >> 1) {
      return interpret_pack(steps_, starts_, pieces_, at.x[0], at.x[1], at.x[2], at.t, u, at.label);
    } else {
      const int* start = starts_ + piece_of_label(lane(at.label, 0), pieces_);
      return interpret(steps_ + start[0], steps_ + start[1], at.x[0], at.x[1], at.x[2], at.t, u);
    }
  }

  const FormulaStep* steps_ = nullptr;
  /// Where each piece's steps start, and where the last one's end.
  const int* starts_ = nullptr;
  double constant_;
  /// None for a constant.
  int pieces_ = 0;
  bool uses_unknown_ = false;
};

/// A formula for each component.
struct FormulaVector {
  static constexpr int most = 5;

  KAON_INLINE double operator()(const Place& place, int component = 0) const { return of[component](place); }

  Formula of[most];
};

/// Keeps formulas on the device, and must outlive them.
class FormulaStore {
 public:
  explicit FormulaStore(Context& context) : context_(context) {}

  /// With one expression for all labels, or one for each.
  Formula add(const std::vector<Expression>& by_label);
  FormulaVector add_components(const std::vector<Expression>& components);

  /// From now on t is this constant in all formulas, whatever their place says. The kernels of steady equations thus
  /// need to know no time.
  void set_time(double time);

 private:
  struct Program {
    DeviceView<FormulaStep> steps;
    DeviceView<int> starts;
    /// A copy of the steps, if they use t.
    std::vector<FormulaStep> in_time;
  };

  void write_time_into(const Program& program) const;

  Context& context_;
  std::vector<Program> programs_;
  std::optional<double> time_;
};

}  // namespace kaon::detail
