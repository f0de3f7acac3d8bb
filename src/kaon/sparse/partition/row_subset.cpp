#include "kaon/sparse/partition/row_subset.hpp"

#include "kaon/core/access.hpp"
#include "kaon/core/comm/neighbour_exchange.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

constexpr const char* subset_label = "kaon::subset";

DeviceView<LocalIndex> rows_labelled(Context& context, const Vector& labels, double chosen) {
  const double* in = labels.data();
  return select_items(
      context, {subset_label}, labels.local_size(), KOKKOS_LAMBDA(LocalIndex row) { return in[row] == chosen; });
}

}  // namespace

RowSubset::RowSubset(Context& context, const Vector& labels, double chosen)
    : context_(context),
      rows_(rows_labelled(context, labels, chosen)),
      partition_(Partition::with_directory(context.communicator(), static_cast<GlobalIndex>(rows_.size()))) {}

void RowSubset::gather(const Vector& whole, const Vector& part) const {
  const LocalIndex* rows = rows_.data();
  const double* in = whole.data();
  double* out = part.data();
  launch(
      context_, {subset_label}, Access().reads(whole).writes(part), part.local_size(),
      KOKKOS_LAMBDA(LocalIndex item) { out[item] = in[rows[item]]; });
}

void RowSubset::scatter(const Vector& part, const Vector& whole) const {
  const LocalIndex* rows = rows_.data();
  const double* in = part.data();
  double* out = whole.data();
  launch(
      context_, {subset_label}, Access().reads(part).writes(whole), part.local_size(),
      KOKKOS_LAMBDA(LocalIndex item) { out[rows[item]] = in[item]; });
}

Matrix RowSubset::block_of(const Matrix& matrix, const RowSubset& columns) const {
  const LocalIndex whole_owned = matrix.column_partition().local_size(), block_owned = columns.partition_.local_size();
  // Each of this rank's columns has a number in the block, or -1.
  const auto numbers = allocate<DeviceView<LocalIndex>>(subset_label, whole_owned);
  Kokkos::deep_copy(context_.device(), numbers, -1);
  const LocalIndex* chosen = columns.rows_.data();
  for_each(
      context_, {subset_label}, block_owned, KOKKOS_LAMBDA(LocalIndex item) { numbers(chosen[item]) = item; });
  const Addresses ghosts = renumbered_ghosts(context_, *matrix.halo(), numbers,
                                             Addressing(context_.communicator(), columns.partition_).first_own);
  const auto renumbered = KOKKOS_LAMBDA(LocalIndex column) {
    if (column < whole_owned) return numbers(column);
    return ghosts(column - whole_owned) == no_address ? -1 : block_owned + column - whole_owned;
  };

  const RowPointers whole = matrix.local();
  const LocalIndex* rows = rows_.data();
  const Kernel kernel{subset_label, 12.0 * matrix.local_entries()};
  const auto length_of = KOKKOS_LAMBDA(LocalIndex item) {
    LocalIndex length = 0;
    for (LocalIndex entry = whole.offsets[rows[item]]; entry < whole.offsets[rows[item] + 1]; ++entry)
      length += renumbered(whole.columns[entry]) >= 0 && whole.values[entry] != 0 ? 1 : 0;
    return length;
  };
  const LocalRows block = allocate_rows(context_, kernel, partition_.local_size(), length_of);
  for_each(
      context_, kernel, partition_.local_size(), KOKKOS_LAMBDA(LocalIndex item) {
        LocalIndex place = block.offsets(item);
        for (LocalIndex entry = whole.offsets[rows[item]]; place < block.offsets(item + 1); ++entry) {
          const LocalIndex column = renumbered(whole.columns[entry]);
          if (column < 0 || whole.values[entry] == 0) continue;
          block.columns(place) = column;
          block.values(place++) = whole.values[entry];
        }
      });
  return {context_, partition_, columns.partition_, block, {block_owned, ghosts}};
}

}  // namespace kaon::detail
