#include "kaon/sparse/product/remote_rows.hpp"

#include "kaon/core/launch/sorted_sets.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/product/row_messages.hpp"

namespace kaon::detail {
namespace {

constexpr const char* remote_label = "kaon::remote_rows";

/// After a failure the rows go out empty, and `source` is not read.
AddressedRows send_chosen_rows(Context& context, const Halo& halo, const RowPointers& source,
                               const DeviceView<const LocalIndex>& chosen, const Addressing& addressing,
                               const ColumnNumbering& numbering, LocalFailure& failure) {
  const auto count = static_cast<LocalIndex>(chosen.size());
  const auto lengths = allocate<DeviceView<LocalIndex>>(remote_label, count);
  for_each(
      context, {remote_label}, failure.count() > 0 ? 0 : count, KOKKOS_LAMBDA(LocalIndex item) {
        lengths(item) = source.offsets[chosen(item) + 1] - source.offsets[chosen(item)];
      });
  const AddressedRows packed = allocate_message(context, lengths, failure);
  for_each(
      context, {remote_label}, failure.count() > 0 ? 0 : count, KOKKOS_LAMBDA(LocalIndex item) {
        LocalIndex place = packed.offsets(item);
        source.for_each_entry(chosen(item), [&](LocalIndex column, double value) {
          packed.entries(place++) = {
              column < numbering.own ? addressing.first_own + column : numbering.others(column - numbering.own), value};
        });
      });
  return exchange_rows(context, halo.destinations(), packed, halo.sources(), failure);
}

/// The rows with local columns. Those that are new to `numbering` are appended to it.
LocalRows localised(Context& context, const Addressing& addressing, const AddressedRows& rows,
                    ColumnNumbering& numbering) {
  const Addresses others = numbering.others;
  const LocalIndex known = numbering.size() - numbering.own, own = numbering.own;
  const auto entries = static_cast<LocalIndex>(rows.entries.size());
  const Addresses all = sorted_set_of(
      context, {remote_label}, known + entries, KOKKOS_LAMBDA(LocalIndex item) {
        const GlobalIndex column = item < known ? others(item) : rows.entries(item - known).column;
        return addressing.is_own(column) ? -1 : column;
      });
  // Each one's local number; zero for a new one, so the others count from one here.
  const DeviceView<LocalIndex> numbers(std::string(remote_label), all.size());
  for_each(
      context, {remote_label}, known,
      KOKKOS_LAMBDA(LocalIndex other) { numbers(place_in(all, others(other))) = 1 + own + other; });
  const DeviceView<LocalIndex> new_places = select_items(
      context, {remote_label}, static_cast<LocalIndex>(all.size()),
      KOKKOS_LAMBDA(LocalIndex place) { return numbers(place) == 0; });
  const auto added = allocate<DeviceView<GlobalIndex>>(remote_label, new_places.size());
  for_each(
      context, {remote_label}, static_cast<LocalIndex>(added.size()), KOKKOS_LAMBDA(LocalIndex item) {
        added(item) = all(new_places(item));
        numbers(new_places(item)) = 1 + own + known + item;
      });
  numbering.others = concatenated(context, others, added);

  LocalRows local{rows.offsets, allocate<DeviceView<LocalIndex>>(remote_label, entries),
                  allocate<DeviceView<double>>(remote_label, entries)};
  for_each(
      context, {remote_label}, entries, KOKKOS_LAMBDA(LocalIndex entry) {
        const GlobalIndex column = rows.entries(entry).column;
        local.columns(entry) =
            addressing.is_own(column) ? addressing.local(column) : numbers(place_in(all, column)) - 1;
        local.values(entry) = rows.entries(entry).value;
      });
  return local;
}

}  // namespace

RowList fetch_rows(Context& context, const Matrix& matrix, const std::vector<GlobalIndex>& wanted) {
  const Communicator& ranks = context.communicator();
  std::vector<GlobalIndex> ghosts = wanted;
  std::ranges::sort(ghosts);
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  const Halo halo(context, matrix.row_partition(), ghosts);
  const Addressing addressing(ranks, matrix.column_partition());
  LocalFailure failure;
  const AddressedRows rows =
      send_chosen_rows(context, halo, matrix.local(), halo.entries_to_send(), addressing, matrix.numbering(), failure);
  failure.throw_if_any(ranks, ranks.sum(failure.count()));
  const std::vector<LocalIndex> offsets = download(context, rows.offsets);
  const std::vector<AddressedEntry> entries = download(context, rows.entries);
  RowList list;
  for (const GlobalIndex row : wanted) {
    const auto ghost = std::ranges::lower_bound(ghosts, row) - ghosts.begin();
    for (LocalIndex entry = offsets[ghost]; entry < offsets[ghost + 1]; ++entry) {
      list.columns.push_back(addressing.index_of(entries[entry].column));
      list.values.push_back(entries[entry].value);
    }
    list.offsets.push_back(static_cast<LocalIndex>(list.values.size()));
  }
  return list;
}

LocalRows rows_of_ghosts(Context& context, const Halo& halo, const LocalRows& rows,
                         const DeviceView<const LocalIndex>& chosen, const Partition& columns,
                         ColumnNumbering& numbering, LocalFailure& failure) {
  const Addressing addressing(context.communicator(), columns);
  return localised(context, addressing, send_chosen_rows(context, halo, rows, chosen, addressing, numbering, failure),
                   numbering);
}

}  // namespace kaon::detail
