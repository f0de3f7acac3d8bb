#pragma once

#include "kaon/pde/element/quadrature_point.hpp"
#include "kaon/sparse/assembly_handles.hpp"

namespace kaon::detail {

/// A rank's elements, as their kernels read them.
struct ElementPointers {
  MeshPointers mesh;
  BasisAtPoints basis;
  /// The cells in the order of their launch, as in CellOrder.
  const LocalIndex* order;
  const LocalIndex* nodes;
  /// For each owned or ghost unknown, whether a Dirichlet condition fixes it.
  const char* is_fixed;
  const double* u;
};

inline constexpr int most_element_nodes = lagrange_size(3, 2);

/// Adds the integrals of density(point, component) times each basis function over one cell, or over one of its faces.
template <bool may_be_curved, class Function>
KAON_INLINE void add_moments(const ElementPointers& elements, LocalIndex cell, int face, int components,
                             const Function& density, const VectorHandle& out) {
  const BasisAtPoints& basis = elements.basis;
  const LocalIndex* nodes = elements.nodes + std::ptrdiff_t{cell} * basis.nodes;
  CellPoints<may_be_curved> points(elements.mesh, basis, cell, face);
  for (int component = 0; component < components; ++component) {
    double moments[most_element_nodes] = {};
    for (int point = points.first; point < points.end; ++point) {
      const QuadraturePoint at = points.move_to(point);
      const double weighted = at.weight * density(at, component);
      for (int node = 0; node < basis.nodes; ++node) moments[node] += weighted * basis.shape(point, node)[0];
    }
    for (int node = 0; node < basis.nodes; ++node) out.add_local(nodes[node] * components + component, moments[node]);
  }
}

}  // namespace kaon::detail
