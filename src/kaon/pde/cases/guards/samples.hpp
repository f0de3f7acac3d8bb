#pragma once

// Looking at coefficients all over the domain, to check them. A set of samples has `count` items on each rank, and its
// visit(item, look) calls look(sample) for each of an item's places.

#include "kaon/pde/cases/case_run.hpp"
#include "kaon/pde/element/mesh_function.hpp"
#include "kaon/pde/grid/grid_system.hpp"

namespace kaon::detail {

struct Sample : ValueAt<double, double, 1> {
  /// From a node to its neighbours, one for each axis.
  double steps[3][3];
};

/// The centre of each cell and a place just inside each corner, where a coefficient need not hold on the boundary
/// itself. There is no solution yet.
struct DomainSamples {
  static constexpr double inset = 1e-3;

  /// A constant coefficient needs only one sample.
  DomainSamples(const CaseRun& run, bool one_is_enough);
  /// The same on some faces of the mesh, which must outlive this, or on one side of the grid.
  DomainSamples(const CaseRun& run, const DeviceView<LocalIndex>& face_list);
  static DomainSamples on_side(const CaseRun& run, int side);

  template <class Look>
  KAON_INLINE void visit(LocalIndex item, const Look& look) const {
    Sample at{};
    if (mesh.corners > 0) {
      const LocalIndex cell = faces == nullptr ? item : faces[item] / mesh.corners;
      const int left_out = faces == nullptr ? mesh.corners : faces[item] % mesh.corners;
      AnyCellMap map(mesh, &cell);
      for (int corner = -1; corner < mesh.corners; ++corner) {
        if (corner == left_out) continue;
        const double lean = corner < 0 ? 0 : 1 - inset;
        const double even = (1 - lean) / (faces == nullptr ? mesh.corners : mesh.corners - 1);
        double reference[3] = {};
        for (int k = 0; k + 1 < mesh.corners; ++k)
          reference[k] = k + 1 == left_out ? 0 : even + (k + 1 == corner ? lean : 0);
        map.follow_curves(mesh, &cell, reference);
        map.locate(reference, at);
        look(at);
      }
      return;
    }
    for (int pass = 0; pass < 2; ++pass) {
      GlobalIndex rest = first + item;
      for (int axis = 0; axis < 3; rest /= points[axis++]) {
        const auto index = static_cast<int>(rest % points[axis]);
        at.x[axis] =
            origin[axis] + (index + (index + 1 < points[axis] ? 1 : -1) * (pass == 0 ? 0.5 : inset)) * spacing[axis];
      }
      look(at);
    }
  }

  LocalIndex count = 0;
  MeshPointers mesh;
  const LocalIndex* faces = nullptr;
  int points[3] = {};
  double origin[3] = {};
  double spacing[3] = {};
  GlobalIndex first = 0;

 private:
  void share_out_points(const Communicator& ranks);
};

/// A solution at a grid's points, and if wanted halfway between them. Construction is collective.
struct GridSamples {
  GridSamples(Context& context, GridSystem& system, bool with_midpoints)
      : count(system.solution().local_size()),
        grid(system.grid().part()),
        u(system.solution().data()),
        has_midpoints(with_midpoints) {
    update_ghosts(context, system.solution());
  }

  template <class Look>
  KAON_INLINE void visit(LocalIndex point, const Look& look) const {
    int index[3];
    grid.indices_of(point, index);
    Sample at{{grid.place_of(index), {u[point]}}, {}};
    for (int axis = 0; axis < 3; ++axis) at.steps[axis][axis] = grid.spacing(axis);
    look(at);
    for (int axis = 0; axis < 3 && has_midpoints; ++axis) {
      if (index[axis] + 1 == grid.points[axis]) continue;
      int next[3] = {index[0], index[1], index[2]};
      ++next[axis];
      Sample between = at;
      between.x[axis] += 0.5 * at.steps[axis][axis];
      between.u[0] = 0.5 * (u[point] + u[grid.line_start(next[1], next[2]) + next[0]]);
      look(between);
    }
  }

  LocalIndex count;
  GridPart grid;
  const double* u;
  bool has_midpoints;
};

/// A solution at the points of a table, which must outlive this, in each cell. Construction is collective.
struct CellSamples {
  CellSamples(Context& context, const MeshFunction& function, const BasisTable& points)
      : count(function.mesh.cells()),
        mesh(function.mesh),
        basis(points.view()),
        u(context, function),
        order(function.order) {}

  template <class Look>
  KAON_INLINE void visit(LocalIndex cell, const Look& look) const {
    AnyCellMap map(mesh, &cell);
    Sample at{};
    for (int entry = 0; entry < 3 * (mesh.corners - 1); ++entry)
      at.steps[entry / 3][entry % 3] = map.edges[entry / 3][entry % 3] / order;
    for (int point = 0; point < basis.points; ++point) {
      map.follow_curves(mesh, &cell, basis.point(point));
      map.locate(basis.point(point), at);
      at.u[0] = u.at(basis, cell, point, 0);
      look(at);
    }
  }

  LocalIndex count;
  MeshPointers mesh;
  BasisAtPoints basis;
  FunctionPointers u;
  int order;
};

struct LeastSample {
  double value = HUGE_VAL;
  Sample at{};
};

/// Finds the item with the least measure. If `found` is set, it must run on one item, and leaves its sample there.
template <class Samples, class Measure>
struct LeastItem {
  using Reducer = Kokkos::MinLoc<double, LocalIndex>;

  Samples samples;
  Measure measure;
  LocalIndex first;
  LeastSample* found;

  KAON_INLINE void operator()(LocalIndex offset, Reducer::value_type& least) const {
    samples.visit(first + offset, [&](const Sample& at) {
      const double value = measure(at);
      if (!(value < least.val)) return;
      least.val = value;
      least.loc = first + offset;
      if (found != nullptr) *found = {value, at};
    });
  }
};

/// Runs LeastItem on `count` items from `first`, and returns the item, or a larger number if there is none.
using LeastSearch = std::function<LocalIndex(const Kernel&, LocalIndex first, LocalIndex count, LeastSample* found)>;

LeastSample search_all_ranks(Context& context, LocalIndex items, const LeastSearch& search);

/// The least of measure(sample) on all ranks, and where it is. What is not a number is passed over. Collective.
template <class Samples, class Measure>
LeastSample find_least(Context& context, const Samples& samples, const Measure& measure) {
  using Body = LeastItem<Samples, Measure>;
  return search_all_ranks(
      context, samples.count, [&](const Kernel& kernel, LocalIndex first, LocalIndex count, LeastSample* found) {
        return reduce_each<typename Body::Reducer>(context, kernel, count, Body{samples, measure, first, found}).loc;
      });
}

}  // namespace kaon::detail
