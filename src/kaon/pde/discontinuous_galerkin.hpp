#pragma once

// A conservation law  du/dt + div flux = 0  is a small struct of pointwise functions, like physics (physics.hpp). `at`
// is a ValueAt.
//
//   static constexpr int dimension, components;
//   void flux(at, flux)                                 sets flux[component][axis].
//   auto speed(at)                                      of the fastest wave; NaN for a state that has no meaning.
//   void outside(at, normal, state)                     the state beyond an exterior facet, whose label is at.label.
//   void numerical_flux(inner, outer, normal, flux)     optional; by default local Lax-Friedrichs.

#include "kaon/pde/dg/dg_kernels.hpp"

namespace kaon {

template <class Law>
class DiscontinuousGalerkin final : public DgSystem {
 public:
  DiscontinuousGalerkin(Context& context, const Mesh& mesh, int order, const Law& law)
      : DgSystem(context, mesh, Law::dimension, order, Law::components), law_(law) {}

  void stage(const Stage& stage, const Vector& u, const Vector& rate, const Vector& next) override {
    const detail::DgStage<Law> body{law_, pointers_, stage, u.data(), rate.data(), next.data()};
    launch_batches(context_, {"kaon::dg::rhs", 0, 4 * pointers_.volume.nodes},
                   Access().reads_with_ghosts(u).updates(rate).writes(next), cells_.items(), body.needs(), body);
  }

  double fastest_crossing(const Vector& u, double time, double span) override {
    const detail::DgCrossing<Law> body{law_, pointers_.mesh, nodes_.view(), u.data(), time, span};
    const Kernel kernel{"kaon::dg::wave_speed", u.owned_bytes()};
    return context_.communicator().max(
        reduce_each<Kokkos::Max<double>>(context_, kernel, function_.mesh.cells(), body));
  }

 private:
  Law law_;
};

}  // namespace kaon
