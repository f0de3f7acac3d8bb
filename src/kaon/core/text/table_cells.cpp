#include "kaon/core/text/table_cells.hpp"

#include <algorithm>

#include "kaon/core/text/text.hpp"

namespace kaon::detail {
namespace {

constexpr std::string_view blanks = " \t\f\v";
constexpr std::string_view padding = " \t\f\v,;\"";

bool is_blank(char character) {
  return character == ' ' || character == '\t' || character == '\f' || character == '\v';
}

/// A mark starts a comment only at the start of a word, so that 1.#INF is not taken for 1. Nor is 50 % a 50.
bool starts_comment(std::string_view line, std::size_t place) {
  if (place > 0 && !is_blank(line[place - 1]) && line[place - 1] != ',' && line[place - 1] != ';') return false;
  if (std::count(line.begin(), line.begin() + place, '"') % 2 != 0) return false;
  if (line[place] == '#') return !starts_with_error_value(line.substr(place));
  const std::string_view after = trimmed(line.substr(place + 1), " ");
  const bool ends_cell = after.empty() || std::string_view("\t,;0123456789-").find(after[0]) != std::string_view::npos;
  return !ends_cell || line.find_first_not_of(blanks) == place;
}

/// Where the cell at the start of `line` ends.
template <class IsSeparator>
std::size_t end_of_cell(std::string_view line, const IsSeparator& is_separator) {
  bool is_quoted = false;
  std::size_t end = 0;
  for (; end < line.size() && (is_quoted || !is_separator(line[end])); ++end) is_quoted ^= line[end] == '"';
  return end;
}

std::string_view bare(std::string_view cell) {
  while (!cell.empty() && is_blank(cell.front())) cell.remove_prefix(1);
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  const bool is_quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
  return is_quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

}  // namespace

bool TableLines::next() {
  while (!rest_.empty()) {
    std::size_t end = 0;
    bool has_mark = false;
    for (; end < rest_.size(); ++end) {
      // Line ends and comment marks all come before the characters of a number.
      if (rest_[end] > '%') continue;
      if (rest_[end] == '\n' || rest_[end] == '\r') break;
      has_mark = has_mark || rest_[end] == '#' || rest_[end] == '%';
    }
    text_ = rest_.substr(0, end);
    rest_.remove_prefix(std::min(end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1), rest_.size()));
    ++number_;
    // A line that has marks but no comment is an error or a title, and need not be searched to its end.
    constexpr int most_marks = 100;
    std::size_t mark = has_mark ? text_.find_first_of("#%") : std::string_view::npos;
    for (int tried = 0; mark < text_.size() && tried < most_marks; ++tried) {
      if (starts_comment(text_, mark)) text_ = text_.substr(0, mark);
      mark = text_.find_first_of("#%", mark + 1);
    }
    if (text_.find_first_not_of(padding) != std::string_view::npos) return true;
  }
  return false;
}

char separator_of(std::string_view line) {
  for (const char separator : {';', ','}) {
    if (end_of_cell(line, [&](char character) { return character == separator; }) < line.size()) return separator;
  }
  if (line.find('\t') == std::string_view::npos) return ' ';
  std::vector<std::string_view> cells;
  split_cells(line, '\t', cells);
  const auto has_blank = [](std::string_view cell) { return cell.find(' ') != std::string_view::npos; };
  return std::ranges::any_of(cells, has_blank) ? ' ' : '\t';
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  while (!line.empty()) {
    const std::size_t end = separator == ' '
                                ? end_of_cell(line, [](char character) { return is_blank(character); })
                                : end_of_cell(line, [&](char character) { return character == separator; });
    if (end > 0 || separator != ' ') cells.push_back(bare(line.substr(0, end)));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

bool is_complex_number(std::string_view cell) {
  cell = trimmed(cell, "()");
  const std::size_t sign = cell.find_last_of("+-");
  return sign != std::string_view::npos && sign > 0 && (cell.ends_with('j') || cell.ends_with('i')) &&
         cell.find_first_not_of("0123456789+-.eE") == cell.size() - 1;
}

bool starts_with_error_value(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(padding));
  if (!word.starts_with('#') || word.size() < 3) return false;
  // What stands for a number that is too wide for its column looks like a rule, but for the numbers that follow.
  if (word.find_first_not_of('#') == std::string_view::npos) {
    const std::string_view after = text.substr(word.size());
    return after.find_first_of(",;\t") == 0 && after.find_first_of("0123456789-") == 1;
  }
  // The words differ from language to language, but all are in capitals.
  const bool has_lower_case = std::ranges::any_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  return !has_lower_case && (word.ends_with('!') || word.ends_with('?') || word.starts_with("#N/") || word == "#NV");
}

}  // namespace kaon::detail
