#pragma once

#include "kaon/pde/cases/convection/bounded_solve.hpp"
#include "kaon/pde/element/element_pointers.hpp"

namespace kaon::detail {

/// What the kernels of upwind elements read.
struct UpwindPointers {
  DiffusionFormulas formulas;
  Formula source;
  /// Into the domain, by a facet's label. The second depends on u.
  Formula flux;
  Formula exchange;
  BasisAtPoints faces;
  /// At the D + 1 points of the rule of degree 2, and at the nodes.
  BasisAtPoints inner;
  BasisAtPoints nodes;
  /// The corners of the simplices between a cell's nodes.
  const LocalIndex* subcells;
  /// Positive at the nodes that have the monotone scheme.
  const double* marks;
  ElementPointers elements;
};

/// A cell as the linear simplices between its nodes: itself at order 1, and 2^D subcells at order 2.
template <int D>
class SubdividedCell {
 public:
  KAON_INLINE SubdividedCell(const UpwindPointers& all, LocalIndex cell, int nodes_in_cell)
      : nodes(all.elements.nodes + std::ptrdiff_t{cell} * nodes_in_cell),
        subcells(nodes_in_cell == D + 1 ? 1 : 1 << D),
        all_(all),
        map_(all.elements.mesh, &cell) {}

  struct Subcell {
    /// Among the cell's nodes.
    const LocalIndex* corners;
    /// Three for each corner.
    double positions[3 * (D + 1)];
    /// Of the barycentric coordinates.
    double gradients[D + 1][D];
    double measure;
    Place centre;
  };

  KAON_INLINE Subcell subcell(int index) const {
    Subcell sub{all_.subcells + std::ptrdiff_t{index} * (D + 1)};
    for (int corner = 0; corner <= D; ++corner) {
      map_.locate(all_.nodes.point(sub.corners[corner]), sub.centre);
      for (int axis = 0; axis < 3; ++axis) sub.positions[3 * corner + axis] = sub.centre.x[axis];
    }
    // As a mesh of one cell.
    const LocalIndex numbers[4] = {0, 1, 2, 3};
    const auto region = static_cast<int>(map_.region);
    MeshPointers alone = all_.elements.mesh;
    alone.coordinates = sub.positions;
    alone.vertices = numbers;
    alone.regions = &region;
    const CellMap<double, D> map(alone, numbers);
    const double centre[3] = {1.0 / (D + 1), 1.0 / (D + 1), 1.0 / (D + 1)};
    map.locate(centre, sub.centre);
    sub.measure = map.measure;
    for (int entry = 0; entry < D * D; ++entry) {
      sub.gradients[1 + entry / D][entry % D] = map.inverse[entry / D][entry % D];
      sub.gradients[0][entry % D] -= map.inverse[entry / D][entry % D];
    }
    return sub;
  }

  const LocalIndex* nodes;
  int subcells;

 protected:
  const UpwindPointers& all_;
  CellMap<double, D> map_;
};

}  // namespace kaon::detail
