#include "kaon/core/launch.hpp"
#include "kaon/pde/grid/rank_blocks.hpp"
#include "kaon/pde/mesh/capacity.hpp"
#include "kaon/pde/mesh/nodes.hpp"
#include "kaon/pde/mesh/periodic.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* box_label = "kaon::mesh::box";

int cells_in_cube(int dimension) { return dimension == 2 ? 2 : 6; }

/// A rank's squares or cubes.
struct RankBlock {
  int first[3];
  int cubes[3];
  int points[3];
  int all_cubes[3];
  double origin[3];
  double size[3];

  RankBlock(const Communicator& ranks, const Box& box) {
    std::array<int, 3> extents{};
    for (int axis = 0; axis < 3; ++axis) extents[axis] = all_cubes[axis] = std::max(1, box.points[axis] - 1);
    const std::array<int, 3> blocks = blocks_along_axes(ranks.size(), extents, 0);
    for (int axis = 0, rest = ranks.rank(); axis < 3; rest /= blocks[axis++]) {
      const IndexRange share = even_share(extents[axis], rest % blocks[axis], blocks[axis]);
      first[axis] = static_cast<int>(share.begin);
      cubes[axis] = static_cast<int>(share.size());
      points[axis] = cubes[axis] + (cubes[axis] > 0 && axis < box.dimension() ? 1 : 0);
      origin[axis] = box.origin[axis];
      size[axis] = box.size[axis];
    }
  }
};

std::vector<BorderPoint> border_of(const RankBlock& block, const Box& box) {
  std::vector<BorderPoint> border;
  const auto is_on_rank_border = [&](int axis, int index) {
    const int global = block.first[axis] + index;
    return (index == 0 || index == block.cubes[axis]) && global > 0 && global < block.all_cubes[axis];
  };
  for (int k = 0; k < block.points[2]; ++k) {
    for (int j = 0; j < block.points[1]; ++j) {
      const bool is_whole_line = is_on_rank_border(1, j) || is_on_rank_border(2, k);
      for (int i = 0; i < block.points[0]; i += is_whole_line ? 1 : block.cubes[0]) {
        if (!is_whole_line && !is_on_rank_border(0, i)) continue;
        const GlobalIndex line = GlobalIndex{block.first[2] + k} * box.points[1] + block.first[1] + j;
        border.push_back(
            {{line * box.points[0] + block.first[0] + i, 0, 0}, (k * block.points[1] + j) * block.points[0] + i});
      }
    }
  }
  return border;
}

DeviceView<double> coordinates_of(Context& context, const RankBlock& block) {
  const LocalIndex points = block.points[0] * block.points[1] * block.points[2];
  auto coordinates = allocate<DeviceView<double>>(box_label, std::size_t{3} * points);
  for_each(
      context, {box_label}, points, KOKKOS_LAMBDA(LocalIndex point) {
        for (int axis = 0, rest = point; axis < 3; rest /= block.points[axis++]) {
          const double share =
              static_cast<double>(block.first[axis] + rest % block.points[axis]) / block.all_cubes[axis];
          coordinates(std::size_t{3} * point + axis) = block.origin[axis] + block.size[axis] * share;
        }
      });
  return coordinates;
}

/// Each cell is a walk along edges from its cube's lowest corner to the highest, taking the axes in some order.
void split_cubes(Context& context, const RankBlock& block, int dimension, bool periodic,
                 const DeviceView<LocalIndex>& vertices, const DeviceView<int>& labels) {
  const int per_cube = cells_in_cube(dimension);
  const int corners = dimension + 1;
  const auto cells = static_cast<LocalIndex>(vertices.size() / corners);
  for_each(
      context, {box_label, 0, 8}, cells, KOKKOS_LAMBDA(LocalIndex cell) {
        const int strides[3] = {1, block.points[0], block.points[0] * block.points[1]};
        const int walk = cell % per_cube;
        LocalIndex vertex = 0;
        int cube[3];
        for (int axis = 0, rest = cell / per_cube; axis < 3; rest /= block.cubes[axis++]) {
          cube[axis] = block.first[axis] + rest % block.cubes[axis];
          vertex += strides[axis] * (rest % block.cubes[axis]);
        }
        vertices(cell * corners) = vertex;
        for (int step = 0; step < dimension; ++step) {
          const int axis = (walk + step * (1 + walk / dimension)) % dimension;
          vertices(cell * corners + step + 1) = vertex += strides[axis];
          if (periodic) continue;
          // Side s is the set of groups s + 1, and its facets are exterior (see Labels).
          if (step == 0 && cube[axis] + 1 == block.all_cubes[axis]) labels(cell * corners) = 2 * (2 * axis + 2) + 1;
          if (step + 1 == dimension && cube[axis] == 0) labels(cell * corners + dimension) = 2 * (2 * axis + 1) + 1;
        }
      });
}

/// For each vertex on a side, its number in a box whose opposite sides are one, and -1 for the others.
std::vector<GlobalIndex> images_in_box(Context& context, const Box& box, const Nodes& vertices) {
  const auto positions = on_host(context, vertices.coordinates);
  std::vector<GlobalIndex> images(vertices.size());
  for (std::size_t vertex = 0; vertex < images.size(); ++vertex) {
    bool is_on_side = false;
    for (int axis = box.dimension() - 1; axis >= 0; --axis) {
      const int period = box.points[axis] - 1;
      const auto index = std::llround((positions(3 * vertex + axis) - box.origin[axis]) / box.spacing(axis)) % period;
      images[vertex] = images[vertex] * period + index;
      is_on_side |= index == 0;
    }
    if (!is_on_side) images[vertex] = -1;
  }
  return images;
}

}  // namespace

Mesh box_mesh(Context& context, const Box& box, bool periodic) {
  validate(box);
  const int dimension = box.dimension();
  if (dimension == 1) fail("elements need a grid of two or three dimensions, not {}", box.name());
  if (periodic && *std::min_element(box.points.begin(), box.points.begin() + dimension) < 4) {
    fail("a periodic grid needs at least 4 points along each axis, not {}", box.name());
  }
  const int per_cube = cells_in_cube(dimension);
  const int corners = dimension + 1;
  require_room_for_cells(context, per_cube * box.point_count());
  const RankBlock block(context.communicator(), box);
  const LocalIndex cells = per_cube * block.cubes[0] * block.cubes[1] * block.cubes[2];
  const auto vertices = allocate<DeviceView<LocalIndex>>(box_label, static_cast<std::size_t>(cells) * corners);
  const DeviceView<int> labels(std::string(box_label), static_cast<std::size_t>(cells) * corners);
  split_cubes(context, block, dimension, periodic, vertices, labels);
  Mesh mesh{dimension,
            share_out_points(context, coordinates_of(context, block), vertices, corners, border_of(block, box)),
            DeviceView<int>(std::string(box_label), cells), labels, 2 * dimension + 1};
  for (int side = 0; side < 2 * dimension && !periodic; ++side) {
    mesh.boundary_names.emplace(Box::side_names[side], Labels{2 * (side + 1) + 1});
  }
  if (periodic) mesh.joined = join_vertices(context, mesh.vertices, images_in_box(context, box, mesh.vertices));
  return mesh;
}

}  // namespace kaon
