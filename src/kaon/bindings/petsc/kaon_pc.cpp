#include "kaon/bindings/petsc/kaon_pc.hpp"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

#include <algorithm>
#include <cmath>

#include "kaon/bindings/petsc/growth.hpp"
#include "kaon/bindings/petsc/ksp_kinds.hpp"
#include "kaon/bindings/petsc/matrix_rows.hpp"
#include "kaon/core/config.hpp"

namespace kaon::detail::petsc {
namespace {

/// Infinite entries are how a KSP learns of a failure.
void spoil(Vec vector) {
  PetscInt size = 0;
  check(VecGetLocalSize(vector, &size));
  set_entries(vector, std::vector<double>(size, HUGE_VAL));
}

}  // namespace

/// As with PETSc's own, such a failure ends the solve and not the program, so that a time step can be tried again.
template <class Work>
bool KaonPc::succeeds(PCFailedReason reason, const Work& work) {
  try {
    work();
    return true;
  } catch (const NumericalFailure& failure) {
    if (pc_->erroriffailure != PETSC_FALSE) throw;
    messages_.explain(
        fmt::format("The {} has failed: {}", settings_.solves() ? "solve" : "preconditioner", failure.what()));
    pc_->failedreason = reason;
    return false;
  }
}

void KaonPc::set_from_options(OptionItems items) {
  read_options(items, settings_);
  // start_solve() will know for sure, but this spares a set-up for the wrong use.
  if (const std::optional<bool> is_once = options_name_no_iteration(pc_))
    settings_.is_the_answer = *is_once && !is_part_of_another(pc_);
}

void KaonPc::set_up() {
  pc_->failedreason = PC_NOERROR;
  is_part_ = is_part_of_another(pc_);
  is_transposed_current_ = false;
  // An error must leave nothing that looks ready.
  has_matrix_ = false;
  settings_in_use_.reset();
  has_matrix_ = succeeds(PC_FACTOR_OTHER, [&] { update(solver_, readable_form(pc_->pmat).get()); });
  settings_in_use_ = settings_;
}

void KaonPc::follow_settings() {
  if (settings_in_use_ != settings_) set_up();
}

void KaonPc::update(std::optional<MatrixSolver>& solver, Mat matrix) {
  Hints hints = find_hints(pc_->pmat, told, pc_->dm);
  // A guess must not contradict what the user has said.
  const auto named = settings_.options.find("block-size");
  if (hints.are_guessed && named != settings_.options.end() && named->second != std::to_string(hints.block_size))
    hints.coordinates = {};
  if (!solver || !solver->has(settings_, hints)) solver.emplace(ranks_of(pc_), settings_, std::move(hints));
  solver->set_method(method_);
  messages_.warn(solver->set_matrix(matrix));
}

void KaonPc::start_solve(KSP ksp) {
  settings_.is_the_answer = !iterates(ksp) && !is_part_;
  if (settings_.solves() && !is_flexible(ksp))
    fail("-pc_kaon_solve is no fixed linear map, so it needs -ksp_type preonly or a flexible method such as fgmres");
  if (!settings_.solves() && !settings_.options_of_solves.empty())
    messages_.warn("The options for Kaon's own method and tolerances have no effect here without -pc_kaon_solve.");
  method_ = method_like(ksp);
  // For a matrix that has changed in place, PETSc would wait until the first application.
  check(PCSetUp(pc_));
  follow_settings();
  if (!has_matrix_) return;
  // PETSc 3.18 would otherwise let the last solve's failure spoil this one.
  pc_->failedreason = PC_NOERROR;
  ksp->reason = KSP_CONVERGED_ITERATING;
}

DiagonalRows KaonPc::rows_to_satisfy(KSP ksp) const {
  // A Dirichlet row's column makes a matrix unsymmetric, which CG and MINRES do not notice if that row starts solved.
  // Other methods gain only a fair test of convergence, which a smoother does not make.
  const bool gains = method_ != "gmres" || (!is_part_ && ksp->transpose_solve == PETSC_FALSE);
  if (!has_matrix_ || !gains || !takes_a_guess(ksp)) return {};
  const bool has_read_the_operator = pc_->mat == pc_->pmat && pc_->reusepreconditioner == PETSC_FALSE;
  return has_read_the_operator ? solver_->dirichlet_rows() : confirmed_in(pc_->mat, solver_->dirichlet_rows());
}

void KaonPc::oversee(KSP ksp, OwnSolve own_solve) {
  const Replaced within(is_within_iteration_, true);
  KrylovSolve solve(ksp, own_solve);
  solve.run(rows_to_satisfy(ksp));
  // A fixed number of steps claims no accuracy.
  if (ksp->reason > 0 && ksp->reason != KSP_CONVERGED_ITS) judge(ksp, solve);
}

void KaonPc::judge(KSP ksp, KrylovSolve& solve) {
  const auto reject = [&](std::string_view cause) {
    messages_.explain(fmt::format("The solve has failed: {}", cause));
    ksp->reason = KSP_DIVERGED_BREAKDOWN;
  };
  if (is_lost_to_rounding(pc_->mat, ksp->vec_rhs, ksp->vec_sol, solve.guess_size())) {
    return reject(
        "the matrix is singular to within rounding, and the right-hand side is outside its range. If the null space "
        "is known, give it to MatSetNullSpace and MatSetTransposeNullSpace.");
  }
  const bool is_transposed = ksp->transpose_solve != PETSC_FALSE;
  if (is_part_ || !has_matrix_ || (is_transposed && !is_transposed_current_)) return;
  const std::optional<double> residual = solve.refine((is_transposed ? transposed_ : solver_)->row_sizes());
  if (!residual) return;
  const std::string cause = fmt::format(
      "PETSc's method has stopped too early, since the rows' sizes differ widely or x is huge. The true relative "
      "residual "
      "stays at {:.1e}.",
      *residual);
  constexpr double most_with_a_warning = 1e-3;
  *residual <= most_with_a_warning ? messages_.warn(cause) : reject(cause);
}

void KaonPc::apply(Vec x, Vec y, bool is_transposed) {
  follow_settings();
  const auto work = [&] {
    if (is_transposed && !is_transposed_current_) {
      Mat transposed = nullptr;
      check(MatTranspose(readable_form(pc_->pmat).get(), MAT_INITIAL_MATRIX, &transposed));
      update(transposed_, Owned<Mat>(transposed).get());
      is_transposed_current_ = true;
    }
    MatrixSolver& solver = is_transposed ? *transposed_ : *solver_;
    solver.set_method(method_);
    messages_.warn(solver.apply(x, y, /*must_converge=*/!is_within_iteration_));
  };
  if (!has_matrix_ || !succeeds(PC_SUBPC_ERROR, work)) spoil(y);
}

void KaonPc::apply_to_columns(Mat x, Mat y) {
  // KSPMatSolve with preonly comes straight here, without start_solve().
  if (!is_within_iteration_) settings_.is_the_answer = !is_part_;
  PetscInt columns = 0;
  check(MatGetSize(x, nullptr, &columns));
  for (PetscInt column = 0; column < columns; ++column) {
    Vec in = nullptr, out = nullptr;
    check(MatDenseGetColumnVecRead(x, column, &in));
    check(MatDenseGetColumnVecWrite(y, column, &out));
    apply(in, out, false);
    check(MatDenseRestoreColumnVecWrite(y, column, &out));
    check(MatDenseRestoreColumnVecRead(x, column, &in));
  }
}

void KaonPc::view(PetscViewer viewer) const {
  if (!has_type(viewer, PETSCVIEWERASCII)) return;
  const std::string text = fmt::format("Kaon {}, back end {}\n{}", KAON_VERSION, KAON_BACKEND_NAME,
                                       has_matrix_ ? solver_->description() : "It is not set up.");
  for (const std::string_view line : lines_of(text))
    check(PetscViewerASCIIPrintf(viewer, "  %s\n", std::string(line).c_str()));
}

void KaonPc::reset() {
  has_matrix_ = false;
  solver_.reset();
  transposed_.reset();
  told = {};
}

}  // namespace kaon::detail::petsc
