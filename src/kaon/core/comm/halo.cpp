#include "kaon/core/halo.hpp"

#include "kaon/core/comm/neighbour_exchange.hpp"
#include "kaon/core/launch.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* plan_label = "kaon::halo::plan";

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
HaloExchangeOf<Real>::HaloExchangeOf(Context& context, std::shared_ptr<const Halo> halo, DeviceView<Real> values)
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
void HaloExchangeOf<Real>::pack() {
  // Earlier kernels may still be writing the owned entries or reading the ghosts.
  context_.device().fence();
  Real* incoming = context_.mpi_reads_device_memory() ? ghosts_.data() : staged_in_.data();
  MPI_Request* request = requests_.data();
  for (const Halo::Neighbour& source : halo_->sources()) {
    MPI_Irecv(incoming + source.begin, source.size, detail::mpi_type<Real>(), source.rank, halo_tag,
              context_.communicator().handle(), request++);
  }
  const auto count = static_cast<LocalIndex>(packed_.size());
  const Kernel kernel{"kaon::halo::pack", (4.0 + 2 * sizeof(Real)) * count};
  const KernelTimer timer(context_, context_.halo_device(), kernel);
  Real* packed = packed_.data();
  const Real* values = values_.data();
  const LocalIndex* entries = halo_->entries_to_send().data();
  detail::launch_for(
      context_, context_.halo_device(), kernel, 0, count,
      KOKKOS_LAMBDA(LocalIndex item) { packed[item] = values[entries[item]]; });
}

template <class Real>
void HaloExchangeOf<Real>::send() {
  Real* outgoing = packed_.data();
  if (context_.mpi_reads_device_memory()) {
    context_.halo_device().fence();
  } else {
    transfer(context_, context_.halo_device(), "kaon::halo::to_host", staged_out_, packed_);
    outgoing = staged_out_.data();
  }
  MPI_Request* request = requests_.data() + halo_->sources().size();
  for (const Halo::Neighbour& destination : halo_->destinations()) {
    context_.communicator().count_message(sizeof(Real) * destination.size);
    MPI_Isend(outgoing + destination.begin, destination.size, detail::mpi_type<Real>(), destination.rank, halo_tag,
              context_.communicator().handle(), request++);
  }
}

template <class Real>
void HaloExchangeOf<Real>::poll() {
  int done = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
}

template <class Real>
void HaloExchangeOf<Real>::finish() {
  timed_wait(context_, "kaon::halo::wait", static_cast<double>(sizeof(Real) * ghosts_.size()),
             [&] { MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE); });
  if (!context_.mpi_reads_device_memory()) {
    transfer(context_, context_.halo_device(), "kaon::halo::to_device", ghosts_, staged_in_);
  }
}

template class HaloExchangeOf<double>;
template class HaloExchangeOf<float>;

}  // namespace kaon
