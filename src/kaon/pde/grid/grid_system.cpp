#include "kaon/pde/grid/grid_system.hpp"

#include "kaon/pde/grid/transfer.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon {

using namespace detail;

namespace {

/// Lists a row's columns, and returns their number. `columns` may be null.
KAON_INLINE int list_couplings(const GridPart& grid, const FreePoints& free, LocalIndex point, LocalIndex* columns) {
  int count = 0;
  int index[3];
  grid.indices_of(point, index);
  const bool is_free = free.has(index);
  for (int slot = -3; slot <= 3; ++slot) {
    int other[3] = {index[0], index[1], index[2]};
    if (slot != 0) other[slot < 0 ? -slot - 1 : slot - 1] += slot < 0 ? -1 : 1;
    if (slot != 0 && !(is_free && free.has(other))) continue;
    if (columns != nullptr) columns[count] = grid.line_start(other[1], other[2]) + other[0];
    ++count;
  }
  return count;
}

Matrix make_pattern(Context& context, const Grid& grid, const FreePoints& free) {
  const Kernel kernel{"kaon::fd::pattern", 0, 4};
  const GridPart part = grid.part();
  const LocalIndex points = grid.partition().local_size();
  const LocalRows rows = allocate_rows(
      context, kernel, points, KOKKOS_LAMBDA(LocalIndex point) { return list_couplings(part, free, point, nullptr); });
  for_each(
      context, kernel, points, KOKKOS_LAMBDA(LocalIndex point) {
        list_couplings(part, free, point, rows.columns.data() + rows.offsets(point));
      });
  return {context, grid.partition(), grid.partition(), rows, numbering_of(*grid.halo())};
}

FreePoints whole(const Box& box) { return {{0, 0, 0}, {box.points[0] - 1, box.points[1] - 1, box.points[2] - 1}}; }

/// A point smoother leaves errors that are smooth only along the strongest couplings, so only the finest spacings
/// double.
std::array<int, 3> coarser_points(const Box& box) {
  constexpr int fewest_to_coarsen = 6;
  double finest = HUGE_VAL;
  for (int axis = 0; axis < box.dimension(); ++axis) {
    if (box.points[axis] >= fewest_to_coarsen) finest = std::min(finest, box.spacing(axis));
  }
  std::array<int, 3> points = box.points;
  for (int axis = 0; axis < box.dimension(); ++axis) {
    if (points[axis] >= fewest_to_coarsen && box.spacing(axis) < 1.45 * finest) points[axis] = points[axis] / 2 + 1;
  }
  return points;
}

}  // namespace

/// The next coarser grid, and the transfers to and from it.
struct GridSystem::Coarser {
  Grid grid;
  /// This grid, with as many ghosts as the restriction reads.
  Grid wide;
  GridTransfer restriction;
  GridTransfer sampling;
  GridTransfer interpolation;
};

GridSystem::GridSystem(Context& context, Grid grid, int dimension)
    : context_(context),
      grid_(std::move(grid)),
      free_(all_points()),
      load_(make_vector(context, "kaon::fd::load", grid_.partition())) {
  if (dimension != std::max(2, grid_.box().dimension())) {
    fail("physics in {} dimensions does not fit a grid of {} points", dimension, grid_.box().name());
  }
}

const Vector& GridSystem::solution() { return solution_ ? *solution_ : solution_.emplace(make_state()); }

FreePoints GridSystem::all_points() const { return whole(grid_.box()); }

void GridSystem::require_side(int side) const {
  if (side < 0 || side >= 2 * grid_.box().dimension())
    fail("a grid of {} points has no side {}", grid_.box().name(), side);
}

FreePoints GridSystem::points_of_side(int side) const {
  require_side(side);
  FreePoints points = all_points();
  points.first[side / 2] = points.last[side / 2] *= side % 2;
  return points;
}

void GridSystem::fix_side(int side) {
  const int index = points_of_side(side).first[side / 2];
  side % 2 == 0 ? free_.first[side / 2] = 1 : free_.last[side / 2] = index - 1;
  jacobian_.reset();
}

Vector GridSystem::make_state() const {
  Vector u(context_, "kaon::fd::state", grid_.halo());
  fill(context_, u, 0);
  return u;
}

const Matrix& GridSystem::jacobian_pattern() {
  return jacobian_ ? *jacobian_ : jacobian_.emplace(make_pattern(context_, grid_, free_));
}

std::unique_ptr<NonlinearLevel> GridSystem::coarsen() {
  const std::array<int, 3>& points = grid_.box().points;
  const std::array<int, 3> fewer = coarser_points(grid_.box());
  if (fewer == points) return nullptr;
  if (!coarser_) {
    const Grid coarse = grid_.coarsened(context_, fewer);
    const Grid wide = points[1] % 2 == 0 || points[2] % 2 == 0 ? grid_.widened(context_) : grid_;
    coarser_ = std::make_shared<const Coarser>(Coarser{coarse, wide, GridTransfer::restriction(context_, wide, coarse),
                                                       GridTransfer::interpolation(context_, grid_, coarse),
                                                       GridTransfer::interpolation(context_, coarse, grid_)});
  }
  std::unique_ptr<GridSystem> system = on_grid(coarser_->grid);
  for (int axis = 0; axis < 3; ++axis) {
    system->free_.first[axis] = free_.first[axis];
    system->free_.last[axis] = free_.last[axis] - points[axis] + fewer[axis];
  }
  return system;
}

const GridSystem::Coarser& GridSystem::coarser() const {
  if (!coarser_) fail("there is no coarser grid to transfer to; coarsen() makes it");
  return *coarser_;
}

Vector GridSystem::make_residual() const {
  return {context_, "kaon::fd::residual", (coarser_ ? coarser_->wide : grid_).halo()};
}

void GridSystem::restrict_residual(const Vector& r, const Vector& coarse) const {
  coarser().restriction.apply(context_, r, 1, 0, coarse, whole(coarser().grid.box()));
}

void GridSystem::sample(const Vector& u, const Vector& coarse) const {
  coarser().sampling.apply(context_, u, 1, 0, coarse, whole(coarser().grid.box()));
}

void GridSystem::interpolate(const Vector& coarse, double factor, double keep, const Vector& u) const {
  coarser().interpolation.apply(context_, coarse, factor, keep, u, free_);
}

}  // namespace kaon
