#include "kaon/pde/mesh/adjacency.hpp"
#include "kaon/pde/mesh/capacity.hpp"
#include "kaon/pde/mesh/gmsh/contacts.hpp"
#include "kaon/pde/mesh/gmsh/gmsh_file.hpp"
#include "kaon/pde/mesh/nodes.hpp"
#include "kaon/pde/mesh/periodic.hpp"
#include "kaon/sparse/partition/graph_partition.hpp"

#include <unordered_map>

namespace kaon {

using namespace detail;

namespace {

constexpr std::string_view how_to_merge = "merge the parts in Gmsh before meshing, by BooleanFragments or Coherence";

Mesh join_cells(Context& context, const HostMesh& host) {
  constexpr const char* label = "kaon::mesh::read";
  std::unordered_map<GlobalIndex, LocalIndex> numbers;
  std::vector<BorderPoint> border;
  std::vector<double> coordinates;
  std::vector<LocalIndex> vertices;
  std::vector<int> labels;
  std::vector<int> regions;
  for (const HostCell& cell : host.cells) {
    regions.push_back(cell.region);
    for (const HostCell::Corner& corner : std::span(cell.corners).first(host.dimension + 1)) {
      const auto [place, is_new] = numbers.try_emplace(corner.tag, numbers.size());
      vertices.push_back(place->second);
      labels.push_back(corner.facet_label);
      if (!is_new) continue;
      coordinates.insert(coordinates.end(), corner.position.begin(), corner.position.end());
      if (context.communicator().size() > 1) border.push_back({{corner.tag}, place->second});
    }
  }
  std::vector<double> bulges;
  for (const CellBulges& of_cell : host.bulges) {
    for (const auto& bulge : std::span(of_cell).first(host.dimension == 2 ? 6 : 10))
      bulges.insert(bulges.end(), bulge.begin(), bulge.end());
  }
  return {host.dimension,
          share_out_points(context, upload(context, label, coordinates), upload(context, label, vertices),
                           host.dimension + 1, border),
          upload(context, label, regions),
          upload(context, label, labels),
          host.group_sets,
          host.boundary_names,
          host.region_names,
          host.region_numbers,
          host.is_second_order,
          host.is_curved,
          upload(context, label, bulges)};
}

std::vector<GlobalIndex> images_of_vertices(Context& context, const HostMesh& host, const Nodes& vertices) {
  const auto of_cells = on_host(context, vertices.of_cells);
  std::vector<GlobalIndex> images(vertices.size(), -1);
  for (std::size_t place = 0; place < of_cells.size(); ++place) {
    const GlobalIndex tag = host.cells[place / vertices.per_cell].corners[place % vertices.per_cell].tag;
    if (host.first_images.contains(tag)) images[of_cells(place)] = host.first_image(tag);
  }
  return images;
}

std::vector<int> even_destinations(const Communicator& ranks, GlobalIndex cells) {
  const Partition even = Partition::even(ranks, ranks.sum(cells));
  const GlobalIndex first = ranks.sum_of_lower_ranks(cells);
  std::vector<int> destinations(cells);
  for (GlobalIndex cell = 0; cell < cells; ++cell) destinations[cell] = even.owner(first + cell);
  return destinations;
}

/// Adds one to the label of each exterior facet, and returns the labels of all faces.
std::vector<int> label_exterior(HostMesh& host, const std::vector<LocalIndex>& across) {
  const int corners = host.dimension + 1;
  std::vector<int> labels(across.size());
  for (std::size_t face = 0; face < across.size(); ++face) {
    int& label = host.cells[face / corners].corners[face % corners].facet_label;
    label += across[face] == Adjacency::exterior ? 1 : 0;
    labels[face] = label;
  }
  return labels;
}

/// The graph whose vertices are the cells, and whose edges are the faces between them.
LocalGraph dual_graph(const Adjacency& adjacency, const std::vector<LocalIndex>& across, int corners) {
  LocalGraph graph;
  for (std::size_t face = 0; face < across.size(); ++face) {
    if (const LocalIndex other = across[face]; other != Adjacency::exterior) {
      graph.neighbours.push_back(other >= 0 ? adjacency.cells.owned().begin + other / corners
                                            : adjacency.remote_faces[-2 - other] / corners);
    }
    if ((face + 1) % corners == 0) graph.offsets.push_back(static_cast<LocalIndex>(graph.neighbours.size()));
  }
  graph.weights.assign(across.size() / corners, 1);
  return graph;
}

}  // namespace

GmshFile::GmshFile(Context& context, std::string file_path) : path(std::move(file_path)) {
  const Communicator& ranks = context.communicator();
  HostMesh host = read_host_mesh(ranks, path);
  require_room_for_cells(context, ranks.sum(static_cast<double>(host.cells.size())));
  move_cells(ranks, host, even_destinations(ranks, std::ssize(host.cells)));
  is_periodic = host.is_periodic;
  mesh = join_cells(context, host);
  const Adjacency adjacency(context, mesh);
  ranks.agree([&] {
    if (adjacency.overlapping_cell < 0) return;
    fail("{}: element {} or a neighbour is inverted or repeated: they overlap", path,
         host.cells[adjacency.overlapping_cell].tag);
  });

  const std::vector<LocalIndex> across = download(context, adjacency.across);
  const std::vector<int> labels = label_exterior(host, across);
  const bool is_worth_partitioning =
      ranks.size() > 1 && adjacency.cells.global_size() >= 16 * GlobalIndex{ranks.size()};
  if (const auto destinations = is_worth_partitioning
                                    ? partition_graph(ranks, dual_graph(adjacency, across, mesh.dimension + 1))
                                    : std::nullopt) {
    move_cells(ranks, host, *destinations);
    mesh = join_cells(context, host);
  } else {
    copy_to_device(context, mesh.facet_labels, view_of(labels));
  }

  const Contacts contacts = find_contacts(ranks, host);
  if (!contacts.overlap.empty()) fail("{}: {}; {}", path, contacts.overlap, how_to_merge);
  crack = contacts.touch;
  if (is_periodic) images = images_of_vertices(context, host, mesh.vertices);
}

void GmshFile::apply(Context& context, const GmshOptions& options) {
  if (!crack.empty() && !options.allows_cracks) {
    fail("{}: {} but share no face, so nothing would pass between them; {}, or set cracks = true if a crack is meant",
         path, crack, how_to_merge);
  }
  if (!is_periodic || options.ignores_periodicity) return;
  constexpr std::string_view remedy = "periodic = false makes those sides ordinary boundaries";
  mesh.joined = join_vertices(context, mesh.vertices, images);
  if (!joins_by_translation(context, mesh, images)) {
    fail(
        "{}: the sides that its $Periodic section joins must be copies by a translation, with at least three cells "
        "between them; {}",
        path, remedy);
  }
  if (!joins_only_exterior(context, mesh, images))
    fail("{}: its $Periodic section pairs places inside the mesh, and only exterior sides can be joined; {}", path,
         remedy);
  relabel_joined_facets(context, mesh);
  if (mesh.joined_facets.empty()) fail("{}: its $Periodic section pairs no exterior faces of cells; {}", path, remedy);
}

Mesh read_gmsh(Context& context, const std::string& path, const GmshOptions& options) {
  GmshFile file(context, path);
  file.apply(context, options);
  return file.mesh;
}

}  // namespace kaon
