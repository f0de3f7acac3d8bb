#include "kaon/sparse/product/row_messages.hpp"

#include "kaon/core/launch.hpp"

namespace kaon::detail {
namespace {

constexpr const char* message_label = "kaon::message::rows";

DeviceView<LocalIndex> offsets_of_rows(Context& context, const DeviceView<const LocalIndex>& lengths,
                                       GlobalIndex& entries) {
  auto offsets = allocate<DeviceView<LocalIndex>>(message_label, lengths.size() + 1);
  entries = offsets_from_counts(
      context, {message_label}, offsets, KOKKOS_LAMBDA(LocalIndex row) { return lengths(row); });
  const auto count = static_cast<double>(entries);
  require_local_indices("entries in messages", count, count * context.communicator().size());
  return offsets;
}

/// The same neighbours, with their parts of the entries in place of the rows.
std::vector<Halo::Neighbour> parts_of_entries(Context& context, Parts rows, const DeviceView<LocalIndex>& offsets) {
  const auto parts = upload(context, message_label, std::vector(rows.begin(), rows.end()));
  for_each(
      context, {message_label}, static_cast<LocalIndex>(rows.size()), KOKKOS_LAMBDA(LocalIndex item) {
        const Halo::Neighbour part = parts(item);
        parts(item) = {part.rank, offsets(part.begin), offsets(part.begin + part.size) - offsets(part.begin)};
      });
  return download(context, parts);
}

}  // namespace

AddressedRows allocate_message(Context& context, const DeviceView<const LocalIndex>& lengths, LocalFailure& failure) {
  AddressedRows rows;
  failure.attempt([&] {
    GlobalIndex entries = 0;
    rows.offsets = offsets_of_rows(context, lengths, entries);
    rows.entries = allocate<DeviceView<AddressedEntry>>(message_label, entries);
  });
  if (failure.count() > 0) rows.offsets = DeviceView<LocalIndex>(std::string(message_label), lengths.size() + 1);
  return rows;
}

AddressedRows exchange_rows(Context& context, Parts to, const AddressedRows& rows, Parts from) {
  const auto lengths = allocate<DeviceView<LocalIndex>>(message_label, items_in(to));
  for_each(
      context, {message_label}, items_in(to),
      KOKKOS_LAMBDA(LocalIndex row) { lengths(row) = rows.offsets(row + 1) - rows.offsets(row); });
  GlobalIndex entries = 0;
  const DeviceView<LocalIndex> offsets = offsets_of_rows(context, exchange_parts(context, to, lengths, from), entries);
  return {offsets, exchange_parts(context, parts_of_entries(context, to, rows.offsets), rows.entries,
                                  parts_of_entries(context, from, offsets))};
}

}  // namespace kaon::detail
