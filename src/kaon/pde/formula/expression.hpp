#pragma once

#include <optional>
#include <span>
#include <vector>

namespace kaon::detail {

enum class Variable : int { x, y, z, t, u };

/// Grouped by the number of operands: none, one, two and three.
enum class Operation : int {
  constant,
  variable,

  negate,
  whole_power,
  abs,
  floor,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,

  add,
  subtract,
  multiply,
  divide,
  power,
  min,
  max,
  atan2,
  less,
  less_or_equal,
  equal,

  if_else
};

/// One step of a stack machine.
struct FormulaStep {
  Operation operation = Operation::constant;
  /// A variable, or a whole exponent.
  int argument = 0;
  double value = 0;

  bool operator==(const FormulaStep&) const = default;
};

/// A formula as the steps that evaluate it. Arithmetic on constants is done at once.
class Expression {
 public:
  static constexpr int most_depth = 32;
  static constexpr int most_steps = 20000;

  Expression(double value = 0) : steps_{{Operation::constant, 0, value}} {}
  explicit Expression(Variable variable);

  /// Refuses a result beyond the limits above.
  static Expression apply(Operation operation, Expression first, const std::vector<Expression>& others = {});

  std::span<const FormulaStep> steps() const { return steps_; }
  std::optional<double> constant() const;
  bool uses(Variable variable) const { return (variables_ >> static_cast<int>(variable) & 1) != 0; }
  /// Whether its form shows it to be a + b u.
  bool is_linear() const { return is_linear_; }
  /// Whether the two are written alike.
  bool operator==(const Expression&) const = default;

 private:
  std::vector<FormulaStep> steps_;
  int depth_ = 1;
  int variables_ = 0;
  bool is_linear_ = true;
};

bool uses_time(const std::vector<Expression>& formulas);

Expression operator+(Expression a, const Expression& b);
Expression operator-(Expression a, const Expression& b);
Expression operator*(Expression a, const Expression& b);
Expression operator/(Expression a, const Expression& b);

}  // namespace kaon::detail
