#pragma once

#include "kaon/core/input_file.hpp"

namespace kaon {

/// The shape of a file that has a row of numbers on each line, and no banner to declare it.
struct PlainTable {
  int columns = 1;
  bool has_one_row = false;
};

/// Judges by the file's start, which it leaves unread. It refuses a table that might have decimal commas, unless that
/// would leave fewer than `least_columns`. Collective.
PlainTable look_at_plain_table(SharedInput& input, int least_columns);

}  // namespace kaon
