#include "kaon/core/text/table_start.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "kaon/core/text/text.hpp"

namespace kaon::detail {
namespace {

constexpr std::size_t first_look_bytes = 1 << 16;
/// A suspicion that this many bytes have not dispelled stands.
constexpr std::size_t patience_bytes = 1 << 22;
constexpr std::size_t longest_look_bytes = 1 << 28;
constexpr std::size_t most_titles = 1000;
constexpr std::string_view digits = "0123456789";

using Cells = std::vector<std::string_view>;

Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

bool is_number(std::string_view cell) { return parse_real(cell).has_value(); }
bool is_number_or_empty(std::string_view cell) { return cell.empty() || is_number(cell); }
bool is_whole(std::string_view cell) { return !cell.empty() && cell.find_first_not_of(digits) == std::string::npos; }

/// Under any separator.
bool has_only_numbers(std::string_view line) {
  Tokenizer words(line, "", "");
  for (words.next_line(); words.has_word();) {
    if (!is_number_or_empty(trimmed(words.word(""), "\""))) return false;
  }
  return true;
}

/// Tells a damaged row, which must be reported, from a title or header. `sound_row` is empty if the table has none.
bool is_damaged_row(std::string_view line, std::string_view sound_row) {
  const char separator = separator_of(sound_row.empty() ? line : sound_row);
  const Cells cells = cells_of(line, separator);
  const auto is_value = [](std::string_view cell) {
    return is_number(cell) || is_complex_number(cell) || starts_with_error_value(cell) ||
           trimmed(cell, "+-.").find_first_of(digits) == 0;
  };
  const auto values = std::ranges::count_if(cells, is_value);
  const bool has_shape_of_row = sound_row.empty() || cells.size() == cells_of(sound_row, separator).size();
  return has_shape_of_row ? values > 0 : 2 * std::ranges::count_if(cells, is_number) > std::ssize(cells);
}

/// Such as 1,234,567 for a comma as `mark`. Plain digits pass too.
bool is_in_digit_groups(std::string_view text, char mark) {
  const Cells groups = cells_of(text, mark);
  const auto has_three = [](std::string_view group) { return group.size() == 3; };
  return !groups.empty() && std::ranges::all_of(groups, is_whole) &&
         (groups.size() == 1 ||
          (groups[0].size() <= 3 && text[0] != '0' && std::all_of(groups.begin() + 1, groups.end(), has_three)));
}

/// As 1,5 and 1.234,5E-3 and 1,234.5 could.
bool could_be_one_number(std::string_view line) {
  line = trimmed(trimmed(line), "+-");
  if (line.find_first_of(" \t\"") != std::string_view::npos) return false;
  const std::string_view mantissa = line.substr(0, line.find_first_of("eEdD"));
  if (line.find(',', mantissa.size()) != std::string_view::npos) return false;
  const std::size_t last_mark = mantissa.find_last_of(",.");
  if (last_mark == std::string_view::npos) return true;
  const char group_mark = mantissa[last_mark] == ',' ? '.' : ',';
  return is_in_digit_groups(mantissa, ',') ||
         (is_in_digit_groups(mantissa.substr(0, last_mark), group_mark) && is_whole(mantissa.substr(last_mark + 1)));
}

/// The start of a file, up to the end of a line.
class TableStart {
 public:
  TableStart(std::string_view text, const std::string& path) : path_(path) {
    std::vector<TableLines> titles;
    TableLines lines(text);
    while (titles.size() < most_titles && lines.next()) {
      if (has_only_numbers(lines.text())) {
        first_row_ = lines;
        break;
      }
      titles.push_back(lines);
    }
    has_sound_row_ = first_row_.has_value();
    has_many_titles_ = titles.size() == most_titles;
    const std::string_view sound_row = first_row_ ? first_row_->text() : "";
    const auto damaged =
        std::ranges::find_if(titles, [&](const TableLines& title) { return is_damaged_row(title.text(), sound_row); });
    if (damaged != titles.end()) first_row_ = *damaged;
    if (damaged != titles.begin()) header_ = *std::prev(damaged);
    if (first_row_) separator_ = separator_of(has_sound_row_ ? sound_row : first_row_->text());
    if (first_row_) cells_ = cells_of(first_row_->text(), separator_);
  }

  bool shows_two_rows() const { return has_sound_row_ ? TableLines(*first_row_).next() : has_many_titles_; }

  /// Whether no row shows that the commas separate numbers. Only a header that is written just as the rows are does.
  bool has_doubtful_commas(int least_columns) const {
    if (separator_ != ',' || std::ssize(cells_) < 2) return false;
    const std::string_view header = header_ ? header_->text() : "";
    const std::size_t names = cells_of(header, ',').size();
    // Each number under a header of half as many names could be two cells.
    if (names > 1 && 2 * names == cells_.size() && std::ssize(cells_) / 2 >= least_columns) {
      return all_rows([](std::string_view row) { return row.find_first_of(". ") == std::string_view::npos; });
    }
    if (least_columns > 1 || !all_rows(could_be_one_number)) return false;
    const auto lacks_leading_zero = [](std::string_view row) {
      const std::size_t zero = row.find(",0");
      return zero == std::string_view::npos || !is_whole(row.substr(zero + 2, 1));
    };
    return names != cells_.size() || header.find(", ") != std::string_view::npos || !all_rows(lacks_leading_zero);
  }

  /// Whether the first column counts the rows, or has distinct whole numbers beside columns of decimals.
  bool may_have_row_labels() const {
    if (cells_.size() < 2) return false;
    std::unordered_set<std::int64_t> labels;
    std::int64_t last = 0;
    bool counts = true;
    bool has_decimals = false;
    Cells cells;
    const bool are_distinct = all_rows([&](std::string_view row) {
      split_cells(row, separator_, cells);
      if (cells.size() < 2 || !is_whole(cells[0]) || !std::ranges::all_of(cells, is_number_or_empty)) return false;
      const std::int64_t label = parse_integer(cells[0]).value_or(0);
      counts = counts && (labels.empty() || label - 1 == last);
      has_decimals = has_decimals || row.find('.') != std::string_view::npos;
      return labels.insert(last = label).second;
    });
    const std::size_t rows_to_tell = counts ? (has_decimals ? 2 : 3) : 5;
    return are_distinct && (counts || has_decimals) && labels.size() >= rows_to_tell;
  }

  TableLayout layout(int least_columns, std::string& is_filled) const {
    if (!first_row_ && header_) fail("{}, line {}: no row of numbers follows", path_, header_->number());
    if (!first_row_) return {};
    if (has_doubtful_commas(least_columns)) {
      fail(
          "{}, line {}: {} is ambiguous, as a comma may separate numbers or lie within one; write decimals with a "
          "point and no digit groups, or put a blank after each comma that separates",
          path_, first_row_->number(), quote(first_row_->text()));
    }
    if (header_ && separator_ != ' ') check_header();
    for (const std::string_view cell : cells_) is_filled += cell.empty() ? '\0' : '\1';
    return {separator_,
            first_row_->number(),
            header_ ? header_->number() : 0,
            static_cast<int>(std::ranges::count(is_filled, '\1')),
            !TableLines(*first_row_).next(),
            may_have_row_labels()};
  }

 private:
  template <class Condition>
  bool all_rows(const Condition& holds) const {
    TableLines rows = *first_row_;
    while (holds(rows.text())) {
      if (!rows.next()) return true;
    }
    return false;
  }

  void check_header() const {
    const Cells names = cells_of(header_->text(), separator_);
    const std::size_t cells = 1 + std::ranges::count(first_row_->text(), separator_);
    if (names.size() < 2 || names.size() != cells) return;
    if (names[0].empty() && !cells_[0].empty()) {
      fail("{}, line {}: the first column has no name, as one of row labels has not; save the table without it", path_,
           header_->number());
    }
    for (std::size_t cell = 0; cell < cells; ++cell) {
      if (names[cell].empty() || (cell < cells_.size() && !cells_[cell].empty())) continue;
      fail("{}, line {}: the cell under {} is empty; write 0 if that is meant", path_, first_row_->number(),
           quote(names[cell]));
    }
  }

  const std::string& path_;
  std::optional<TableLines> header_;
  std::optional<TableLines> first_row_;
  bool has_sound_row_ = false;
  bool has_many_titles_ = false;
  char separator_ = ' ';
  Cells cells_;
};

}  // namespace

TableLayout find_table_layout(InputFile& file, int least_columns, std::string& is_filled) {
  if (file.peek(first_look_bytes).find('\0') != std::string_view::npos) {
    fail("{} is a binary file of a kind that cannot be read here; save the table as text, such as CSV", file.path());
  }
  for (std::size_t bytes = first_look_bytes; bytes <= longest_look_bytes; bytes *= 4) {
    const std::string_view text = file.peek(bytes);
    const bool is_all = text.size() < bytes;
    const TableStart start(is_all ? text : text.substr(0, text.find_last_of("\r\n") + 1), file.path());
    const auto is_settled = [&] {
      return bytes >= patience_bytes || !(start.has_doubtful_commas(least_columns) || start.may_have_row_labels());
    };
    if (is_all || (start.shows_two_rows() && is_settled())) return start.layout(least_columns, is_filled);
  }
  fail("{}: its first rows are longer than {} MB", file.path(), longest_look_bytes >> 20);
}

}  // namespace kaon::detail
