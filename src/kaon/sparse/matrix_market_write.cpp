#include <iterator>

#include "kaon/sparse/host_rows.hpp"
#include "kaon/sparse/matrix_market.hpp"

namespace kaon {

void write_matrix_market(Context& context, OutputFile& file, const Matrix& matrix) {
  file.write(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.rows(), matrix.columns(),
                         matrix.entries()));
  const RowsOnHost rows(context, matrix);
  const GlobalIndex first_row = matrix.row_partition().owned().begin;
  file.write_in_rank_order(matrix.local_rows(), [&](IndexRange range, std::string& text) {
    for (GlobalIndex row = range.begin; row < range.end; ++row) {
      for (LocalIndex entry = rows.offsets(row); entry < rows.offsets(row + 1); ++entry) {
        fmt::format_to(std::back_inserter(text), "{} {} {}\n", first_row + row + 1, rows.global_column(entry) + 1,
                       rows.values(entry));
      }
    }
  });
}

void write_matrix_market(Context& context, OutputFile& file, const Vector& vector) {
  write_matrix_market(context, file, std::span(&vector, 1));
}

void write_matrix_market(Context& context, OutputFile& file, std::span<const Vector> columns) {
  file.write(fmt::format("%%MatrixMarket matrix array real general\n{} {}\n",
                         columns.empty() ? 0 : columns[0].partition().global_size(), columns.size()));
  for (const Vector& column : columns) file.write_numbers(span_of(on_host(context, column.owned())));
}

}  // namespace kaon
