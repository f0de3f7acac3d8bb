#include "kaon/bindings/petsc/petsc_hints.hpp"

#include <petscdm.h>

#include <algorithm>
#include <span>

namespace kaon::detail::petsc {
namespace {

/// Kaon's limit on the block size, the near-null vectors and the fields.
constexpr PetscInt most_modes = 16;

PetscInt local_rows_of(Mat matrix) {
  PetscInt rows = 0;
  check(MatGetLocalSize(matrix, &rows, nullptr));
  return rows;
}

/// A constant alone is no hint, since multigrid starts from one in each component.
HintTable table_of(MatNullSpace space, Mat matrix) {
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  if (space != nullptr) check(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  if (count == 0) return {};
  const std::size_t rows = local_rows_of(matrix);
  const int constants = has_constant != PETSC_FALSE ? 1 : 0;
  const auto columns = static_cast<int>(std::min<PetscInt>(constants + count, most_modes));
  HintTable table{columns, std::vector<double>(rows * columns, 1)};
  for (int column = constants; column < columns; ++column) {
    const std::vector<double> entries = entries_of(vectors[column - constants]);
    if (!on_all_ranks(ranks_of(matrix), entries.size() == rows)) return {};
    for (std::size_t row = 0; row < rows; ++row) table.numbers[row * columns + column] = entries[row];
  }
  return table;
}

/// A null space stands in only if it has a vector for each component, as a floating body's rigid motions do. One such
/// as a flow's constant pressure would leave multigrid nothing to interpolate in the other components.
HintTable near_null_space_of(Mat matrix, PetscInt block_size) {
  MatNullSpace near = nullptr, exact = nullptr;
  check(MatGetNearNullSpace(matrix, &near));
  if (near != nullptr) return table_of(near, matrix);
  check(MatGetNullSpace(matrix, &exact));
  HintTable table = table_of(exact, matrix);
  return block_size > 1 && table.columns > block_size ? table : HintTable{};
}

/// Whether each point has a row for each axis, or also for each rotation.
bool are_nodes_of_a_body(const HintTable& points, Mat matrix, PetscInt block_size) {
  if (points.columns != 2 && points.columns != 3) return false;
  const std::int64_t rows = local_rows_of(matrix);
  const auto fits = [&](std::int64_t size) {
    return on_all_ranks(ranks_of(matrix), points.rows() * size == rows && (block_size == 1 || block_size == size));
  };
  return fits(points.columns) || fits(points.columns * (points.columns + 1) / 2);
}

HintTable coordinates_of(DM dm) {
  Vec points = nullptr;
  PetscInt axes = 0;
  check(DMGetCoordinates(dm, &points));
  if (points == nullptr) return {};
  check(DMGetCoordinateDim(dm, &axes));
  return {static_cast<int>(axes), entries_of(points)};
}

std::vector<std::int64_t> edges_of(Mat gradient) {
  std::vector<std::int64_t> ends;
  bool is_gradient = true;
  for_each_row(gradient, [&](const PetscInt* columns, const PetscScalar* values, PetscInt length) {
    const PetscScalar* end = values + length;
    const auto [least, most] = std::minmax_element(values, end);
    is_gradient = is_gradient && length - std::count(values, end, 0.0) == 2 && *least < 0 && *most > 0;
    if (is_gradient) ends.insert(ends.end(), {columns[least - values], columns[most - values]});
  });
  if (!on_all_ranks(ranks_of(gradient), is_gradient))
    fail("each row of the discrete gradient must be -1 at one node and 1 at another");
  return ends;
}

std::vector<Owned<IS>> splits_of(Mat matrix, DM dm) {
  std::vector<Owned<IS>> splits;
  PetscInt count = 0;
  if (has_type(matrix, MATNEST)) {
    check(MatNestGetSize(matrix, &count, nullptr));
    std::vector<IS> blocks(count);
    check(MatNestGetISs(matrix, blocks.data(), nullptr));
    for (IS block : blocks) splits.push_back(shared(block));
  } else if (dm != nullptr) {
    IS* fields = nullptr;
    check(DMCreateFieldDecomposition(dm, &count, nullptr, &fields, nullptr));
    for (IS field : std::span(fields, fields != nullptr ? count : 0)) splits.emplace_back(field);
    check(PetscFree(fields));
  }
  return splits;
}

/// As in a field split, the rows that no split has form one more field.
std::optional<std::vector<std::int32_t>> fields_of(const std::vector<Owned<IS>>& splits, Mat matrix) {
  const auto count = static_cast<std::int32_t>(splits.size());
  if (count == 0 || count >= most_modes) return std::nullopt;
  PetscInt first = 0, end = 0;
  check(MatGetOwnershipRange(matrix, &first, &end));
  std::vector<std::int32_t> fields(end - first, count);
  bool fits = true;
  for (std::int32_t field = 0; field < count; ++field) {
    PetscInt size = 0;
    const PetscInt* rows = nullptr;
    check(ISGetLocalSize(splits[field].get(), &size));
    check(ISGetIndices(splits[field].get(), &rows));
    for (const PetscInt row : std::span(rows, size)) {
      fits = fits && row >= first && row < end;
      if (fits) fields[row - first] = field;
    }
    check(ISRestoreIndices(splits[field].get(), &rows));
  }
  const bool is_one_field = on_all_ranks(ranks_of(matrix), std::ranges::count(fields, 0) == end - first);
  if (is_one_field || !on_all_ranks(ranks_of(matrix), fits)) return std::nullopt;
  return fields;
}

}  // namespace

Hints find_hints(Mat matrix, const Told& told, DM dm) {
  PetscInt block_size = 1;
  check(MatGetBlockSize(matrix, &block_size));
  Hints hints{block_size > 1 && block_size <= most_modes ? static_cast<int>(block_size) : 0};
  hints.fields = told.splits.empty() ? fields_of(splits_of(matrix, dm), matrix) : fields_of(told.splits, matrix);
  if (told.gradient) {
    if (told.coordinates.columns == 0) fail("a discrete gradient needs its nodes' coordinates, from PCSetCoordinates");
    hints.block_size = 0;
    hints.edges = edges_of(told.gradient.get());
    hints.coordinates = told.coordinates;
    return hints;
  }
  hints.near_null_space = near_null_space_of(matrix, block_size);
  if (hints.near_null_space.columns > 0) return hints;
  if (are_nodes_of_a_body(told.coordinates, matrix, block_size)) {
    hints.coordinates = told.coordinates;
  } else if (dm != nullptr && block_size > 1) {
    HintTable points = coordinates_of(dm);
    hints.are_guessed = points.columns == block_size && are_nodes_of_a_body(points, matrix, block_size);
    if (hints.are_guessed) hints.coordinates = std::move(points);
  }
  return hints;
}

}  // namespace kaon::detail::petsc
