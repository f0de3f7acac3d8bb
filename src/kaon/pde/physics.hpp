#pragma once

// Physics is a small struct of pointwise functions for  -div flux + reaction = source.  It is copied into kernels,
// which call it with packs and dual numbers, so its functions take `const auto& at` and use those of math.hpp.
//
//   static constexpr int dimension, components;
//   auto diffusivity(at)        one component: flux = diffusivity * gradient. `at` is a ValueAt.
//   auto reaction(at)           one component; optional. `at` is a StateAt.
//   void flux(at, flux)         instead of diffusivity, for finite elements: sets flux[component][axis].
//   void reaction(at, terms)    any number of components; optional.
//   bool is_linear()            optional; saves Newton's steps.
//   int quadrature_degree(p)    optional; by default twice the elements' order p.

#include "kaon/pde/math.hpp"

namespace kaon {

template <class R>
struct PlaceOf {
  using Real = R;

  /// Zero along the axes that the domain lacks.
  Real x[3];
  Real t;
  /// A cell's region or a facet's label, as the mesh numbers them.
  Real label;
};
using Place = PlaceOf<double>;

template <class Real, class T, int C>
struct ValueAt : PlaceOf<Real> {
  using Number = T;

  T u[C];
};

template <class Real, class T, int C, int D>
struct StateAt : ValueAt<Real, T, C> {
  T gradient[C][D];
};

template <class Physics>
concept HasDiffusivity = requires(const Physics& physics, const ValueAt<double, double, 1>& at) {
  physics.diffusivity(at);
};

template <class Physics, class Real, class T, int C, int D>
KAON_INLINE void evaluate_flux(const Physics& physics, const StateAt<Real, T, C, D>& at, T (&flux)[C][D]) {
  if constexpr (HasDiffusivity<Physics>) {
    static_assert(C == 1, "a system states flux(), not diffusivity()");
    const auto diffusivity = physics.diffusivity(static_cast<const ValueAt<Real, T, C>&>(at));
    KAON_UNROLL
    for (int axis = 0; axis < D; ++axis) flux[0][axis] = diffusivity * at.gradient[0][axis];
  } else {
    physics.flux(at, flux);
  }
}

template <class Physics>
using PlainState = StateAt<double, double, Physics::components, Physics::dimension>;

template <class Physics>
concept HasScalarReaction = requires(const Physics& physics, const PlainState<Physics>& at) {
  physics.reaction(at);
};
template <class Physics>
concept HasReaction = HasScalarReaction<Physics> ||
    requires(const Physics& physics, const PlainState<Physics>& at, double (&terms)[Physics::components]) {
  physics.reaction(at, terms);
};

template <HasReaction Physics, class Real, class T, int C, int D>
KAON_INLINE void evaluate_reaction(const Physics& physics, const StateAt<Real, T, C, D>& at, T (&terms)[C]) {
  if constexpr (HasScalarReaction<Physics>) {
    static_assert(C == 1, "a system's reaction() sets a term for each component");
    terms[0] = promote<T>(physics.reaction(at));
  } else {
    physics.reaction(at, terms);
  }
}

template <class Physics>
bool is_declared_linear(const Physics& physics) {
  if constexpr (requires { physics.is_linear(); }) {
    return physics.is_linear();
  } else {
    return false;
  }
}

template <class Physics>
int quadrature_degree_of(const Physics& physics, int order) {
  if constexpr (requires { physics.quadrature_degree(order); }) {
    return physics.quadrature_degree(order);
  } else {
    return 2 * order;
  }
}

}  // namespace kaon
