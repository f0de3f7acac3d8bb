#include "kaon/sparse/product/remote_rows.hpp"

#include "kaon/core/launch/sorted_sets.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/product/row_messages.hpp"

namespace kaon::detail {
namespace {

constexpr const char* remote_label = "kaon::remote_rows";

/// The rows of the halo's ghosts.
AddressedRows rows_of_ghosts(Context& context, const Matrix& matrix, const Halo& halo, LocalFailure& failure) {
  const DeviceView<LocalIndex> asked = halo.entries_to_send();
  const auto count = static_cast<LocalIndex>(asked.size());
  const RowPointers source = matrix.local();
  const auto lengths = allocate<DeviceView<LocalIndex>>(remote_label, count);
  for_each(
      context, {remote_label}, count, KOKKOS_LAMBDA(LocalIndex item) {
        lengths(item) = source.offsets[asked(item) + 1] - source.offsets[asked(item)];
      });
  const AddressedRows packed = allocate_message(context, lengths, failure);
  const GlobalColumns global(context, matrix);
  for_each(
      context, {remote_label}, count, KOKKOS_LAMBDA(LocalIndex item) {
        LocalIndex entry = source.offsets[asked(item)];
        for (LocalIndex place = packed.offsets(item); place < packed.offsets(item + 1); ++place, ++entry)
          packed.entries(place) = {global.address(source.columns[entry]), source.values[entry]};
      });
  return exchange_rows(context, halo.destinations(), packed, halo.sources());
}

/// A halo's ghosts are distinct and in order, and `wanted` need be neither.
AddressedRows wanted_rows(Context& context, const Matrix& matrix, const Addresses& wanted, LocalFailure& failure) {
  const auto count = static_cast<LocalIndex>(wanted.size());
  const Addresses ghosts = sorted_set_of(
      context, {remote_label}, count, KOKKOS_LAMBDA(LocalIndex item) { return wanted(item); });
  const AddressedRows sorted =
      rows_of_ghosts(context, matrix, Halo({ghosts}, context, matrix.row_partition()), failure);
  const auto starts = allocate<DeviceView<LocalIndex>>(remote_label, count);
  const auto lengths = allocate<DeviceView<LocalIndex>>(remote_label, count);
  for_each(
      context, {remote_label}, count, KOKKOS_LAMBDA(LocalIndex item) {
        const LocalIndex row = place_in(ghosts, wanted(item));
        starts(item) = sorted.offsets(row);
        lengths(item) = sorted.offsets(row + 1) - starts(item);
      });
  AddressedRows rows = allocate_message(context, lengths, failure);
  for_each(
      context, {remote_label}, count, KOKKOS_LAMBDA(LocalIndex item) {
        for (LocalIndex place = rows.offsets(item); place < rows.offsets(item + 1); ++place)
          rows.entries(place) = sorted.entries(starts(item) + place - rows.offsets(item));
      });
  return rows;
}

/// The rows with local columns. Those that are new to the matrix are appended to `numbering`.
LocalRows localised(Context& context, const Matrix& matrix, const AddressedRows& rows, ColumnNumbering& numbering) {
  const Addressing addressing(context.communicator(), matrix.column_partition());
  const Addresses ghosts = matrix.halo()->addresses();
  const auto entries = static_cast<LocalIndex>(rows.entries.size());
  const LocalRows local{rows.offsets, allocate<DeviceView<LocalIndex>>(remote_label, entries),
                        allocate<DeviceView<double>>(remote_label, entries)};
  for_each(
      context, {remote_label}, entries, KOKKOS_LAMBDA(LocalIndex entry) {
        const GlobalIndex column = rows.entries(entry).column;
        local.values(entry) = rows.entries(entry).value;
        if (addressing.is_own(column)) {
          local.columns(entry) = addressing.local(column);
        } else {
          const LocalIndex ghost = place_in(ghosts, column);
          local.columns(entry) = ghost < 0 ? -1 : addressing.owned + ghost;
        }
      });
  const Addresses added = sorted_set_of(
      context, {remote_label}, entries,
      KOKKOS_LAMBDA(LocalIndex entry) { return local.columns(entry) < 0 ? rows.entries(entry).column : -1; });
  const LocalIndex first_added = numbering.size();
  for_each(
      context, {remote_label}, entries, KOKKOS_LAMBDA(LocalIndex entry) {
        if (local.columns(entry) < 0) local.columns(entry) = first_added + place_in(added, rows.entries(entry).column);
      });
  numbering.others = concatenated(context, ghosts, added);
  return local;
}

}  // namespace

RowList fetch_rows(Context& context, const Matrix& matrix, const std::vector<GlobalIndex>& wanted) {
  const Communicator& ranks = context.communicator();
  LocalFailure failure;
  const AddressedRows rows =
      wanted_rows(context, matrix, addresses_of(context, matrix.row_partition(), wanted), failure);
  failure.throw_if_any(ranks, ranks.sum(failure.count()));
  const Addressing addressing(ranks, matrix.column_partition());
  RowList list{download(context, rows.offsets)};
  for (const AddressedEntry& entry : download(context, rows.entries)) {
    list.columns.push_back(addressing.index_of(entry.column));
    list.values.push_back(entry.value);
  }
  return list;
}

ExtendedRows::ExtendedRows(Context& context, const Matrix& matrix, const Halo& halo, LocalFailure& failure)
    : own(matrix.local()), numbering(matrix.numbering()) {
  if (halo.has_neighbours())
    further = localised(context, matrix, rows_of_ghosts(context, matrix, halo, failure), numbering);
}

ExtendedRows::ExtendedRows(Context& context, const Matrix& matrix, const Addresses& wanted, LocalFailure& failure)
    : own(matrix.local()), numbering(matrix.numbering()) {
  if (context.communicator().size() > 1)
    further = localised(context, matrix, wanted_rows(context, matrix, wanted, failure), numbering);
}

}  // namespace kaon::detail
