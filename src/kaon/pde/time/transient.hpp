#pragma once

/// \file
/// Implicit time steps for M du/dt + F(u, t) = 0, where F is the residual of any steady problem.

#include "kaon/pde/element/element_system.hpp"
#include "kaon/pde/grid/grid_system.hpp"
#include "kaon/pde/time/time_options.hpp"

namespace kaon {

/// A steady problem with a term in du/dt. with_capacity() makes one of finite elements or differences.
struct TransientSystem {
  /// Gives F and its Jacobian. If it says that it is linear, its Jacobian must not change with time either.
  NonlinearSystem& steady;
  /// A state of `steady`, which holds u at time 0, and after advance() at the time reached.
  Vector solution;
  /// M, which is constant. It includes the rows and columns of fixed unknowns.
  Matrix mass;
  /// One for a free unknown, and zero for one that a Dirichlet condition fixes.
  Vector freedom;
  /// If anything depends on time, this is called before F is evaluated at a new time, which may be an earlier one. It
  /// changes the loads, the physics, and the values that `solution` has at fixed unknowns.
  std::function<void(double)> set_time;
  /// du/dt at the time reached, which advance() sets.
  Vector rate;
};

/// Takes the solution from time 0 to the end by the L-stable method TR-BDF2, of second order. Unless the step is fixed,
/// an estimate of the error chooses it. A step that fails ends the run, and is reported in the result. Throws Error for
/// bad options. Collective.
TimeResult advance(Context& context, TransientSystem& system, const TimeOptions& options);

namespace detail {

Vector freedom_of(Context& context, const ElementSystem& system);
Vector freedom_of(Context& context, GridSystem& system);

/// Like the residual of differences, the mass counts in measures of a whole cell.
template <class Function>
struct PointMass {
  GridPart grid;
  Function capacity;
  double* masses;

  KAON_INLINE void operator()(LocalIndex point) const {
    int index[3];
    grid.indices_of(point, index);
    masses[point] = cell_share(grid, index) * capacity(grid.place_of(index));
  }
};

}  // namespace detail

/// Adds capacity du/dt to a system whose Dirichlet conditions are in place, and which must outlive the result. The
/// capacity is positive, and is called like a source. Collective.
template <class Function>
TransientSystem with_capacity(Context& context, ElementSystem& system, const Function& capacity) {
  return {system, system.solution(), system.mass_matrix(capacity), detail::freedom_of(context, system)};
}

/// The same for finite differences.
template <class Function>
TransientSystem with_capacity(Context& context, GridSystem& system, const Function& capacity) {
  const Partition& points = system.grid().partition();
  const auto masses = allocate<DeviceView<double>>("kaon::fd::mass", points.local_size());
  for_each(context, {"kaon::fd::mass"}, points.local_size(),
           detail::PointMass<Function>{system.grid().part(), capacity, masses.data()});
  return {system, system.solution(), identity_matrix(context, points).with_values(masses),
          detail::freedom_of(context, system)};
}

}  // namespace kaon
