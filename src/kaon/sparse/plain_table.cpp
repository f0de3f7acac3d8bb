#include "kaon/sparse/plain_table.hpp"

#include <algorithm>
#include <optional>

#include "kaon/core/text.hpp"

namespace kaon {
namespace {

constexpr std::size_t first_look_bytes = 1 << 16;
constexpr std::size_t longest_look_bytes = 1 << 28;

/// Whole numbers between commas look just like decimal commas. A line that can only be read one way settles it.
void refuse_decimal_commas(Tokenizer words, int least_columns) {
  std::optional<Tokenizer> doubtful;
  do {
    const auto commas = std::ranges::count(words.line_text(), ',');
    if (commas == 0) continue;
    if (!words.may_have_decimal_commas() || words.words_left() - commas < least_columns) return;
    if (!doubtful) doubtful = words;
  } while (words.next_line());
  if (!doubtful) return;
  doubtful->fail("{} is ambiguous. If these are whole numbers, add a header row or a blank after each comma",
                 quote(doubtful->line_text()));
}

/// Nothing if the first row may go on beyond `start`.
std::optional<PlainTable> shape_of(std::string_view start, bool is_whole, const std::string& path, int least_columns) {
  Tokenizer words(is_whole ? start : start.substr(0, start.find_last_of("\r\n") + 1), path, "%#");
  bool has_row = words.next_line();
  bool has_commas_in_header = false;
  if (has_row && words.skip_header_row()) {
    has_commas_in_header = words.line_text().find(',') != std::string_view::npos;
    has_row = words.next_line();
  }
  if (!has_row) return is_whole ? std::optional(PlainTable{}) : std::nullopt;
  if (!has_commas_in_header) refuse_decimal_commas(words, least_columns);
  const int columns = words.words_left();
  if (words.next_line()) return PlainTable{columns};
  return is_whole ? std::optional(PlainTable{columns, true}) : std::nullopt;
}

}  // namespace

PlainTable look_at_plain_table(SharedInput& input, int least_columns) {
  std::optional<PlainTable> table;
  input.on_root([&](InputFile& file) {
    for (std::size_t bytes = first_look_bytes; !table; bytes *= 4) {
      if (bytes > longest_look_bytes)
        fail("{}: its first rows are longer than {} MB", file.path(), longest_look_bytes >> 20);
      const std::string_view start = file.peek(bytes);
      table = shape_of(start, start.size() < bytes, file.path(), least_columns);
    }
  });
  PlainTable shape = table.value_or(PlainTable{});
  input.communicator().broadcast(shape);
  return shape;
}

}  // namespace kaon
