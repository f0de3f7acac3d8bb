#include "kaon/pde/mesh/periodic.hpp"

#include <bit>
#include <unordered_map>

#include "kaon/core/launch/buckets.hpp"
#include "kaon/core/math/hash.hpp"
#include "kaon/pde/mesh/adjacency.hpp"
#include "kaon/pde/mesh/nodes.hpp"

namespace kaon::detail {
namespace {

constexpr const char* periodic_label = "kaon::mesh::periodic";

/// Images must take the same place in the order of a cell's vertices, which their coordinates do not ensure. A
/// pseudorandom number does, is the same on any rank, and leaves no ties between the midpoints of edges either.
double sorting_number(GlobalIndex image, const double* position) {
  std::uint64_t bits = mix_bits(image);
  for (int axis = 0; axis < 3 && image < 0; ++axis)
    bits = mix_bits(bits + std::bit_cast<std::uint64_t>(position[axis] + 0.0));
  return noise(static_cast<GlobalIndex>(bits >> 1));
}

struct JoinedEdge {
  MeetingKey key;
  /// From the end with the lower number to the other.
  std::array<double, 3> step;
};

/// A vertex or a face, as one face of one cell sees it.
struct Sighting {
  MeetingKey key;
  bool is_exterior;
};

bool are_copies(std::span<const JoinedEdge> edges) {
  const std::array<double, 3>& first = edges[0].step;
  const auto is_alike = [&](const JoinedEdge& edge) {
    return std::hypot(edge.step[0] - first[0], edge.step[1] - first[1], edge.step[2] - first[2]) <=
           1e-4 * std::hypot(first[0], first[1], first[2]);
  };
  return edges[0].key[0] != edges[0].key[1] && std::ranges::all_of(edges, is_alike);
}

}  // namespace

Nodes join_vertices(Context& context, const Nodes& vertices, const std::vector<GlobalIndex>& images) {
  const auto positions = on_host(context, vertices.coordinates);
  std::vector<bool> is_sent(vertices.size());
  for (const LocalIndex vertex : download(context, vertices.halo->entries_to_send())) is_sent[vertex] = true;
  std::unordered_map<GlobalIndex, LocalIndex> points_of_images;
  std::vector<LocalIndex> points(vertices.size());
  std::vector<double> coordinates;
  std::vector<BorderPoint> border;
  for (LocalIndex vertex = 0; vertex < vertices.size(); ++vertex) {
    const auto next = static_cast<LocalIndex>(coordinates.size() / 3);
    const GlobalIndex image = images[vertex];
    points[vertex] = image < 0 ? next : points_of_images.try_emplace(image, next).first->second;
    if (points[vertex] != next) continue;
    coordinates.insert(coordinates.end(), {sorting_number(image, &positions(std::size_t{3} * vertex)), 0, 0});
    if (image >= 0) {
      border.push_back({{image, 0}, next});
    } else if (vertex >= vertices.owned() || is_sent[vertex]) {
      border.push_back({{global_number(*vertices.halo, vertex), 1}, next});
    }
  }
  return share_out_points(
      context, upload(context, periodic_label, coordinates),
      gather_items(context, periodic_label, upload(context, periodic_label, points), vertices.of_cells),
      vertices.per_cell, border);
}

bool joins_only_exterior(Context& context, const Mesh& mesh, const std::vector<GlobalIndex>& images) {
  const int corners = mesh.dimension + 1;
  const auto vertices = on_host(context, mesh.vertices.of_cells);
  const auto labels = on_host(context, mesh.facet_labels);
  std::vector<Sighting> points;
  std::vector<Sighting> faces;
  for (LocalIndex face = 0; face < mesh.cells() * corners; ++face) {
    const bool is_exterior = labels(face) % 2 == 1;
    MeetingKey key{};
    int with_images = 0;
    for (LocalIndex place = face - face % corners; place < face - face % corners + corners; ++place) {
      if (place == face || images[vertices(place)] < 0) continue;
      points.push_back({{global_number(*mesh.vertices.halo, vertices(place))}, is_exterior});
      key[with_images++] = images[vertices(place)];
    }
    std::ranges::sort(key);
    if (with_images == mesh.dimension) faces.push_back({key, is_exterior});
  }
  bool is_inside = false;
  meet_by_key<char>(context.communicator(), points, [&](std::span<const Sighting> group, std::span<char>) {
    is_inside |= std::ranges::none_of(group, &Sighting::is_exterior);
  });
  // Two cells see an interior face, so with an image it would be seen more often.
  meet_by_key<char>(context.communicator(), faces,
                    [&](std::span<const Sighting> group, std::span<char>) { is_inside |= group.size() > 2; });
  return !context.communicator().any(is_inside);
}

bool joins_by_translation(Context& context, const Mesh& mesh, const std::vector<GlobalIndex>& images) {
  const int corners = mesh.dimension + 1;
  const auto positions = on_host(context, mesh.vertices.coordinates);
  const auto vertices = on_host(context, mesh.vertices.of_cells);
  const auto joined = on_host(context, mesh.joined->of_cells);
  std::vector<JoinedEdge> edges;
  for (LocalIndex from = 0; from < mesh.cells() * corners; ++from) {
    for (int corner = 0; corner < corners && images[vertices(from)] >= 0; ++corner) {
      const LocalIndex to = from - from % corners + corner;
      if (to == from) continue;
      const GlobalIndex first = global_number(*mesh.joined->halo, joined(from));
      const GlobalIndex second = global_number(*mesh.joined->halo, joined(to));
      JoinedEdge& edge = edges.emplace_back(JoinedEdge{{std::min(first, second), std::max(first, second)}});
      for (std::size_t axis = 0; axis < 3; ++axis) {
        edge.step[axis] = (first < second ? 1 : -1) * (positions(std::size_t{3} * vertices(to) + axis) -
                                                       positions(std::size_t{3} * vertices(from) + axis));
      }
    }
  }
  bool has_mismatch = false;
  meet_by_key<char>(context.communicator(), edges,
                    [&](std::span<const JoinedEdge> group, std::span<char>) { has_mismatch |= !are_copies(group); });
  return !context.communicator().any(has_mismatch);
}

void relabel_joined_facets(Context& context, Mesh& mesh) {
  const std::vector<LocalIndex> across = download(context, Adjacency(context, mesh).across);
  std::vector<int> labels = download(context, mesh.facet_labels);
  std::vector<int> is_joined(2 * static_cast<std::size_t>(mesh.group_sets));
  for (std::size_t face = 0; face < labels.size(); ++face) {
    if (labels[face] % 2 == 1 && across[face] != Adjacency::exterior) is_joined[std::exchange(labels[face], 0)] = 1;
  }
  context.communicator().reduce_in_place(std::span(is_joined), MPI_MAX);
  for (int label = 0; label < std::ssize(is_joined); ++label) {
    if (is_joined[label] != 0) mesh.joined_facets.push_back(label);
  }
  mesh.facet_labels = upload(context, periodic_label, labels);
}

}  // namespace kaon::detail
