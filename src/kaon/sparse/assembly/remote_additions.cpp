#include "kaon/sparse/assembly/remote_additions.hpp"

#include "kaon/core/access.hpp"
#include "kaon/core/comm/neighbour_exchange.hpp"
#include "kaon/core/launch/adder.hpp"
#include "kaon/sparse/vector.hpp"

namespace kaon::detail {
namespace {

/// The outgoing values are a field's owned entries, and the incoming ones its ghosts.
std::shared_ptr<const Halo> halo_of_slots(Context& context, const std::vector<Halo::Neighbour>& owners) {
  const Communicator& ranks = context.communicator();
  const Partition slots = Partition::with_directory(ranks, items_in(owners));
  std::map<int, std::vector<IndexRange>> runs;
  for (const Halo::Neighbour& owner : owners) {
    const GlobalIndex first = slots.owned().begin + owner.begin;
    runs[owner.rank] = {{first, first + owner.size}};
  }
  std::vector<GlobalIndex> incoming;
  for (const auto& [sender, run] : ranks.exchange(std::move(runs))) {
    for (GlobalIndex slot = run[0].begin; slot < run[0].end; ++slot) incoming.push_back(slot);
  }
  return std::make_shared<const Halo>(context, slots, std::move(incoming));
}

}  // namespace

RemoteAdditions::RemoteAdditions(Context& context, const std::vector<Halo::Neighbour>& owners,
                                 DeviceView<LocalIndex> targets)
    : context_(context),
      slots_(context, "kaon::assembly::slots", halo_of_slots(context, owners)),
      targets_(std::move(targets)) {}

double* RemoteAdditions::begin() const {
  fill(context_, slots_, 0);
  return slots_.data();
}

void RemoteAdditions::add_incoming_to(double* values) const {
  const double* incoming = slots_.data() + slots_.local_size();
  const LocalIndex* targets = targets_.data();
  const Adder adder;
  launch(
      context_, {"kaon::assembly::deliver"}, Access().reads_with_ghosts(slots_),
      Items(0, static_cast<LocalIndex>(targets_.size())),
      KOKKOS_LAMBDA(LocalIndex slot) { adder.add(values + targets[slot], incoming[slot]); });
}

}  // namespace kaon::detail
