#include "kaon/pde/mesh/nodes.hpp"

#include "kaon/core/access.hpp"
#include "kaon/core/launch/buckets.hpp"
#include "kaon/sparse/assembly/element_pattern.hpp"

namespace kaon::detail {
namespace {

constexpr const char* nodes_label = "kaon::mesh::nodes";

struct OwnershipClaim {
  MeetingKey key;
  GlobalIndex number;
};

/// The number of the lowest rank's claim, for each claim.
std::vector<GlobalIndex> first_claims(const Communicator& ranks, const std::vector<OwnershipClaim>& claims) {
  return meet_by_key<GlobalIndex>(ranks, claims,
                                  [](std::span<const OwnershipClaim> group, std::span<GlobalIndex> answers) {
                                    std::fill(answers.begin(), answers.end(), group[0].number);
                                  });
}

/// An edge as one cell has it, or a vertex as an edge with equal ends. It is sorted into the bucket of its lower end.
struct EdgeRecord {
  LocalIndex upper_end;
  /// In the cells' list of nodes.
  LocalIndex place;

  KAON_INLINE bool operator<(const EdgeRecord& other) const { return upper_end < other.upper_end; }
};

struct EdgeEnds {
  LocalIndex lower;
  LocalIndex upper;
};

struct EndFinder {
  const LocalIndex* vertices;
  int corners;

  KAON_INLINE EdgeEnds operator()(LocalIndex place) const {
    const int per_cell = corners * (corners + 1) / 2;
    const LocalIndex* cell = vertices + std::ptrdiff_t{place / per_cell} * corners;
    int first = 0;
    int second = place % per_cell;
    while (second >= corners) second -= corners - ++first;
    return cell[first] < cell[second] ? EdgeEnds{cell[first], cell[second]} : EdgeEnds{cell[second], cell[first]};
  }
};

/// Those whose ends are both known to other ranks.
std::vector<BorderPoint> border_midpoints(Context& context, const Nodes& vertices, const DeviceView<EdgeEnds>& ends) {
  if (context.communicator().size() == 1) return {};
  const DeviceView<char> is_sent(std::string(nodes_label), vertices.owned());
  const DeviceView<LocalIndex> sent = vertices.halo->entries_to_send();
  for_each(
      context, {nodes_label}, static_cast<LocalIndex>(sent.size()),
      KOKKOS_LAMBDA(LocalIndex at) { is_sent(sent(at)) = 1; });
  const LocalIndex owned = vertices.owned();
  const auto points = select_items(
      context, {nodes_label}, static_cast<LocalIndex>(ends.size()), KOKKOS_LAMBDA(LocalIndex point) {
        return (ends(point).lower >= owned || is_sent(ends(point).lower) != 0) &&
               (ends(point).upper >= owned || is_sent(ends(point).upper) != 0);
      });
  const std::vector<EdgeEnds> their_ends = download(context, gather_items(context, nodes_label, ends, points));
  std::vector<BorderPoint> border;
  for (const LocalIndex point : download(context, points)) {
    const GlobalIndex a = global_number(*vertices.halo, their_ends[border.size()].lower);
    const GlobalIndex b = global_number(*vertices.halo, their_ends[border.size()].upper);
    border.push_back({{std::min(a, b), std::max(a, b), 0}, point});
  }
  return border;
}

}  // namespace

DeviceView<LocalIndex> select_faces(Context& context, const Mesh& mesh, const Labels& labels) {
  std::vector<char> chosen(2 * static_cast<std::size_t>(mesh.group_sets));
  for (const int facet_label : labels) chosen.at(facet_label) = 1;
  const auto is_chosen = upload(context, nodes_label, chosen);
  const int* facet_labels = mesh.facet_labels.data();
  return select_items(
      context, {nodes_label}, static_cast<LocalIndex>(mesh.facet_labels.size()),
      KOKKOS_LAMBDA(LocalIndex face) { return is_chosen(facet_labels[face]) != 0; });
}

GlobalIndex global_number(const Halo& halo, LocalIndex node) {
  const LocalIndex owned = halo.partition().local_size();
  return node < owned ? halo.partition().owned().begin + node : halo.ghosts()[node - owned];
}

Nodes share_out_points(Context& context, const DeviceView<double>& coordinates, const DeviceView<LocalIndex>& of_cells,
                       int per_cell, const std::vector<BorderPoint>& border) {
  const Communicator& ranks = context.communicator();
  std::vector<OwnershipClaim> claims;
  claims.reserve(border.size());
  for (const BorderPoint& point : border) claims.push_back({point.key, ranks.rank()});
  const std::vector<GlobalIndex> owners = first_claims(ranks, claims);
  const auto points = static_cast<LocalIndex>(coordinates.size() / 3);
  const auto owned =
      static_cast<LocalIndex>(points - std::ranges::count_if(owners, [&](auto rank) { return rank != ranks.rank(); }));
  const Partition partition = Partition::with_directory(ranks, owned);

  std::vector<LocalIndex> foreign;
  for (std::size_t at = 0; at < border.size(); ++at) {
    claims[at].number = partition.owned().begin + border[at].point - std::ssize(foreign);
    if (owners[at] != ranks.rank()) foreign.push_back(border[at].point);
  }
  std::vector<GlobalIndex> numbers = first_claims(ranks, claims);
  std::erase_if(numbers, [&](GlobalIndex number) { return partition.owned().contains(number); });
  std::vector<GlobalIndex> ghosts = numbers;
  std::sort(ghosts.begin(), ghosts.end());
  std::vector<LocalIndex> places(numbers.size());
  std::transform(numbers.begin(), numbers.end(), places.begin(), [&](GlobalIndex number) {
    return owned + static_cast<LocalIndex>(std::ranges::lower_bound(ghosts, number) - ghosts.begin());
  });
  Nodes nodes{std::make_shared<const Halo>(context, partition, std::move(ghosts)), coordinates, of_cells, per_cell};
  if (foreign.empty()) return nodes;

  const auto foreign_points = upload(context, nodes_label, foreign);
  const auto ghost_places = upload(context, nodes_label, places);
  const auto renumbered = allocate<DeviceView<LocalIndex>>(nodes_label, points);
  const auto moved = nodes.coordinates = allocate<DeviceView<double>>(nodes_label, coordinates.size());
  for_each(
      context, {nodes_label}, points, KOKKOS_LAMBDA(LocalIndex point) {
        const LocalIndex before = count_below(foreign_points.data(), points - owned, point);
        const bool is_ghost = before < points - owned && foreign_points(before) == point;
        renumbered(point) = is_ghost ? ghost_places(before) : point - before;
        for (std::size_t axis = 0; axis < 3; ++axis)
          moved(std::size_t{3} * renumbered(point) + axis) = coordinates(std::size_t{3} * point + axis);
      });
  for_each(
      context, {nodes_label}, static_cast<LocalIndex>(of_cells.size()),
      KOKKOS_LAMBDA(LocalIndex place) { of_cells(place) = renumbered(of_cells(place)); });
  return nodes;
}

Nodes with_midpoints(Context& context, const Nodes& corner_nodes, const double* bulges) {
  const int corners = corner_nodes.per_cell;
  const int per_cell = corners * (corners + 1) / 2;
  const EndFinder ends_of{corner_nodes.of_cells.data(), corners};
  const LocalIndex vertices = corner_nodes.size();
  const auto cells = static_cast<LocalIndex>(corner_nodes.of_cells.size() / corners);
  const auto edges = sort_into_buckets<EdgeRecord>(
      context, "kaon::mesh::sort_edges", vertices, cells * per_cell,
      KOKKOS_LAMBDA(LocalIndex place) { return ends_of(place).lower; },
      KOKKOS_LAMBDA(LocalIndex place) {
        return EdgeRecord{ends_of(place).upper, place};
      });
  const LocalIndex* offsets = edges.offsets.data();
  const EdgeRecord* records = edges.records.data();
  const auto first_points = allocate<DeviceView<LocalIndex>>(nodes_label, vertices + std::size_t{1});
  const auto distinct = KOKKOS_LAMBDA(LocalIndex vertex) {
    LocalIndex count = 0;
    for (LocalIndex at = offsets[vertex]; at < offsets[vertex + 1]; ++at) {
      count += at == offsets[vertex] || records[at - 1] < records[at] ? 1 : 0;
    }
    return count;
  };
  const auto ends =
      allocate<DeviceView<EdgeEnds>>(nodes_label, offsets_from_counts(context, {nodes_label}, first_points, distinct));
  const auto coordinates = allocate<DeviceView<double>>(nodes_label, 3 * ends.size());
  const auto of_cells = allocate<DeviceView<LocalIndex>>(nodes_label, edges.records.size());
  const double* positions = corner_nodes.coordinates.data();
  for_each(
      context, {nodes_label, 0, 32}, vertices, KOKKOS_LAMBDA(LocalIndex vertex) {
        for (LocalIndex at = offsets[vertex], point = first_points(vertex) - 1; at < offsets[vertex + 1]; ++at) {
          if (at == offsets[vertex] || records[at - 1] < records[at]) {
            ends(++point) = {vertex, records[at].upper_end};
            for (std::size_t axis = 0; axis < 3; ++axis) {
              const double sum =
                  positions[std::size_t{3} * vertex + axis] + positions[std::size_t{3} * records[at].upper_end + axis];
              coordinates(std::size_t{3} * point + axis) =
                  bulges == nullptr ? sum / 2 : sum / 2 + bulges[std::size_t{3} * records[at].place + axis];
            }
          }
          of_cells(records[at].place) = point;
        }
      });
  return share_out_points(context, coordinates, of_cells, per_cell, border_midpoints(context, corner_nodes, ends));
}

Nodes geometric_nodes(Context& context, const Mesh& mesh, int order) {
  return order == 1 ? mesh.vertices : with_midpoints(context, mesh.vertices, MeshPointers(mesh).bulges);
}

Nodes distinct_nodes(Context& context, const Mesh& mesh, int order) {
  Nodes apart = geometric_nodes(context, mesh, order);
  if (!mesh.joined) return apart;
  Nodes nodes = order == 1 ? *mesh.joined : with_midpoints(context, *mesh.joined);
  const auto positions = on_host(context, apart.coordinates);
  const auto images = on_host(context, apart.of_cells);
  const auto members = on_host(context, nodes.of_cells);
  std::vector<double> coordinates(std::size_t{3} * nodes.owned());
  for (std::size_t place = 0; place < members.size(); ++place) {
    if (members(place) < nodes.owned())
      std::copy_n(&positions(std::size_t{3} * images(place)), 3, &coordinates[std::size_t{3} * members(place)]);
  }
  // Every rank must see a node at the same image.
  const Field shared(context, nodes_label, halo_of_blocks(context, nodes.halo, 3));
  copy_to_device(context, shared.owned_to_write(), view_of(coordinates));
  update_ghosts(context, shared);
  std::ranges::copy(download(context, shared.ghosts()), std::back_inserter(coordinates));
  nodes.coordinates = upload(context, nodes_label, coordinates);
  return nodes;
}

}  // namespace kaon::detail
