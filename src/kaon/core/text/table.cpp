#include "kaon/core/text/table.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "kaon/core/text/table_start.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail {
namespace {

constexpr std::string_view label_remedy = "save the table without them (index=False in pandas, row.names=FALSE in R)";

std::string_view name_of_separator(char separator) {
  return separator == ',' ? "commas" : separator == ';' ? "semicolons" : separator == '\t' ? "tabs" : "blanks";
}

bool has_comma_between_digits(std::string_view text) {
  const auto is_digit = [&](std::size_t place) {
    return place < text.size() && text[place] >= '0' && text[place] <= '9';
  };
  for (auto place = text.find(',', 1); place != std::string_view::npos; place = text.find(',', place + 1)) {
    if (is_digit(place - 1) && is_digit(place + 1)) return true;
  }
  return false;
}

}  // namespace

TextTable::TextTable(SharedInput& input, int least_columns) : path_(input.path()) {
  input.on_root([&](InputFile& file) { layout_ = find_table_layout(file, least_columns, is_filled_); });
  input.communicator().broadcast(layout_);
  input.communicator().broadcast(is_filled_);
}

void TextTable::refuse_row_labels() const {
  if (!layout_.may_have_row_labels) return;
  fail("{}, line {}: the first column looks like row labels; {}, or if they are values, give them a decimal point",
       path_, layout_.first_line, label_remedy);
}

bool TableRows::next() {
  do {
    if (!lines_.next()) return false;
  } while (lines_.number() < table_.layout_.first_line);
  split_cells(lines_.text(), table_.layout_.separator, cells_);
  const auto agree = [](std::string_view cell, char is_filled) { return cell.empty() == (is_filled == 0); };
  if (!std::ranges::equal(cells_, table_.is_filled_, agree)) refuse_cells();
  if (std::ssize(cells_) > table_.layout_.columns) std::erase(cells_, "");
  return true;
}

double TableRows::number(int column, std::string_view what) const {
  const std::string_view cell = cells_[column];
  double value = 0;
  const auto plain = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (plain.ec != std::errc{} || plain.ptr != cell.data() + cell.size()) value = parse_real(cell).value_or(NAN);
  if (std::isfinite(value)) return value;
  fail("{} should be a finite number, not {}{}", what, quote(cell), advice_on(cell, column == 0));
}

std::string TableRows::advice_on(std::string_view cell, bool is_first) const {
  const char separator = table_.layout_.separator;
  if (starts_with_error_value(cell)) return ", which is a spreadsheet's error";
  if (is_complex_number(cell)) return "; a table is real, and complex vectors need a Matrix Market file";
  if (std::ranges::any_of(cell, [](unsigned char byte) { return byte > 127; }) &&
      std::ranges::none_of(cell, [](unsigned char byte) { return std::isalpha(byte) != 0; })) {
    return ", which is not ASCII; write plain digits and a plain minus, without units";
  }
  const bool has_separator = cell.find_first_of(" \t,;") != std::string_view::npos;
  const bool starts_as_number = cell.find_first_of("0123456789+-.") == 0;
  if (has_separator && starts_as_number) {
    return fmt::format(
        "; a table has one separator, and line {} has {}{}", table_.layout_.first_line, name_of_separator(separator),
        has_comma_between_digits(lines_.text()) ? "; write decimals with a point, and no digit groups" : "");
  }
  if (!is_first || starts_as_number || parse_real(cell)) return "";
  const bool could_be_label = line() == table_.layout_.first_line && cells_.size() > 1;
  return fmt::format("; put # before a line that is no row{}",
                     could_be_label ? fmt::format(", or if these are row labels, {}", label_remedy) : "");
}

void TableRows::refuse_cells() const {
  const TableLayout& layout = table_.layout_;
  const std::string& is_filled = table_.is_filled_;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    if (cells_[cell].empty() || parse_real(cells_[cell])) continue;
    fail("cell {} should be a finite number, not {}{}", cell + 1, quote(cells_[cell]),
         advice_on(cells_[cell], cell == 0));
  }
  const auto separators = static_cast<std::size_t>(std::ranges::count(lines_.text(), layout.separator));
  for (std::size_t cell = 0; layout.separator != ' ' && cell < is_filled.size() && cell <= separators; ++cell) {
    const bool is_empty = cell >= cells_.size() || cells_[cell].empty();
    if (is_empty && is_filled[cell] != 0) fail("cell {} is empty; write 0 if that is meant", cell + 1);
    if (is_empty || is_filled[cell] != 0) continue;
    fail("cell {} has a number, but is empty on line {}; write 0 there if that is meant{}", cell + 1, layout.first_line,
         cell == 0 ? fmt::format(", or if these are row labels, {}", label_remedy) : "");
  }
  const auto filled = std::ranges::count_if(cells_, [](std::string_view cell) { return !cell.empty(); });
  fail("the row has {} number{}, but line {} has {}; every row needs as many{}", filled, filled == 1 ? "" : "s",
       layout.first_line, layout.columns,
       layout.separator == ',' ? ", and as commas separate them, write decimals with a point" : "");
}

void TableRows::fail_with(const std::string& message) const {
  kaon::fail("{}, line {}: {}", table_.path_, line(), message);
}

}  // namespace kaon::detail
