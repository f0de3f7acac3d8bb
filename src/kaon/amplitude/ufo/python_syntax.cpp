#include "kaon/amplitude/ufo/python_syntax.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "kaon/amplitude/ufo/python_tokens.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::ufo {
namespace {

using Kind = Expression::Kind;

/// Formulas escape only quotes and line ends. Other backslashes belong to TeX names, which are not used.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (const char character : text) {
    if (character != '\\') plain += character == '\n' || character == '\r' ? ' ' : character;
  }
  return plain;
}

/// Recursive descent, with a function for each of Python's levels of precedence.
class PythonParser {
 public:
  using Type = PythonTokens::Type;

  explicit PythonParser(PythonTokens& tokens) : tokens_(tokens) {}

  Expression expression() {
    const Deeper deeper(*this);
    Expression value = relation(0);
    if (!tokens_.take("if")) return value;
    Expression choice = with_operand(Kind::conditional, std::move(value));
    choice.operands.push_back(relation(0));
    expect("else");
    choice.operands.push_back(expression());
    return choice;
  }

  /// A name with its dots.
  std::string dotted_name() {
    std::string name = plain_name();
    while (tokens_.take(".")) name += "." + plain_name();
    return name;
  }

  void expect(std::string_view word) {
    if (!tokens_.take(word)) unexpected(quote(word));
  }
  [[noreturn]] void unexpected(const std::string& wanted) const {
    fail("expected {}, not {}", wanted, tokens_.ends_statement() ? "the end" : quote(tokens_.word()));
  }

 private:
  struct Deeper {
    explicit Deeper(PythonParser& parser) : depth(parser.depth_) {
      if (++depth > most_nesting) fail("an expression is nested more than {} deep", most_nesting);
    }
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { --depth; }
    int& depth;
  };

  static Expression with_operand(Kind kind, Expression operand, std::string_view text = "") {
    Expression outer{.kind = kind, .text = std::string(text)};
    outer.operands.push_back(std::move(operand));
    return outer;
  }

  std::string plain_name() {
    if (tokens_.type() != Type::name) unexpected("a name");
    return std::string(tokens_.take());
  }

  /// Level 0 is `or`, 1 is `and`, and 2 has the comparisons.
  Expression relation(int level) {
    if (level == 3) return chain(Kind::sum);
    Expression left = relation(level + 1);
    const bool compares = std::ranges::any_of(std::array{"==", "!=", "<", "<=", ">", ">="},
                                              [&](const char* word) { return tokens_.is(word); });
    if (level == 2 ? !compares : !tokens_.is(level == 0 ? "or" : "and")) return left;
    const Deeper deeper(*this);
    Expression both = with_operand(Kind::relation, std::move(left), tokens_.take());
    both.operands.push_back(relation(level == 2 ? 3 : level));
    return both;
  }

  /// A sum or a product is flat, so that one of thousands of terms needs no deep recursion.
  Expression chain(Kind kind) {
    const std::string_view forward = kind == Kind::sum ? "+" : "*", backward = kind == Kind::sum ? "-" : "/";
    const auto operand = [&] { return kind == Kind::sum ? chain(Kind::product) : signed_power(); };
    Expression first = operand();
    if (!tokens_.is(forward) && !tokens_.is(backward)) return first;
    first.label = forward;
    Expression whole = with_operand(kind, std::move(first));
    while (tokens_.is(forward) || tokens_.is(backward)) {
      const std::string_view label = tokens_.take();
      whole.operands.emplace_back(operand()).label = label;
    }
    return whole;
  }

  Expression signed_power() {
    if (tokens_.is("-") || tokens_.is("+")) {
      const Deeper deeper(*this);
      const std::string_view sign = tokens_.take();
      Expression sum = with_operand(Kind::sum, signed_power());
      sum.operands[0].label = sign;
      return sum;
    }
    Expression base = with_attributes(atom());
    if (!tokens_.take("**")) return base;
    const Deeper deeper(*this);
    Expression power = with_operand(Kind::power, std::move(base));
    power.operands.push_back(signed_power());
    return power;
  }

  Expression with_attributes(Expression value) {
    if (!tokens_.take(".")) return value;
    const Deeper deeper(*this);
    Expression attribute = with_operand(Kind::attribute, std::move(value), plain_name());
    if (tokens_.take("(")) expect(")");
    return with_attributes(std::move(attribute));
  }

  Expression atom() {
    if (tokens_.type() == Type::number) return number();
    if (tokens_.type() == Type::string) {
      Expression string{.kind = Kind::string};
      while (tokens_.type() == Type::string) string.text += unescaped(tokens_.take());
      return string;
    }
    if (tokens_.type() == Type::name) {
      Expression named{.kind = Kind::name, .text = dotted_name()};
      if (!tokens_.take("(")) return named;
      named.kind = Kind::call;
      read_items(named, ")");
      return named;
    }
    Expression items{.kind = tokens_.is("{") ? Kind::dictionary : Kind::list};
    if (tokens_.take("(")) {
      const bool has_comma = read_items(items, ")");
      if (items.operands.size() == 1 && !has_comma) return std::move(items.operands[0]);
    } else if (tokens_.take("[") || tokens_.take("{")) {
      read_items(items, items.kind == Kind::list ? "]" : "}");
    } else {
      unexpected("a value");
    }
    return items;
  }

  Expression number() {
    std::string_view word = tokens_.take();
    const bool is_imaginary = word.ends_with('j');
    if (is_imaginary) word.remove_suffix(1);
    const std::optional<double> value = parse_real(word);
    if (!value) fail("{} is no number", quote(word));
    return {.number = is_imaginary ? std::complex(0.0, *value) : *value};
  }

  /// Returns whether there was a comma.
  bool read_items(Expression& whole, std::string_view closing) {
    for (bool has_comma = false;; has_comma = true) {
      if (tokens_.take(closing)) return has_comma;
      Expression item = expression();
      if (whole.kind == Kind::call && item.kind == Kind::name && tokens_.take("=")) {
        whole.operands.emplace_back(expression()).label = item.text;
      } else {
        whole.operands.push_back(std::move(item));
      }
      if (whole.kind == Kind::dictionary) {
        expect(":");
        whole.operands.push_back(expression());
      }
      if (tokens_.take(",")) continue;
      expect(closing);
      return has_comma;
    }
  }

  PythonTokens& tokens_;
  int depth_ = 0;
};

/// Leaves the tokens anywhere in a statement that is passed over.
std::optional<Assignment> parse_statement(PythonTokens& tokens) {
  const bool is_idle =
      std::ranges::any_of(std::array{"import", "from", "pass"}, [&](auto word) { return tokens.is(word); });
  if (is_idle || tokens.ends_statement() || tokens.type() == PythonTokens::Type::string) return std::nullopt;
  PythonParser parser(tokens);
  if (tokens.take("try") || tokens.take("except")) {
    while (!tokens.is(":") && !tokens.ends_statement()) tokens.take();
    parser.expect(":");
    if (tokens.is("try") || tokens.is("except")) parser.unexpected("an import");
    return parse_statement(tokens);
  }
  Assignment assignment{.line = tokens.line()};
  assignment.target = parser.dotted_name();
  if (assignment.target.ends_with(".counterterm") || assignment.target.ends_with(".loop_particles"))
    return std::nullopt;
  if (assignment.target.find('.') != std::string::npos || !tokens.take("=")) {
    fail("the statement that starts with {} is code, and Kaon reads a model as data: imports, and assignments to names",
         quote(assignment.target));
  }
  assignment.value = parser.expression();
  if (!tokens.ends_statement()) parser.unexpected("the end of the statement");
  return assignment;
}

}  // namespace

Expression parse_expression(std::string_view text) {
  PythonTokens tokens(text);
  PythonParser parser(tokens);
  Expression expression = parser.expression();
  if (tokens.type() != PythonTokens::Type::end) parser.unexpected("the end of the formula");
  return expression;
}

std::vector<Assignment> parse_assignments(std::string_view text, const std::string& file) {
  std::vector<Assignment> assignments;
  std::optional<PythonTokens> tokens;
  try {
    for (tokens.emplace(text); tokens->type() != PythonTokens::Type::end; tokens->take()) {
      if (auto assignment = parse_statement(*tokens)) assignments.push_back(std::move(*assignment));
      while (!tokens->ends_statement()) tokens->take();
    }
  } catch (const Error& error) {
    fail("{}, line {}: {}", file, tokens ? tokens->line() : 1, error.what());
  }
  return assignments;
}

}  // namespace kaon::detail::ufo
