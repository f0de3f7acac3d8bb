#pragma once

#include <optional>

#include "kaon/bindings/petsc/operator_probes.hpp"

namespace kaon::detail::petsc {

using OwnSolve = PetscErrorCode (*)(KSP);

/// One KSPSolve, in which the method's own solve may run more than once. Every member is collective.
class KrylovSolve {
 public:
  /// Notes the caller's guess.
  KrylovSolve(KSP ksp, OwnSolve own_solve);

  /// The largest entry of that guess.
  double guess_size() const { return guess_size_; }

  /// Runs the method, from a guess that solves these rows.
  void run(const DiagonalRows& dirichlet_rows);

  /// Goes on after a success by PETSc's relative tolerance, if that has overlooked rows. Returns the relative residual
  /// if it stays too large. `row_sizes` need only be in proportion to the operator's.
  std::optional<double> refine(const std::vector<double>& row_sizes);

 private:
  /// This rank's part of b - A x.
  std::vector<double> residual_of(Vec x) const;
  /// The same, with zeros in the rows that are as small as rounding lets them be.
  std::vector<double> reducible_residual_of(Vec x) const;
  /// Solves A e = r from zero, with the iterations that are left. It rescales r.
  void solve_for_correction(Vec r, Vec e, double tolerance);

  KSP ksp_;
  OwnSolve own_solve_;
  Mat operator_ = nullptr;
  /// Null for a guess of zero.
  Owned<Vec> guess_;
  double guess_size_ = 0;
};

}  // namespace kaon::detail::petsc
