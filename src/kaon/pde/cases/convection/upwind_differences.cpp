// Upwind differences, written as centred ones plus a dissipation. Along an axis with the speed v, the excess
// d = max(0, |v| / 2h - k / h^2) weights a difference across each face: half the second difference about the face's
// upstream point for Fromm's scheme of second order, or the first difference, which is monotone, beside a marked point.
// Fromm's scheme is the mean of the centred and the second-order upwind one, as described in section 2.4.10 of Uppsala
// University's course on numerical hydrodynamics.

#include "kaon/pde/cases/convection/bounded_solve.hpp"
#include "kaon/pde/grid/grid_system.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

/// The points up to two steps from one along an axis. Place 2 is the point itself.
struct FivePoints {
  static constexpr int size = 5;

  KAON_INLINE FivePoints(const GridPart& grid, const FreePoints& free, const int (&index)[3], int axis) {
    for (int place = 0; place < size; ++place) {
      int other[3] = {index[0], index[1], index[2]};
      other[axis] += place - 2;
      exists[place] = other[axis] >= 0 && other[axis] < grid.points[axis];
      is_coupled[place] = place != 2 && free.has(other);
      if (!exists[place]) other[axis] = other[axis] < 0 ? 0 : grid.points[axis] - 1;
      points[place] = grid.line_start(other[1], other[2]) + other[0];
    }
  }

  /// The last point stands for those beyond the boundary.
  LocalIndex points[size];
  bool exists[size];
  /// Whether it has an entry beside the diagonal of the Jacobian.
  bool is_coupled[size];
};

struct UpwindStencil {
  DiffusionFormulas formulas;
  /// Into the domain, by side.
  Formula fluxes[6];
  GridPart grid;
  FreePoints free;
  int dimension;
  const double* load;
  const double* marks;
  const double* u;

  /// The diffusion and convection along one axis.
  template <class T>
  KAON_INLINE T transport(const Place& place, int axis, const FivePoints& line,
                          const T (&values)[FivePoints::size]) const {
    const double h = grid.spacing(axis);
    const double velocity = formulas.velocity(place, axis);
    const int ahead = velocity > 0 ? 1 : -1;
    const int up = 2 - ahead;
    const int down = 2 + ahead;
    const auto conductance = [&](int neighbour) {
      ValueAt<double, T, 1> between{place, {0.5 * (values[2] + values[neighbour])}};
      between.x[axis] += line.exists[neighbour] ? 0.5 * h * (neighbour - 2) : 0;
      return formulas.diffusivity(between) / (h * h);
    };
    const T upstream = conductance(up);
    const T downstream = conductance(down);
    const T rise_behind = values[2] - values[up];
    const T rise_ahead = values[down] - values[2];
    const double drift = 0.5 * std::abs(velocity) / h;
    const T excess = math::max(drift - downstream, T{});
    const double halves = line.exists[up] && line.exists[down] ? 1 : 2;
    const T diffusion = upstream * rise_behind - downstream * rise_ahead;
    if (!line.exists[up] && value_of(excess) > 0) {
      // No point lies upstream, but the flux through the boundary gives the slope.
      return halves * (diffusion - drift * fluxes[2 * axis + (ahead > 0 ? 0 : 1)](place) / h / downstream);
    }
    const auto is_monotone = [&](int neighbour) { return marks[line.points[2]] + marks[line.points[neighbour]] > 0; };
    const T behind = is_monotone(up)           ? rise_behind
                     : line.exists[up - ahead] ? 0.5 * (rise_behind - (values[up] - values[up - ahead]))
                                               : T{};
    const T in_front = is_monotone(down) || !line.exists[down] ? rise_ahead : 0.5 * (rise_ahead - rise_behind);
    return halves * (diffusion + drift * (rise_behind + rise_ahead) + excess * (behind - in_front));
  }

  KAON_INLINE double residual(LocalIndex point, const int (&index)[3]) const {
    if (!free.has(index)) return 0;
    const ValueAt<double, double, 1> at{grid.place_of(index), {u[point]}};
    double sum = formulas.bare_reaction(at);
    for (int axis = 0; axis < dimension; ++axis) {
      const FivePoints line(grid, free, index, axis);
      double values[FivePoints::size];
      for (int place = 0; place < FivePoints::size; ++place) values[place] = u[line.points[place]];
      sum += transport(at, axis, line, values);
    }
    return cell_share(grid, index) * sum - load[point];
  }

  /// In the order of list_columns().
  KAON_INLINE void differentiate(LocalIndex point, const int (&index)[3], double* row) const {
    row[0] = 1;
    if (!free.has(index)) return;
    using T = Dual<double, FivePoints::size>;
    const double share = cell_share(grid, index);
    const ValueAt<double, T, 1> at{grid.place_of(index), {T::variable(u[point], 2)}};
    row[0] = share * formulas.bare_reaction(at).slope[2];
    for (int axis = 0, entry = 1; axis < dimension; ++axis) {
      const FivePoints line(grid, free, index, axis);
      T values[FivePoints::size];
      for (int place = 0; place < FivePoints::size; ++place)
        values[place] = T::variable(u[line.points[place]], line.exists[place] ? place : 2);
      const T term = share * transport(at, axis, line, values);
      row[0] += term.slope[2];
      for (int place = 0; place < FivePoints::size; ++place) {
        if (line.is_coupled[place]) row[entry++] = term.slope[place];
      }
    }
  }

  /// Returns their number. `columns` may be null.
  KAON_INLINE int list_columns(LocalIndex point, LocalIndex* columns) const {
    int index[3];
    grid.indices_of(point, index);
    int count = 1;
    if (columns != nullptr) columns[0] = point;
    for (int axis = 0; axis < dimension && free.has(index); ++axis) {
      const FivePoints line(grid, free, index, axis);
      for (int place = 0; place < FivePoints::size; ++place) {
        if (line.is_coupled[place] && columns != nullptr) columns[count] = line.points[place];
        count += line.is_coupled[place] ? 1 : 0;
      }
    }
    return count;
  }

  KAON_INLINE int traits(LocalIndex point, const int (&index)[3], double range) const {
    int of_edges = 0;
    for (int axis = 0; axis < dimension; ++axis) {
      const FivePoints line(grid, free, index, axis);
      const auto slope = [&](int place) {
        return (u[line.points[place + 1]] - u[line.points[place - 1]]) /
               (line.exists[place + 1] && line.exists[place - 1] ? 2 : 1);
      };
      for (int first = 1; first <= 2; ++first) {
        of_edges |=
            traits_of_edge(u[line.points[first + 1]] - u[line.points[first]], slope(first), slope(first + 1), range);
      }
    }
    const ValueAt<double, double, 1> at{grid.place_of(index), {u[point]}};
    const double gain = load[point] - cell_share(grid, index) * formulas.bare_reaction(at);
    return traits_of_node(!free.has(index), gain > 0, gain < 0, of_edges);
  }
};

Matrix upwind_pattern(Context& context, const Grid& grid, const UpwindStencil& stencil) {
  const Kernel kernel{"kaon::upwind::pattern", 0, 8};
  const LocalIndex points = grid.partition().local_size();
  const LocalRows rows = allocate_rows(
      context, kernel, points, KOKKOS_LAMBDA(LocalIndex point) { return stencil.list_columns(point, nullptr); });
  for_each(
      context, kernel, points,
      KOKKOS_LAMBDA(LocalIndex point) { stencil.list_columns(point, rows.columns.data() + rows.offsets(point)); });
  return {context, grid.partition(), grid.partition(), rows, numbering_of(*grid.halo())};
}

class UpwindDifferences final : public NonlinearSystem, public UpwindScheme {
 public:
  UpwindDifferences(CaseRun& run, GridSystem& centred, const DiffusionFormulas& formulas)
      : context_(run.context),
        grid_(centred.grid().widened(context_)),
        marks_(make_state()),
        stencil_{formulas,     {}, grid_.part(), centred.free_points(), run.problem.dimension, centred.load().data(),
                 marks_.data()},
        jacobian_(upwind_pattern(context_, grid_, stencil_)) {
    for (const BoundaryCondition& condition : run.problem.boundaries) {
      // `robin` with h = 0 is a flux of zero, which may stand beside another.
      if (condition.values[0].constant() == 0) continue;
      for (const int side : run.facets_of(condition)) stencil_.fluxes[side] = run.formulas.add({condition.values[0]});
    }
  }

  NonlinearSystem& system() override { return *this; }
  const Vector& monotone_nodes() const override { return marks_; }
  bool is_linear() const override { return stencil_.formulas.is_linear(); }

  Vector make_state() const override {
    Vector u(context_, "kaon::upwind::state", grid_.halo());
    fill(context_, u, 0);
    return u;
  }

  void residual(const Vector& u, const Vector& r) override {
    const UpwindStencil stencil = at(u);
    double* out = r.owned_to_write().data();
    for_each_point(
        "kaon::upwind::fd_residual",
        KOKKOS_LAMBDA(LocalIndex point, const int(&index)[3]) { out[point] = stencil.residual(point, index); });
  }

  const Matrix& jacobian(const Vector& u) override {
    const UpwindStencil stencil = at(u);
    const LocalRows rows = jacobian_.local();
    for_each_point(
        "kaon::upwind::fd_jacobian", KOKKOS_LAMBDA(LocalIndex point, const int(&index)[3]) {
          stencil.differentiate(point, index, rows.values.data() + rows.offsets(point));
        });
    return jacobian_;
  }

  DeviceView<int> classify_nodes(const Vector& u, double range) override {
    const UpwindStencil stencil = at(u);
    auto traits = allocate<DeviceView<int>>("kaon::upwind::traits", u.local_size());
    for_each_point(
        "kaon::upwind::fd_survey",
        KOKKOS_LAMBDA(LocalIndex point, const int(&index)[3]) { traits(point) = stencil.traits(point, index, range); });
    return traits;
  }

 private:
  UpwindStencil at(const Vector& u) const {
    update_ghosts(context_, u);
    update_ghosts(context_, marks_);
    UpwindStencil stencil = stencil_;
    stencil.u = u.data();
    return stencil;
  }

  template <class Body>
  void for_each_point(const char* label, const Body& body) const {
    const std::array<int, 3>& points = grid_.box().points;
    launch_on_points(context_, label, Access(), grid_.part(), {{}, {points[0] - 1, points[1] - 1, points[2] - 1}},
                     body);
  }

  Context& context_;
  Grid grid_;
  Vector marks_;
  UpwindStencil stencil_;
  Matrix jacobian_;
};

}  // namespace

std::unique_ptr<UpwindScheme> upwind_scheme(CaseRun& run, GridSystem& centred, const DiffusionFormulas& formulas) {
  return std::make_unique<UpwindDifferences>(run, centred, formulas);
}

}  // namespace kaon::detail
