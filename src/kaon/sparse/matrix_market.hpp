#pragma once

// Matrix Market files, and the plain lists of numbers that stand in for its arrays. All of it is collective.

#include "kaon/core/input_file.hpp"
#include "kaon/core/output_file.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon {

Matrix read_matrix_market(Context& context, SharedInput& input);

/// A Matrix Market file of one column or one row, or a number on each line. Any length but `rows` is refused.
Matrix read_column(Context& context, SharedInput& input, GlobalIndex rows);

/// How many rows a table with this many columns should have.
using RowsForColumns = std::function<GlobalIndex(GlobalIndex columns)>;

/// The same for any number of columns; a plain list has a row on each line. `least_columns` is as for
/// look_at_plain_table().
Matrix read_table(Context& context, SharedInput& input, const RowsForColumns& rows_for, int least_columns = 1);

void write_matrix_market(Context& context, OutputFile& file, const Matrix& matrix);
void write_matrix_market(Context& context, OutputFile& file, const Vector& vector);
void write_matrix_market(Context& context, OutputFile& file, std::span<const Vector> columns);

}  // namespace kaon
