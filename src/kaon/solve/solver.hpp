#pragma once

#include <memory>
#include <optional>

#include "kaon/solve/hints.hpp"
#include "kaon/solve/krylov.hpp"
#include "kaon/solve/options.hpp"

namespace kaon {

class PreparedSystem;
class Reordering;

/// Solves A x = b for any number of right-hand sides on one set-up. It keeps its own copy of the matrix, so the
/// caller may let go of theirs. Every member is collective.
class Solver {
 public:
  Solver(Context& context, const Matrix& matrix, SolveOptions options = {}, MultigridHints hints = {});
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  /// Takes a new matrix whose rows are shared out like the first one's. If it has the same entries in the same order,
  /// only the numeric part of the set-up is redone, and the answer is true. Multigrid then keeps its aggregates and
  /// transfers, which suits values that change gradually.
  bool set_values(const Matrix& matrix);

  /// Starts from the x given. A failure to converge is reported in the result, not thrown.
  SolveResult solve(const Vector& b, const Vector& x);

 private:
  /// Returns the matrix in the order that is to be used.
  Matrix choose_order(const Matrix& matrix);

  Context& context_;
  SolveOptions options_;
  MultigridHints hints_;
  Partition rows_;
  std::unique_ptr<Reordering> reordering_;
  std::vector<std::string> notes_;
  std::unique_ptr<PreparedSystem> system_;
};

/// Refuses a matrix that is not square, naming it as `name`.
void require_square(const Matrix& matrix, std::string_view name);

}  // namespace kaon
