#pragma once

#include <optional>
#include <variant>

#include "kaon/bindings/c/caller_arrays.hpp"
#include "kaon/bindings/c/fixed_preconditioner.hpp"
#include "kaon/solve/complex_solver.hpp"

namespace kaon::detail {

/// A solver or a preconditioner for plain arrays and options as text, as C and Fortran have them. Every member but
/// description() is collective.
class ArraySolver {
 public:
  explicit ArraySolver(MPI_Comm ranks) : context_(ranks) {}

  void set_option(std::string_view name, std::string_view value);
  /// Of the matrices and vectors that follow. Hints are always on the host.
  void set_memory(int memory);

  /// As [node][axis].
  void set_coordinates(LocalIndex nodes, int axes, const double* coordinates);
  /// As [row][vector].
  void set_near_null_space(LocalIndex rows, int vectors, const double* values);
  void set_fields(LocalIndex rows, const int* fields);
  /// As [row][2], counted from `base`.
  void set_edges(LocalIndex rows, const GlobalIndex* nodes, int base);

  /// A failure of these two leaves the solver without a matrix. The first leaves the set-up to prepare_if_due().
  void set_matrix(const CallerRows& rows);
  void set_up(const CallerRows& rows);
  void prepare_if_due();
  void set_values(Scalar scalar, const double* values);
  SolveResult solve(Scalar scalar, const double* b, double* x);
  void precondition(const double* r, double* z);

  /// Those of a preconditioner's set-up. A solver's come with each result.
  std::vector<std::string> warnings() const;
  /// What the preconditioner is, or what the last solve used, in lines for a person.
  std::string description() const;

 private:
  enum class Role { solver, preconditioner };

  /// Refuses a call for the other kind of number.
  const ComplexMatrix& matrix(Scalar scalar) const;
  std::vector<Vector> vectors_of(LocalIndex rows, int columns, const double* table, std::string_view plural);
  MultigridHints hints_for(const Partition& rows);
  void prepare(const ComplexMatrix& matrix);

  Context context_;
  Role role_ = Role::solver;
  Memory memory_ = Memory::host;
  SolveOptions options_;
  int block_size_ = 0;
  std::vector<Vector> coordinates_;
  std::vector<Vector> near_null_space_;
  std::optional<Vector> fields_;
  /// Counted from 0.
  std::optional<std::vector<GlobalIndex>> edges_;
  /// A real one has no imaginary part.
  std::optional<ComplexMatrix> matrix_;
  /// Empty while a change of the settings waits for the next use.
  std::variant<std::monostate, Solver, ComplexSolver, FixedPreconditioner> prepared_;
  std::optional<SolveResult> last_result_;
  std::int64_t set_ups_ = 0;
  std::int64_t reuses_ = 0;
};

}  // namespace kaon::detail
