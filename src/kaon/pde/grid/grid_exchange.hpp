#pragma once

// A flux g(u) into the domain through a side of a grid. A point on that side has half a cell, and its residual gains
// -2 g / h times its share of a whole one.

#include <functional>

#include "kaon/pde/grid/point_launch.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon::detail {

/// Adds to the residual `out`, or with a `direction` to the Jacobian's product with that, or with `offsets` to the
/// values `out` of the Jacobian.
struct ExchangeTarget {
  const double* u = nullptr;
  double* out = nullptr;
  const double* direction = nullptr;
  const LocalIndex* offsets = nullptr;
  const LocalIndex* columns = nullptr;
};

template <class Flux>
struct AddPointExchange {
  GridPart grid;
  Flux flux;
  double factor;
  ExchangeTarget target;

  KAON_INLINE void operator()(LocalIndex point, const int (&index)[3]) const {
    using T = Dual<double, 1>;
    const ValueAt<double, T, 1> at{grid.place_of(index), {T::variable(target.u[point], 0)}};
    const T inflow = factor * cell_share(grid, index) * promote<T>(flux(at));
    if (target.offsets == nullptr) {
      target.out[point] -= target.direction == nullptr ? inflow.value : inflow.slope[0] * target.direction[point];
      return;
    }
    for (LocalIndex entry = target.offsets[point]; entry < target.offsets[point + 1]; ++entry) {
      if (target.columns[entry] == point) target.out[entry] -= inflow.slope[0];
    }
  }
};

/// Queues the kernel of one side, for those of its points that are free.
using GridExchange = std::function<void(FreePoints, const ExchangeTarget&)>;

template <class Flux>
GridExchange grid_exchange(Context& context, const GridPart& grid, int side, const Flux& flux) {
  return [&context, grid, side, flux](FreePoints where, const ExchangeTarget& target) {
    const int axis = side / 2;
    const int index = side % 2 * (grid.points[axis] - 1);
    if (!where.has(axis, index)) return;
    where.first[axis] = where.last[axis] = index;
    launch_on_points(context, "kaon::fd::exchange", Access(), grid, where,
                     AddPointExchange<Flux>{grid, flux, 2 / grid.spacing(axis), target});
  };
}

}  // namespace kaon::detail
