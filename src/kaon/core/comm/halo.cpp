#include "kaon/core/halo.hpp"

#include "kaon/core/comm/neighbour_exchange.hpp"
#include "kaon/core/launch.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* plan_label = "kaon::halo::plan";

/// A short exchange costs only the host's waits for the GPU, so it makes one in place of four. Its steps are queued
/// with the other kernels, and the packing writes straight into the host's memory. A long one's copies repay a queue of
/// their own, in which they overlap with the interior.
bool is_short(const Halo& halo) { return halo.entries_to_send().size() + halo.ghost_count() <= 100000; }

/// Each owner's run of the ghosts.
std::vector<Halo::Neighbour> owners_of_runs(Context& context, const Addressing& addressing, const Addresses& ghosts) {
  const auto count = static_cast<LocalIndex>(ghosts.size());
  if (count == 0) return {};
  const DeviceView<LocalIndex> starts = select_items(
      context, {plan_label}, count, KOKKOS_LAMBDA(LocalIndex ghost) {
        return ghost == 0 || addressing.owner_of(ghosts(ghost)) != addressing.owner_of(ghosts(ghost - 1));
      });
  const auto runs = static_cast<LocalIndex>(starts.size());
  const auto owners = allocate<DeviceView<Halo::Neighbour>>(plan_label, runs);
  for_each(
      context, {plan_label}, runs, KOKKOS_LAMBDA(LocalIndex run) {
        const LocalIndex begin = starts(run), end = run + 1 < runs ? starts(run + 1) : count;
        owners(run) = {addressing.owner_of(ghosts(begin)), begin, end - begin};
      });
  return download(context, owners);
}

DeviceView<LocalIndex> local_indices(Context& context, const Addressing& addressing, const Addresses& own) {
  auto indices = allocate<DeviceView<LocalIndex>>("kaon::halo::entries_to_send", own.size());
  for_each(
      context, {plan_label}, static_cast<LocalIndex>(own.size()),
      KOKKOS_LAMBDA(LocalIndex item) { indices(item) = addressing.local(own(item)); });
  return indices;
}

}  // namespace

Halo::Halo(Context& context, const Partition& partition, std::vector<GlobalIndex> ghosts)
    : Halo({addresses_of(context, partition, ghosts)}, context, partition) {
  ghosts_ = std::move(ghosts);
}

Halo::Halo(const AddressedGhosts& ghosts, Context& context, const Partition& partition)
    : context_(&context), partition_(partition), addresses_(ghosts.addresses) {
  const Addressing addressing(context.communicator(), partition);
  sources_ = owners_of_runs(context, addressing, addresses_);
  std::map<int, std::vector<LocalIndex>> wanted;
  for (const Neighbour& source : sources_) wanted[source.rank] = {source.size};
  for (const auto& [asker, size] : context.communicator().exchange(std::move(wanted), ghosts.sums))
    destinations_.push_back({asker, items_in(destinations_), size[0]});
  if (!has_neighbours()) return;
  entries_to_send_ = local_indices(context, addressing, exchange_parts(context, sources_, addresses_, destinations_));
}

const std::vector<GlobalIndex>& Halo::ghosts() const {
  if (ghosts_.size() == addresses_.size()) return ghosts_;
  const Addressing addressing(context_->communicator(), partition_);
  ghosts_ = download(*context_, addresses_);
  for (GlobalIndex& ghost : ghosts_) ghost = addressing.index_of(ghost);
  return ghosts_;
}

template <class Real>
HaloExchange<Real>::HaloExchange(Context& context, std::shared_ptr<const Halo> halo, DeviceView<Real> values)
    : context_(context),
      halo_(std::move(halo)),
      values_(std::move(values)),
      ghosts_(part_of(values_, halo_->partition().local_size(), halo_->ghost_count())),
      packed_(allocate<DeviceView<Real>>("kaon::halo::packed", halo_->entries_to_send().size())),
      requests_(halo_->sources().size() + halo_->destinations().size(), MPI_REQUEST_NULL) {
  if (context_.mpi_reads_device_memory() || !has_neighbours()) return;
  staged_out_ = allocate<PinnedView<Real>>("kaon::halo::staged_out", packed_.size());
  staged_in_ = allocate<PinnedView<Real>>("kaon::halo::staged_in", ghosts_.size());
}

template <class Real>
void HaloExchange<Real>::pack() {
  const bool is_queued = is_short(*halo_), is_staged = !context_.mpi_reads_device_memory();
  const Device& instance = is_queued ? context_.device() : context_.halo_device();
  // Earlier kernels may still be writing the owned entries or reading the ghosts.
  if (!is_queued) context_.device().fence();
  const auto count = static_cast<LocalIndex>(packed_.size());
  const Kernel kernel{"kaon::halo::pack", (4.0 + 2 * sizeof(Real)) * count};
  Real* packed = is_queued && is_staged ? staged_out_.data() : packed_.data();
  const Real* values = values_.data();
  const LocalIndex* entries = halo_->entries_to_send().data();
  const auto pick = KOKKOS_LAMBDA(LocalIndex item) { packed[item] = values[entries[item]]; };
  {
    const KernelTimer timer(context_, instance, kernel);
    detail::launch_for(context_, instance, kernel, 0, count, pick);
  }
  if (is_queued) instance.fence();
  if (is_queued && is_staged)
    context_.profile().add("kaon::halo::to_host", {Activity::copy, 1, 0, 1.0 * sizeof(Real) * count});

  Real* incoming = is_staged ? staged_in_.data() : ghosts_.data();
  MPI_Request* request = requests_.data();
  for (const Halo::Neighbour& source : halo_->sources()) {
    MPI_Irecv(incoming + source.begin, source.size, detail::mpi_type<Real>(), source.rank, halo_tag,
              context_.communicator().handle(), request++);
  }
}

template <class Real>
void HaloExchange<Real>::send() {
  const bool is_staged = !context_.mpi_reads_device_memory();
  if (!is_short(*halo_)) {
    is_staged ? transfer(context_, context_.halo_device(), "kaon::halo::to_host", staged_out_, packed_)
              : context_.halo_device().fence();
  }
  const Real* outgoing = is_staged ? staged_out_.data() : packed_.data();
  MPI_Request* request = requests_.data() + halo_->sources().size();
  for (const Halo::Neighbour& destination : halo_->destinations()) {
    context_.communicator().count_message(sizeof(Real) * destination.size);
    MPI_Isend(outgoing + destination.begin, destination.size, detail::mpi_type<Real>(), destination.rank, halo_tag,
              context_.communicator().handle(), request++);
  }
}

template <class Real>
void HaloExchange<Real>::poll() {
  int done = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
}

template <class Real>
void HaloExchange<Real>::finish() {
  timed_wait(context_, "kaon::halo::wait", static_cast<double>(sizeof(Real) * ghosts_.size()),
             [&] { MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE); });
  if (context_.mpi_reads_device_memory()) return;
  if (!is_short(*halo_))
    return transfer(context_, context_.halo_device(), "kaon::halo::to_device", ghosts_, staged_in_);
  // The next pack() waits for this copy, before MPI may overwrite its source.
  Kokkos::deep_copy(context_.device(), bytes_of(ghosts_), bytes_of(PinnedView<const Real>(staged_in_)));
  context_.profile().add("kaon::halo::queued_to_device", {Activity::copy, 1, 0, 1.0 * sizeof(Real) * ghosts_.size()});
}

template class HaloExchange<double>;
template class HaloExchange<float>;

}  // namespace kaon
