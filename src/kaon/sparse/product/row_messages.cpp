#include "kaon/sparse/product/row_messages.hpp"

#include "kaon/core/launch.hpp"

namespace kaon::detail {
namespace {

constexpr const char* message_label = "kaon::message::rows";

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
  const auto length_of = KOKKOS_LAMBDA(LocalIndex row) { return lengths(row); };
  AddressedRows rows;
  failure.attempt([&] {
    rows.offsets = allocate<DeviceView<LocalIndex>>(message_label, lengths.size() + 1);
    const GlobalIndex entries = offsets_from_counts(context, {message_label}, rows.offsets, length_of);
    const auto count = static_cast<double>(entries);
    require_local_indices("entries in messages", count, count * context.communicator().size());
    rows.entries = allocate<DeviceView<AddressedEntry>>(message_label, entries);
  });
  if (failure.count() > 0) rows.offsets = DeviceView<LocalIndex>(std::string(message_label), lengths.size() + 1);
  return rows;
}

AddressedRows exchange_rows(Context& context, Parts to, const AddressedRows& rows, Parts from, LocalFailure& failure) {
  const auto lengths = allocate<DeviceView<LocalIndex>>(message_label, items_in(to));
  for_each(
      context, {message_label}, items_in(to),
      KOKKOS_LAMBDA(LocalIndex row) { lengths(row) = rows.offsets(row + 1) - rows.offsets(row); });
  AddressedRows arrived = allocate_message(context, exchange_parts(context, to, lengths, from), failure);
  const std::vector<Halo::Neighbour> incoming = parts_of_entries(context, from, arrived.offsets);
  exchange_bytes(context, accepted_parts(context, parts_of_entries(context, to, rows.offsets), incoming),
                 rows.entries.data(), incoming, arrived.entries.data(), sizeof(AddressedEntry));
  return arrived;
}

}  // namespace kaon::detail
