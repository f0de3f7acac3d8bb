#pragma once

#include "kaon/bindings/kaon.h"
#include "kaon/bindings/petsc/operator_probes.hpp"
#include "kaon/bindings/petsc/petsc_hints.hpp"
#include "kaon/bindings/petsc/petsc_options.hpp"

namespace kaon::detail::petsc {

/// Kaon could not work with a matrix's or a vector's values, which a program may recover from.
class NumericalFailure : public Error {
 public:
  using Error::Error;
};

/// A kaon_solver for a PETSc matrix, with fixed settings and hints. Members that call Kaon are collective, except
/// description().
class MatrixSolver {
 public:
  /// Throws Error for an option or a hint that Kaon refuses.
  MatrixSolver(MPI_Comm ranks, Settings settings, Hints hints);

  bool has(const Settings& settings, const Hints& hints) const {
    return on_all_ranks(ranks_, settings == settings_ && hints == hints_);
  }

  /// Takes a readable_form(), and reuses what it can if the pattern is the last one's. Returns Kaon's warnings.
  std::string set_matrix(Mat matrix);

  /// Names the kind of Krylov method that calls apply(), as method_like() does.
  void set_method(const std::string& method);

  /// Those of the last matrix.
  const DiagonalRows& dirichlet_rows() const { return dirichlet_rows_; }
  const std::vector<double>& row_sizes() const { return row_sizes_; }

  /// Sets y to about A^-1 x, and returns Kaon's warnings. With `must_converge`, a whole solve that misses its tolerance
  /// is a NumericalFailure.
  std::string apply(Vec x, Vec y, bool must_converge);

  std::string description() const;

 private:
  MPI_Comm ranks_;
  Settings settings_;
  Hints hints_;
  std::unique_ptr<kaon_solver, decltype(&kaon_solver_destroy)> solver_{nullptr, kaon_solver_destroy};
  std::string method_;
  DiagonalRows dirichlet_rows_;
  std::vector<double> row_sizes_;
  /// Of the last matrix that was accepted.
  std::optional<std::size_t> pattern_hash_;
};

}  // namespace kaon::detail::petsc
