#include "kaon/pde/mesh/gmsh/host_mesh.hpp"

#include <algorithm>
#include <cmath>

namespace kaon::detail {
namespace {

/// The order of the Morton codes of the cells' first corners, in which cells close in space are close in memory.
std::vector<std::size_t> order_by_place(const std::vector<HostCell>& cells) {
  std::array<double, 3> lowest{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  double extent = 0;
  for (const HostCell& cell : cells) {
    for (int axis = 0; axis < 3; ++axis) lowest[axis] = std::min(lowest[axis], cell.corners[0].position[axis]);
  }
  for (const HostCell& cell : cells) {
    for (int axis = 0; axis < 3; ++axis) extent = std::max(extent, cell.corners[0].position[axis] - lowest[axis]);
  }
  constexpr int bits = 20;
  std::vector<std::pair<std::uint64_t, std::size_t>> codes(cells.size());
  for (std::size_t index = 0; index < cells.size() && extent > 0; ++index) {
    for (int axis = 0; axis < 3; ++axis) {
      const double share = (cells[index].corners[0].position[axis] - lowest[axis]) / extent;
      const auto step = static_cast<std::uint64_t>(share * ((1 << bits) - 1));
      for (int bit = 0; bit < bits; ++bit) codes[index].first |= (step >> bit & 1) << (3 * bit + axis);
    }
  }
  for (std::size_t index = 0; index < cells.size(); ++index) codes[index].second = index;
  std::sort(codes.begin(), codes.end());
  std::vector<std::size_t> order(cells.size());
  std::ranges::transform(codes, order.begin(), [](const auto& code) { return code.second; });
  return order;
}

template <class Item>
void send_items(const Communicator& ranks, std::vector<Item>& items, const std::vector<int>& destinations) {
  if (ranks.size() == 1) return;
  std::map<int, std::vector<Item>> outgoing;
  for (std::size_t index = 0; index < items.size(); ++index) outgoing[destinations[index]].push_back(items[index]);
  items = {};
  for (const auto& [sender, arrived] : ranks.exchange(std::move(outgoing)))
    items.insert(items.end(), arrived.begin(), arrived.end());
}

template <class Item>
void put_in_order(std::vector<Item>& items, const std::vector<std::size_t>& order) {
  std::vector<Item> ordered;
  ordered.reserve(items.size());
  for (const std::size_t index : order) ordered.push_back(items[index]);
  items = std::move(ordered);
}

}  // namespace

void move_cells(const Communicator& ranks, HostMesh& mesh, const std::vector<int>& destinations) {
  send_items(ranks, mesh.cells, destinations);
  const std::vector<std::size_t> order = order_by_place(mesh.cells);
  put_in_order(mesh.cells, order);
  if (!mesh.is_curved) return;
  send_items(ranks, mesh.bulges, destinations);
  put_in_order(mesh.bulges, order);
}

}  // namespace kaon::detail
