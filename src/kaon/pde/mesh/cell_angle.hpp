#pragma once

#include <numbers>

#include "kaon/pde/mesh/cell_map.hpp"

namespace kaon::detail {

/// The angle that a cell fills at a triangle's corner, or at the middle of a tetrahedron's edge between two corners. At
/// a tetrahedron's corner it is half the solid angle. So in each case the cells around a place on a wedge's edge add up
/// to the wedge's angle.
KAON_INLINE double cell_angle(const MeshPointers& mesh, LocalIndex cell, int first, int second) {
  double reference[3] = {};
  for (int k = 0; k < 3; ++k) reference[k] = (first == k + 1 ? 0.5 : 0) + (second == k + 1 ? 0.5 : 0);
  AnyCellMap map(mesh, &cell);
  map.follow_curves(mesh, &cell, reference);
  double normals[3][3] = {};
  int faces = 0;
  for (int face = 0; face < mesh.corners; ++face) {
    if (face != first && face != second) map.face_normal(face, mesh.corners - 1, normals[faces++]);
  }
  double sum = 0;
  for (int pair = 0; pair < (faces == 3 ? 3 : 1); ++pair) {
    const double* a = normals[pair];
    const double* b = normals[(pair + 1) % 3];
    sum += std::acos(math::max(-1.0, math::min(1.0, -(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]))));
  }
  return faces == 3 ? 0.5 * (sum - std::numbers::pi) : sum;
}

}  // namespace kaon::detail
