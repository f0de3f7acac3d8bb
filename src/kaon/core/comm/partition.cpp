#include "kaon/core/partition.hpp"

#include <cmath>

#include "kaon/core/comm/local_failure.hpp"

namespace kaon {

using namespace detail;

namespace {

/// Somewhat below 2^31, which leaves loops room to round up.
constexpr double most_local_indices = 2e9;

}  // namespace

void require_local_indices(std::string_view things, double share, double total) {
  if (share <= most_local_indices) return;
  fail("{:.0f} {} on one rank are more than the {:.0f} that it can index; use at least {:.0f} ranks, evenly loaded",
       share, things, most_local_indices, std::ceil(total / most_local_indices));
}

Partition Partition::even(const Communicator& communicator, GlobalIndex size) {
  Partition partition;
  partition.size_ = size;
  partition.ranks_ = communicator.size();
  partition.owned_ = partition.range_of(communicator.rank());
  require_local_indices("rows", static_cast<double>(partition.range_of(0).size()), static_cast<double>(size));
  return partition;
}

Partition Partition::consecutive(const Communicator& communicator, GlobalIndex local_size) {
  LocalFailure failure;
  failure.attempt([&] {
    if (local_size < 0) fail("rank {} claims {} rows", communicator.rank(), local_size);
  });
  GlobalIndex sums[] = {local_size, local_size > 0, failure.count(),
                        static_cast<double>(local_size) > most_local_indices};
  communicator.reduce_in_place(std::span<GlobalIndex>(sums), MPI_SUM);
  const auto [size, owning_ranks, failures, oversized] = sums;
  failure.throw_if_any(communicator, failures);
  if (oversized > 0)
    require_local_indices("rows", static_cast<double>(communicator.max(local_size)), static_cast<double>(size));
  Partition partition;
  partition.size_ = size;
  partition.owning_ranks_ = static_cast<int>(owning_ranks);
  partition.ranks_ = communicator.size();
  partition.owned_.begin = communicator.sum_of_lower_ranks(local_size);
  partition.owned_.end = partition.owned_.begin + local_size;
  return partition;
}

Partition Partition::with_directory(const Communicator& communicator, GlobalIndex local_size) {
  Partition partition = consecutive(communicator, local_size);
  partition.directory_ = std::make_shared<std::optional<Directory>>();
  return partition;
}

Partition Partition::with_share(IndexRange owned, int owning_ranks) const {
  Partition partition = *this;
  partition.owning_ranks_ = owning_ranks;
  partition.owned_ = owned;
  partition.starts_.reset();
  partition.directory_ = std::make_shared<std::optional<Directory>>();
  return partition;
}

Partition Partition::from_local_size(const Communicator& communicator, GlobalIndex local_size) {
  Partition partition = consecutive(communicator, local_size);
  std::vector<GlobalIndex> starts = communicator.all_gather(partition.owned_.begin);
  starts.push_back(partition.size_);
  partition.starts_ = std::make_shared<const std::vector<GlobalIndex>>(std::move(starts));
  return partition;
}

std::vector<int> Partition::owners(const Communicator& communicator, std::span<const GlobalIndex> indices) const {
  communicator.agree([&] {
    for (const GlobalIndex index : indices) {
      if (index < 0 || index >= size_) fail("index {} has no owner among {} indices, counted from 0", index, size_);
    }
  });
  if (directory_) {
    if (!*directory_) directory_->emplace(communicator, owned_, size_, owning_ranks_);
    return (*directory_)->owners(communicator, indices);
  }
  std::vector<int> result(indices.size());
  std::transform(indices.begin(), indices.end(), result.begin(), [&](GlobalIndex index) { return owner(index); });
  return result;
}

void Partition::require_all_shares() const {
  if (directory_) fail("a partition with a directory does not know other ranks' shares; ask Partition::owners");
}

IndexRange Partition::range_of(int rank) const {
  require_all_shares();
  return starts_ ? IndexRange{(*starts_)[rank], (*starts_)[rank + 1]} : even_share(size_, rank, ranks_);
}

int Partition::owner(GlobalIndex index) const {
  require_all_shares();
  if (!starts_) return static_cast<int>(even_part(size_, index, ranks_));
  return static_cast<int>(std::upper_bound(starts_->begin(), starts_->end(), index) - starts_->begin()) - 1;
}

}  // namespace kaon
