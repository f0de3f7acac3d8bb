#include "kaon/core/field.hpp"

namespace kaon {

using namespace detail;

void FieldLayout::add_ghosts(std::shared_ptr<const Halo> halo, std::unique_ptr<GhostUpdate> exchange) {
  ghosts_ = std::make_shared<Ghosts>(Ghosts{std::move(halo), std::move(exchange)});
}

void FieldLayout::mark_written() const {
  if (ghosts_) ghosts_->stale = true;
}

GhostUpdate* FieldLayout::claim_exchange() const {
  if (!ghosts_) fail("a field is read with its ghosts, but has no halo");
  const bool stale = std::exchange(ghosts_->stale, false);
  return stale && ghosts_->exchange->has_neighbours() ? ghosts_->exchange.get() : nullptr;
}

template <class Real>
FieldOf<Real>::FieldOf(const std::string& label, const Partition& partition)
    : FieldLayout(partition, sizeof(Real)), values_(allocate<DeviceView<Real>>(label, partition.local_size())) {}

template <class Real>
FieldOf<Real>::FieldOf(Context& context, const std::string& label, const std::shared_ptr<const Halo>& halo)
    : FieldLayout(halo->partition(), sizeof(Real)),
      values_(allocate<DeviceView<Real>>(label, local_size() + std::size_t{1} * halo->ghost_count())) {
  add_ghosts(halo, std::make_unique<HaloExchange<Real>>(context, halo, values_));
}

template <class Real>
FieldOf<Real>::FieldOf(const Partition& partition, DeviceView<Real> values)
    : FieldLayout(partition, sizeof(Real)), values_(std::move(values)) {
  if (values_.size() != static_cast<std::size_t>(local_size())) {
    fail("a vector has {} values on a rank that owns {} rows", values_.size(), local_size());
  }
}

template <class Real>
DeviceView<Real> FieldOf<Real>::owned_to_write() const {
  mark_written();
  return part_of(values_, 0, local_size());
}

template class FieldOf<double>;
template class FieldOf<float>;

}  // namespace kaon
