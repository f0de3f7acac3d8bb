#include "kaon/bindings/petsc/matrix_solver.hpp"

#include <algorithm>

namespace kaon::detail::petsc {
namespace {

template <class Failure = Error>
void require_success(int status) {
  if (status != KAON_SUCCESS) throw Failure(kaon_message());
}

template <class T>
std::size_t hash_of(const std::vector<T>& items) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
}

/// This rank's rows, as kaon_solver_set_up() takes them.
struct CompressedRows {
  explicit CompressedRows(Mat matrix) {
    MatInfo info{};
    if (has_operation(matrix, MATOP_GETINFO)) check(MatGetInfo(matrix, MAT_LOCAL, &info));
    columns.reserve(static_cast<std::size_t>(info.nz_used));
    values.reserve(static_cast<std::size_t>(info.nz_used));
    for_each_row(matrix, [&](const PetscInt* row_columns, const PetscScalar* row_values, PetscInt length) {
      columns.insert(columns.end(), row_columns, row_columns + length);
      values.insert(values.end(), row_values, row_values + length);
      offsets.push_back(static_cast<std::int32_t>(values.size()));
    });
    if (!on_all_ranks(ranks_of(matrix), std::max(values.size(), offsets.size()) < INT32_MAX))
      fail("a rank has more than 2^31 rows or entries; use more ranks");
  }

  std::vector<std::pair<std::int32_t, double>> dirichlet_rows(std::int64_t first_row) const {
    std::vector<std::pair<std::int32_t, double>> found;
    for (std::int32_t row = 0; row + 1 < std::ssize(offsets); ++row) {
      double diagonal = 0;
      bool is_coupled = false;
      for (std::int32_t entry = offsets[row]; entry < offsets[row + 1] && !is_coupled; ++entry) {
        if (columns[entry] == first_row + row) diagonal = values[entry];
        is_coupled = columns[entry] != first_row + row && values[entry] != 0;
      }
      if (!is_coupled && diagonal != 0) found.emplace_back(row, diagonal);
    }
    return found;
  }

  std::vector<std::int32_t> offsets{0};
  std::vector<std::int64_t> columns;
  std::vector<double> values;
};

}  // namespace

Owned<Mat> readable_form(Mat matrix) {
  PetscInt rows = 0, columns = 0;
  check(MatGetLocalSize(matrix, &rows, &columns));
  if (!on_all_ranks(ranks_of(matrix), rows == columns))
    fail("the matrix must be square, with its rows and columns shared out alike");
  // The symmetric formats give only the upper triangle's rows.
  if (has_type(matrix, MATSEQSBAIJ, MATMPISBAIJ, MATNEST, MATIS)) {
    Mat converted = nullptr;
    check(MatConvert(matrix, MATAIJ, MAT_INITIAL_MATRIX, &converted));
    return Owned<Mat>(converted);
  }
  if (has_operation(matrix, MATOP_GET_ROW)) return shared(matrix);
  MatType type = nullptr;
  check(MatGetType(matrix, &type));
  fail("a matrix of type {} has no entries to read; give KSPSetOperators an assembled one as its second", type);
}

MatrixSolver::MatrixSolver(MPI_Comm ranks, Settings settings, Hints hints)
    : ranks_(ranks), settings_(std::move(settings)), hints_(std::move(hints)) {
  kaon_solver* solver = nullptr;
  require_success(kaon_solver_create(&solver, ranks));
  solver_.reset(solver);
  require_success(kaon_solver_set_option(solver, "role", settings_.solves ? "solver" : "preconditioner"));
  require_success(kaon_solver_set_option(solver, "block-size", std::to_string(hints_.block_size).c_str()));
  for (const auto& [name, value] : settings_.options)
    require_success(kaon_solver_set_option(solver, name.c_str(), value.c_str()));
  if (const HintTable& modes = hints_.near_null_space; modes.columns > 0)
    require_success(kaon_solver_set_near_null_space(solver, modes.rows(), modes.columns, modes.numbers.data()));
  if (const HintTable& points = hints_.coordinates; points.columns > 0)
    require_success(kaon_solver_set_coordinates(solver, points.rows(), points.columns, points.numbers.data()));
  if (const auto& fields = hints_.fields)
    require_success(kaon_solver_set_fields(solver, static_cast<std::int32_t>(fields->size()), fields->data()));
  if (const auto& ends = hints_.edges)
    require_success(kaon_solver_set_edges(solver, static_cast<std::int32_t>(ends->size() / 2), ends->data(), 0));
}

std::string MatrixSolver::set_matrix(Mat matrix) {
  const CompressedRows rows(matrix);
  // PETSc's own flag calls any other Mat a new pattern, and misses entries that have gone.
  const std::pair hashes(hash_of(rows.offsets), hash_of(rows.columns));
  const bool has_same_pattern = on_all_ranks(ranks_, std::exchange(pattern_hashes_, std::nullopt) == hashes);
  const auto count = static_cast<std::int32_t>(rows.offsets.size() - 1);
  require_success<NumericalFailure>(has_same_pattern ? kaon_solver_set_values(solver_.get(), rows.values.data())
                                                     : kaon_solver_set_up(solver_.get(), count, rows.offsets.data(),
                                                                          rows.columns.data(), rows.values.data(), 0));
  pattern_hashes_ = hashes;
  PetscInt first_row = 0;
  check(MatGetOwnershipRange(matrix, &first_row, nullptr));
  dirichlet_rows_ = rows.dirichlet_rows(first_row);
  return hints_.are_guessed ? "" : kaon_warnings();
}

void MatrixSolver::set_method(const std::string& method) {
  if (settings_.solves || std::exchange(method_, method) == method) return;
  require_success(kaon_solver_set_option(solver_.get(), "method", method.c_str()));
}

bool MatrixSolver::satisfy_dirichlet_rows(Vec b, Vec x, bool is_zero) const {
  if (is_zero) check(VecSet(x, 0));
  const PetscScalar* loads = nullptr;
  PetscScalar* guess = nullptr;
  check(VecGetArrayRead(b, &loads));
  check(VecGetArray(x, &guess));
  bool is_unchanged = true;
  for (const auto& [row, diagonal] : dirichlet_rows_) {
    const double value = loads[row] / diagonal;
    is_unchanged = std::exchange(guess[row], value) == value && is_unchanged;
  }
  check(VecRestoreArray(x, &guess));
  check(VecRestoreArrayRead(b, &loads));
  return !on_all_ranks(ranks_, is_unchanged);
}

std::string MatrixSolver::apply(Vec x, Vec y, bool must_converge) {
  const PetscScalar* in = nullptr;
  PetscScalar* out = nullptr;
  if (settings_.solves) check(VecSet(y, 0));
  check(VecGetArrayRead(x, &in));
  check(settings_.solves ? VecGetArray(y, &out) : VecGetArrayWrite(y, &out));
  const int status = settings_.solves ? kaon_solver_solve(solver_.get(), in, out, nullptr, nullptr)
                                      : kaon_solver_precondition(solver_.get(), in, out);
  check(settings_.solves ? VecRestoreArray(y, &out) : VecRestoreArrayWrite(y, &out));
  check(VecRestoreArrayRead(x, &in));
  if (status != KAON_NOT_CONVERGED || must_converge) require_success<NumericalFailure>(status);
  return kaon_warnings();
}

std::string MatrixSolver::description() const {
  const char* text = nullptr;
  require_success(kaon_solver_describe(solver_.get(), &text));
  return text;
}

}  // namespace kaon::detail::petsc
