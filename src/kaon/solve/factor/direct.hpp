#pragma once

#include <memory>
#include <optional>

#include "kaon/solve/approximate_inverse.hpp"
#include "kaon/solve/factor/sparse_factors.hpp"
#include "kaon/sparse/partition/reordering.hpp"

namespace kaon::detail {

struct DirectOptions {
  /// The matrix is symmetric, its diagonal has one sign, and nothing has yet shown it to be indefinite.
  bool may_be_definite = false;
  /// As CG and MINRES ask of a preconditioner. Any other matrix is then Unsuitable.
  bool must_be_definite = false;
  /// The matrix is the real form of a complex one, whose own factors take a quarter to a half of the time and memory.
  /// Not for a Hermitian one, since MUMPS has no factors for that symmetry.
  bool is_complex = false;
  /// How many consecutive rows belong to a node.
  int block_size = 1;
};

/// Complete factors as a preconditioner. They are made in stages, each dearer than the last, so that a caller can learn
/// their cost before paying it. Times are nominal, as in FactorCost. Every member is collective.
class DirectSolver final : public ApproximateInverse {
 public:
  /// Gathers the matrix on the first rank. Throws Unsuitable if even that would not fit.
  DirectSolver(Context& context, const Matrix& matrix, const DirectOptions& options);

  /// What a direct solve takes at the least, with an ideal pattern.
  static double least_seconds(GlobalIndex rows, GlobalIndex entries, bool is_symmetric);

  /// Whether the factors fit in memory, and take less than this from now on. It orders the matrix only as well as the
  /// answer requires.
  bool is_quicker_than(double seconds);
  /// Must come before apply(). Throws Unsuitable if it would take more than `most_seconds` or too much memory, or
  /// fails.
  void factorise(double most_seconds);

  void apply(const Vector& r, const Vector& z) override;
  /// Takes a matrix of any pattern, and keeps the analysis if that is the same.
  void set_values(const Matrix& matrix) override;
  void describe(SolveResult& result) const override;

 private:
  void read(const Matrix& matrix);
  bool takes_complex_factors() const;
  bool may_be_definite() const { return options_.may_be_definite || options_.must_be_definite; }
  int rows_ordered_as_one() const;
  void analyse();
  void dissect();
  double list_bytes() const;
  /// What the factors may take on a rank.
  double most_bytes() const;
  bool fits() const { return cost_.bytes <= most_bytes(); }
  double dissection_seconds() const;
  Unsuitable too_large(double bytes) const;
  /// A sentence, or nothing if MUMPS is in use or was not needed.
  std::string lack_of_mumps() const;

  Context& context_;
  DirectOptions options_;
  Partition rows_;
  GlobalIndex entries_ = 0;
  ScaledMatrix matrix_;
  /// Null until the matrix is analysed.
  std::unique_ptr<SparseFactors> factors_;
  FactorCost cost_;
  /// Nested dissection promises to repay its time, and has not been tried.
  bool should_dissect_ = false;
  bool is_singular_ = false;
  /// What load_mumps() returned.
  std::string mumps_obstacle_;
  /// Brings a vector to the first rank.
  std::optional<Reordering> gathering_;
  Vector gathered_;
  HostView<double> values_;
};

}  // namespace kaon::detail
