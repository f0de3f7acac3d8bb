#pragma once

#include "kaon/pde/element/mesh_function.hpp"

namespace kaon {

/// A rank's cells and the reference operators, as the kernels of discontinuous Galerkin read them.
struct DgPointers {
  MeshPointers mesh;
  const LocalIndex* order;
  /// For each node of each face, the node across it; on the exterior, -1 less the facet's label.
  const LocalIndex* outer_nodes;
  const int* face_nodes;
  int nodes_on_face;
  int points_on_face;
  BasisAtPoints volume;
  BasisAtPoints faces;
  /// The face's own basis, by point and node.
  const double* trace;
  /// With the inverse mass matrix applied: by node, the weighted derivatives at each volume point, and the weighted
  /// values at each face point.
  const double* derivatives;
  const double* lifts;
};

/// One stage of a low-storage Runge-Kutta method: rate = keep * rate + du/dt, and next = u + step * rate.
struct Stage {
  double time = 0;
  double keep = 0;
  double step = 0;
};

/// What discontinuous Galerkin needs, whatever the conservation law. Every member is collective.
class DgSystem {
 public:
  static constexpr int most_order = 4;

  virtual ~DgSystem() = default;

  const MeshFunction& function() const { return function_; }
  const Vector& solution() const { return function_.values; }
  /// Zero, with the neighbours' face values as ghosts.
  Vector make_state() const;

  /// Interpolates value(place, component), which runs in a kernel.
  template <class Function>
  void set_state(const Function& value);

  /// `next` must not be `u`.
  virtual void stage(const Stage& stage, const Vector& u, const Vector& rate, const Vector& next) = 0;
  /// The greatest wave speed over a cell's height, at the start, middle and end of a span of time. Infinite if the
  /// state is not finite or has no wave speed.
  virtual double fastest_crossing(const Vector& u, double time, double span) = 0;

 protected:
  DgSystem(Context& context, const Mesh& mesh, int dimension, int order, int components);

  Context& context_;
  MeshFunction function_;
  CellOrder cells_;
  BasisTable nodes_;
  DgPointers pointers_{};

 private:
  void tabulate();

  BasisTable volume_;
  BasisTable faces_;
  std::shared_ptr<const Halo> halo_;
  DeviceView<LocalIndex> outer_nodes_;
  DeviceView<int> face_nodes_;
  DeviceView<double> operators_;
};

template <class Function>
void DgSystem::set_state(const Function& value) {
  const BasisAtPoints nodes = nodes_.view();
  const MeshPointers mesh = pointers_.mesh;
  const int components = function_.components;
  double* u = solution().data();
  launch(
      context_, {"kaon::dg::assign", 0, 32}, Access().writes(solution()), function_.mesh.cells(),
      KOKKOS_LAMBDA(LocalIndex cell) {
        const AnyCellMap map(mesh, &cell);
        for (int node = 0; node < nodes.points; ++node) {
          Place place;
          map.locate(nodes.point(node), place);
          for (int c = 0; c < components; ++c) u[(cell * nodes.points + node) * components + c] = value(place, c);
        }
      });
}

}  // namespace kaon
