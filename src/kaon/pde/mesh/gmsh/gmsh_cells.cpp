// From a Gmsh file's nodes and elements, dealt out in the file's order, to checked cells.

#include <algorithm>
#include <sstream>

#include "kaon/core/comm/rendezvous.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/pde/mesh/gmsh/cell_shapes.hpp"

namespace kaon::detail {
namespace {

using GmshItems = std::vector<GmshItem>;

/// This rank's nodes, lines, triangles and tetrahedra.
std::array<GmshItems, 4> deal_items(const Communicator& ranks, const std::string& path, GmshSummary& summary) {
  std::array<GmshItems, 4> mine;
  const auto keep = [&](const GmshItem& item) { mine[std::max(0, item.dimension)].push_back(item); };
  SharedInput input(ranks, path);
  for (GmshItems piece; !ranks.is_root() && !(piece = ranks.receive<GmshItems>(0)).empty();)
    std::ranges::for_each(piece, keep);
  input.on_root([&](InputFile& file) {
    GmshItems piece;
    int receiver = 0;
    const auto flush = [&] {
      if (!piece.empty()) ranks.send(std::exchange(piece, {}), receiver);
    };
    std::exception_ptr failure;
    try {
      summary = parse_gmsh(file, [&](const GmshItem& item, double share) {
        const int rank = std::min(ranks.size() - 1, static_cast<int>(share * ranks.size()));
        if (rank != receiver || piece.size() == 1 << 14) flush();
        receiver = rank;
        rank == 0 ? keep(item) : piece.push_back(item);
      });
    } catch (...) {
      failure = std::current_exception();
    }
    flush();
    for (int rank = 1; rank < ranks.size(); ++rank) ranks.send(GmshItems(), rank);
    if (failure) std::rethrow_exception(failure);
  });
  return mine;
}

MeetingKey key_of_facet(std::vector<GlobalIndex> tags) {
  std::sort(tags.begin(), tags.end());
  return {tags[0], tags[1], tags.back()};
}

/// The facets that have groups, on the root. One that is listed in several groups gets them all.
std::map<MeetingKey, GmshItem> gather_facets(const Communicator& ranks, GmshItems facets, GroupSets& groups) {
  std::erase_if(facets, [](const GmshItem& facet) { return facet.groups == 0; });
  std::map<MeetingKey, GmshItem> distinct;
  for (const auto& [sender, list] : ranks.exchange(std::map<int, GmshItems>{{0, std::move(facets)}})) {
    for (const GmshItem& facet : list) {
      const auto [place, is_new] =
          distinct.emplace(key_of_facet({facet.nodes.begin(), facet.nodes.begin() + facet.dimension + 1}), facet);
      if (!is_new) place->second.groups = groups.unite(place->second.groups, facet.groups);
    }
  }
  return distinct;
}

struct NodeMessage {
  enum Kind : int { definition, on_facet, request };
  MeetingKey key;
  Kind kind;
  std::array<double, 3> position;
};

struct GmshVertex {
  std::array<double, 3> position{};
  bool is_on_facet = false;
};

/// The vertices with these tags.
std::vector<GmshVertex> look_up_vertices(const Communicator& ranks, const std::string& path,
                                         const std::vector<GlobalIndex>& tags, const GmshItems& nodes,
                                         const std::map<MeetingKey, GmshItem>& facets) {
  std::vector<NodeMessage> messages;
  messages.reserve(tags.size() + nodes.size() + 3 * facets.size());
  for (const GlobalIndex tag : tags) messages.push_back({{tag}, NodeMessage::request});
  for (const GmshItem& node : nodes) messages.push_back({{node.tag}, NodeMessage::definition, node.position});
  for (const auto& [key, facet] : facets) {
    for (const GlobalIndex tag : key) messages.push_back({{tag}, NodeMessage::on_facet});
  }
  return meet_by_key<GmshVertex>(
      ranks, messages, [&](std::span<const NodeMessage> group, std::span<GmshVertex> answers) {
        GmshVertex vertex;
        int definitions = 0;
        for (const NodeMessage& item : group) {
          if (item.kind == NodeMessage::definition && ++definitions == 1) vertex.position = item.position;
          vertex.is_on_facet |= item.kind == NodeMessage::on_facet;
        }
        if (definitions == 0) fail("{}: an element has node {}, which the file does not list", path, group[0].key[0]);
        if (definitions > 1) fail("{}: node {} is listed twice", path, group[0].key[0]);
        std::fill(answers.begin(), answers.end(), vertex);
      });
}

struct FacetMessage {
  MeetingKey key;
  /// An element of the file, or a face of the cell with this tag.
  GlobalIndex tag;
  int groups;
};

void label_facets(const Communicator& ranks, const std::string& path, HostMesh& mesh,
                  const std::map<MeetingKey, GmshItem>& facets) {
  std::vector<FacetMessage> messages;
  std::vector<int*> labels;
  for (HostCell& cell : mesh.cells) {
    int marked = 0;
    for (HostCell::Corner& corner : cell.corners) marked += corner.facet_label;
    for (int face = 0; face <= mesh.dimension; ++face) {
      if (marked - std::exchange(cell.corners[face].facet_label, 0) < mesh.dimension) continue;
      std::vector<GlobalIndex> tags(mesh.dimension);
      for (int index = 0; index < mesh.dimension; ++index)
        tags[index] = cell.corners[index + (index >= face ? 1 : 0)].tag;
      messages.push_back({key_of_facet(tags), cell.tag, 0});
      labels.push_back(&cell.corners[face].facet_label);
    }
  }
  for (const auto& [key, facet] : facets) messages.push_back({key, facet.tag, facet.groups});
  const auto sets = meet_by_key<int>(ranks, messages, [&](std::span<const FacetMessage> group, std::span<int> answers) {
    const auto order = [](const FacetMessage& item) { return std::pair(item.groups, item.tag); };
    const auto [face, facet] = std::ranges::minmax_element(group, {}, order);
    if (face->groups != 0) fail("{}: element {} is in a physical group, but is no face of any cell", path, face->tag);
    answers[face - group.begin()] = facet->groups;
  });
  for (std::size_t index = 0; index < labels.size(); ++index) *labels[index] = 2 * sets[index];
}

/// A group without a name goes by its number.
void share_names(const Communicator& ranks, const GmshSummary& summary, HostMesh& mesh) {
  std::string lines;
  mesh.group_sets = ranks.max(static_cast<int>(summary.groups.sets().size()));
  mesh.region_numbers.resize(mesh.group_sets);
  for (int set = 0; set < std::ssize(summary.groups.sets()); ++set) {
    for (const GroupSets::Group& group : summary.groups.sets()[set]) {
      if (group.first == mesh.dimension) mesh.region_numbers[set] = static_cast<int>(group.second);
      const auto name = summary.names.find(group);
      lines += fmt::format("{} {} {}\n", group.first, set,
                           name != summary.names.end() ? name->second : std::to_string(group.second));
    }
  }
  ranks.broadcast(lines);
  ranks.reduce_in_place(std::span(mesh.region_numbers), MPI_MAX);
  std::istringstream stream(lines);
  std::string name;
  for (int dimension = 0, set = 0; std::getline((stream >> dimension >> set).ignore(), name);) {
    if (dimension == mesh.dimension) mesh.region_names[name].push_back(set);
    for (int side = 0; side < 2 && dimension + 1 == mesh.dimension; ++side)
      mesh.boundary_names[name].push_back(2 * set + side);
  }
}

/// A corner of a box has several images, which the pairs link only in chains. Union-find follows those.
void share_images(const Communicator& ranks, GmshSummary& summary, HostMesh& mesh) {
  mesh.is_periodic = ranks.any(summary.is_periodic);
  if (!mesh.is_periodic) return;
  auto& pairs = summary.periodic_pairs;
  pairs.resize(ranks.max(static_cast<GlobalIndex>(pairs.size())));
  if (!pairs.empty()) ranks.reduce_in_place(std::span(pairs[0].data(), 2 * pairs.size()), MPI_MAX);
  auto& parents = mesh.first_images;
  const auto root = [&](GlobalIndex tag) {
    parents.try_emplace(tag, tag);
    while (parents[tag] != tag) tag = parents[tag] = parents[parents[tag]];
    return tag;
  };
  for (const auto& [first, second] : pairs) {
    const auto [lower, higher] = std::minmax({root(first), root(second)});
    parents[higher] = lower;
  }
  for (auto& [tag, first] : parents) first = root(tag);
}

}  // namespace

HostMesh read_host_mesh(const Communicator& ranks, const std::string& path) {
  GmshSummary summary;
  std::array<GmshItems, 4> items = deal_items(ranks, path, summary);
  HostMesh mesh{ranks.max(!items[3].empty() ? 3 : !items[2].empty() ? 2 : 0)};
  if (mesh.dimension == 0) {
    fail("{} has no triangles or tetrahedra; once a physical group exists, Gmsh saves only elements in groups", path);
  }
  const GmshItems& elements = items[mesh.dimension];
  const auto facets = gather_facets(ranks, std::move(items[mesh.dimension - 1]), summary.groups);
  std::vector<GlobalIndex> tags;
  for (const GmshItem& element : elements)
    tags.insert(tags.end(), element.nodes.begin(), element.nodes.begin() + element.node_count());
  std::sort(tags.begin(), tags.end());
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
  const std::vector<GmshVertex> vertices = look_up_vertices(ranks, path, tags, items[0], facets);
  const auto vertex_of = [&](GlobalIndex tag) { return vertices[std::ranges::lower_bound(tags, tag) - tags.begin()]; };
  mesh.cells.reserve(elements.size());
  for (const GmshItem& element : elements) {
    HostCell& cell = mesh.cells.emplace_back(HostCell{{}, element.tag, element.groups});
    for (int corner = 0; corner <= mesh.dimension; ++corner) {
      const GmshVertex vertex = vertex_of(element.nodes[corner]);
      // Until the facets are matched, a label only marks the vertices that they have.
      cell.corners[corner] = {vertex.position, element.nodes[corner], vertex.is_on_facet ? 1 : 0};
    }
  }
  check_shapes(ranks, path, mesh, elements, ranks.max(summary.entities));
  share_images(ranks, summary, mesh);
  const auto sorting_key = [&](const HostCell::Corner& corner) {
    return std::pair(mesh.is_periodic ? mesh.first_image(corner.tag) : 0, corner.position);
  };
  for (HostCell& cell : mesh.cells)
    std::ranges::stable_sort(cell.corners.begin(), cell.corners.begin() + mesh.dimension + 1, {}, sorting_key);
  bend_cells(
      ranks, path, elements, [&](GlobalIndex tag) { return vertex_of(tag).position; }, mesh);
  label_facets(ranks, path, mesh, facets);
  share_names(ranks, summary, mesh);
  return mesh;
}

}  // namespace kaon::detail
