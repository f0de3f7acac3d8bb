#pragma once

/// \file
/// Piecewise polynomials on a mesh, and their integrals.

#include "kaon/core/access.hpp"
#include "kaon/pde/element/quadrature_point.hpp"
#include "kaon/sparse/vector.hpp"

namespace kaon {

/// Polynomials on a mesh's cells, by their values at Lagrange nodes, each node's components together.
struct MeshFunction {
  /// The cells.
  Mesh mesh;
  /// The degree of the polynomials.
  int order = 1;
  /// The number of values at a node.
  int components = 1;
  /// The nodes that cells share, if the function is continuous. Otherwise each cell has nodes of its own, in turn.
  std::optional<Nodes> nodes;
  /// By node and component, with the ghosts of `nodes`.
  Vector values;
};

namespace detail {

/// A MeshFunction as a kernel reads it.
struct FunctionPointers {
  /// Brings the ghosts up to date. Collective.
  FunctionPointers(Context& context, const MeshFunction& function)
      : values(function.values.data()),
        nodes(function.nodes ? function.nodes->of_cells.data() : nullptr),
        components(function.components) {
    if (function.nodes) update_ghosts(context, function.values);
  }

  KAON_INLINE double at(const BasisAtPoints& basis, LocalIndex cell, int point, int component) const {
    double sum = 0;
    for (int node = 0; node < basis.nodes; ++node) {
      const LocalIndex place = cell * basis.nodes + node;
      sum += basis.shape(point, node)[0] * values[(nodes != nullptr ? nodes[place] : place) * components + component];
    }
    return sum;
  }

  /// By axis, for a continuous function and the map at that point.
  KAON_INLINE void gradient(const BasisAtPoints& basis, const AnyCellMap& map, LocalIndex cell, int point,
                            int component, double (&result)[3]) const {
    double slopes[3] = {};
    for (int node = 0; node < basis.nodes; ++node) {
      const double value = values[nodes[cell * basis.nodes + node] * components + component];
      KAON_UNROLL
      for (int k = 0; k < 3; ++k) slopes[k] += k + 1 < basis.shape_size ? value * basis.shape(point, node)[1 + k] : 0;
    }
    KAON_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      result[axis] =
          slopes[0] * map.inverse[0][axis] + slopes[1] * map.inverse[1][axis] + slopes[2] * map.inverse[2][axis];
  }

  const double* values;
  const LocalIndex* nodes;
  int components;
};

}  // namespace detail

/// The integral of integrand(place, component, value), summed over the components, by a rule that is exact for
/// polynomials of `degree`. The integrand runs in a kernel. Collective.
template <class Integrand>
double integrate(Context& context, const MeshFunction& function, int degree, const Integrand& integrand) {
  const detail::BasisTable table(context, function.mesh.dimension, function.order, degree);
  const detail::BasisAtPoints basis = table.view();
  const detail::MeshPointers mesh = function.mesh;
  const detail::FunctionPointers u(context, function);
  const Sums<1> local = sum_each<1>(
      context, {"kaon::element::integrate", 0, 64}, function.mesh.cells(),
      KOKKOS_LAMBDA(LocalIndex cell, Sums<1> & sums) {
        detail::CellPoints<> points(mesh, basis, cell);
        double sum = 0;
        for (int point = 0; point < basis.points; ++point) {
          const detail::QuadraturePoint at = points.move_to(point);
          const Place& place = at;
          for (int component = 0; component < u.components; ++component)
            sum += at.weight * integrand(place, component, u.at(basis, cell, point, component));
        }
        sums[0] += sum;
      });
  return context.communicator().sum(local[0]);
}

/// The L2 norm of the difference from exact(place, component), which runs in a kernel. Collective.
template <class Function>
double l2_error(Context& context, const MeshFunction& function, const Function& exact) {
  const auto square = KOKKOS_LAMBDA(const Place& place, int component, double value) {
    const double error = value - exact(place, component);
    return error * error;
  };
  return std::sqrt(integrate(context, function, 2 * function.order + 2, square));
}

/// The integral of one component. Collective.
double integral_of(Context& context, const MeshFunction& function, int component);

}  // namespace kaon
