#pragma once

// The kernels of finite elements beside the physics: sources, boundary terms and the mass matrix. They run seldom, or
// on the surface alone, and so take one cell at a time.

#include "kaon/pde/element/element_pointers.hpp"

namespace kaon::detail {

/// A user's function of a place, as add_moments() calls it.
template <class Function>
struct AtPlace {
  Function function;

  KAON_INLINE double operator()(const Place& at, int component) const { return function(at, component); }
};

/// The traction of a pressure.
template <class Function>
struct AgainstNormal {
  Function pressure;

  KAON_INLINE double operator()(const QuadraturePoint& at, int component) const {
    return -pressure(static_cast<const Place&>(at), 0) * at.normal[component];
  }
};

/// An item is a cell, or if there is a list of faces a place in that.
template <class Density>
struct AddMoments {
  ElementPointers elements;
  const LocalIndex* faces;
  int components;
  Density density;
  VectorHandle out;

  KAON_INLINE void operator()(LocalIndex item) const {
    const int corners = elements.mesh.corners;
    // The commonest case is worth a loop of its own.
    if (faces == nullptr && elements.mesh.bulges == nullptr)
      return add_moments<false>(elements, item, no_face, components, density, out);
    add_moments<true>(elements, faces == nullptr ? item : faces[item] / corners,
                      faces == nullptr ? no_face : faces[item] % corners, components, density, out);
  }
};

/// A matrix, with the global number of each local node.
struct NumberedMatrix {
  MatrixHandle matrix;
  const GlobalIndex* numbers = nullptr;
};

/// The rule that integrates a flux g(u) over a face. Gauss's rule ties a node to its neighbours with the wrong sign: at
/// a large Biot number, a node beside a hot one falls below its surroundings. A rule at the nodes does not. For order 2
/// on a triangle that rule would cost half an order, so there it serves only beside other conditions, where g jumps.
struct ExchangeRules {
  BasisAtPoints gauss;
  BasisAtPoints nodal;
  const char* is_fixed;
  /// For each node, whether different exchanges meet there.
  const char* is_junction;

  /// For a face of the cell with these nodes.
  KAON_INLINE const BasisAtPoints& of_face(const LocalIndex* nodes, int face) const {
    if (gauss.nodes < most_element_nodes) return nodal;
    for (int node = 0; node < gauss.nodes; ++node) {
      const bool is_on_face = std::abs(gauss.shape(face * (gauss.points / 4), node)[0]) > 1e-12;
      if (is_on_face && (is_fixed[nodes[node]] != 0 || is_junction[nodes[node]] != 0)) return nodal;
    }
    return gauss;
  }
};

/// A flux g(u) into the domain adds -g phi_i to a scalar's residual, and -g'(u) phi_i phi_j to its Jacobian. The kernel
/// adds to the Jacobian if it has one, and else to the residual.
template <class Flux>
struct AddExchange {
  ElementPointers elements;
  ExchangeRules rules;
  const LocalIndex* faces;
  Flux flux;
  VectorHandle residual;
  NumberedMatrix jacobian;

  KAON_INLINE void operator()(LocalIndex item) const {
    using T = Dual<double, 1>;
    const LocalIndex cell = faces[item] / elements.mesh.corners;
    const LocalIndex* nodes = elements.nodes + std::ptrdiff_t{cell} * elements.basis.nodes;
    const BasisAtPoints& basis = rules.of_face(nodes, faces[item] % elements.mesh.corners);
    CellPoints<> points(elements.mesh, basis, cell, faces[item] % elements.mesh.corners);
    double sums[most_element_nodes] = {};
    double slopes[most_element_nodes][most_element_nodes] = {};
    for (int point = points.first; point < points.end; ++point) {
      const QuadraturePoint at = points.move_to(point);
      double u = 0;
      for (int node = 0; node < basis.nodes; ++node) u += basis.shape(point, node)[0] * elements.u[nodes[node]];
      const T inflow = at.weight * promote<T>(flux(ValueAt<double, T, 1>{at, {T::variable(u, 0)}}));
      for (int node = 0; node < basis.nodes; ++node) {
        const double shape = basis.shape(point, node)[0];
        sums[node] -= inflow.value * shape;
        for (int other = 0; other < basis.nodes && jacobian.numbers != nullptr; ++other)
          slopes[node][other] -= inflow.slope[0] * shape * basis.shape(point, other)[0];
      }
    }
    if (basis.nodes == most_element_nodes && &basis == &rules.nodal) tie_vertices(points, nodes, sums, slopes);
    for (int node = 0; node < basis.nodes; ++node) {
      if (jacobian.numbers == nullptr) {
        residual.add_local(nodes[node], sums[node]);
        continue;
      }
      for (int other = 0; other < basis.nodes && elements.is_fixed[nodes[node]] == 0; ++other) {
        if (slopes[node][other] != 0 && elements.is_fixed[nodes[other]] == 0)
          jacobian.matrix.add(jacobian.numbers[nodes[node]], jacobian.numbers[nodes[other]], slopes[node][other]);
      }
    }
  }

  /// A triangle's nodal rule gives its vertices no weight, so nothing would hold them to the surroundings. Each trades
  /// a share of g's difference with the midpoints beside it. That adds nothing in all, and nothing for a uniform g.
  KAON_INLINE void tie_vertices(CellPoints<>& points, const LocalIndex* nodes, double (&sums)[most_element_nodes],
                                double (&slopes)[most_element_nodes][most_element_nodes]) const {
    using T = Dual<double, 1>;
    const int pairs[6][2] = {{0, 1}, {0, 2}, {3, 1}, {3, 4}, {5, 2}, {5, 4}};
    int node_at[6] = {};
    T fluxes[6];
    double share = 0;
    for (int k = 0; k < 6; ++k) {
      const QuadraturePoint at = points.move_to(points.first + k);
      while (rules.nodal.shape(points.first + k, node_at[k])[0] < 0.5) ++node_at[k];
      fluxes[k] = promote<T>(flux(ValueAt<double, T, 1>{at, {T::variable(elements.u[nodes[node_at[k]]], 0)}}));
      share += 0.1 * at.weight;
    }
    for (const auto& pair : pairs) {
      const LocalIndex vertex = nodes[node_at[pair[0]]];
      const LocalIndex midpoint = nodes[node_at[pair[1]]];
      if (rules.is_fixed[vertex] != 0 || rules.is_fixed[midpoint] != 0 ||
          rules.is_junction[vertex] != rules.is_junction[midpoint])
        continue;
      for (int end = 0; end < 2; ++end) {
        const int own = node_at[pair[end]];
        const int other = node_at[pair[1 - end]];
        const T& inflow = fluxes[pair[end]];
        sums[own] -= share * inflow.value;
        sums[other] += share * inflow.value;
        slopes[own][own] -= share * inflow.slope[0];
        slopes[other][own] += share * inflow.slope[0];
      }
    }
  }
};

/// The integrals of capacity phi_i phi_j, in each component.
template <class Function>
struct AddMass {
  ElementPointers elements;
  int components;
  Function capacity;
  NumberedMatrix mass;

  KAON_INLINE void operator()(LocalIndex cell) const {
    const BasisAtPoints& basis = elements.basis;
    const LocalIndex* nodes = elements.nodes + std::ptrdiff_t{cell} * basis.nodes;
    CellPoints<> points(elements.mesh, basis, cell);
    for (int c = 0; c < components; ++c) {
      double sums[most_element_nodes][most_element_nodes] = {};
      for (int point = 0; point < basis.points; ++point) {
        const QuadraturePoint at = points.move_to(point);
        const double weight = at.weight * capacity(static_cast<const Place&>(at), c);
        for (int node = 0; node < basis.nodes; ++node) {
          for (int other = 0; other < basis.nodes; ++other)
            sums[node][other] += weight * basis.shape(point, node)[0] * basis.shape(point, other)[0];
        }
      }
      for (int node = 0; node < basis.nodes; ++node) {
        for (int other = 0; other < basis.nodes; ++other) {
          mass.matrix.add(mass.numbers[nodes[node]] * components + c, mass.numbers[nodes[other]] * components + c,
                          sums[node][other]);
        }
      }
    }
  }
};

}  // namespace kaon::detail
