#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

#include "kaon/core/error.hpp"

namespace kaon::detail::ufo {

/// Splits text into Python's tokens, one ahead of the parser. Within brackets a line's end is a blank.
class PythonTokens {
 public:
  enum class Type { name, number, string, symbol, line_end, end };

  explicit PythonTokens(std::string_view text) : text_(text) { advance(); }

  Type type() const { return type_; }
  std::string_view word() const { return word_; }
  int line() const { return line_; }
  bool is(std::string_view word) const { return type_ != Type::string && word_ == word; }
  bool ends_statement() const { return type_ == Type::line_end || type_ == Type::end; }

  std::string_view take() {
    const std::string_view taken = word_;
    advance();
    return taken;
  }
  bool take(std::string_view word) {
    if (!is(word)) return false;
    advance();
    return true;
  }

 private:
  static bool is_digit(char character) { return character >= '0' && character <= '9'; }
  static bool is_in_name(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
  }

  char at(std::size_t ahead) const { return place_ + ahead < text_.size() ? text_[place_ + ahead] : '\0'; }
  bool at_line_end() const { return at(0) == '\n' || at(0) == '\r'; }
  void pass_line_end() {
    place_ += at(0) == '\r' && at(1) == '\n' ? 2 : 1;
    ++line_;
  }

  void skip_blanks() {
    while (place_ < text_.size()) {
      if (at(0) == '#') {
        place_ = std::min(text_.find_first_of("\r\n", place_), text_.size());
      } else if (at(0) == '\\' && (at(1) == '\n' || at(1) == '\r')) {
        ++place_;
        pass_line_end();
      } else if (at_line_end() && brackets_ > 0) {
        pass_line_end();
      } else if (at(0) == ' ' || at(0) == '\t' || at(0) == '\f') {
        ++place_;
      } else {
        return;
      }
    }
  }

  void advance() {
    if (type_ == Type::line_end) pass_line_end();
    skip_blanks();
    const bool has_prefix = (at(0) == 'r' || at(0) == 'u') && (at(1) == '"' || at(1) == '\'');
    if (has_prefix) ++place_;
    const std::size_t begin = place_;
    if (place_ == text_.size() || at_line_end()) {
      type_ = place_ == text_.size() ? Type::end : Type::line_end;
    } else if (at(0) == '"' || at(0) == '\'') {
      return read_string();
    } else if (is_digit(at(0)) || (at(0) == '.' && is_digit(at(1)))) {
      type_ = Type::number;
      const auto is_exponent_sign = [&] {
        return (at(0) == '-' || at(0) == '+') && (text_[place_ - 1] == 'e' || text_[place_ - 1] == 'E');
      };
      while (is_in_name(at(0)) || at(0) == '.' || is_exponent_sign()) ++place_;
    } else if (is_in_name(at(0))) {
      type_ = Type::name;
      while (is_in_name(at(0))) ++place_;
    } else {
      read_symbol();
    }
    word_ = text_.substr(begin, place_ - begin);
  }

  void read_symbol() {
    type_ = Type::symbol;
    const auto is_any_of = [&](std::string_view marks) { return marks.find(at(0)) != std::string_view::npos; };
    brackets_ += is_any_of("([{") ? 1 : is_any_of(")]}") ? -1 : 0;
    place_ += (at(0) == '*' && at(1) == '*') || (is_any_of("=!<>") && at(1) == '=') ? 2 : 1;
  }

  void read_string() {
    type_ = Type::string;
    const std::string mark(at(1) == at(0) && at(2) == at(0) ? 3 : 1, at(0));
    const std::size_t begin = place_ += mark.size();
    while (!text_.substr(place_).starts_with(mark)) {
      const bool is_escaped = at(0) == '\\';
      if (is_escaped) ++place_;
      if (place_ >= text_.size() || (at_line_end() && mark.size() == 1 && !is_escaped)) fail("a string does not end");
      at_line_end() ? pass_line_end() : static_cast<void>(++place_);
    }
    word_ = text_.substr(begin, place_ - begin);
    place_ += mark.size();
  }

  std::string_view text_;
  std::size_t place_ = 0;
  int line_ = 1;
  int brackets_ = 0;
  Type type_ = Type::symbol;
  std::string_view word_;
};

}  // namespace kaon::detail::ufo
