#pragma once

// What the hierarchy and a smoother know of each other. A smoother is a class with these members, all collective:
//
//   Real                          The precision of the level's matrix and vectors.
//   units                         Whether it wants the matrix as it is, or scaled to a unit diagonal.
//   needs_definite_matrix
//   finest_label, coarse_label    For the kernels that multiply by the level's matrix.
//   set_up(context, system, matrix, scales, role)   For the first values and for new ones.
//   presmooth(system, b)          Sets system.x, starting from zero.
//   postsmooth(system, b, result) Goes on from system.x, and leaves the last iterate in `result`.
//   solve(system, b, result)      The whole cycle, on a level that has no coarser one.
//
// One for a definite matrix also has these:
//
//   spectrum_problem(system), set_spectral_radius(radius)   They complete the set-up, once all levels exist.
//   smooth(system, b)             Improves system.x between two coarse corrections.

#include <optional>

#include "kaon/solve/amg/level_matrix.hpp"
#include "kaon/solve/amg/level_scales.hpp"

namespace kaon::detail::amg {

/// A level's matrix, with the vectors that the smoother and the coarse correction share.
template <class Real>
struct LevelSystem {
  std::optional<LevelMatrix<Real>> matrix;
  /// The iterate, with the ghosts that the matrix reads.
  FieldOf<Real> x;
  /// With the ghosts that the restriction reads. Absent on a level that has no coarser one.
  FieldOf<Real> residual;

  /// residual = b - A x
  void compute_residual(const FieldOf<Real>& b) const { matrix->combine(x, {b, 1, b, 0, -1}, residual); }
};

/// A level's place in the hierarchy, by which a smoother decides how much work it is worth.
struct LevelRole {
  /// 0 for the finest.
  std::size_t depth = 0;
  /// No smoothed level lies below it.
  bool is_last = false;
  /// The problem has several unknowns at a node.
  bool is_system = false;
  /// Of the finest matrix's diagonal.
  double sign = 1;
};

}  // namespace kaon::detail::amg
