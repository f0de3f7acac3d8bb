#include "kaon/sparse/element_pattern.hpp"

#include "kaon/core/buckets.hpp"

namespace kaon {
namespace {

constexpr const char* label = "kaon::assembly::pattern";

/// Lists a node's neighbours in ascending order, with no memory but a thread's own.
struct NeighbourLister {
  static constexpr int window = 128;

  /// The elements at each node; a record -1 - n stands for a coupling to node n alone.
  const LocalIndex* offsets;
  const LocalIndex* records;
  const LocalIndex* members;
  int per_element;

  /// The smallest distinct neighbours above `floor`, as many as the window holds.
  KAON_INLINE int collect(LocalIndex node, LocalIndex floor, LocalIndex* list) const {
    // Most neighbours come several times, and this filter spares them the search.
    constexpr int filter_size = 64;
    LocalIndex seen[filter_size];
    for (LocalIndex& slot : seen) slot = -1;
    int count = 0;
    const auto offer = [&](LocalIndex other) {
      LocalIndex& slot = seen[static_cast<unsigned>(other) * 0x9e3779b1U >> 26];
      if (slot == other || other <= floor) return;
      slot = other;
      int place = count;
      while (place > 0 && list[place - 1] > other) --place;
      if (place == window || (place > 0 && list[place - 1] == other)) return;
      if (count < window) ++count;
      for (; place < count - 1; ++place) {
        const LocalIndex displaced = list[place];
        list[place] = other;
        other = displaced;
      }
      list[count - 1] = other;
    };
    offer(node);
    for (LocalIndex at = offsets[node]; at < offsets[node + 1]; ++at) {
      const LocalIndex element = records[at];
      if (element < 0) {
        offer(-1 - element);
      } else {
        for (int member = 0; member < per_element; ++member) offer(members[element * per_element + member]);
      }
    }
    return count;
  }

  /// Returns their number. `out` may be null.
  KAON_INLINE LocalIndex operator()(LocalIndex node, LocalIndex* out) const {
    LocalIndex list[window];
    for (LocalIndex total = 0, floor = -1;; floor = list[window - 1]) {
      const int count = collect(node, floor, list);
      for (int index = 0; out != nullptr && index < count; ++index) out[total + index] = list[index];
      total += count;
      if (count < window) return total;
    }
  }
};

struct Rows {
  DeviceView<LocalIndex> offsets;
  DeviceView<LocalIndex> columns;
};

/// The rows of the nodes from `first` on, ghosts included.
Rows list_rows(Context& context, const LocalElements& elements, LocalIndex first,
               const std::vector<ElementPattern::Coupling>& further) {
  const auto rows =
      static_cast<LocalIndex>(elements.nodes->partition().local_size() + elements.nodes->ghosts().size() - first);
  const auto couplings = upload(context, label, further);
  const LocalIndex* members = elements.members.data();
  const auto memberships = static_cast<LocalIndex>(elements.members.size());
  const int per_element = elements.per_element;
  const auto at_nodes = fill_buckets<LocalIndex>(
      context, label, first + rows, memberships + static_cast<LocalIndex>(further.size()),
      KOKKOS_LAMBDA(LocalIndex item) {
        const LocalIndex node = item < memberships ? members[item] : couplings(item - memberships).row;
        return node < first ? -1 : node;
      },
      KOKKOS_LAMBDA(LocalIndex item) {
        return item < memberships ? item / per_element : -1 - couplings(item - memberships).column;
      });
  const NeighbourLister lister{at_nodes.offsets.data(), at_nodes.records.data(), members, per_element};
  const Kernel kernel{label, 4.0 * memberships, 64};
  const auto lengths = allocate<DeviceView<LocalIndex>>(label, rows);
  for_each(
      context, kernel, rows, KOKKOS_LAMBDA(LocalIndex row) { lengths(row) = lister(first + row, nullptr); });
  Rows result{allocate<DeviceView<LocalIndex>>(label, rows + std::size_t{1})};
  const auto length_of = KOKKOS_LAMBDA(LocalIndex row) { return lengths(row); };
  const auto entries = static_cast<double>(offsets_from_counts(context, {label}, result.offsets, length_of));
  context.communicator().agree(
      [&] { require_local_indices("entries", entries, entries * context.communicator().size()); });
  result.columns = allocate<DeviceView<LocalIndex>>(label, static_cast<std::size_t>(entries));
  for_each(
      context, kernel, rows,
      KOKKOS_LAMBDA(LocalIndex row) { lister(first + row, result.columns.data() + result.offsets(row)); });
  return result;
}

struct GlobalCoupling {
  GlobalIndex row;
  GlobalIndex column;
};

std::map<int, std::vector<GlobalCoupling>> ghost_rows_by_owner(Context& context, const LocalElements& elements) {
  const Halo& halo = *elements.nodes;
  const LocalIndex owned = halo.partition().local_size();
  const Rows rows = list_rows(context, elements, owned, {});
  const std::vector<LocalIndex> offsets = download(context, rows.offsets);
  const std::vector<LocalIndex> columns = download(context, rows.columns);
  std::map<int, std::vector<GlobalCoupling>> by_owner;
  for (const Halo::Neighbour& owner : halo.sources()) {
    for (LocalIndex ghost = owner.begin; ghost < owner.begin + owner.size; ++ghost) {
      for (LocalIndex entry = offsets[ghost]; entry < offsets[ghost + 1]; ++entry) {
        const LocalIndex column = columns[entry];
        by_owner[owner.rank].push_back({halo.ghosts()[ghost], column < owned ? halo.partition().owned().begin + column
                                                                             : halo.ghosts()[column - owned]});
      }
    }
  }
  return by_owner;
}

}  // namespace

ElementPattern::ElementPattern(Context& context, const LocalElements& elements) : others(elements.nodes->ghosts()) {
  if (context.communicator().size() > 1) {
    const IndexRange owned = elements.nodes->partition().owned();
    std::map<GlobalIndex, LocalIndex> numbers;
    for (const GlobalIndex ghost : others) numbers.emplace(ghost, owned.size() + numbers.size());
    const auto local = [&](GlobalIndex node) {
      if (owned.contains(node)) return static_cast<LocalIndex>(node - owned.begin);
      const auto [place, is_new] = numbers.emplace(node, owned.size() + numbers.size());
      if (is_new) others.push_back(node);
      return place->second;
    };
    for (const auto& [sender, couplings] : context.communicator().exchange(ghost_rows_by_owner(context, elements))) {
      GlobalIndex row = -1;
      for (const GlobalCoupling& coupling : couplings) {
        incoming.push_back(
            {local(coupling.row), local(coupling.column), std::exchange(row, coupling.row) != coupling.row});
      }
    }
  }
  const Rows rows = list_rows(context, elements, 0, incoming);
  offsets = rows.offsets;
  columns = rows.columns;
}

LocalElements localise_elements(Context& context, const Partition& nodes, const DeviceView<GlobalIndex>& members,
                                int per_element) {
  const GlobalIndex first = nodes.owned().begin;
  const LocalIndex owned = nodes.local_size();
  const auto count = static_cast<LocalIndex>(members.size());
  const auto is_foreign = KOKKOS_LAMBDA(LocalIndex at) {
    return members(at) >= 0 && (members(at) < first || members(at) >= first + owned);
  };
  context.communicator().agree([&] {
    if (per_element < 1 || members.size() % per_element != 0) {
      fail("{} node numbers do not make elements of {} nodes", members.size(), per_element);
    }
    const auto share = static_cast<double>(members.size());
    require_local_indices("nodes of elements", share, share * context.communicator().size());
  });
  const auto places = select_items(context, {label}, count, is_foreign);
  std::vector<GlobalIndex> ghosts = download(context, gather_items(context, label, members, places));
  std::sort(ghosts.begin(), ghosts.end());
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  const GlobalIndex highest = context.communicator().max(ghosts.empty() ? GlobalIndex{-1} : ghosts.back());
  if (highest >= nodes.global_size()) {
    fail("an element has node {}, but the nodes are 0 to {}", highest, nodes.global_size() - 1);
  }
  const auto sorted = upload(context, label, ghosts);
  const auto local = allocate<DeviceView<LocalIndex>>(label, count);
  for_each(
      context, {label}, count, KOKKOS_LAMBDA(LocalIndex at) {
        local(at) = members(at) < 0 ? -1
                    : is_foreign(at)
                        ? owned + count_below(sorted.data(), static_cast<LocalIndex>(sorted.size()), members(at))
                        : static_cast<LocalIndex>(members(at) - first);
      });
  return {std::make_shared<const Halo>(context, nodes, std::move(ghosts)), local, per_element};
}

std::vector<GlobalIndex> unknowns_of(const std::vector<GlobalIndex>& nodes, int block) {
  std::vector<GlobalIndex> unknowns;
  unknowns.reserve(nodes.size() * block);
  for (const GlobalIndex node : nodes) {
    for (int component = 0; component < block; ++component) unknowns.push_back(node * block + component);
  }
  return unknowns;
}

std::shared_ptr<const Halo> halo_of_blocks(Context& context, const std::shared_ptr<const Halo>& nodes, int block) {
  if (block < 1) fail("a node has at least one unknown, not {}", block);
  if (block == 1) return nodes;
  const Partition unknowns =
      Partition::with_directory(context.communicator(), nodes->partition().owned().size() * block);
  return std::make_shared<const Halo>(context, unknowns, unknowns_of(nodes->ghosts(), block));
}

}  // namespace kaon
