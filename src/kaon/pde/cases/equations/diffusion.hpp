#pragma once

#include "kaon/pde/cases/case_run.hpp"

namespace kaon {
class ElementSystem;
class GridSystem;
}  // namespace kaon

namespace kaon::detail {

/// -div(diffusivity grad u) + velocity . grad u + reaction = source, where a source in u counts as a reaction.
struct DiffusionFormulas {
  explicit DiffusionFormulas(CaseRun& run);

  KAON_INLINE auto diffusivity(const auto& at) const { return diffusivity_.of_unknown(at); }

  template <class Real, class T, int D>
  KAON_INLINE T reaction(const StateAt<Real, T, 1, D>& at) const {
    T sum = reaction_.of_unknown(at);
    if (!has_velocity_) return sum;
    KAON_UNROLL
    for (int axis = 0; axis < D; ++axis) sum += velocity_[axis](at) * at.gradient[0][axis];
    return sum;
  }

  /// The two terms of reaction(), apart.
  KAON_INLINE auto bare_reaction(const auto& at) const { return reaction_.of_unknown(at); }
  KAON_INLINE double velocity(const Place& at, int axis) const { return velocity_[axis](at); }

  bool has_reaction() const { return !reaction_.is_zero(); }
  bool has_velocity() const { return has_velocity_; }
  bool is_linear() const { return is_linear_; }
  int quadrature_degree(int order) const {
    return diffusivity_.is_constant() && reaction_.is_zero() && !has_velocity_ ? 2 * (order - 1) : 2 * order;
  }

  static constexpr int components = 1;

 private:
  Formula diffusivity_;
  Formula reaction_;
  Formula velocity_[3];
  bool has_velocity_ = false;
  bool is_linear_ = true;
};

template <int D>
struct Diffusion : DiffusionFormulas {
  static constexpr int dimension = D;
};

/// Solves the case on a system of these formulas, or on a stabilised one where its cells are too coarse. Differences
/// must already have their exchanges, which only FiniteDifferences itself can take. Collective.
void solve_diffusion(CaseRun& run, GridSystem& system, const DiffusionFormulas& formulas);
void solve_diffusion(CaseRun& run, ElementSystem& system, const DiffusionFormulas& formulas);

}  // namespace kaon::detail
