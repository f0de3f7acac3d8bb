#include "kaon/core/comm/neighbour_exchange.hpp"

#include "kaon/core/launch.hpp"

namespace kaon::detail {
namespace {

void send_and_receive(Context& context, Parts to, const char* outgoing, Parts from, char* incoming, int item_bytes) {
  const Communicator& ranks = context.communicator();
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(item_bytes, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  const std::size_t stride = item_bytes;
  std::vector<MPI_Request> requests;
  for (const Halo::Neighbour& part : from) {
    MPI_Irecv(incoming + stride * part.begin, part.size, item, part.rank, halo_tag, ranks.handle(),
              &requests.emplace_back());
  }
  for (const Halo::Neighbour& part : to) {
    ranks.count_message(stride * part.size);
    MPI_Isend(outgoing + stride * part.begin, part.size, item, part.rank, halo_tag, ranks.handle(),
              &requests.emplace_back());
  }
  timed_wait(context, "kaon::message::wait", static_cast<double>(stride * items_in(from)),
             [&] { MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE); });
  MPI_Type_free(&item);
}

}  // namespace

void exchange_bytes(Context& context, Parts to, const void* outgoing, Parts from, void* incoming, int item_bytes) {
  if (to.empty() && from.empty()) return;
  const std::size_t stride = item_bytes;
  const DeviceView<const char> out(static_cast<const char*>(outgoing), stride * items_in(to));
  const DeviceView<char> in(static_cast<char*>(incoming), stride * items_in(from));
  if (context.mpi_reads_device_memory()) {
    context.device().fence();
    return send_and_receive(context, to, out.data(), from, in.data(), item_bytes);
  }
  // Pinned memory would take longer to allocate than it saves on one copy.
  const auto staged_out = allocate<HostView<char>>("kaon::message::staged", out.size());
  const auto staged_in = allocate<HostView<char>>("kaon::message::staged", in.size());
  transfer(context, context.device(), "kaon::message::to_host", staged_out, out);
  send_and_receive(context, to, staged_out.data(), from, staged_in.data(), item_bytes);
  transfer(context, context.device(), "kaon::message::to_device", in, staged_in);
}

std::vector<Halo::Neighbour> accepted_parts(Context& context, Parts to, Parts from) {
  const auto one_item_each = [](Parts parts) {
    std::vector<Halo::Neighbour> single;
    for (const Halo::Neighbour& part : parts) single.push_back({part.rank, items_in(single), 1});
    return single;
  };
  std::vector<Halo::Neighbour> accepted(to.size());
  send_and_receive(context, one_item_each(from), reinterpret_cast<const char*>(from.data()), one_item_each(to),
                   reinterpret_cast<char*>(accepted.data()), sizeof(Halo::Neighbour));
  for (std::size_t part = 0; part < to.size(); ++part)
    accepted[part] = {to[part].rank, to[part].begin, accepted[part].size};
  return accepted;
}

Addresses renumbered_ghosts(Context& context, const Halo& halo, const DeviceView<const LocalIndex>& numbers,
                            GlobalIndex first) {
  const Kernel kernel{"kaon::message::pack"};
  const DeviceView<LocalIndex>& entries = halo.entries_to_send();
  const auto packed = allocate<DeviceView<GlobalIndex>>(kernel.label, entries.size());
  for_each(
      context, kernel, static_cast<LocalIndex>(entries.size()), KOKKOS_LAMBDA(LocalIndex item) {
        const LocalIndex number = numbers(entries(item));
        packed(item) = number < 0 ? GlobalIndex{no_address} : first + number;
      });
  return exchange_parts(context, halo.destinations(), packed, halo.sources());
}

}  // namespace kaon::detail
