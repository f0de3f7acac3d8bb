#include "kaon/pde/formula/expression.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/core/error.hpp"

namespace kaon::detail {
namespace {

constexpr int most_whole_exponent = 16;

std::optional<double> fold(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::negate: return -a;
    case Operation::sqrt: return std::sqrt(a);
    case Operation::exp: return std::exp(a);
    case Operation::log: return std::log(a);
    case Operation::sin: return std::sin(a);
    case Operation::cos: return std::cos(a);
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return std::pow(a, b);
    default: return std::nullopt;
  }
}

bool stays_linear(Operation operation, const Expression& a, const Expression& b) {
  if (!a.is_linear() || !b.is_linear()) return false;
  switch (operation) {
    case Operation::negate:
    case Operation::add:
    case Operation::subtract: return true;
    case Operation::multiply: return !a.uses(Variable::u) || !b.uses(Variable::u);
    case Operation::divide: return !b.uses(Variable::u);
    default: return false;
  }
}

}  // namespace

Expression::Expression(Variable variable)
    : steps_{{Operation::variable, static_cast<int>(variable)}}, variables_(1 << static_cast<int>(variable)) {}

std::optional<double> Expression::constant() const {
  return steps_.size() == 1 && variables_ == 0 ? std::optional(steps_[0].value) : std::nullopt;
}

Expression Expression::apply(Operation operation, Expression first, const std::vector<Expression>& others) {
  const Expression& second = others.empty() ? first : others[0];
  const std::optional<double> a = first.constant();
  const std::optional<double> b = second.constant();
  if (const auto folded = a && b ? fold(operation, *a, *b) : std::nullopt) return *folded;
  if (b == 0 && (operation == Operation::add || operation == Operation::subtract)) return first;

  const bool is_linear = stays_linear(operation, first, second);
  if (operation == Operation::power && b && *b >= 1 && *b <= most_whole_exponent && *b == std::floor(*b)) {
    first.steps_.push_back({Operation::whole_power, static_cast<int>(*b)});
  } else {
    int below = 0;
    for (const Expression& other : others) {
      first.steps_.insert(first.steps_.end(), other.steps_.begin(), other.steps_.end());
      first.depth_ = std::max(first.depth_, ++below + other.depth_);
      first.variables_ |= other.variables_;
    }
    first.steps_.push_back({operation});
  }
  first.is_linear_ = is_linear || !first.uses(Variable::u);
  if (first.depth_ > most_depth) fail("it nests more than {} operations", most_depth);
  if (first.steps_.size() > most_steps) fail("it has over {} steps, with its definitions written out", most_steps);
  return first;
}

bool uses_time(const std::vector<Expression>& formulas) {
  return std::ranges::any_of(formulas, [](const Expression& formula) { return formula.uses(Variable::t); });
}

Expression operator+(Expression a, const Expression& b) { return Expression::apply(Operation::add, std::move(a), {b}); }
Expression operator-(Expression a, const Expression& b) {
  return Expression::apply(Operation::subtract, std::move(a), {b});
}
Expression operator*(Expression a, const Expression& b) {
  return Expression::apply(Operation::multiply, std::move(a), {b});
}
Expression operator/(Expression a, const Expression& b) {
  return Expression::apply(Operation::divide, std::move(a), {b});
}

}  // namespace kaon::detail
