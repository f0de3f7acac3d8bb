#pragma once

// The kernels of Galerkin finite elements. With u = sum_j u_j phi_j, the residual of node i is the weak form
//     r_i = integral of (flux . grad phi_i + reaction phi_i) - load_i,
// summed over the quadrature points of each cell, as described in deal.II's tutorial step-3. The Jacobian comes from
// the same terms in dual numbers.
//
// In one phase a worker has a quadrature point and evaluates the physics; in the next it has a basis function and sums
// over the points. Scratch memory carries the terms from one to the other, in reference coordinates, so that the second
// phase needs no geometry.

#include "kaon/core/launch/batched_launch.hpp"
#include "kaon/pde/element/element_system.hpp"

namespace kaon::detail {

/// Curved cells have kernels of their own, since even a test for them slows the straight ones.
template <class Physics, int order, bool is_curved>
struct ElementKernel {
  using Real = Batch::Real;
  static constexpr int D = Physics::dimension;
  static constexpr int C = Physics::components;
  static constexpr int N = lagrange_size(D, order);
  /// A basis function has J numbers at a point: its value, which multiplies the reaction, and its D derivatives, which
  /// multiply the flux.
  static constexpr int J = D + 1;
  static constexpr int first_term = HasReaction<Physics> ? 0 : 1;
  /// Scratch memory starts with the unknowns.
  static constexpr int terms_at = N * C;

  Physics physics;
  ElementPointers elements;

  KAON_INLINE const double* shape(int point, int node) const {
    const int offset = (point * N + node) * J;
    return elements.basis.shapes + offset;
  }

  KAON_INLINE void load(const Batch& batch, LocalIndex (&cells)[Batch::lanes]) const {
    KAON_UNROLL
    for (int at = 0; at < Batch::lanes; ++at) cells[at] = elements.order[batch.item(at)];
    batch.share(N, [&](int node) {
      KAON_UNROLL
      for (int c = 0; c < C; ++c) {
        batch[node * C + c] =
            kaon::make_pack<Real>([&](int at) { return elements.u[elements.nodes[cells[at] * N + node] * C + c]; });
      }
    });
  }

  KAON_INLINE void move_to(int point, const LocalIndex* cells, CellMap<Real, D>& map) const {
    if constexpr (is_curved) map.follow_curves(elements.mesh, cells, elements.basis.point(point));
  }

  /// The weighted reaction and flux at a point. With dual numbers, their slopes are by the value and the reference
  /// gradient of component `varied`.
  template <class T>
  KAON_INLINE void terms_of(const Batch& batch, const CellMap<Real, D>& map, int point, int varied,
                            T (&terms)[C][J]) const {
    StateAt<Real, T, C, D> at;
    map.locate(elements.basis.point(point), at);
    KAON_UNROLL
    for (int c = 0; c < C; ++c) {
      Real reference[J] = {};
      KAON_UNROLL
      for (int node = 0; node < N; ++node) {
        KAON_UNROLL
        for (int j = 0; j < J; ++j) reference[j] += shape(point, node)[j] * batch[node * C + c];
      }
      at.u[c] = promote<T>(reference[0]);
      if constexpr (is_dual<T>) at.u[c].slope[0] = splat<Real>(c == varied ? 1 : 0);
      KAON_UNROLL
      for (int axis = 0; axis < D; ++axis) {
        Real sum = reference[1] * map.inverse[0][axis];
        KAON_UNROLL
        for (int k = 1; k < D; ++k) sum += reference[1 + k] * map.inverse[k][axis];
        at.gradient[c][axis] = promote<T>(sum);
        if constexpr (is_dual<T>) {
          KAON_UNROLL
          for (int k = 0; k < D; ++k)
            at.gradient[c][axis].slope[1 + k] = C == 1 || c == varied ? map.inverse[k][axis] : Real{};
        }
      }
    }
    const Real weight = elements.basis.weights[point] * map.measure;
    T flux[C][D];
    evaluate_flux(physics, at, flux);
    KAON_UNROLL
    for (int entry = 0; entry < C * D; ++entry) {
      const int c = entry / D;
      const int k = entry % D;
      T sum = flux[c][0] * map.inverse[k][0];
      KAON_UNROLL
      for (int axis = 1; axis < D; ++axis) sum += flux[c][axis] * map.inverse[k][axis];
      terms[c][1 + k] = sum * weight;
    }
    if constexpr (HasReaction<Physics>) {
      T reaction[C];
      evaluate_reaction(physics, at, reaction);
      KAON_UNROLL
      for (int c = 0; c < C; ++c) terms[c][0] = reaction[c] * weight;
    }
  }
};

template <class Physics, int order, bool is_curved>
struct ElementResidual : ElementKernel<Physics, order, is_curved> {
  using Base = ElementKernel<Physics, order, is_curved>;
  using Base::C, Base::D, Base::J, Base::N, Base::elements, Base::first_term, Base::terms_at;
  using Real = Batch::Real;
  VectorHandle r;

  BatchNeeds needs() const { return {terms_at + elements.basis.points * C * J, std::max(N, elements.basis.points)}; }

  KAON_INLINE void operator()(const Batch& batch) const {
    LocalIndex cells[Batch::lanes];
    this->load(batch, cells);
    CellMap<Real, D> map(elements.mesh, cells);
    batch.share(elements.basis.points, [&](int point) {
      this->move_to(point, cells, map);
      Real terms[C][J];
      this->terms_of(batch, map, point, -1, terms);
      KAON_UNROLL
      for (int c = 0; c < C; ++c) {
        KAON_UNROLL
        for (int j = first_term; j < J; ++j) batch[terms_at + (point * C + c) * J + j] = terms[c][j];
      }
    });
    batch.share(N, [&](int node) {
      Real sums[C] = {};
      for (int point = 0; point < elements.basis.points; ++point) {
        KAON_UNROLL
        for (int c = 0; c < C; ++c) {
          KAON_UNROLL
          for (int j = first_term; j < J; ++j)
            sums[c] += this->shape(point, node)[j] * batch[terms_at + (point * C + c) * J + j];
        }
      }
      for (int at = 0; at < Batch::lanes && batch.is_live(at); ++at) {
        KAON_UNROLL
        for (int c = 0; c < C; ++c) r.add_local(elements.nodes[cells[at] * N + node] * C + c, lane(sums[c], at));
      }
    });
  }
};

template <class Physics, int order, bool is_curved>
struct ElementJacobian : ElementKernel<Physics, order, is_curved> {
  using Base = ElementKernel<Physics, order, is_curved>;
  using Base::C, Base::D, Base::J, Base::N, Base::elements, Base::first_term, Base::terms_at;
  using Real = Batch::Real;
  MatrixHandle matrix;

  /// After the terms, scratch memory has a one for each free unknown.
  KAON_INLINE int freedom_at() const { return terms_at + elements.basis.points * C * J * J; }
  BatchNeeds needs() const { return {freedom_at() + N * C, std::max(N * C, elements.basis.points)}; }

  KAON_INLINE void operator()(const Batch& batch) const {
    LocalIndex cells[Batch::lanes];
    this->load(batch, cells);
    CellMap<Real, D> map(elements.mesh, cells);
    batch.share(N * C, [&](int row) {
      const int node = row / C;
      batch[freedom_at() + row] = kaon::make_pack<Real>(
          [&](int at) { return 1.0 - elements.is_fixed[elements.nodes[cells[at] * N + node] * C + row % C]; });
    });
    // The columns of one component at a time keep the scratch memory small.
    for (int varied = 0; varied < C; ++varied) {
      batch.share(elements.basis.points, [&](int point) {
        this->move_to(point, cells, map);
        differentiate(batch, map, point, C == 1 ? 0 : varied);
      });
      batch.share(N * C, [&](int row) { add_row(batch, cells, row / C, row % C, C == 1 ? 0 : varied); });
    }
  }

  KAON_INLINE void differentiate(const Batch& batch, const CellMap<Real, D>& map, int point, int varied) const {
    Dual<Real, J> terms[C][J];
    this->terms_of(batch, map, point, varied, terms);
    KAON_UNROLL
    for (int c = 0; c < C; ++c) {
      KAON_UNROLL
      for (int entry = first_term * J; entry < J * J; ++entry) {
        batch[terms_at + (point * C + c) * J * J + entry] = terms[c][entry / J].slope[entry % J];
      }
    }
  }

  KAON_INLINE void add_row(const Batch& batch, const LocalIndex* cells, int node, int c, int varied) const {
    Real sums[N] = {};
    for (int point = 0; point < elements.basis.points; ++point) {
      Real tested[J] = {};
      KAON_UNROLL
      for (int entry = first_term * J; entry < J * J; ++entry) {
        tested[entry % J] += this->shape(point, node)[entry / J] * batch[terms_at + (point * C + c) * J * J + entry];
      }
      KAON_UNROLL
      for (int other = 0; other < N; ++other) {
        KAON_UNROLL
        for (int j = 0; j < J; ++j) sums[other] += this->shape(point, other)[j] * tested[j];
      }
    }
    KAON_UNROLL
    for (int other = 0; other < N; ++other) {
      const Real both_free = batch[freedom_at() + node * C + c] * batch[freedom_at() + other * C + varied];
      sums[other] = choose(both_free > 0, sums[other], Real{});
    }
    double* entries[Batch::lanes][N];
    for (int at = 0; at < Batch::lanes; ++at)
      matrix.find_element_row<C>(cells[at], elements.nodes + cells[at] * N, node, c, varied, entries[at]);
    for (int at = 0; at < Batch::lanes && batch.is_live(at); ++at) {
      double values[N];
      KAON_UNROLL
      for (int other = 0; other < N; ++other) values[other] = lane(sums[other], at);
      matrix.add_to_entries(entries[at], values);
    }
  }
};

}  // namespace kaon::detail
