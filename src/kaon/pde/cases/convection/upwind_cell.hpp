#pragma once

// One cell's share of the residual of -div(k grad u) + v . grad u + r = s, by either of two upwind schemes.
//
// SUPG adds to the Galerkin form the integral of tau (v . grad phi_i) R(u), where R is the equation's own residual, as
// described in deal.II's tutorial step-63. An exact solution has R = 0, so the order is kept.
//
// The N scheme is monotone and of first order. With k_i = v . grad phi_i on a linear simplex K, corner i receives
//     |K| max(k_i, 0) (u_i - u_in),    u_in = sum_j max(-k_j, 0) u_j / sum_j max(-k_j, 0).
// See Deconinck and Ricchiuto, Residual Distribution Schemes: Foundations and Analysis (2017).

#include "kaon/pde/cases/convection/subdivided_cell.hpp"

namespace kaon::detail {

template <int D, int order>
class UpwindCell : public SubdividedCell<D> {
  using Base = SubdividedCell<D>;
  using Base::all_, Base::map_;
  using Subcell = typename Base::Subcell;

 public:
  static constexpr int N = lagrange_size(D, order);

  KAON_INLINE UpwindCell(const UpwindPointers& all, LocalIndex cell)
      : Base(all, cell, N), labels_(all.elements.mesh.facet_labels + std::ptrdiff_t{cell} * (D + 1)) {}

  /// Adds to `r`.
  template <class T>
  KAON_INLINE void residual(const T (&u)[N], T (&r)[N]) const {
    bool is_monotone = false;
    for (int node = 0; node < N; ++node) is_monotone |= all_.marks[this->nodes[node]] > 0;
    if (is_monotone) {
      for (int index = 0; index < this->subcells; ++index) add_monotone(this->subcell(index), u, r);
    } else {
      add_galerkin(u, r);
      const T divergence = add_streamline_diffusion(u, r);
      for (int face = 0; face <= D; ++face) {
        if (labels_[face] % 2 == 1) add_inflow_face(face, divergence, u, r);
      }
    }
  }

 private:
  template <class T>
  struct PointTerms {
    T diffusivity;
    /// In reference coordinates, like the velocity.
    T flux[D];
    double velocity[D];
    double speed_squared;
    /// v . grad u + r - s
    T rest;
  };

  template <class T>
  KAON_INLINE PointTerms<T> terms_at(const BasisAtPoints& basis, int point, const T (&u)[N]) const {
    ValueAt<double, T, 1> at{};
    map_.locate(basis.point(point), at);
    T slopes[D] = {};
    for (int node = 0; node < N; ++node) {
      at.u[0] += u[node] * basis.shape(point, node)[0];
      for (int k = 0; k < D; ++k) slopes[k] += u[node] * basis.shape(point, node)[1 + k];
    }
    PointTerms<T> terms{all_.formulas.diffusivity(at)};
    terms.rest = all_.formulas.bare_reaction(at) - all_.source(at);
    for (int axis = 0; axis < D; ++axis) {
      T gradient{};
      for (int k = 0; k < D; ++k) gradient += slopes[k] * map_.inverse[k][axis];
      const double velocity = all_.formulas.velocity(at, axis);
      terms.speed_squared += velocity * velocity;
      terms.rest += gradient * velocity;
      gradient *= terms.diffusivity;
      for (int k = 0; k < D; ++k) {
        terms.flux[k] += gradient * map_.inverse[k][axis];
        terms.velocity[k] += velocity * map_.inverse[k][axis];
      }
    }
    return terms;
  }

  template <class T>
  KAON_INLINE void add_galerkin(const T (&u)[N], T (&r)[N]) const {
    const BasisAtPoints& basis = all_.elements.basis;
    for (int point = 0; point < basis.points; ++point) {
      const PointTerms<T> terms = terms_at(basis, point, u);
      const double weight = basis.weights[point] * map_.measure;
      for (int node = 0; node < N; ++node) {
        const double* shape = basis.shape(point, node);
        r[node] += terms.rest * (weight * shape[0]);
        for (int k = 0; k < D; ++k) r[node] += terms.flux[k] * (weight * shape[1 + k]);
      }
    }
  }

  /// SUPG: the equation's own residual, tested with tau v . grad(basis), where tau = h / 2|v| - k / |v|^2 if that is
  /// positive. The flux's divergence is that of its linear interpolant through the rule's points, which form a copy of
  /// the cell that is smaller by sqrt(D + 2). Returns that divergence.
  template <class T>
  KAON_INLINE T add_streamline_diffusion(const T (&u)[N], T (&r)[N]) const {
    PointTerms<T> terms[D + 1];
    T divergence{};
    for (int point = 0; point <= D; ++point) {
      terms[point] = terms_at(all_.inner, point, u);
      const double* place = all_.inner.point(point);
      for (int k = 0; k < D; ++k)
        divergence += terms[point].flux[k] * ((D + 2) * (place[k] - (1 - place[0] - place[1] - place[2])));
    }
    for (int point = 0; point <= D; ++point) {
      const PointTerms<T>& here = terms[point];
      const T tau = upwind_time(here.velocity, here.speed_squared, here.diffusivity);
      const T weighted = tau * (here.rest - divergence) * (map_.measure / (D + 1));
      for (int node = 0; node < N; ++node) {
        double along = 0;
        for (int k = 0; k < D; ++k) along += here.velocity[k] * all_.inner.shape(point, node)[1 + k];
        r[node] += weighted * along;
      }
    }
    return divergence;
  }

  /// SUPG's tau, for a velocity in reference coordinates.
  template <class T>
  KAON_INLINE static T upwind_time(const double (&velocity)[D], double speed_squared, const T& diffusivity) {
    // The sum of |v . grad(barycentric coordinate)| is 2|v| over the cell's length along the flow.
    double sum = 0;
    double rate = 0;
    for (int k = 0; k < D; ++k) {
      sum += velocity[k];
      rate += std::abs(velocity[k]);
    }
    if (speed_squared == 0 || rate == 0) return T{};
    return math::max(1 / (order * (rate + std::abs(sum))) - diffusivity / speed_squared, T{});
  }

  /// Where a fast flow enters, a flux condition of the weak form is lost beside the convection. So the face's nodes
  /// also solve the equation along the face, with du/dn = flux / k put in, at a weight that grows with the Peclet
  /// number.
  template <class T>
  KAON_INLINE void add_inflow_face(int face, const T& divergence, const T (&u)[N], T (&r)[N]) const {
    constexpr double most_weight = 100;
    double normal[D];
    const double height = 1 / map_.face_normal(face, D, normal);
    // A derivative along the normal, from those in reference coordinates.
    double across[D] = {};
    for (int entry = 0; entry < D * D; ++entry)
      across[entry / D] += map_.inverse[entry / D][entry % D] * normal[entry % D];
    const int points = all_.faces.points / (D + 1);
    for (int point = face * points; point < (face + 1) * points; ++point) {
      Place place;
      map_.locate(all_.faces.point(point), place);
      double outward = 0;
      for (int axis = 0; axis < D; ++axis) outward += all_.formulas.velocity(place, axis) * normal[axis];
      PointTerms<T> terms = terms_at(all_.faces, point, u);
      if (!(value_of(terms.diffusivity) > 0)) continue;
      const T excess = math::min(-0.5 * outward * height / order / terms.diffusivity - 1, promote<T>(most_weight));
      if (value_of(excess) <= 0) continue;
      T slope{};
      for (int entry = 0; entry < N * D; ++entry)
        slope += u[entry / D] * (all_.faces.shape(point, entry / D)[1 + entry % D] * across[entry % D]);
      for (int k = 0; k < D; ++k) {
        terms.velocity[k] -= outward * across[k];
        terms.flux[k] -= terms.diffusivity * slope * across[k];
      }
      ValueAt<double, T, 1> on_facet{place};
      on_facet.label = labels_[face];
      for (int node = 0; node < N; ++node) on_facet.u[0] += u[node] * all_.faces.shape(point, node)[0];
      const T inflow = all_.exchange.of_unknown(on_facet) + all_.flux(on_facet);
      const T defect = terms.rest - outward * (slope - inflow / terms.diffusivity) - (order > 1 ? divergence : T{});
      const T tau =
          upwind_time(terms.velocity, math::max(terms.speed_squared - outward * outward, 0.0), terms.diffusivity);
      const T weight = excess * (D * map_.measure * all_.faces.weights[point]);
      for (int node = 0; node < N; ++node) {
        // A fixed node has no such condition, and its residual must stay the flux that holds it.
        if (all_.elements.is_fixed[this->nodes[node]] != 0) continue;
        const double* shape = all_.faces.shape(point, node);
        T sum = defect * shape[0];
        // Linear elements have no second derivatives, and take the diffusion along the face in its weak form.
        for (int k = 0; k < D; ++k)
          sum += (tau * defect * terms.velocity[k] + (order > 1 ? T{} : terms.flux[k])) * shape[1 + k];
        r[node] += weight * sum;
      }
    }
  }

  /// The N scheme of residual distribution: each downstream corner sees the mean of the upstream ones, and the source
  /// goes with the flow. Diffusion keeps only the couplings of the right sign, and the reaction is lumped.
  template <class T>
  KAON_INLINE void add_monotone(const Subcell& sub, const T (&u)[N], T (&r)[N]) const {
    ValueAt<double, T, 1> at{sub.centre};
    double flows[D + 1] = {};
    for (int axis = 0; axis < D; ++axis) {
      const double velocity = all_.formulas.velocity(at, axis);
      for (int corner = 0; corner <= D; ++corner) flows[corner] += velocity * sub.gradients[corner][axis];
    }
    double through = 0;
    double stiffness = 0;
    T entering{};
    for (int corner = 0; corner <= D; ++corner) {
      at.u[0] += u[sub.corners[corner]] / (D + 1.0);
      through += math::max(-flows[corner], 0.0);
      entering += u[sub.corners[corner]] * math::max(-flows[corner], 0.0);
      stiffness += overlap(sub, corner, corner) / (D + 1);
    }
    if (through > 0) entering = entering / through;
    const T diffusivity = all_.formulas.diffusivity(at);
    const T spread = math::abs(diffusivity) * stiffness;
    const double source = all_.source(at);
    for (int corner = 0; corner <= D; ++corner) {
      const T& own = at.u[0] = u[sub.corners[corner]];
      const double leaving = math::max(flows[corner], 0.0);
      const T share = through > 0 ? (spread + leaving) / (spread * (D + 1.0) + through) : promote<T>(1.0 / (D + 1));
      T sum = (own - entering) * leaving + share * (all_.formulas.bare_reaction(at) - source);
      for (int other = 0; other <= D; ++other)
        sum += diffusivity * (own - u[sub.corners[other]]) * math::max(-overlap(sub, corner, other), 0.0);
      r[sub.corners[corner]] += sum * sub.measure;
    }
  }

  KAON_INLINE static double overlap(const Subcell& sub, int first, int second) {
    double sum = 0;
    for (int axis = 0; axis < D; ++axis) sum += sub.gradients[first][axis] * sub.gradients[second][axis];
    return sum;
  }

  const int* labels_;
};

}  // namespace kaon::detail
