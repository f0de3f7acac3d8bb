#include "kaon/pde/mesh/parts.hpp"

#include <numeric>

#include "kaon/pde/mesh/adjacency.hpp"
#include "kaon/pde/mesh/nodes.hpp"

namespace kaon::detail {
namespace {

/// Union-find over a rank's cells, and then between ranks by passing on each part's lowest cell until none changes.
class PartFinder {
 public:
  explicit PartFinder(LocalIndex cells) : parents_(cells) { std::iota(parents_.begin(), parents_.end(), 0); }

  void join(LocalIndex first, LocalIndex second) {
    first = root(first);
    second = root(second);
    parents_[std::max(first, second)] = std::min(first, second);
  }
  /// With other ranks' cells that give the same key.
  void join_remote(LocalIndex cell, GlobalIndex key) {
    links_.push_back({{key}});
    linked_cells_.push_back(cell);
  }

  MeshParts finish(const Communicator& ranks) {
    const auto cells = static_cast<LocalIndex>(parents_.size());
    const GlobalIndex first = ranks.sum_of_lower_ranks(cells);
    std::vector<GlobalIndex> lowest(cells);
    std::iota(lowest.begin(), lowest.end(), first);
    spread_least(ranks, lowest);

    std::vector<LocalIndex> leaders;
    for (LocalIndex cell = 0; cell < cells; ++cell) {
      if (root(cell) == cell && lowest[cell] == first + cell) leaders.push_back(cell);
    }
    MeshParts parts{ranks.sum(static_cast<int>(leaders.size()))};
    if (parts.count == 1) return parts;
    std::vector<GlobalIndex> numbers(cells, parts.count);
    GlobalIndex next = ranks.sum_of_lower_ranks(std::ssize(leaders));
    for (const LocalIndex leader : leaders) numbers[leader] = next++;
    spread_least(ranks, numbers);
    for (LocalIndex cell = 0; cell < cells; ++cell) parts.of_cells.push_back(static_cast<int>(numbers[root(cell)]));
    return parts;
  }

 private:
  struct Link {
    MeetingKey key;
    GlobalIndex value = 0;
  };

  LocalIndex root(LocalIndex cell) {
    while (parents_[cell] != cell) cell = parents_[cell] = parents_[parents_[cell]];
    return cell;
  }

  /// Gives each root the least value of its part's roots on all ranks.
  void spread_least(const Communicator& ranks, std::vector<GlobalIndex>& values) {
    const auto take_least = [](std::span<const Link> group, std::span<GlobalIndex> answers) {
      std::ranges::fill(answers, std::ranges::min(group, {}, &Link::value).value);
    };
    for (bool has_changed = true; ranks.any(has_changed);) {
      for (std::size_t at = 0; at < links_.size(); ++at) links_[at].value = values[root(linked_cells_[at])];
      const std::vector<GlobalIndex> least = meet_by_key<GlobalIndex>(ranks, links_, take_least);
      has_changed = false;
      for (std::size_t at = 0; at < links_.size(); ++at) {
        GlobalIndex& value = values[root(linked_cells_[at])];
        has_changed |= least[at] < value;
        value = std::min(value, least[at]);
      }
    }
  }

  std::vector<LocalIndex> parents_;
  std::vector<Link> links_;
  std::vector<LocalIndex> linked_cells_;
};

}  // namespace

MeshParts parts_by_vertices(Context& context, const Mesh& mesh) {
  const Nodes& vertices = mesh.distinct_vertices();
  const auto of_cells = on_host(context, vertices.of_cells);
  PartFinder finder(mesh.cells());
  std::vector<LocalIndex> some_cell(vertices.size(), -1);
  for (LocalIndex place = 0; place < mesh.cells() * vertices.per_cell; ++place) {
    const LocalIndex cell = place / vertices.per_cell;
    if (const LocalIndex other = std::exchange(some_cell[of_cells(place)], cell); other >= 0) finder.join(cell, other);
  }
  std::vector<LocalIndex> shared = download(context, vertices.halo->entries_to_send());
  for (LocalIndex ghost = vertices.owned(); ghost < vertices.size(); ++ghost) shared.push_back(ghost);
  for (const LocalIndex vertex : shared) finder.join_remote(some_cell[vertex], global_number(*vertices.halo, vertex));
  return finder.finish(context.communicator());
}

MeshParts parts_by_faces(Context& context, const Mesh& mesh) {
  const int corners = mesh.dimension + 1;
  const Adjacency adjacency(context, mesh);
  const auto across = on_host(context, adjacency.across);
  const GlobalIndex first_face = adjacency.cells.owned().begin * corners;
  PartFinder finder(mesh.cells());
  for (LocalIndex face = 0; face < mesh.cells() * corners; ++face) {
    if (across(face) > face) finder.join(face / corners, across(face) / corners);
    if (across(face) < Adjacency::exterior)
      finder.join_remote(face / corners, std::min(first_face + face, adjacency.remote_faces[-2 - across(face)]));
  }
  return finder.finish(context.communicator());
}

}  // namespace kaon::detail
