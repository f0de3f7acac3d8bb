#include "kaon/core/text/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "kaon/core/text/unicode.hpp"

namespace kaon::detail {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  Number value{};
  const auto result = std::from_chars(word.data(), word.data() + word.size(), value);
  if (result.ec != std::errc{} || result.ptr != word.data() + word.size()) return std::nullopt;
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

int parse_count(std::string_view name, std::string_view word, int most) {
  const double parsed = parse_real(word).value_or(-1);
  if (!(parsed >= 0 && parsed <= most) || parsed != std::floor(parsed))
    fail("{} must be a whole number from 0 to {}, not {}", name, most, quote(word));
  return static_cast<int>(parsed);
}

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

std::int64_t count_lines(std::string_view text) {
  std::int64_t lines = std::count(text.begin(), text.end(), '\n');
  for (auto place = text.find('\r'); place != std::string_view::npos; place = text.find('\r', place + 1)) {
    lines += text.substr(place).starts_with("\r\n") ? 0 : 1;
  }
  return lines;
}

std::string quote(std::string_view word) {
  constexpr std::size_t longest = 60;
  std::string shown = valid_utf8(word.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char character) { return character < ' ' || character == 127; }, '?');
  return fmt::format("'{}{}'", shown, word.size() > longest ? "..." : "");
}

std::vector<std::string_view> pieces_of(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = 0; begin <= text.size(); begin += pieces.back().size() + 1)
    pieces.push_back(text.substr(begin, text.find(separator, begin) - begin));
  return pieces;
}

}  // namespace kaon::detail
