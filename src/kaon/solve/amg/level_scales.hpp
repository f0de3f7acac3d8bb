#pragma once

#include "kaon/solve/amg/coarsening.hpp"

namespace kaon::detail::amg {

/// Whether a level works with its matrix as it is, or with the one that is scaled to a unit diagonal.
enum class Units { original, scaled };

/// What brings a level's matrix to a unit diagonal, and so within the range of single precision whatever its units.
struct LevelScales {
  /// One over the root of each diagonal entry's magnitude. Zero for a row that holds rounding errors only, as where
  /// an aggregate covers a whole part of the problem that nothing holds; such a row is left out.
  Vector factors;
  /// Gershgorin's bound on the scaled matrix's eigenvalues.
  double spectral_bound = 0;
  /// Whether any diagonal entries are positive, and any negative.
  bool has_positive = false;
  bool has_negative = false;
  /// Every row of the finest matrix adds up to zero, as with Neumann conditions alone.
  bool has_zero_row_sums = false;
  /// No row is left out, and in each the other entries oppose the diagonal and do not outweigh it.
  bool is_m_matrix = false;
  double largest_factor = 0;
  /// On a coarse level, what each diagonal entry would be if nothing had cancelled in any Galerkin product above. Its
  /// rounding error is in proportion to that.
  std::optional<Vector> uncancelled;
};

/// Collective, like the next.
LevelScales finest_scales(Context& context, const Matrix& matrix);
/// If the finest rows add up to zero, this also mends the coarse diagonal, so that its rows do so in spite of rounding.
LevelScales coarse_scales(Context& context, const Matrix& coarse, const Transfer& transfer, const LevelScales& fine);

}  // namespace kaon::detail::amg
