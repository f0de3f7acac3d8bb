#include "kaon/sparse/assembly.hpp"

#include "kaon/sparse/assembly/element_pattern.hpp"
#include "kaon/sparse/assembly/remote_additions.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* layout_label = "kaon::assembly::layout";

/// Each of a node's rows has all unknowns of the nodes that it is coupled to.
LocalRows expand(Context& context, const ElementPattern& pattern, LocalIndex nodes, int block) {
  const LocalIndex* offsets = pattern.offsets.data();
  const LocalIndex* columns = pattern.columns.data();
  LocalRows rows = allocate_rows(
      context, {layout_label}, nodes * block,
      KOKKOS_LAMBDA(LocalIndex row) { return (offsets[row / block + 1] - offsets[row / block]) * block; });
  for_each(
      context, {layout_label, 0, 16}, nodes * block, KOKKOS_LAMBDA(LocalIndex row) {
        LocalIndex* out = rows.columns.data() + rows.offsets(row);
        for (LocalIndex entry = offsets[row / block]; entry < offsets[row / block + 1]; ++entry) {
          for (int component = 0; component < block; ++component) *out++ = columns[entry] * block + component;
        }
      });
  return rows;
}

/// Where each value of other ranks' ghost rows belongs. Those come node by node, and a node's rows one after another.
DeviceView<LocalIndex> find_targets(Context& context, const ElementPattern& pattern, int block) {
  std::vector<IndexRange> rows(pattern.incoming.size());
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    for (++end; end < rows.size() && !pattern.incoming[end].starts_row;) ++end;
    std::fill(rows.data() + first, rows.data() + end,
              IndexRange{static_cast<GlobalIndex>(first), static_cast<GlobalIndex>(end)});
  }
  const auto row_of = upload(context, layout_label, rows);
  const auto incoming = upload(context, layout_label, pattern.incoming);
  const LocalIndex* offsets = pattern.offsets.data();
  const LocalIndex* columns = pattern.columns.data();
  auto targets = allocate<DeviceView<LocalIndex>>(layout_label, rows.size() * block * block);
  for_each(
      context, {layout_label}, static_cast<LocalIndex>(rows.size()), KOKKOS_LAMBDA(LocalIndex at) {
        const LocalIndex start = offsets[incoming(at).row];
        const LocalIndex length = offsets[incoming(at).row + 1] - start;
        const LocalIndex place = count_below(columns + start, length, incoming(at).column);
        const IndexRange sent = row_of(at);
        for (int component = 0; component < block; ++component) {
          for (int other = 0; other < block; ++other) {
            targets((sent.begin * block + (sent.end - sent.begin) * component + at - sent.begin) * block + other) =
                (start * block + length * component + place) * block + other;
          }
        }
      });
  return targets;
}

/// The run of values that this rank's ghost rows hold for each of their owners.
std::vector<Halo::Neighbour> values_by_owner(Context& context, const ElementPattern& pattern, const Halo& nodes,
                                             int block) {
  const LocalIndex owned = nodes.partition().local_size();
  const auto ghost_offsets = download(context, part_of(pattern.offsets, owned, nodes.ghosts().size() + 1));
  std::vector<Halo::Neighbour> owners;
  for (const Halo::Neighbour& source : nodes.sources()) {
    const LocalIndex begin = ghost_offsets[source.begin];
    owners.push_back({source.rank, (begin - ghost_offsets[0]) * block * block,
                      (ghost_offsets[source.begin + source.size] - begin) * block * block});
  }
  return owners;
}

/// The matrix with the pattern's owned rows, and values that are not yet set.
Matrix allocate_matrix(Context& context, const ElementPattern& pattern, const std::shared_ptr<const Halo>& nodes,
                       int block) {
  const Partition rows = halo_of_blocks(context, nodes, block)->partition();
  context.communicator().agree([&] {
    const double entries = static_cast<double>(pattern.columns.size()) * block * block;
    require_local_indices("entries", entries, entries * context.communicator().size());
  });
  return {
      context, rows, rows, expand(context, pattern, nodes->partition().local_size(), block),
      ColumnNumbering{rows.local_size(),
                      addresses_of_blocks(context, addresses_of(context, nodes->partition(), pattern.others), block)}};
}

/// The nodes in the pattern that other ranks own, by ascending global number.
DeviceView<MatrixHandle::RemoteNode> sorted_others(Context& context, const ElementPattern& pattern, LocalIndex owned) {
  std::vector<MatrixHandle::RemoteNode> others;
  others.reserve(pattern.others.size());
  for (const GlobalIndex node : pattern.others)
    others.push_back({node, owned + static_cast<LocalIndex>(others.size())});
  std::sort(others.begin(), others.end());
  return upload(context, layout_label, others);
}

}  // namespace

VectorAssembler::VectorAssembler(Context& context, const Halo& unknowns)
    : remote_additions_(
          std::make_shared<const RemoteAdditions>(context, unknowns.sources(), unknowns.entries_to_send())) {}

VectorHandle VectorAssembler::begin(const Vector& target) const {
  VectorHandle handle;
  handle.values_ = target.data();
  handle.outgoing_ = remote_additions_->begin();
  handle.owned_ = target.local_size();
  return handle;
}

void VectorAssembler::finish(const Vector& target) const {
  remote_additions_->add_incoming_to(target.owned_to_write().data());
}

struct MatrixAssembler::State {
  State(Context& owner, const LocalElements& elements, int block)
      : context(owner),
        pattern(owner, elements),
        matrix(allocate_matrix(owner, pattern, elements.nodes, block)),
        remote_additions(owner, values_by_owner(owner, pattern, *elements.nodes, block),
                         find_targets(owner, pattern, block)),
        others(sorted_others(owner, pattern, elements.nodes->partition().local_size())),
        outside_pattern(std::string(layout_label), 3) {}

  Context& context;
  ElementPattern pattern;
  Matrix matrix;
  RemoteAdditions remote_additions;
  DeviceView<MatrixHandle::RemoteNode> others;
  /// How many additions fell outside the pattern, and the row and column of one.
  DeviceView<GlobalIndex> outside_pattern;
};

MatrixAssembler::MatrixAssembler(Context& context, const Partition& nodes, const DeviceView<GlobalIndex>& elements,
                                 int per_element, int block_size)
    : MatrixAssembler(context, localise_elements(context, nodes, elements, per_element), block_size) {}

MatrixAssembler::MatrixAssembler(Context& context, const LocalElements& elements, int block_size)
    : state_(std::make_shared<State>(context, elements, block_size)) {
  fill_handle(*elements.nodes, block_size);
}

void MatrixAssembler::fill_handle(const Halo& nodes, int block_size) {
  const State& state = *state_;
  handle_.offsets_ = state.pattern.offsets.data();
  handle_.columns_ = state.pattern.columns.data();
  handle_.places_ = state.pattern.places.data();
  handle_.values_ = state.matrix.local().values.data();
  handle_.others_ = state.others.data();
  handle_.outside_pattern_ = state.outside_pattern.data();
  handle_.first_ = nodes.partition().owned().begin;
  handle_.owned_ = nodes.partition().local_size();
  handle_.rows_ = static_cast<LocalIndex>(state.pattern.offsets.size() - 1);
  handle_.other_count_ = static_cast<LocalIndex>(state.others.size());
  handle_.owned_entries_ = state.matrix.local_entries();
  handle_.block_ = block_size;
}

MatrixHandle MatrixAssembler::begin() {
  const State& state = *state_;
  Kokkos::deep_copy(state.context.device(), state.matrix.local().values, 0.0);
  Kokkos::deep_copy(state.context.device(), state.outside_pattern, GlobalIndex{0});
  handle_.outgoing_ = state.remote_additions.begin();
  return handle_;
}

const Matrix& MatrixAssembler::finish() {
  const State& state = *state_;
  const Communicator& ranks = state.context.communicator();
  state.remote_additions.add_incoming_to(handle_.values_);
  const std::vector<GlobalIndex> outside_pattern = download(state.context, state.outside_pattern);
  ranks.agree([&] {
    if (outside_pattern[0] == 0) return;
    fail("rank {} added {} value{} outside its part of the pattern, one in row {}, column {} (counted from 0)",
         ranks.rank(), outside_pattern[0], outside_pattern[0] == 1 ? "" : "s", outside_pattern[1], outside_pattern[2]);
  });
  return state.matrix;
}

}  // namespace kaon
