#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kaon/core/error.hpp"

namespace kaon::detail {

/// A decimal number in any locale, with an optional `+` and a C or Fortran exponent. NaN and infinity are numbers.
std::optional<double> parse_real(std::string_view word);
std::optional<std::int64_t> parse_integer(std::string_view word);
/// A whole number from 0 to `most`, which may be written like 1e6. Anything else is refused under its `name`.
int parse_count(std::string_view name, std::string_view word, int most);

std::string lower_case(std::string_view text);

/// Without any of `characters` at either end.
std::string_view trimmed(std::string_view text, std::string_view characters = " \t\r\f\v");

/// For formats whose lines are not lists of words. The lines lack their ends.
std::vector<std::string_view> lines_of(std::string_view text);
/// What stands between the separators, empty pieces included.
std::vector<std::string_view> pieces_of(std::string_view text, char separator);

/// How many lines end in `text`, with LF, CRLF or CR.
std::int64_t count_lines(std::string_view text);

/// A user's word made safe and short enough to stand in a message.
std::string quote(std::string_view word);

/// Reads lines of words between blanks, tabs, commas and semicolons. Errors name file and line. Plain tables have
/// stricter rules, in table.hpp.
class Tokenizer {
 public:
  /// Each of `comment_marks` starts a comment that lasts to the end of its line. The views must outlive this.
  Tokenizer(std::string_view text, std::string_view file, std::string_view comment_marks, std::int64_t first_line = 1);

  /// Moves to the next line that has a word; false at the end of the text.
  bool next_line();
  bool has_word() const { return position_ < text_.size() && kind(text_[position_]) == word_character; }
  int words_left() const;
  std::string_view peek() const;

  /// These consume a word; `what` names it if it is missing or malformed.
  std::string_view word(std::string_view what);
  std::int64_t integer(std::string_view what);
  double finite_real(std::string_view what);
  void expect_end_of_line() const;

  std::int64_t line() const { return line_; }
  /// The whole line, without its comment.
  std::string_view line_text() const;
  /// Whether the line could as well hold fewer numbers with decimal commas, as `1,5` or `1,5;2` could.
  bool may_have_decimal_commas() const;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_with(fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  enum Kind : std::uint8_t { word_character, separator, line_end };
  Kind kind(char character) const { return kinds_[static_cast<unsigned char>(character)]; }
  [[noreturn]] void fail_with(const std::string& message) const;
  void skip_separators();
  /// Consumes the next word if it is a number in its plainest form, as nearly all are; one pass then suffices.
  template <class Number>
  bool take_plain(Number& value);

  std::string_view text_;
  std::string_view file_;
  std::size_t position_ = 0;
  std::int64_t line_;
  bool started_ = false;
  Kind kinds_[256] = {};
};

}  // namespace kaon::detail
