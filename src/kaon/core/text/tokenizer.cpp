#include <algorithm>
#include <charconv>
#include <cmath>

#include "kaon/core/text/text.hpp"

namespace kaon::detail {
namespace {

// Spreadsheets may put every cell in quotes.
std::string_view unquoted(std::string_view word) {
  return word.size() > 1 && word.front() == '"' && word.back() == '"' ? word.substr(1, word.size() - 2) : word;
}

bool is_line_break(char character) { return character == '\n' || character == '\r'; }
bool is_digit(char character) { return character >= '0' && character <= '9'; }

/// Microsoft's C library prints 1.#INF, -1.#IND and 1.#QNAN, whose second halves must not pass for comments.
bool continues_as_nonfinite(std::string_view rest) {
  return rest.starts_with("#IN") || rest.starts_with("#QNAN") || rest.starts_with("#SNAN");
}

}  // namespace

Tokenizer::Tokenizer(std::string_view text, std::string_view file, std::string_view comment_marks,
                     std::int64_t first_line)
    : text_(text), file_(file), line_(first_line) {
  for (const unsigned char character : std::string_view(" \t\f\v,;")) kinds_[character] = separator;
  for (const unsigned char character : comment_marks) kinds_[character] = line_end;
  for (const unsigned char character : {'\n', '\r'}) kinds_[character] = line_end;
}

void Tokenizer::skip_separators() {
  while (position_ < text_.size() && kind(text_[position_]) == separator) ++position_;
}

bool Tokenizer::next_line() {
  do {
    if (started_) {
      while (position_ < text_.size() && !is_line_break(text_[position_])) ++position_;
      position_ = std::min(position_ + (text_.substr(position_).starts_with("\r\n") ? 2 : 1), text_.size());
      if (position_ == text_.size()) return false;
      ++line_;
    }
    started_ = true;
    skip_separators();
  } while (!has_word());
  return true;
}

std::string_view Tokenizer::peek() const {
  std::size_t end = position_;
  while (end < text_.size() && kind(text_[end]) == word_character) ++end;
  return text_.substr(position_, end - position_);
}

std::string_view Tokenizer::line_text() const {
  std::size_t begin = position_;
  while (begin > 0 && !is_line_break(text_[begin - 1])) --begin;
  std::size_t end = begin;
  while (end < text_.size() && kind(text_[end]) != line_end) ++end;
  return text_.substr(begin, end - begin);
}

bool Tokenizer::may_have_decimal_commas() const {
  const std::string_view text = line_text();
  const bool has_semicolon = text.find(';') != std::string_view::npos;
  if (!has_semicolon && text.find('.') != std::string_view::npos) return false;
  bool found = false;
  bool found_in_cell = false;
  for (std::size_t place = 0; place < text.size(); ++place) {
    if (text[place] == ',') {
      const bool is_inside =
          place > 0 && is_digit(text[place - 1]) && place + 1 < text.size() && is_digit(text[place + 1]);
      if (found_in_cell || !is_inside) return false;
      found = found_in_cell = true;
    } else if (kind(text[place]) == separator) {
      found_in_cell = false;
    }
  }
  return found;
}

void Tokenizer::fail_with(const std::string& message) const {
  kaon::fail("{}, line {}: {}{}", file_, line_, message,
             may_have_decimal_commas() ? "; a comma separates numbers, so write decimals with a point" : "");
}

int Tokenizer::words_left() const {
  int count = 0;
  for (Tokenizer rest = *this; rest.has_word(); rest.word("")) ++count;
  return count;
}

std::string_view Tokenizer::word(std::string_view what) {
  if (!has_word()) fail("the line ends where {} should be", what);
  const std::string_view found = peek();
  position_ += found.size();
  skip_separators();
  return found;
}

template <class Number>
bool Tokenizer::take_plain(Number& value) {
  const char* end = text_.data() + text_.size();
  const auto result = std::from_chars(text_.data() + position_, end, value);
  const bool is_whole_word = result.ptr == end || kind(*result.ptr) != word_character;
  if (result.ec != std::errc{} || !is_whole_word || !std::isfinite(value)) return false;
  if (result.ptr[-1] == '.' && continues_as_nonfinite({result.ptr, end})) fail("1.#INF and its like are not finite");
  position_ = result.ptr - text_.data();
  skip_separators();
  return true;
}

std::int64_t Tokenizer::integer(std::string_view what) {
  if (std::int64_t plain = 0; take_plain(plain)) return plain;
  const std::string_view found = word(what);
  if (const auto value = parse_integer(unquoted(found))) return *value;
  // MATLAB and NumPy write a table's indices like its values, as 1.0e+00.
  const double real = parse_real(unquoted(found)).value_or(NAN);
  if (real != std::floor(real) || std::abs(real) > 1e15)
    fail("{} should be a whole number, not {}", what, quote(found));
  return static_cast<std::int64_t>(real);
}

double Tokenizer::finite_real(std::string_view what) {
  if (double plain = 0; take_plain(plain)) return plain;
  const std::string_view found = word(what);
  const auto value = parse_real(unquoted(found));
  if (!value || !std::isfinite(*value)) fail("{} should be a finite number, not {}", what, quote(found));
  return *value;
}

void Tokenizer::expect_end_of_line() const {
  if (has_word()) fail("unexpected {} at the end of the line", quote(peek()));
}

}  // namespace kaon::detail
