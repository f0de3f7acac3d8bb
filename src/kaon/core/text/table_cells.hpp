#pragma once

// The lines and cells of a table, as text.

#include <cstdint>
#include <string_view>
#include <vector>

namespace kaon::detail {

/// Walks the lines that have something in a cell, and gives them without their comments.
class TableLines {
 public:
  explicit TableLines(std::string_view text, std::int64_t first_line = 1) : rest_(text), number_(first_line - 1) {}

  bool next();
  std::string_view text() const { return text_; }
  std::int64_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::string_view text_;
  std::int64_t number_;
};

/// The first of semicolon, comma and tab that the line has outside quotes. Otherwise a blank, which stands for any run
/// of blanks and tabs.
char separator_of(std::string_view line);

/// The cells lack the blanks and quotes round them. Empty ones are kept, except at the end of the line.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// As NumPy or MATLAB writes one, such as (1.5-2j) or 1.5-2i.
bool is_complex_number(std::string_view cell);

/// Whether `text` starts with what a spreadsheet shows for a value that it lacks, such as #DIV/0! or #N/A.
bool starts_with_error_value(std::string_view text);

}  // namespace kaon::detail
