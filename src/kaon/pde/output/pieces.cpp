#include "kaon/pde/output/pieces.hpp"

#include "kaon/pde/element/mesh_function.hpp"
#include "kaon/pde/grid/grid.hpp"
#include "kaon/pde/mesh/nodes.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* sample_label = "kaon::vtk::sample";

/// VTK wants a cell's corners to turn the positive way, and then the midpoints of its edges.
std::vector<int> vtk_order(int corners, int order, bool is_mirrored) {
  constexpr int edges[6][2] = {{0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}};
  const auto corner = [&](int index) { return is_mirrored && index < 2 ? 1 - index : index; };
  std::vector<int> nodes;
  nodes.reserve(corners);
  for (int index = 0; index < corners; ++index)
    nodes.push_back(order == 1 ? corner(index) : node_between(corners, corner(index), corner(index)));
  for (int edge = 0; order == 2 && edge < corners * (corners - 1) / 2; ++edge) {
    const int first = corner(edges[edge][0]);
    const int second = corner(edges[edge][1]);
    nodes.push_back(node_between(corners, std::min(first, second), std::max(first, second)));
  }
  return nodes;
}

/// `nodes` is null if each cell has its own.
std::vector<LocalIndex> vtk_cells(Context& context, const Mesh& mesh, int order, const LocalIndex* nodes) {
  std::vector<int> orders = vtk_order(mesh.dimension + 1, order, false);
  const int per_cell = static_cast<int>(orders.size());
  std::ranges::copy(vtk_order(mesh.dimension + 1, order, true), std::back_inserter(orders));
  const auto places = upload(context, sample_label, orders);
  const auto cells = allocate<DeviceView<LocalIndex>>(sample_label, static_cast<std::size_t>(mesh.cells()) * per_cell);
  const MeshPointers pointers = mesh;
  for_each(
      context, {sample_label, 0, 16}, mesh.cells(), KOKKOS_LAMBDA(LocalIndex cell) {
        const int first = AnyCellMap(pointers, &cell).determinant > 0 ? 0 : per_cell;
        for (int at = 0; at < per_cell; ++at) {
          const LocalIndex place = cell * per_cell + places(first + at);
          cells(cell * per_cell + at) = nodes != nullptr ? nodes[place] : place;
        }
      });
  return download(context, cells);
}

void sample_cells(Context& context, const MeshFunction& function, int order, VtkPiece& piece) {
  const BasisTable table = BasisTable::at_nodes(context, function.mesh.dimension, function.order, order);
  const BasisAtPoints basis = table.view();
  const FunctionPointers u(context, function);
  const MeshPointers mesh = function.mesh;
  const LocalIndex count = function.mesh.cells() * basis.points;
  const auto points = allocate<DeviceView<double>>(sample_label, std::size_t{3} * count);
  const auto values = allocate<DeviceView<double>>(sample_label, static_cast<std::size_t>(count) * u.components);
  for_each(
      context, {sample_label, 0, 16}, count, KOKKOS_LAMBDA(LocalIndex point) {
        const LocalIndex cell = point / basis.points;
        Place place;
        AnyCellMap(mesh, &cell).locate(basis.point(point % basis.points), place);
        for (int axis = 0; axis < 3; ++axis) points(std::size_t{3} * point + axis) = place.x[axis];
        for (int c = 0; c < u.components; ++c)
          values(point * u.components + c) = u.at(basis, cell, point % basis.points, c);
      });
  piece.points = download(context, points);
  piece.fields = {{"u", u.components, download(context, values)}};
}

/// A periodic function has one node for all images of a point, and a picture needs each image.
void copy_to_images(Context& context, const Nodes& distinct, const Nodes& images, VtkPiece::PointField& field) {
  const auto from = on_host(context, distinct.of_cells);
  const auto to = on_host(context, images.of_cells);
  const std::size_t width = field.components;
  std::vector<double> values(width * images.size());
  for (std::size_t place = 0; place < from.size(); ++place)
    std::copy_n(&field.values[width * from(place)], width, &values[width * to(place)]);
  field.values = std::move(values);
}

}  // namespace

std::vector<double> detail::download_with_ghosts(Context& context, const Vector& u) {
  update_ghosts(context, u);
  std::vector<double> values = download(context, u.owned());
  std::ranges::copy(download(context, u.ghosts()), std::back_inserter(values));
  return values;
}

VtkPiece vtk_piece(Context& context, const Grid& grid, const Vector& u) {
  const int dimension = grid.box().dimension();
  GridPart part = grid.part();
  const std::vector<LocalIndex> starts = download(context, grid.line_starts());
  part.line_starts = starts.data();

  VtkPiece piece;
  piece.ghosts = grid.halo()->ghosts();
  piece.cell_type = std::array{VtkPiece::line, VtkPiece::quad, VtkPiece::hexahedron}[dimension - 1];
  piece.per_cell = 1 << dimension;
  piece.fields = {{"u", 1, download_with_ghosts(context, u)}};
  piece.points.resize(3 * piece.fields[0].values.size());
  for (std::size_t line = 0; line < starts.size(); ++line) {
    const int j = part.window_begin[1] + static_cast<int>(line) % part.window_count[1];
    const int k = part.window_begin[2] + static_cast<int>(line) / part.window_count[1];
    const bool starts_cells = starts[line] < u.local_size() && (dimension < 2 || j + 1 < part.points[1]) &&
                              (dimension < 3 || k + 1 < part.points[2]);
    for (int i = 0; i < part.points[0]; ++i) {
      std::copy_n(part.place_of({i, j, k}).x, 3, &piece.points[std::size_t{3} * (starts[line] + i)]);
      for (int corner = 0; starts_cells && i + 1 < part.points[0] && corner < piece.per_cell; ++corner) {
        piece.cells.push_back(part.line_start(j + corner / 2 % 2, k + corner / 4) + i + (corner + corner / 2) % 2);
      }
    }
  }
  return piece;
}

VtkPiece vtk_piece(Context& context, const MeshFunction& function, std::vector<VtkPiece::PointField> more) {
  const Mesh& mesh = function.mesh;
  const int order = std::min(function.order, 2);
  const int dimension = function.mesh.dimension;
  VtkPiece piece;
  piece.cell_type = dimension == 2 ? (order == 1 ? VtkPiece::triangle : VtkPiece::quadratic_triangle)
                                   : (order == 1 ? VtkPiece::tetrahedron : VtkPiece::quadratic_tetrahedron);
  piece.per_cell = lagrange_size(dimension, order);
  if (!mesh.region_numbers.empty()) {
    for (int& region : piece.regions.emplace(download(context, mesh.regions))) region = mesh.region_numbers[region];
  }
  if (!function.nodes) {
    if (!more.empty()) fail("a discontinuous function has no nodes for further fields");
    piece.cells = vtk_cells(context, mesh, order, nullptr);
    sample_cells(context, function, order, piece);
    return piece;
  }
  const Nodes nodes = mesh.joined ? geometric_nodes(context, mesh, order) : *function.nodes;
  piece.cells = vtk_cells(context, mesh, order, nodes.of_cells.data());
  piece.points = download(context, nodes.coordinates);
  piece.ghosts = nodes.halo->ghosts();
  piece.fields = std::move(more);
  piece.fields.insert(piece.fields.begin(), {"u", function.components, download_with_ghosts(context, function.values)});
  for (VtkPiece::PointField& field : piece.fields) {
    if (mesh.joined) copy_to_images(context, *function.nodes, nodes, field);
  }
  return piece;
}

}  // namespace kaon
