#include "kaon/pde/mesh/gmsh/cell_shapes.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/pde/element/lagrange.hpp"
#include "kaon/pde/mesh/place_name.hpp"

namespace kaon::detail {
namespace {

double determinant_of(const double (&rows)[3][3]) {
  double sum = 0;
  for (int i = 0; i < 3; ++i)
    sum += rows[0][i] * (rows[1][(i + 1) % 3] * rows[2][(i + 2) % 3] - rows[1][(i + 2) % 3] * rows[2][(i + 1) % 3]);
  return sum;
}

/// The signed measure over that of a right-angled cell with the longest edge, for corners in the file's order.
double signed_shape(const HostCell& cell, int dimension) {
  double edges[3][3] = {{}, {}, {0, 0, 1}};
  double longest = 0;
  for (int edge = 0; edge < dimension; ++edge) {
    for (int axis = 0; axis < dimension; ++axis) {
      edges[edge][axis] = cell.corners[edge + 1].position[axis] - cell.corners[0].position[axis];
      longest = std::max(longest, std::abs(edges[edge][axis]));
    }
  }
  for (int entry = 0; entry < 3 * dimension; ++entry) edges[entry / 3][entry % 3] /= longest;
  return determinant_of(edges);
}

/// Which of an element's nodes lies between two of its corners, by the section "Node ordering" of Gmsh's manual.
int gmsh_node_between(int dimension, int first, int second) {
  constexpr int edges[4][4] = {{-1, 0, 2, 3}, {0, -1, 1, 5}, {2, 1, -1, 4}, {3, 5, 4, -1}};
  return dimension + 1 + edges[first][second];
}

CellBulges bulges_of(const HostCell& cell, const GmshItem& element,
                     const std::function<std::array<double, 3>(GlobalIndex)>& position_of) {
  const int dimension = element.dimension;
  const auto in_element = [&](int corner) {
    return static_cast<int>(std::ranges::find(element.nodes, cell.corners[corner].tag) - element.nodes.begin());
  };
  CellBulges bulges{};
  for (int first = 0, node = 0; first <= dimension; ++first) {
    for (int second = first; second <= dimension; ++second, ++node) {
      if (second == first) continue;
      const auto& from = cell.corners[first].position;
      const auto& to = cell.corners[second].position;
      const auto middle =
          position_of(element.nodes[gmsh_node_between(dimension, in_element(first), in_element(second))]);
      std::array<double, 3>& bulge = bulges[node];
      for (int axis = 0; axis < dimension; ++axis) bulge[axis] = middle[axis] - (from[axis] + to[axis]) / 2;
      // Gmsh finds the middle of a straight edge by iteration, and so not to the last digit.
      const double length = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
      if (std::hypot(bulge[0], bulge[1], bulge[2]) < 1e-8 * length) bulge = {};
    }
  }
  return bulges;
}

/// Of the map from the reference cell, at a point with these shapes of order 2.
double jacobian_determinant(const HostCell& cell, const CellBulges& bulges, int dimension, const double* shapes) {
  double rows[3][3] = {{}, {}, {0, 0, 1}};
  for (int k = 0; k < dimension; ++k) {
    for (int axis = 0; axis < dimension; ++axis) {
      rows[k][axis] = cell.corners[k + 1].position[axis] - cell.corners[0].position[axis];
      for (int node = 0; node < lagrange_size(dimension, 2); ++node)
        rows[k][axis] += bulges[node][axis] * shapes[node * (dimension + 1) + 1 + k];
    }
  }
  return determinant_of(rows);
}

/// The determinant may reach zero, as it does at the tip of a crack with nodes at the quarter points.
void require_unfolded(const std::string& path, const HostMesh& mesh) {
  const int dimension = mesh.dimension;
  const std::vector<double> shapes = LagrangeBasis(dimension, 2).shapes(LagrangeBasis(dimension, 4).nodes());
  const int per_point = lagrange_size(dimension, 2) * (dimension + 1);
  for (std::size_t index = 0; index < mesh.cells.size(); ++index) {
    if (mesh.bulges[index] == CellBulges{}) continue;
    const HostCell& cell = mesh.cells[index];
    const double straight = jacobian_determinant(cell, {}, dimension, shapes.data());
    for (std::size_t at = 0; at < shapes.size(); at += per_point) {
      if (jacobian_determinant(cell, mesh.bulges[index], dimension, &shapes[at]) / straight > -1e-6) continue;
      fail(
          "{}: element {} near {} is so curved that it is inverted in part; mesh finer there, or set "
          "Mesh.HighOrderOptimize = 2 in Gmsh",
          path, cell.tag, place_name(cell.corners[0].position.data(), dimension));
    }
  }
}

}  // namespace

// A few cells that turn against the rest of their entity are inverted. Where many do, the file keeps no orientation,
// and only the search for overlaps judges it.
void check_shapes(const Communicator& ranks, const std::string& path, const HostMesh& mesh,
                  const std::vector<GmshItem>& elements, int entities) {
  std::vector<double> shapes(elements.size());
  std::vector<GlobalIndex> turns(2 * static_cast<std::size_t>(entities));
  double plane = mesh.cells.empty() ? -HUGE_VAL : mesh.cells[0].corners[0].position[2];
  plane = ranks.max(plane);
  for (std::size_t index = 0; index < elements.size(); ++index) {
    shapes[index] = signed_shape(mesh.cells[index], mesh.dimension);
    ++turns[2 * elements[index].entity + (shapes[index] < 0 ? 1 : 0)];
  }
  ranks.reduce_in_place(std::span(turns), MPI_SUM);
  ranks.agree([&] {
    for (std::size_t index = 0; index < elements.size(); ++index) {
      const auto& corners = mesh.cells[index].corners;
      const GlobalIndex tag = elements[index].tag;
      for (int corner = 0; corner < 3 && mesh.dimension == 2; ++corner) {
        const auto& [x, y, z] = corners[corner].position;
        const auto& next = corners[(corner + 1) % 3].position;
        if (std::abs(z - plane) <= 1e-6 * std::hypot(x - next[0], y - next[1])) continue;
        fail("{}: element {} leaves the plane z = {}, and there are no tetrahedra; surface meshes are not supported",
             path, tag, plane);
      }
      if (!(std::abs(shapes[index]) > 1e-14))
        fail("{}: element {} is degenerate: it has no {}", path, tag, mesh.dimension == 2 ? "area" : "volume");
      const std::size_t entity = elements[index].entity;
      const GlobalIndex positive = turns[2 * entity];
      const GlobalIndex negative = turns[2 * entity + 1];
      const bool is_clockwise = negative > positive && (mesh.dimension == 2 || negative > 2);
      const GlobalIndex against = is_clockwise ? positive : negative;
      if ((shapes[index] < 0) != is_clockwise && (against <= 2 || 10 * against < positive + negative)) {
        fail("{}: element {} is inverted: its nodes turn the other way from those of its neighbours", path, tag);
      }
    }
  });
}

void bend_cells(const Communicator& ranks, const std::string& path, const std::vector<GmshItem>& elements,
                const std::function<std::array<double, 3>(GlobalIndex)>& position_of, HostMesh& mesh) {
  const auto has_order = [&](int order) {
    return ranks.any(std::ranges::count(elements, order, &GmshItem::order) > 0);
  };
  mesh.is_second_order = has_order(2);
  if (!mesh.is_second_order) return;
  if (has_order(1)) fail("{} has cells of first and of second order, which do not fit together", path);
  mesh.bulges.reserve(elements.size());
  for (std::size_t index = 0; index < elements.size(); ++index)
    mesh.bulges.push_back(bulges_of(mesh.cells[index], elements[index], position_of));
  mesh.is_curved = ranks.any(std::ranges::count(mesh.bulges, CellBulges{}) < std::ssize(mesh.bulges));
  ranks.agree([&] { require_unfolded(path, mesh); });
  if (!mesh.is_curved) mesh.bulges = {};
}

}  // namespace kaon::detail
