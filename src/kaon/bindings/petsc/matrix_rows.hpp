#pragma once

#include <cstdint>
#include <vector>

#include "kaon/bindings/petsc/operator_probes.hpp"

namespace kaon::detail::petsc {

/// The matrix itself if its rows can be read whole, and otherwise a copy whose rows can. Refuses one that has no
/// entries. Collective.
Owned<Mat> readable_form(Mat matrix);

/// This rank's rows of a readable_form(), as kaon_solver_set_up() takes them.
struct MatrixRows {
  MatrixRows() = default;
  /// New values need no columns, which take as much memory as they do. Collective.
  MatrixRows(Mat matrix, bool with_columns);

  std::vector<std::int32_t> offsets{0};
  std::vector<std::int64_t> columns;
  std::vector<double> values;
  std::size_t pattern_hash = 0;
  DiagonalRows dirichlet_rows;
  /// The sum of each row's magnitudes.
  std::vector<double> row_sizes;
};

}  // namespace kaon::detail::petsc
