// The fluxes of finite differences, which are those between neighbouring points. What holds a fixed point is whatever
// its cell loses and does not gain otherwise. At an edge, each fixed side takes the flux along its own axis, and they
// share the rest by their areas. At a free point that rest is the residual, which Robin sides share by their areas
// times h: it is what rounding hides of h (u0 - u) if h is huge.

#include "kaon/pde/cases/equations/diffusion.hpp"
#include "kaon/pde/cases/results/corner_flux.hpp"
#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/output/pieces.hpp"

namespace kaon::detail {
namespace {

constexpr const char* grid_flux_label = "kaon::case::grid_fluxes";

struct GridFlux {
  DiffusionFormulas formulas;
  GridPart grid;
  const double* u;
  /// An upwind scheme adds the diffusivity that keeps the Peclet number at one.
  bool is_upwind = false;

  KAON_INLINE double value(const int (&index)[3], int axis, int offset) const {
    int other[3] = {index[0], index[1], index[2]};
    other[axis] += offset;
    return u[grid.line_start(other[1], other[2]) + other[0]];
  }

  /// -k du/dx, from the point at this offset along an axis to the next.
  KAON_INLINE double onwards(const int (&index)[3], int axis, int offset) const {
    const double here = value(index, axis, offset);
    const double next = value(index, axis, offset + 1);
    ValueAt<double, double, 1> between{grid.place_of(index), {0.5 * (here + next)}};
    const double least = is_upwind ? 0.5 * std::abs(formulas.velocity(between, axis)) * grid.spacing(axis) : -HUGE_VAL;
    between.x[axis] += (offset + 0.5) * grid.spacing(axis);
    return math::max(formulas.diffusivity(between), least) * (here - next) / grid.spacing(axis);
  }

  /// Interpolated to a point, or extrapolated to one on the boundary.
  KAON_INLINE double at_point(const int (&index)[3], int axis) const {
    if (!grid.is_end(axis, index[axis])) return 0.5 * (onwards(index, axis, -1) + onwards(index, axis, 0));
    const double nearest = onwards(index, axis, index[axis] == 0 ? 0 : -1);
    return grid.points[axis] == 2 ? nearest : 1.5 * nearest - 0.5 * onwards(index, axis, index[axis] == 0 ? 1 : -2);
  }
};

/// Sums for each side what enters through it.
struct SideTotals {
  GridFlux flux;
  FreePoints free;
  int dimension;
  Formula source;
  /// By side.
  Formula neumann;
  Formula exchange;
  /// A bit for each side that has an exchange.
  int exchanging_sides;
  /// M du/dt, or null.
  const double* inertia;

  KAON_INLINE ValueAt<double, double, 1> on_side(const int (&index)[3], int axis) const {
    ValueAt<double, double, 1> at{flux.grid.place_of(index), {flux.value(index, 0, 0)}};
    at.label = 2 * axis + (index[axis] > 0 ? 1 : 0);
    return at;
  }

  KAON_INLINE bool exchanges(const int (&index)[3], int axis) const {
    return (exchanging_sides >> (2 * axis + (index[axis] > 0 ? 1 : 0)) & 1) != 0;
  }

  /// The flux of the exchange on the side across an axis, less its excess in a corner (corner_flux.hpp).
  KAON_INLINE double exchanged(const int (&index)[3], int axis) const {
    const ValueAt<double, double, 1> at = on_side(index, axis);
    double inflow = exchange.of_unknown(at);
    for (int other = 0; other < dimension; ++other) {
      if (other == axis || !flux.grid.is_end(other, index[other])) continue;
      const bool is_fixed = !free.has(other, index[other]);
      if (!is_fixed && !(free.has(index) && exchanges(index, other))) continue;
      double film = film_coefficient(exchange, at);
      if (!is_fixed) film = 1 / (1 / film + 1 / film_coefficient(exchange, on_side(index, other)));
      int beside[3] = {index[0], index[1], index[2]};
      beside[other] += index[other] > 0 ? -1 : 1;
      const double biot = film * 0.5 * flux.grid.spacing(other) / flux.formulas.diffusivity(at);
      inflow -= (inflow - exchange.of_unknown(on_side(beside, axis))) * excess_share(biot, 0.5 * std::numbers::pi, 1);
    }
    return inflow;
  }

  KAON_INLINE void operator()(LocalIndex point, Sums<6>& sums) const {
    const GridPart& grid = flux.grid;
    int index[3];
    grid.indices_of(point, index);
    const double share = cell_share(grid, index);
    if (share == 1) return;
    const double whole_cell = grid.spacing(0) * grid.spacing(1) * grid.spacing(2);
    const double volume = share * whole_cell;
    const ValueAt<double, double, 1> at{grid.place_of(index), {flux.u[point]}};
    double rest = inertia != nullptr ? whole_cell * inertia[point] : 0;
    double shares[3] = {};
    for (int axis = 0; axis < dimension; ++axis) {
      const bool is_end = grid.is_end(axis, index[axis]);
      const double area = volume / grid.spacing(axis) * (is_end ? 2 : 1);
      const int below = index[axis] > 0 ? -1 : 0;
      const int above = index[axis] + 1 < grid.points[axis] ? 1 : 0;
      const double loss =
          area * ((above != 0 ? flux.onwards(index, axis, 0) : 0) - (below != 0 ? flux.onwards(index, axis, -1) : 0));
      rest += loss + 0.5 * area * flux.formulas.velocity(at, axis) *
                         (flux.value(index, axis, above) - flux.value(index, axis, below));
      if (!is_end) continue;
      const int side = 2 * axis - below;
      const bool is_fixed = !free.has(axis, index[axis]);
      const bool has_film = !is_fixed && exchanges(index, axis);
      const double inflow =
          is_fixed ? loss : area * (neumann(on_side(index, axis)) + (has_film ? exchanged(index, axis) : 0));
      if (is_fixed) shares[axis] = area;
      if (has_film && free.has(index)) shares[axis] = area * film_coefficient(exchange, on_side(index, axis));
      sums[side] += inflow;
      rest -= inflow;
    }
    // A source need not be finite where u is fixed.
    const double decay = volume * (flux.formulas.bare_reaction(at) - source(at));
    rest += std::abs(decay) < HUGE_VAL ? decay : 0;
    for (int axis = 0; axis < dimension; ++axis) {
      if (shares[axis] > 0)
        sums[2 * axis + (index[axis] > 0 ? 1 : 0)] += rest * (shares[axis] / (shares[0] + shares[1] + shares[2]));
    }
  }
};

void find_flux_along(Context& context, const GridFlux& flux, int axis, const Vector& result) {
  double* out = result.owned_to_write().data();
  for_each(
      context, {grid_flux_label, 0, 8}, result.local_size(), KOKKOS_LAMBDA(LocalIndex point) {
        int index[3];
        flux.grid.indices_of(point, index);
        out[point] = flux.at_point(index, axis);
      });
}

}  // namespace

VtkPiece::PointField heat_flux_on_grid(CaseRun& run, GridSystem& system) {
  Context& context = run.context;
  const Grid wide = system.grid().widened(context);
  const Vector u = with_ghosts(context, system.solution(), wide.halo());
  const GridFlux flux{DiffusionFormulas(run), wide.part(), u.data()};
  const Vector component = system.make_state();
  VtkPiece::PointField field{"heat_flux", 3,
                             std::vector<double>(3 * (component.owned().size() + component.ghosts().size()))};
  for (int axis = 0; axis < run.problem.dimension; ++axis) {
    find_flux_along(context, flux, axis, component);
    const std::vector<double> values = download_with_ghosts(context, component);
    for (std::size_t point = 0; point < values.size(); ++point) field.values[3 * point + axis] = values[point];
  }
  return field;
}

std::vector<double> totals_by_label(CaseRun& run, GridSystem& system, const Balance& balance) {
  Context& context = run.context;
  update_ghosts(context, system.solution());
  int exchanging_sides = 0;
  for (const BoundaryCondition& condition : run.problem.boundaries) {
    for (const int side : condition.kind == BoundaryCondition::exchange ? run.facets_of(condition) : Labels())
      exchanging_sides |= 1 << side;
  }
  const SideTotals kernel{
      {DiffusionFormulas(run), system.grid().part(), system.solution().data(), balance.upwind != nullptr},
      system.free_points(),
      run.problem.dimension,
      source_of(run, 0),
      conditions_by_label(run, BoundaryCondition::neumann),
      conditions_by_label(run, BoundaryCondition::exchange),
      exchanging_sides,
      balance.inertia != nullptr ? balance.inertia->data() : nullptr};
  Sums<6> inflows = sum_each<6>(context, {grid_flux_label, 0, 4}, system.solution().local_size(), kernel);
  context.communicator().reduce_in_place(std::span<double>(inflows.value), MPI_SUM);
  const Box& box = system.grid().box();
  std::vector<double> totals;
  for (int side = 0; side < 6; ++side) totals.insert(totals.end(), {box.measure() / box.size[side / 2], inflows[side]});
  return totals;
}

}  // namespace kaon::detail
