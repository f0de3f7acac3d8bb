#include "kaon/core/field.hpp"

namespace kaon {

Field::Field(const std::string& label, const Partition& partition)
    : partition_(partition), values_(allocate<DeviceView<double>>(label, partition.local_size())) {}

Field::Field(Context& context, const std::string& label, const std::shared_ptr<const Halo>& halo)
    : partition_(halo->partition()),
      values_(allocate<DeviceView<double>>(label, partition_.local_size() + halo->ghosts().size())),
      ghosts_(std::make_shared<Ghosts>(Ghosts{halo, HaloExchange(context, halo, values_)})) {}

Field::Field(const Partition& partition, DeviceView<double> values)
    : partition_(partition), values_(std::move(values)) {
  if (values_.size() != static_cast<std::size_t>(local_size())) {
    fail("a vector has {} values on a rank that owns {} rows", values_.size(), local_size());
  }
}

DeviceView<double> Field::owned_to_write() const {
  mark_written();
  return part_of(values_, 0, local_size());
}

void Field::mark_written() const {
  if (ghosts_) ghosts_->stale = true;
}

HaloExchange* Field::claim_exchange() const {
  if (!ghosts_) fail("{} is read with its ghosts, but has no halo", values_.label());
  const bool stale = std::exchange(ghosts_->stale, false);
  return stale && ghosts_->exchange.has_neighbours() ? &ghosts_->exchange : nullptr;
}

}  // namespace kaon
