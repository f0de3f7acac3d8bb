#pragma once

#include "kaon/core/index.hpp"
#include "kaon/pde/physics.hpp"

namespace kaon::detail {

/// A rank's part of a grid, as a kernel reads it.
struct GridPart {
  int points[3];
  double origin[3];
  double size[3];
  double inverse_intervals[3];
  /// The owned points along each axis, and those with the ghosts.
  int begin[3];
  int count[3];
  int window_begin[3];
  int window_count[3];
  const LocalIndex* line_starts;

  /// Where in a field the line along x at (j, k) starts. It must lie in the window.
  KAON_INLINE LocalIndex line_start(int j, int k) const {
    return line_starts[(k - window_begin[2]) * window_count[1] + j - window_begin[1]];
  }
  KAON_INLINE void indices_of(LocalIndex owned_point, int (&index)[3]) const {
    index[0] = owned_point % count[0];
    index[1] = begin[1] + owned_point / count[0] % count[1];
    index[2] = begin[2] + owned_point / count[0] / count[1];
  }
  KAON_INLINE double spacing(int axis) const { return size[axis] * inverse_intervals[axis]; }
  /// `index` may lie between points.
  template <class Real>
  KAON_INLINE Real coordinate(int axis, const Real& index) const {
    return origin[axis] + size[axis] * (index * inverse_intervals[axis]);
  }
  KAON_INLINE Place place_of(const int (&index)[3]) const {
    Place place{};
    for (int axis = 0; axis < 3; ++axis) place.x[axis] = coordinate<double>(axis, index[axis]);
    return place;
  }
  KAON_INLINE bool is_end(int axis, int index) const {
    return points[axis] > 1 && (index == 0 || index == points[axis] - 1);
  }
};

/// The share of a whole cell that a point has.
KAON_INLINE double cell_share(const GridPart& grid, const int (&index)[3]) {
  double share = 1;
  for (int axis = 0; axis < 3; ++axis) share *= grid.is_end(axis, index[axis]) ? 0.5 : 1;
  return share;
}

/// A few owned lines along x, each next to the one before along the last axis, with the lines around them. A GPU thread
/// takes one point of each, and so loads fewer neighbours. A line beyond the boundary stands for the one on it.
struct alignas(16) LineStack {
  static constexpr int depth = on_gpu ? 4 : 1;

  int j;
  int k;
  int lines;
  /// From the line before the first.
  LocalIndex along[depth + 2];
  /// Along y, in three dimensions.
  LocalIndex beside[2][depth];
};

}  // namespace kaon::detail
