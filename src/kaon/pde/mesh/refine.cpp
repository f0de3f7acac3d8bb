#include <cmath>

#include "kaon/core/launch.hpp"
#include "kaon/pde/mesh/capacity.hpp"
#include "kaon/pde/mesh/nodes.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* refine_label = "kaon::mesh::refine";

/// The order of a cell's vertices.
KAON_INLINE bool comes_before(const double* a, const double* b) {
  return a[0] != b[0] ? a[0] < b[0] : a[1] != b[1] ? a[1] < b[1] : a[2] < b[2];
}

/// A node of order 2 is written as the set of the corners that it lies between, a bit for each.
struct Splitter {
  const double* coordinates;
  const LocalIndex* nodes;
  /// The same two for the nodes by which vertices are ordered. They differ in a periodic mesh.
  const double* sorting_coordinates;
  const LocalIndex* distinct_nodes;
  int corners;

  /// In the cells' lists of nodes.
  KAON_INLINE LocalIndex place_of(LocalIndex cell, int ends) const {
    int first = 0;
    int second = corners - 1;
    while ((ends >> first & 1) == 0) ++first;
    while ((ends >> second & 1) == 0) --second;
    return cell * (corners * (corners + 1) / 2) + node_between(corners, first, second);
  }
  KAON_INLINE const double* position(LocalIndex cell, int ends) const {
    return coordinates + std::ptrdiff_t{3} * nodes[place_of(cell, ends)];
  }
  KAON_INLINE const double* sorting_key(LocalIndex cell, int ends) const {
    return sorting_coordinates + std::ptrdiff_t{3} * distinct_nodes[place_of(cell, ends)];
  }

  /// One end of the shortest diagonal of a tetrahedron's inner octahedron. Cutting along it keeps the cells' quality.
  KAON_INLINE int diagonal(LocalIndex cell) const {
    int best = 0;
    double shortest = HUGE_VAL;
    for (int turn = 0; turn < 3; ++turn) {
      // The first choice makes the children of a cube's tetrahedra similar to their parent.
      const int ends = 1 | (turn == 0 ? 4 : turn == 1 ? 2 : 8);
      double square = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double step = position(cell, ends)[axis] - position(cell, 15 - ends)[axis];
        square += step * step;
      }
      if (square >= 0.999 * shortest) continue;
      best = ends;
      shortest = square;
    }
    return best;
  }

  KAON_INLINE void child(LocalIndex cell, int number, int (&ends)[4]) const {
    for (int corner = 0; corner < corners; ++corner) {
      ends[corner] = number < corners ? 1 << number | 1 << corner : 7 - (1 << corner);
    }
    if (number >= 4) {
      ends[0] = diagonal(cell);
      ends[1] = 15 - ends[0];
      // The other four midpoints each join one end of the first edge to one of the second, and form a ring.
      const int low = ends[1] & -ends[1];
      for (int step = 0; step < 2; ++step) {
        const int place = (number + step) % 4;
        ends[2 + step] = (place < 2 ? 1 : ends[0] - 1) | (place == 0 || place == 3 ? low : ends[1] - low);
      }
    }
    for (int next = 1; next < corners; ++next) {
      const int moved = ends[next];
      int place = next;
      for (; place > 0 && comes_before(sorting_key(cell, moved), sorting_key(cell, ends[place - 1])); --place) {
        ends[place] = ends[place - 1];
      }
      ends[place] = moved;
    }
  }
};

/// A node's barycentric coordinate for one corner.
KAON_INLINE double share_of_corner(int ends, int corner) {
  return (ends >> corner & 1) == 0 ? 0 : ends == 1 << corner ? 1 : 0.5;
}

/// The children keep the parent's quadratic map. An edge that changes the barycentric coordinates by d then has the
/// bulge -d_a d_b times that of the parent's edge (a, b), summed over those edges.
DeviceView<double> bulges_of_children(Context& context, const Mesh& mesh, const Splitter& splitter) {
  const int corners = mesh.dimension + 1;
  const int children = 1 << mesh.dimension;
  const DeviceView<double> bulges(std::string(refine_label), mesh.bulges.size() * children);
  const MeshPointers parents = mesh;
  for_each(
      context, {refine_label, 0, 32}, mesh.cells() * children, KOKKOS_LAMBDA(LocalIndex cell) {
        int ends[4] = {};
        splitter.child(cell / children, cell % children, ends);
        for (int edge = 0; edge < corners * corners; ++edge) {
          const int from = edge / corners;
          const int to = edge % corners;
          if (from >= to) continue;
          double* bulge = bulges.data() + std::ptrdiff_t{3} * splitter.place_of(cell, 1 << from | 1 << to);
          for (int b = 1; b < corners; ++b) {
            for (int a = 0; a < b; ++a) {
              const double product = (share_of_corner(ends[to], a) - share_of_corner(ends[from], a)) *
                                     (share_of_corner(ends[to], b) - share_of_corner(ends[from], b));
              for (int axis = 0; axis < 3; ++axis) bulge[axis] -= product * parents.bulge(cell / children, a, b)[axis];
            }
          }
        }
      });
  return bulges;
}

Mesh refine_once(Context& context, const Mesh& mesh) {
  constexpr const char* label = refine_label;
  const int corners = mesh.dimension + 1;
  const int children = 1 << mesh.dimension;
  const Nodes nodes = geometric_nodes(context, mesh, 2);
  const Nodes distinct = mesh.joined ? with_midpoints(context, *mesh.joined) : nodes;
  const LocalIndex cells = mesh.cells() * children;
  const auto vertices = allocate<DeviceView<LocalIndex>>(label, static_cast<std::size_t>(cells) * corners);
  const auto joined = allocate<DeviceView<LocalIndex>>(label, mesh.joined ? vertices.size() : 0);
  const auto labels = allocate<DeviceView<int>>(label, static_cast<std::size_t>(cells) * corners);
  const auto regions = allocate<DeviceView<int>>(label, cells);
  const int* old_labels = mesh.facet_labels.data();
  const int* old_regions = mesh.regions.data();
  const Splitter splitter{nodes.coordinates.data(), nodes.of_cells.data(), distinct.coordinates.data(),
                          distinct.of_cells.data(), corners};
  for_each(
      context, {label, 0, 16}, cells, KOKKOS_LAMBDA(LocalIndex cell) {
        const LocalIndex parent = cell / children;
        int ends[4] = {};
        splitter.child(parent, cell % children, ends);
        regions(cell) = old_regions[parent];
        for (int face = 0; face < corners; ++face) {
          const LocalIndex place = splitter.place_of(parent, ends[face]);
          vertices(cell * corners + face) = splitter.nodes[place];
          if (joined.size() > 0) joined(cell * corners + face) = splitter.distinct_nodes[place];
          int touched = 0;
          for (int corner = 0; corner < corners; ++corner) touched |= corner == face ? 0 : ends[corner];
          int inherited = 0;
          for (int corner = 0; corner < corners; ++corner) {
            if ((touched >> corner & 1) == 0) inherited = old_labels[parent * corners + corner];
          }
          labels(cell * corners + face) = inherited;
        }
      });
  Mesh fine = mesh;
  fine.vertices = {nodes.halo, nodes.coordinates, vertices, corners};
  fine.regions = regions;
  fine.facet_labels = labels;
  if (mesh.joined) fine.joined = {distinct.halo, distinct.coordinates, joined, corners};
  if (mesh.is_curved) fine.bulges = bulges_of_children(context, mesh, splitter);
  return fine;
}

}  // namespace

Mesh refine(Context& context, const Mesh& mesh, int times) {
  const Communicator& ranks = context.communicator();
  require_room_for_cells(
      context, std::ldexp(static_cast<double>(ranks.max(mesh.cells())) * ranks.size(), mesh.dimension * times));
  Mesh result = mesh;
  for (int time = 0; time < times; ++time) result = refine_once(context, result);
  return result;
}

}  // namespace kaon
