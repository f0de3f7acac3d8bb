#pragma once

#include <map>

#include "kaon/amplitude/ufo/python_syntax.hpp"

namespace kaon::detail::ufo {

using Number = std::complex<double>;

/// A function that a model defines in its function_library.py.
struct Function {
  std::vector<std::string> arguments;
  std::string formula;
};

/// Evaluates formulas in complex numbers, with the functions of cmath and of UFO, and with named values.
class Formulas {
 public:
  /// `functions` must outlive this.
  explicit Formulas(const std::map<std::string, Function>& functions) : functions_(functions) {}

  void define(const std::string& name, Number value) { values_[name] = value; }
  /// Makes each use of `name` throw an Error with this message.
  void define_failure(const std::string& name, const std::string& message) { failures_[name] = message; }

  /// Throws Error for what is no number: an unknown name or function, or a result that is not finite.
  Number value_of(const Expression& formula) const;
  Number value_of(const std::string& name) const { return value_of({.kind = Expression::Kind::name, .text = name}); }

 private:
  class Evaluation;

  const std::map<std::string, Function>& functions_;
  std::map<std::string, Number> values_;
  std::map<std::string, std::string> failures_;
};

/// Throws Error unless the expression is a whole number of at most nine digits, with or without a sign.
int integer_of(const Expression& expression);

}  // namespace kaon::detail::ufo
