#include "kaon/amplitude/ufo/formulas.hpp"

#include <cmath>
#include <numbers>
#include <optional>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::ufo {
namespace {

/// A model's functions may call each other, and so could take for ever.
constexpr int most_function_calls = 1000;
constexpr int most_function_depth = 10;

std::string_view without_module(std::string_view name) {
  for (const std::string_view module : {"cmath.", "math."}) {
    if (name.starts_with(module)) return name.substr(module.size());
  }
  return name;
}

/// A real number that a sign has passed over has the imaginary part -0, which would put it below a branch cut.
Number above_cut(Number z) { return {z.real(), z.imag() == 0 ? 0 : z.imag()}; }

std::optional<Number> standard_function(std::string_view name, Number z) {
  if (name == "sqrt") return std::sqrt(z);
  if (name == "complexconjugate" || name == "conjugate") return std::conj(z);
  if (name == "re" || name == "real" || name == "float") return z.real();
  if (name == "im" || name == "imag") return z.imag();
  if (name == "abs") return std::abs(z);
  if (name == "exp") return std::exp(z);
  if (name == "log") return std::log(z);
  if (name == "log10") return std::log10(z);
  if (name == "sin") return std::sin(z);
  if (name == "cos") return std::cos(z);
  if (name == "tan") return std::tan(z);
  if (name == "csc") return 1.0 / std::sin(z);
  if (name == "sec") return 1.0 / std::cos(z);
  if (name == "cot") return 1.0 / std::tan(z);
  if (name == "asin") return std::asin(z);
  if (name == "acos") return std::acos(z);
  if (name == "atan") return std::atan(z);
  if (name == "acsc") return std::asin(1.0 / z);
  if (name == "asec") return std::acos(1.0 / z);
  if (name == "sinh") return std::sinh(z);
  if (name == "cosh") return std::cosh(z);
  if (name == "tanh") return std::tanh(z);
  if (name == "asinh") return std::asinh(z);
  if (name == "acosh") return std::acosh(z);
  if (name == "atanh") return std::atanh(z);
  if (name == "phase") return std::arg(z);
  return std::nullopt;
}

/// Whole powers are products, which keep a real or an imaginary number exactly so.
Number raised(Number base, Number exponent) {
  const double whole = std::round(exponent.real());
  if (exponent != whole || std::abs(whole) > 100) return base == 0.0 ? base : std::pow(above_cut(base), exponent);
  Number product = 1;
  for (int count = 0; count < std::abs(whole); ++count) product *= base;
  return whole < 0 ? 1.0 / product : product;
}

bool holds(std::string_view relation, Number left, Number right) {
  if (relation == "and") return left != 0.0 && right != 0.0;
  if (relation == "or") return left != 0.0 || right != 0.0;
  if (relation == "==" || relation == "!=") return (left == right) == (relation == "==");
  if (relation.ends_with('=') && left.real() == right.real()) return true;
  return relation.starts_with('<') ? left.real() < right.real() : left.real() > right.real();
}

}  // namespace

/// The evaluation of one formula, or of one call of a model's function with its arguments.
class Formulas::Evaluation {
 public:
  Evaluation(const Formulas& formulas, int& calls, int depth = 0) : formulas_(formulas), calls_(calls), depth_(depth) {}

  Number operator()(const Expression& formula) const {
    using Kind = Expression::Kind;
    const Evaluation& value = *this;
    const std::vector<Expression>& operands = formula.operands;
    Number total = formula.kind == Kind::product ? 1 : 0;
    switch (formula.kind) {
      case Kind::number: return formula.number;
      case Kind::name: return named(formula.text);
      case Kind::call:
      case Kind::attribute: return called(formula);
      case Kind::power: return raised(value(operands[0]), value(operands[1]));
      case Kind::relation: return holds(formula.text, value(operands[0]), value(operands[1])) ? 1 : 0;
      case Kind::conditional: return value(operands[value(operands[1]) != 0.0 ? 0 : 2]);
      case Kind::sum:
        for (const Expression& term : operands) total += term.label == "-" ? -value(term) : value(term);
        return total;
      case Kind::product:
        for (const Expression& factor : operands)
          total = factor.label == "/" ? total / value(factor) : total * value(factor);
        return total;
      default: fail("expected a number, not a string or a list");
    }
  }

 private:
  Number named(const std::string& name) const {
    if (const auto found = arguments_.find(name); found != arguments_.end()) return found->second;
    if (const auto found = formulas_.values_.find(name); found != formulas_.values_.end()) return found->second;
    if (const auto found = formulas_.failures_.find(name); found != formulas_.failures_.end())
      throw Error(found->second);
    if (without_module(name) == "pi") return std::numbers::pi;
    if (name == "cmath.e" || name == "math.e") return std::numbers::e;
    if (name.ends_with(".real")) return named(name.substr(0, name.size() - 5)).real();
    if (name.ends_with(".imag")) return named(name.substr(0, name.size() - 5)).imag();
    fail("{} is no parameter of the model", quote(name));
  }

  Number called(const Expression& call) const {
    const std::string_view name = without_module(call.text);
    const std::size_t count = call.operands.size();
    if (count == 0 && name.ends_with(".conjugate")) return std::conj(named(call.text.substr(0, call.text.rfind('.'))));
    const auto argument = [&](std::size_t index) { return above_cut((*this)(call.operands[index])); };
    if (name == "complex" && count == 2) return argument(0) + Number(0, 1) * argument(1);
    if (count == 1 && standard_function(name, 1)) return standard_function(name, argument(0)).value();
    const auto found = formulas_.functions_.find(call.text);
    if (found == formulas_.functions_.end() || found->second.arguments.size() != count)
      fail("the function {} cannot be evaluated from the model's data", quote(call.text));
    if (++calls_ > most_function_calls || depth_ == most_function_depth)
      fail("the model's functions call each other too often, as {} does", quote(call.text));
    Evaluation body(formulas_, calls_, depth_ + 1);
    for (std::size_t index = 0; index < count; ++index)
      body.arguments_[found->second.arguments[index]] = argument(index);
    return body(parse_expression(found->second.formula));
  }

  const Formulas& formulas_;
  int& calls_;
  int depth_;
  std::map<std::string, Number> arguments_;
};

Number Formulas::value_of(const Expression& formula) const {
  int calls = 0;
  const Number value = Evaluation(*this, calls)(formula);
  if (!std::isfinite(std::abs(value))) fail("a formula's value is not finite with these parameters");
  return value;
}

int integer_of(const Expression& expression) {
  if (expression.kind == Expression::Kind::sum && expression.operands.size() == 1)
    return (expression.operands[0].label == "-" ? -1 : 1) * integer_of(expression.operands[0]);
  const double value = expression.number.real();
  if (expression.kind != Expression::Kind::number || expression.number != std::round(value) || value >= 1e9)
    fail("expected a whole number");
  return static_cast<int>(value);
}

}  // namespace kaon::detail::ufo
