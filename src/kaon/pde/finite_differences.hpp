#pragma once

/// \file
/// Finite differences for a steady scalar equation on a structured grid.

#include "kaon/pde/grid/difference_kernels.hpp"
#include "kaon/pde/grid/grid_exchange.hpp"
#include "kaon/pde/grid/grid_system.hpp"

namespace kaon {

/// Second-order differences for physics with a diffusivity (physics.hpp). Add conditions and sources through
/// GridSystem, and solve with solve_newton() or solve_fas().
template <HasDiffusivity Physics>
class FiniteDifferences final : public GridSystem {
 public:
  /// The physics is copied, and the context must outlive this. Physics of two dimensions also takes an interval; any
  /// other mismatch throws Error. Collective.
  FiniteDifferences(Context& context, const Grid& grid, const Physics& physics)
      : GridSystem(context, grid, D), physics_(physics) {}

  /// A Robin or radiating condition on a side, as in ElementSystem::add_exchange(). solve_fas() then throws Error.
  template <class Flux>
  void add_exchange(int side, const Flux& flux, bool is_linear = false) {
    require_side(side);
    exchanges_.push_back(detail::grid_exchange(context_, grid_.part(), side, flux));
    has_linear_exchanges_ &= is_linear;
  }

  void residual(const Vector& u, const Vector& r) override {
    detail::launch_stencil<D>(context_, {"kaon::fd::residual"}, Access().reads_with_ghosts(u).reads(load_).writes(r),
                              grid_, detail::DifferenceResidual<Physics>{at(u), r.data()});
    add_exchanges({u.data(), r.data()});
  }

  const Matrix& jacobian(const Vector& u) override {
    const Matrix& matrix = jacobian_pattern();
    detail::launch_stencil<D>(
        context_, {"kaon::fd::jacobian", 8.0 * matrix.local_entries()}, Access().reads_with_ghosts(u), grid_,
        detail::DifferenceJacobian<Physics>{at(u), matrix.local().offsets.data(), matrix.local().values.data()});
    add_exchanges({u.data(), matrix.local().values.data(), nullptr, matrix.local().offsets.data(),
                   matrix.local().columns.data()});
    return matrix;
  }

  void jacobian_action(const Vector& u, const Vector& v, const Vector& y) override {
    detail::launch_stencil<D>(context_, {"kaon::fd::action"},
                              Access().reads_with_ghosts(u).reads_with_ghosts(v).writes(y), grid_,
                              detail::DifferenceAction<Physics>{at(u), v.data(), y.data()});
    add_exchanges({u.data(), y.data(), v.data()});
  }

  void smooth(const Vector& u) override {
    if (!exchanges_.empty()) fail("nonlinear multigrid takes no boundary flux that depends on u");
    for (const int colour : {0, 1}) {
      detail::launch_stencil<D, 2>(context_, {"kaon::fd::relax"}, Access().reads_with_ghosts(u).reads(load_).writes(u),
                                   grid_, detail::PointRelaxation<Physics>{at(u), u.data()}, colour);
    }
  }

  bool is_linear() const override { return detail::is_declared_linear(physics_) && has_linear_exchanges_; }
  /// The copy that kernels are given, which may be changed between them, as TransientSystem::set_time does.
  Physics& physics() { return physics_; }

 private:
  static constexpr int D = Physics::dimension;

  std::unique_ptr<GridSystem> on_grid(const Grid& grid) const override {
    return std::make_unique<FiniteDifferences>(context_, grid, physics_);
  }

  detail::DifferenceKernel<Physics> at(const Vector& u) const {
    const Box& box = grid_.box();
    return {physics_, grid_.part(), free_, {1 / box.spacing(0), 1 / box.spacing(1), 1 / box.spacing(2)},
            u.data(), load_.data()};
  }

  void add_exchanges(const detail::ExchangeTarget& target) const {
    for (const detail::GridExchange& exchange : exchanges_) exchange(free_, target);
  }

  Physics physics_;
  std::vector<detail::GridExchange> exchanges_;
  bool has_linear_exchanges_ = true;
};

}  // namespace kaon
