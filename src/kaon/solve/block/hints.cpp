#include "kaon/solve/hints.hpp"

#include "kaon/core/launch.hpp"
#include "kaon/solve/block/given_hints.hpp"
#include "kaon/sparse/algebra.hpp"

namespace kaon {

using namespace detail;

namespace {

/// Each row's coordinate from the centroid, which keeps a rotation from being nearly a translation.
Vector centred_by_row(Context& context, const Vector& coordinate, const Partition& rows, GlobalIndex block_size) {
  std::vector<GlobalIndex> nodes(rows.local_size());
  for (LocalIndex row = 0; row < rows.local_size(); ++row) nodes[row] = (rows.owned().begin + row) / block_size;
  Vector result =
      multiply(context, selection_matrix(context, rows, coordinate.partition(), std::move(nodes)), coordinate);
  const Vector ones = make_vector(context, "kaon::hints::ones", rows, 1);
  add(context, result, ones, -dot(context, result, ones) / static_cast<double>(rows.global_size()));
  return result;
}

/// mode += factor * values, in the rows of one component; `values` is null for ones.
void add_to_component(Context& context, const Vector& mode, int block_size, int component, double factor,
                      const double* values) {
  const GlobalIndex first_row = mode.partition().owned().begin;
  double* out = mode.data();
  for_each(
      context, {"kaon::hints::rigid_body_modes"}, mode.local_size(), KOKKOS_LAMBDA(LocalIndex row) {
        if ((first_row + row) % block_size == component) out[row] += factor * (values != nullptr ? values[row] : 1);
      });
}

}  // namespace

MultigridHints rigid_body_hints(Context& context, const Partition& rows, const std::vector<Vector>& coordinates) {
  const auto axes = static_cast<int>(coordinates.size());
  if (axes != 2 && axes != 3) fail("a node has 2 or 3 coordinates, not {}", axes);
  const int modes = axes * (axes + 1) / 2;
  const GlobalIndex nodes = coordinates[0].partition().global_size();
  if (nodes == 0 || (nodes * axes != rows.global_size() && nodes * modes != rows.global_size())) {
    fail("{} nodes with {} coordinates call for {} rows, or {} with rotations, but the matrix has {}", nodes, axes,
         nodes * axes, nodes * modes, rows.global_size());
  }
  MultigridHints hints{static_cast<int>(rows.global_size() / nodes)};
  const int block = hints.block_size;
  std::vector<Vector> positions;
  for (const Vector& coordinate : coordinates) {
    if (coordinate.partition().global_size() != nodes) fail("the coordinates along the axes differ in number");
    positions.push_back(centred_by_row(context, coordinate, rows, block));
  }
  for (int index = 0; index < modes; ++index) {
    const Vector& mode = hints.near_null_space.emplace_back(make_vector(context, "kaon::hints::mode", rows));
    add_to_component(context, mode, block, index, 1, nullptr);
    if (index < axes) continue;
    const int from = axes == 2 ? 0 : (index + 1) % 3;
    const int to = (from + 1) % axes;
    add_to_component(context, mode, block, from, -1, positions[to].data());
    add_to_component(context, mode, block, to, 1, positions[from].data());
  }
  return hints;
}

MultigridHints detail::resolve_given_hints(Context& context, const Partition& rows, MultigridHints given) {
  if (given.coordinates.empty()) return given;
  if (!given.near_null_space.empty()) fail("give coordinates or a near null space, not both");
  if (given.gradient) {
    if (given.block_size > 1) fail("the block size is {}, but an edge element has one row", given.block_size);
    return given;
  }
  MultigridHints hints = rigid_body_hints(context, rows, given.coordinates);
  if (given.block_size != 0 && given.block_size != hints.block_size)
    fail("the block size is {}, but the coordinates leave {} rows for each node", given.block_size, hints.block_size);
  hints.fields = std::move(given.fields);
  return hints;
}

}  // namespace kaon
