#pragma once

#include "kaon/bindings/petsc/krylov_solve.hpp"
#include "kaon/bindings/petsc/matrix_solver.hpp"
#include "kaon/bindings/petsc/messages.hpp"

namespace kaon::detail::petsc {

/// What a PC of the type "kaon" keeps and does. Every member is collective.
class KaonPc {
 public:
  explicit KaonPc(PC pc) : pc_(pc), messages_(ranks_of(pc)) {}

  Told told;

  void set_from_options(OptionItems items);
  void set_up();
  /// PETSc names the Krylov method only now, after the set-up.
  void start_solve(KSP ksp);
  /// Runs a Krylov method's own solve, from a guess that suits it, and checks what it calls converged.
  void oversee(KSP ksp, OwnSolve own_solve);
  void apply(Vec x, Vec y, bool is_transposed);
  /// For each column of two dense matrices.
  void apply_to_columns(Mat x, Mat y);
  void view(PetscViewer viewer) const;
  void reset();

 private:
  /// PETSc asks for a set-up only when the matrix has changed, and not for new options or another method.
  void follow_settings();
  void update(std::optional<MatrixSolver>& solver, Mat matrix);
  /// The rows with only a diagonal entry that the KSP's first guess should solve.
  DiagonalRows rows_to_satisfy(KSP ksp) const;
  void judge(KSP ksp, KrylovSolve& solve);
  template <class Work>
  bool succeeds(PCFailedReason reason, const Work& work);

  PC pc_;
  Messages messages_;
  Settings settings_;
  std::optional<Settings> settings_in_use_;
  /// The second is for adjoint solves.
  std::optional<MatrixSolver> solver_, transposed_;
  bool has_matrix_ = false;
  bool is_transposed_current_ = false;
  std::string method_ = "gmres";
  /// Its KSP serves another preconditioner, which needs no exact answer.
  bool is_part_ = false;
  bool is_within_iteration_ = false;
};

}  // namespace kaon::detail::petsc
