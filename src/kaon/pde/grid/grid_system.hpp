#pragma once

/// \file
/// The part of FiniteDifferences that does not depend on the physics.

#include <optional>

#include "kaon/pde/grid/grid.hpp"
#include "kaon/pde/grid/point_launch.hpp"
#include "kaon/solve/nonlinear/system.hpp"

namespace kaon {

/// The unknowns, loads and boundary conditions of finite differences, and their coarser grids. A side that is neither
/// fixed nor given a flux is insulated. Every member that computes is collective. A function argument is called in a
/// kernel as `double f(const Place&)`. Sides are numbered as in Box::side_names, and one that the grid lacks throws
/// Error.
class GridSystem : public NonlinearLevel {
 public:
  /// The points.
  const Grid& grid() const { return grid_; }
  /// The ranges of indices that no Dirichlet condition fixes.
  const detail::FreePoints& free_points() const { return free_; }
  /// The value at each point, which is zero at first. Fixed points keep their values in a solve.
  const Vector& solution();

  /// A Dirichlet condition: u = value on a side. A later call wins where sides meet.
  template <class Function>
  void fix(int side, const Function& value) {
    fix_side(side);
    assign_on(points_of_side(side), solution(), value);
  }
  /// A Neumann condition: adds a flux into the domain through a side.
  template <class Function>
  void add_flux(int side, const Function& flux) {
    add_to_load(points_of_side(side), 2 / grid_.box().spacing(side / 2), flux);
  }
  /// Adds a source to the right-hand side.
  template <class Function>
  void add_source(const Function& source) {
    add_to_load(all_points(), 1, source);
  }
  /// Sets the starting guess at the points that are not fixed.
  template <class Function>
  void set_guess(const Function& guess) {
    assign_on(free_, solution(), guess);
  }
  /// The L2 norm of u - exact, by the trapezoidal rule.
  template <class Function>
  double l2_error(const Function& exact);

  Vector make_state() const override;
  const Vector& load() const override { return load_; }
  bool has_jacobian_action() const override { return true; }

  std::unique_ptr<NonlinearLevel> coarsen() override;
  Vector make_residual() const override;
  void restrict_residual(const Vector& r, const Vector& coarse) const override;
  void sample(const Vector& u, const Vector& coarse) const override;
  void interpolate(const Vector& coarse, double factor, double keep, const Vector& u) const override;

  /// \private Public only because nvcc allows no kernel in a private function.
  template <class Function>
  void assign_on(const detail::FreePoints& where, const Vector& target, const Function& value);
  /// \private Likewise.
  template <class Function>
  void add_to_load(const detail::FreePoints& where, double factor, const Function& density);

 protected:
  GridSystem(Context& context, Grid grid, int dimension);

  void require_side(int side) const;
  /// The same physics on another grid.
  virtual std::unique_ptr<GridSystem> on_grid(const Grid& grid) const = 0;
  /// A fixed point's row is its diagonal entry. Another has its free neighbours and itself, from below z to above z.
  const Matrix& jacobian_pattern();

  Context& context_;
  Grid grid_;
  detail::FreePoints free_;
  Vector load_;

 private:
  struct Coarser;

  const Coarser& coarser() const;
  detail::FreePoints all_points() const;
  detail::FreePoints points_of_side(int side) const;
  void fix_side(int side);

  std::optional<Vector> solution_;
  std::optional<Matrix> jacobian_;
  std::shared_ptr<const Coarser> coarser_;
};

template <class Function>
void GridSystem::assign_on(const detail::FreePoints& where, const Vector& target, const Function& value) {
  const detail::GridPart grid = grid_.part();
  double* out = target.data();
  detail::launch_on_points(
      context_, "kaon::fd::assign", Access().updates(target), grid, where,
      KOKKOS_LAMBDA(LocalIndex point, const int(&index)[3]) { out[point] = value(grid.place_of(index)); });
}

template <class Function>
void GridSystem::add_to_load(const detail::FreePoints& where, double factor, const Function& density) {
  const detail::GridPart grid = grid_.part();
  detail::FreePoints both = where;
  for (int axis = 0; axis < 3; ++axis) {
    both.first[axis] = std::max(where.first[axis], free_.first[axis]);
    both.last[axis] = std::min(where.last[axis], free_.last[axis]);
  }
  double* out = load_.data();
  detail::launch_on_points(
      context_, "kaon::fd::load", Access().updates(load_), grid, both,
      KOKKOS_LAMBDA(LocalIndex point, const int(&index)[3]) {
        out[point] += factor * detail::cell_share(grid, index) * density(grid.place_of(index));
      });
}

template <class Function>
double GridSystem::l2_error(const Function& exact) {
  const detail::GridPart grid = grid_.part();
  const double* u = solution().data();
  const Sums<1> local = sum_each<1>(
      context_, {"kaon::fd::error"}, load_.local_size(), KOKKOS_LAMBDA(LocalIndex point, Sums<1> & sums) {
        int index[3];
        grid.indices_of(point, index);
        const double error = u[point] - exact(grid.place_of(index));
        sums[0] += detail::cell_share(grid, index) * error * error;
      });
  const double cell =
      grid_.box().measure() * grid.inverse_intervals[0] * grid.inverse_intervals[1] * grid.inverse_intervals[2];
  return std::sqrt(cell * context_.communicator().sum(local[0]));
}

}  // namespace kaon
