#pragma once

/// \file
/// Continuous finite elements for a steady equation on a mesh.

#include "kaon/pde/element/element_kernels.hpp"

namespace kaon {

/// Continuous Lagrange elements for any physics (physics.hpp). Add conditions and sources through ElementSystem, and
/// solve with solve_newton().
template <class Physics>
class FiniteElements final : public ElementSystem {
 public:
  /// With polynomials of `order`, 1 or 2. The physics is copied, and the context must outlive this. Throws Error for
  /// another order, order 1 on curved cells, or a mesh of another dimension than the physics. Collective.
  FiniteElements(Context& context, const Mesh& mesh, int order, const Physics& physics)
      : ElementSystem(context, mesh, Physics::dimension, order, Physics::components,
                      detail::quadrature_degree_of(physics, order)),
        physics_(physics) {}

  bool is_linear() const override { return detail::is_declared_linear(physics_) && has_linear_exchanges_; }
  /// The copy that kernels are given, which may be changed between them, as TransientSystem::set_time does.
  Physics& physics() { return physics_; }

 private:
  template <template <class, int, bool> class Body, class Handle>
  void run(const char* label, const Access& access, const detail::ElementPointers& elements, const Handle& handle) {
    const auto queue = [&](const auto& body) {
      detail::launch_batches(context_, {label, 4.0 * elements.basis.nodes * function_.mesh.cells(), 8}, access,
                             cells_.items(), body.needs(), body);
    };
    if (function_.order == 1) {
      queue(Body<Physics, 1, false>{{physics_, elements}, handle});
    } else if (function_.mesh.is_curved) {
      queue(Body<Physics, 2, true>{{physics_, elements}, handle});
    } else {
      queue(Body<Physics, 2, false>{{physics_, elements}, handle});
    }
  }

  void add_residual(const Access& access, const detail::ElementPointers& elements, const VectorHandle& r) override {
    run<detail::ElementResidual>("kaon::fem::residual", access, elements, r);
  }
  void add_jacobian(const Access& access, const detail::ElementPointers& elements,
                    const MatrixHandle& matrix) override {
    run<detail::ElementJacobian>("kaon::fem::jacobian", access, elements, matrix);
  }

  Physics physics_;
};

}  // namespace kaon
