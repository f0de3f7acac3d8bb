#pragma once

#include "kaon/core/views.hpp"
#include "kaon/pde/element/lagrange.hpp"
#include "kaon/pde/mesh/cell_map.hpp"

namespace kaon::detail {

/// A basis at some points of the reference cell, as a kernel reads it.
struct BasisAtPoints {
  int points = 0;
  int nodes = 0;
  int shape_size = 0;
  const double* coordinates = nullptr;
  const double* weights = nullptr;
  const double* shapes = nullptr;

  KAON_INLINE const double* point(int index) const { return coordinates + std::ptrdiff_t{3} * index; }
  /// A node's shape function at a point: its value, and then its derivatives in reference coordinates.
  KAON_INLINE const double* shape(int point, int node) const {
    const int offset = (point * nodes + node) * shape_size;
    return shapes + offset;
  }
};

/// Owns the device memory of a BasisAtPoints.
class BasisTable {
 public:
  /// At the points of a rule of `degree` over the cell.
  BasisTable(Context& context, int dimension, int order, int degree);
  /// At such points on each face in turn.
  static BasisTable on_faces(Context& context, int dimension, int order, int degree);
  /// Likewise for the rule whose points are a face's own nodes: the vertices at order 1, and at order 2 Simpson's rule
  /// on an edge, or a triangle's six nodes with no weight at the vertices.
  static BasisTable at_nodes_of_faces(Context& context, int dimension, int order);
  /// At the nodes of the basis of order `of_order`.
  static BasisTable at_nodes(Context& context, int dimension, int order, int of_order);
  BasisTable(Context& context, int dimension, int order, const std::vector<ReferencePoint>& points,
             std::vector<double> weights);

  const BasisAtPoints& view() const { return view_; }

 private:
  DeviceView<double> numbers_;
  BasisAtPoints view_;
};

}  // namespace kaon::detail
