#pragma once

#include <cstdint>

namespace kaon::detail {

/// Rows whose sizes are within this factor of each other need no weights in a norm.
inline constexpr double most_even_ratio = 100;

/// What a look at a square matrix tells about how to solve with it.
struct MatrixTraits {
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  /// An estimate of |A - A^T| / |A| off the diagonal, once the diagonal is scaled to one. Columns of rows that only
  /// fix their own unknown are not counted here, but in the next member.
  double asymmetry = 0;
  bool couples_to_fixed_unknowns = false;
  /// 1 or -1 if every diagonal entry has that sign, or else 0.
  int diagonal_sign = 0;
  bool has_zero_on_diagonal = false;
  bool has_both_signs = false;
  /// Those whose diagonal entry is zero or has the rarer sign, as a Lagrange multiplier's does.
  std::int64_t multiplier_rows = 0;
  std::int64_t dense_rows = 0;
  /// Like diagonal_sign, for the other rows alone.
  int sparse_diagonal_sign = 0;
  /// The decimal orders of magnitude between the diagonal's extremes.
  double diagonal_decades = 0;
  /// The diagonal spans at most most_even_ratio, and no row's other entries far outweigh its diagonal entry. The rows'
  /// sizes then need not be measured.
  bool is_evenly_scaled = false;
  /// In every row, the other entries add up to less than 90% of the diagonal entry, in magnitude.
  bool is_strongly_dominant = false;
  /// More than a few rows have ten times the mean number of entries, as in a network and in no mesh.
  bool has_hubs = false;
  /// As in Helmholtz's equation, the sum of all entries has the sign opposite to the diagonal's, and is so large that
  /// many eigenvalues have that sign too.
  bool has_waves = false;
  /// Then the constant vector is a null vector, as in a problem with Neumann conditions only.
  bool rows_sum_to_zero = false;
  /// Of a system, such as elasticity, that annihilates a constant in each component; else 1.
  int block_size = 1;
  /// The same for a matrix that lists each component for all nodes in turn.
  int components_in_turn = 1;
  /// These two come from the hints.
  bool has_fields = false;
  bool has_edges = false;
  /// It is the real form of a complex matrix (real_form.hpp), and all the above describes that form.
  bool is_complex = false;
  /// It lies on a GPU, where a triangular solve waits for hundreds of launches in turn and a product for one.
  bool has_slow_sweeps = false;

  /// To within the rounding of a file's digits.
  bool is_symmetric() const { return asymmetry < 1e-6 && !couples_to_fixed_unknowns; }
  bool may_be_definite() const { return is_symmetric() && diagonal_sign != 0; }
  /// A few dense rows beside a matrix that multigrid may suit.
  bool has_border() const { return dense_rows > 0 && dense_rows <= 8 && sparse_diagonal_sign != 0; }
  /// No more constraints than unknowns to meet them, and more than a few.
  bool is_saddle_point() const { return 100 * multiplier_rows >= rows && 2 * multiplier_rows <= rows && rows > 0; }
  bool is_nearly_symmetric() const { return asymmetry < 0.02; }
};

}  // namespace kaon::detail
