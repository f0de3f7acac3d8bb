#include "kaon/bindings/petsc/matrix_solver.hpp"

#include "kaon/bindings/petsc/matrix_rows.hpp"

namespace kaon::detail::petsc {
namespace {

template <class Failure = Error>
void require_success(int status) {
  if (status != KAON_SUCCESS) throw Failure(kaon_message());
}

}  // namespace

MatrixSolver::MatrixSolver(MPI_Comm ranks, Settings settings, Hints hints)
    : ranks_(ranks), settings_(std::move(settings)), hints_(std::move(hints)) {
  kaon_solver* solver = nullptr;
  require_success(kaon_solver_create(&solver, ranks));
  solver_.reset(solver);
  require_success(kaon_solver_set_option(solver, "role", settings_.solves() ? "solver" : "preconditioner"));
  require_success(kaon_solver_set_option(solver, "block-size", std::to_string(hints_.block_size).c_str()));
  std::map<std::string, std::string> options = settings_.options;
  if (settings_.solves()) options.insert(settings_.options_of_solves.begin(), settings_.options_of_solves.end());
  for (const auto& [name, value] : options)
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
  // PETSc's own flag calls any other Mat a new pattern, so the columns are compared by their hash.
  const std::optional<std::size_t> last_hash = std::exchange(pattern_hash_, std::nullopt);
  MatrixRows rows(matrix, !last_hash);
  const bool has_same_pattern = on_all_ranks(ranks_, last_hash == rows.pattern_hash);
  if (last_hash && !has_same_pattern) rows = MatrixRows(matrix, true);
  const std::size_t hash = rows.pattern_hash;
  dirichlet_rows_ = std::move(rows.dirichlet_rows);
  row_sizes_ = std::move(rows.row_sizes);
  if (has_same_pattern) {
    require_success<NumericalFailure>(kaon_solver_set_values(solver_.get(), rows.values.data()));
  } else {
    const auto count = static_cast<std::int32_t>(rows.offsets.size() - 1);
    require_success<NumericalFailure>(
        kaon_solver_set_matrix(solver_.get(), count, rows.offsets.data(), rows.columns.data(), rows.values.data(), 0));
    // The set-up can use this memory.
    rows = {};
    require_success<NumericalFailure>(kaon_solver_prepare(solver_.get()));
  }
  pattern_hash_ = hash;
  return hints_.are_guessed ? "" : kaon_warnings();
}

void MatrixSolver::set_method(const std::string& method) {
  if (settings_.solves() || std::exchange(method_, method) == method) return;
  require_success(kaon_solver_set_option(solver_.get(), "method", method.c_str()));
}

std::string MatrixSolver::apply(Vec x, Vec y, bool must_converge) {
  const PetscScalar* in = nullptr;
  PetscScalar* out = nullptr;
  if (settings_.solves()) check(VecSet(y, 0));
  check(VecGetArrayRead(x, &in));
  check(settings_.solves() ? VecGetArray(y, &out) : VecGetArrayWrite(y, &out));
  const int status = settings_.solves() ? kaon_solver_solve(solver_.get(), in, out, nullptr, nullptr)
                                        : kaon_solver_precondition(solver_.get(), in, out);
  check(settings_.solves() ? VecRestoreArray(y, &out) : VecRestoreArrayWrite(y, &out));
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
