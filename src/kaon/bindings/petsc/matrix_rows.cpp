#include "kaon/bindings/petsc/matrix_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kaon::detail::petsc {

Owned<Mat> readable_form(Mat matrix) {
  PetscInt rows = 0, columns = 0;
  check(MatGetLocalSize(matrix, &rows, &columns));
  if (!on_all_ranks(ranks_of(matrix), rows == columns))
    fail("the matrix must be square, with its rows and columns shared out alike");
  // The symmetric formats give only the upper triangle's rows, and the others none.
  if (has_type(matrix, MATSEQSBAIJ, MATMPISBAIJ, MATSEQSELL, MATMPISELL, MATNEST, MATIS)) {
    Mat converted = nullptr;
    check(MatConvert(matrix, MATAIJ, MAT_INITIAL_MATRIX, &converted));
    return Owned<Mat>(converted);
  }
  if (has_operation(matrix, MATOP_GET_ROW)) return shared(matrix);
  MatType type = nullptr;
  check(MatGetType(matrix, &type));
  fail("a matrix of type {} has no entries to read; give KSPSetOperators an assembled one as its second", type);
}

MatrixRows::MatrixRows(Mat matrix, bool with_columns) {
  MatInfo info{};
  if (has_operation(matrix, MATOP_GETINFO)) check(MatGetInfo(matrix, MAT_LOCAL, &info));
  values.reserve(static_cast<std::size_t>(info.nz_used));
  if (with_columns) columns.reserve(values.capacity());
  PetscInt first_row = 0;
  check(MatGetOwnershipRange(matrix, &first_row, nullptr));
  for_each_row(matrix, [&](const PetscInt* row_columns, const PetscScalar* row_values, PetscInt length) {
    const auto row = static_cast<std::int32_t>(offsets.size() - 1);
    if (with_columns) columns.insert(columns.end(), row_columns, row_columns + length);
    values.insert(values.end(), row_values, row_values + length);
    offsets.push_back(static_cast<std::int32_t>(values.size()));
    const std::string_view bytes(reinterpret_cast<const char*>(row_columns), length * sizeof(PetscInt));
    pattern_hash = pattern_hash * 0x9e3779b97f4a7c15 + std::hash<std::string_view>()(bytes);
    row_sizes.push_back(std::accumulate(row_values, row_values + length, 0.0,
                                        [](double sum, double value) { return sum + std::abs(value); }));

    const auto is_nonzero = [](double value) { return value != 0; };
    const PetscScalar *end = row_values + length, *entry = std::find_if(row_values, end, is_nonzero);
    if (entry != end && row_columns[entry - row_values] == first_row + row && std::none_of(entry + 1, end, is_nonzero))
      dirichlet_rows.emplace_back(row, *entry);
  });
  if (!on_all_ranks(ranks_of(matrix), std::max(values.size(), offsets.size()) < INT32_MAX))
    fail("a rank has more than 2^31 rows or entries; use more ranks");
}

}  // namespace kaon::detail::petsc
