#include "kaon/core/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kaon {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  Number value{};
  const char* end = word.data() + word.size();
  const auto result = std::from_chars(word.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

// Fortran writes 1.5D+03, and drops the letter from a three-digit exponent: 1.5+103.
std::optional<double> parse_fortran_real(std::string_view word) {
  std::string rewritten(word);
  if (const auto letter = word.find_first_of("dD"); letter != std::string_view::npos) {
    rewritten[letter] = 'e';
  } else if (const auto sign = word.find_first_of("+-", 1);
             word.size() > 4 && sign == word.size() - 4 && word.find('.') < sign) {
    rewritten = fmt::format("{}e{}", word.substr(0, sign), word.substr(sign));
  }
  return parse_whole<double>(rewritten);
}

}  // namespace

std::optional<double> parse_real(std::string_view word) {
  const auto value = parse_whole<double>(word);
  return value ? value : parse_fortran_real(word);
}

std::optional<std::int64_t> parse_integer(std::string_view word) { return parse_whole<std::int64_t>(word); }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& character : lower) {
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  }
  return lines;
}

std::string quote(std::string_view word) {
  constexpr std::size_t longest = 60;
  std::string shown(word.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char character) { return character < ' ' || character == 127; }, '?');
  return fmt::format("'{}{}'", shown, word.size() > longest ? "..." : "");
}

Tokenizer::Tokenizer(std::string_view text, std::string_view file, std::string_view comment_marks,
                     std::int64_t first_line)
    : text_(text), file_(file), line_(first_line) {
  for (const unsigned char character : std::string_view(" \t\r\f\v,")) kinds_[character] = separator;
  for (const unsigned char character : comment_marks) kinds_[character] = line_end;
  kinds_[static_cast<unsigned char>('\n')] = line_end;
}

void Tokenizer::skip_separators() {
  while (position_ < text_.size() && kind(text_[position_]) == separator) ++position_;
}

bool Tokenizer::next_line() {
  do {
    if (started_) {
      const bool at_newline = position_ < text_.size() && text_[position_] == '\n';
      const auto newline = at_newline ? position_ : text_.find('\n', position_);
      if (newline == std::string_view::npos || newline + 1 == text_.size()) {
        position_ = text_.size();
        return false;
      }
      position_ = newline + 1;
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
  position_ = result.ptr - text_.data();
  skip_separators();
  return true;
}

std::int64_t Tokenizer::integer(std::string_view what) {
  if (std::int64_t plain = 0; take_plain(plain)) return plain;
  const std::string_view found = word(what);
  const auto value = parse_integer(found);
  if (!value) fail("{} should be a whole number, not {}", what, quote(found));
  return *value;
}

double Tokenizer::finite_real(std::string_view what) {
  if (double plain = 0; take_plain(plain)) return plain;
  const std::string_view found = word(what);
  const auto value = parse_real(found);
  if (!value || !std::isfinite(*value)) fail("{} should be a finite number, not {}", what, quote(found));
  return *value;
}

void Tokenizer::expect_end_of_line() const {
  if (has_word()) fail("unexpected {} at the end of the line", quote(peek()));
}

bool Tokenizer::skip_header_row() {
  Tokenizer rest = *this;
  while (rest.has_word()) {
    const std::string_view found = rest.word("");
    // A damaged number must be reported, not skipped.
    if (parse_real(found) || found.find_first_of("0123456789+-.") == 0) return false;
  }
  position_ = rest.position_;
  return true;
}

}  // namespace kaon
