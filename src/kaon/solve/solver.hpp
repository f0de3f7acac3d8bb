#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kaon/solve/hints.hpp"
#include "kaon/solve/matrix_free.hpp"
#include "kaon/solve/options.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon {

namespace detail {
class LinearOperator;
class PreparedSystem;
class Reordering;

/// The real system of a ComplexSolver.
struct RealForm {
  const Matrix& matrix;
};
}  // namespace detail

/// Solves A x = b for any number of right-hand sides on one set-up. By default it inspects the matrix, chooses a Krylov
/// method and a preconditioner, and moves on to stronger ones if those stall.
///
/// It keeps its own copy of the matrix, so the caller may let go of theirs. The context must outlive it. Every member
/// is collective, and throws Error on every rank for bad input.
class Solver {
 public:
  /// Sets up the preconditioner for a square matrix, whose rows and columns must be shared out alike. If the
  /// matrix is moved in, its memory is freed as early as it can be.
  /// @throws Error if the options or hints are invalid, or if a preconditioner that was named would not fit in memory.
  Solver(Context& context, Matrix matrix, SolveOptions options = {}, MultigridHints hints = {});
  /// A is `product`, which may change from one solve to the next. Without a preconditioner of the user's, the automatic
  /// choice only scales down rows that are far larger than others.
  Solver(Context& context, MatrixFree product, SolveOptions options = {});
  /// A is `product`, and the preconditioner is made from `approximation`, which set_values() replaces. Unless the
  /// product is declared symmetric, the automatic method is GMRES.
  Solver(Context& context, MatrixFree product, const Matrix& approximation, SolveOptions options = {},
         MultigridHints hints = {});
  /// For a ComplexSolver.
  Solver(Context& context, detail::RealForm form, SolveOptions options, MultigridHints hints);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  /// Takes a new matrix whose rows are shared out like the first one's. If it has the same entries in the same order,
  /// only the numeric part of the set-up is redone. Multigrid then keeps its aggregates and transfers, which suits
  /// values that change gradually.
  /// @return True if the set-up was reused, and false if it was made anew.
  bool set_values(const Matrix& matrix);

  /// Replaces SolveOptions::relative_tolerance and SolveOptions::absolute_tolerance for the solves that follow.
  void set_tolerances(double relative, double absolute);

  /// Starts from the x given, and overwrites it with the last iterate. Both vectors are shared out like the matrix's
  /// rows, and they may be the same vector. A failure to converge is reported in the result, not thrown.
  /// @throws Error if b is not finite, or a vector does not fit the matrix.
  SolveResult solve(const Vector& b, const Vector& x);

 private:
  void set_up(Matrix matrix);
  /// Returns the matrix in the order that is to be used.
  Matrix choose_order(const Matrix& matrix);
  /// The same for a matrix that lists each component for all nodes in turn, which multigrid needs node by node.
  Matrix reorder_by_node(const Matrix& matrix);

  Context& context_;
  SolveOptions options_;
  MultigridHints hints_;
  Partition rows_;
  std::unique_ptr<detail::Reordering> reordering_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
  MatrixFree matrix_free_;
  /// Null if A is the matrix.
  std::unique_ptr<detail::LinearOperator> product_;
  bool has_matrix_ = true;
  bool is_complex_ = false;
  std::unique_ptr<detail::PreparedSystem> system_;
};

}  // namespace kaon
