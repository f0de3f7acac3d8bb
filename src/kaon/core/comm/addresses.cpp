#include "kaon/core/comm/addresses.hpp"

#include "kaon/core/launch.hpp"

namespace kaon::detail {
namespace {

constexpr const char* addresses_label = "kaon::addresses";

}  // namespace

Addressing::Addressing(const Communicator& ranks, const Partition& partition)
    : size(partition.global_size()), owned(partition.local_size()) {
  if (size > INT64_MAX / ranks.size()) fail("{} indices on {} ranks are more than Kaon can number", size, ranks.size());
  first_own = address(ranks.rank(), partition.owned().begin);
}

Addresses addresses_of(Context& context, const Partition& partition, std::vector<GlobalIndex> indices) {
  const Addressing addressing(context.communicator(), partition);
  const std::vector<int> owners = partition.owners(context.communicator(), indices);
  for (std::size_t item = 0; item < indices.size(); ++item)
    indices[item] = addressing.address(owners[item], indices[item]);
  return upload(context, addresses_label, indices);
}

Addresses addresses_of_blocks(Context& context, const Addresses& addresses, int block) {
  const auto result = allocate<DeviceView<GlobalIndex>>(addresses_label, addresses.size() * block);
  for_each(
      context, {addresses_label}, static_cast<LocalIndex>(result.size()),
      KOKKOS_LAMBDA(LocalIndex item) { result(item) = addresses(item / block) * block + item % block; });
  return result;
}

Addresses run_of_addresses(Context& context, GlobalIndex first, LocalIndex count) {
  const auto result = allocate<DeviceView<GlobalIndex>>(addresses_label, count);
  for_each(
      context, {addresses_label}, count, KOKKOS_LAMBDA(LocalIndex item) { result(item) = first + item; });
  return result;
}

Addresses concatenated(Context& context, const Addresses& first, const Addresses& second) {
  const auto result = allocate<DeviceView<GlobalIndex>>(addresses_label, first.size() + second.size());
  const auto split = static_cast<LocalIndex>(first.size());
  for_each(
      context, {addresses_label}, static_cast<LocalIndex>(result.size()),
      KOKKOS_LAMBDA(LocalIndex item) { result(item) = item < split ? first(item) : second(item - split); });
  return result;
}

}  // namespace kaon::detail
