#pragma once

#include "kaon/pde/mesh/mesh.hpp"
#include "kaon/pde/physics.hpp"

namespace kaon::detail {

/// The node of order 2 that lies between two of a cell's corners, first <= second.
KAON_INLINE int node_between(int corners, int first, int second) {
  return first * corners - first * (first - 1) / 2 + second - first;
}

/// The node at a corner of a cell that has `nodes` of them, at order 1 or 2.
KAON_INLINE int node_at_corner(int corners, int nodes, int corner) {
  return nodes == corners ? corner : node_between(corners, corner, corner);
}

/// A mesh as a kernel reads it.
struct MeshPointers {
  MeshPointers() = default;
  MeshPointers(const Mesh& mesh)
      : coordinates(mesh.vertices.coordinates.data()),
        vertices(mesh.vertices.of_cells.data()),
        regions(mesh.regions.data()),
        facet_labels(mesh.facet_labels.data()),
        bulges(mesh.is_curved ? mesh.bulges.data() : nullptr),
        corners(mesh.dimension + 1) {}

  KAON_INLINE const double* position(LocalIndex cell, int corner) const {
    return coordinates + 3 * std::ptrdiff_t{vertices[cell * corners + corner]};
  }

  /// Of the edge between two corners of a curved cell, first < second.
  KAON_INLINE const double* bulge(LocalIndex cell, int first, int second) const {
    return bulges + 3 * (std::ptrdiff_t{cell} * (corners * (corners + 1) / 2) + node_between(corners, first, second));
  }

  const double* coordinates = nullptr;
  const LocalIndex* vertices = nullptr;
  const int* regions = nullptr;
  const int* facet_labels = nullptr;
  /// Null if the cells are straight.
  const double* bulges = nullptr;
  int corners = 0;
};

/// The affine map from the reference simplex to a cell in each lane. With D = 3 it also takes triangles.
template <class Real, int D>
struct CellMap {
  Real origin[3];
  Real edges[D][D];
  /// Row k is the gradient of reference coordinate k.
  Real inverse[D][D];
  Real determinant;
  Real measure;
  Real region;

  /// Through the cells' corners.
  KAON_INLINE CellMap(const MeshPointers& mesh, const LocalIndex* cells) {
    span_corners(mesh, cells);
    invert(mesh);
    region = make_pack<Real>([&](int index) { return static_cast<double>(mesh.regions[cells[index]]); });
  }

  /// Becomes the affine map that touches the curved cells' own at one point, and so serves for that point alone. With
  /// the barycentric coordinates l, a curved cell adds 4 l_a l_b times the bulge of each edge (a, b) to the straight
  /// one.
  KAON_INLINE void follow_curves(const MeshPointers& mesh, const LocalIndex* cells, const double* reference) {
    if (mesh.bulges == nullptr) return;
    span_corners(mesh, cells);
    const double first_share = 1 - reference[0] - reference[1] - reference[2];
    for (int b = 1; b < mesh.corners; ++b) {
      for (int a = 0; a < b; ++a) {
        const double shares[2] = {a == 0 ? first_share : reference[a - 1], reference[b - 1]};
        double slopes[D];
        double at_origin = shares[0] * shares[1];
        KAON_UNROLL
        for (int k = 0; k < D; ++k) {
          const double slope_of_a = a == k + 1 ? 1 : a == 0 && k + 1 < mesh.corners ? -1 : 0;
          slopes[k] = slope_of_a * shares[1] + (b == k + 1 ? shares[0] : 0);
          at_origin -= slopes[k] * reference[k];
        }
        KAON_UNROLL
        for (int axis = 0; axis < D; ++axis) {
          const Real bulge = 4 * make_pack<Real>([&](int index) { return mesh.bulge(cells[index], a, b)[axis]; });
          origin[axis] += at_origin * bulge;
          KAON_UNROLL
          for (int k = 0; k < D; ++k) edges[k][axis] += slopes[k] * bulge;
        }
      }
    }
    invert(mesh);
  }

  KAON_INLINE void locate(const double* reference, PlaceOf<Real>& place) const {
    KAON_UNROLL
    for (int axis = 0; axis < 3; ++axis) place.x[axis] = origin[axis];
    KAON_UNROLL
    for (int k = 0; k < D; ++k) {
      KAON_UNROLL
      for (int axis = 0; axis < D; ++axis) place.x[axis] += reference[k] * edges[k][axis];
    }
    place.t = Real{};
    place.label = region;
  }

  /// Sets a face's outward unit normal, and returns one over the cell's height above that face.
  KAON_INLINE Real face_normal(int face, int dimension, Real (&normal)[D]) const {
    Real square{};
    KAON_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      normal[axis] = Real{};
      KAON_UNROLL
      for (int k = 0; k < D; ++k)
        normal[axis] += (face == 0 && k < dimension ? 1.0 : k + 1 == face ? -1.0 : 0.0) * inverse[k][axis];
      square += normal[axis] * normal[axis];
    }
    const Real length = square_root(square);
    const Real height = 1 / length;
    KAON_UNROLL
    for (int axis = 0; axis < D; ++axis) normal[axis] *= height;
    return length;
  }

 private:
  KAON_INLINE static bool is_flat(const MeshPointers& mesh) {
    return D == 3 && std::is_arithmetic_v<Real> && mesh.corners == 3;
  }

  KAON_INLINE void span_corners(const MeshPointers& mesh, const LocalIndex* cells) {
    const auto coordinate = [&](int corner, int axis) {
      return make_pack<Real>([&](int index) { return mesh.position(cells[index], corner)[axis]; });
    };
    KAON_UNROLL
    for (int axis = 0; axis < 3; ++axis) origin[axis] = coordinate(0, axis);
    KAON_UNROLL
    for (int k = 0; k < D; ++k) {
      KAON_UNROLL
      for (int axis = 0; axis < D; ++axis) {
        edges[k][axis] =
            k == 2 && is_flat(mesh) ? splat<Real>(axis == 2 ? 1 : 0) : coordinate(k + 1, axis) - origin[axis];
      }
    }
  }

  KAON_INLINE void invert(const MeshPointers& mesh) {
    KAON_UNROLL
    for (int k = 0; k < D; ++k) {
      KAON_UNROLL
      for (int i = 0; i < D; ++i) {
        if constexpr (D == 2) {
          inverse[k][i] = k == i ? edges[1 - k][1 - i] : -edges[1 - k][1 - i];
        } else {
          inverse[k][i] = edges[(k + 1) % 3][(i + 1) % 3] * edges[(k + 2) % 3][(i + 2) % 3] -
                          edges[(k + 1) % 3][(i + 2) % 3] * edges[(k + 2) % 3][(i + 1) % 3];
        }
      }
    }
    determinant = edges[0][0] * inverse[0][0];
    KAON_UNROLL
    for (int i = 1; i < D; ++i) determinant += edges[0][i] * inverse[0][i];
    const Real factor = 1 / determinant;
    KAON_UNROLL
    for (int k = 0; k < D; ++k) {
      KAON_UNROLL
      for (int i = 0; i < D; ++i) inverse[k][i] *= factor;
    }
    measure = math::abs(determinant) * (D == 2 || is_flat(mesh) ? 0.5 : 1.0 / 6);
  }
};

/// For set-up code, which takes one cell of either kind at a time.
using AnyCellMap = CellMap<double, 3>;

}  // namespace kaon::detail
