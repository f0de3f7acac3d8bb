#include "kaon/core/partition.hpp"

#include <cmath>
#include <numeric>

namespace kaon {

void require_local_indices(std::string_view things, double share, double total) {
  // Somewhat below 2^31, which leaves loops room to round up.
  constexpr double most = 2e9;
  if (share <= most) return;
  fail("{:.0f} {} on one rank are more than the {:.0f} that it can index; use at least {:.0f} ranks, evenly loaded",
       share, things, most, std::ceil(total / most));
}

Partition Partition::even(const Communicator& communicator, GlobalIndex size) {
  Partition partition;
  partition.size_ = size;
  partition.ranks_ = communicator.size();
  partition.owned_ = partition.range_of(communicator.rank());
  require_local_indices("rows", static_cast<double>(partition.range_of(0).size()), static_cast<double>(size));
  return partition;
}

Partition Partition::from_local_size(const Communicator& communicator, GlobalIndex local_size) {
  const std::vector<GlobalIndex> sizes = communicator.all_gather(local_size);
  const auto [least, most] = std::minmax_element(sizes.begin(), sizes.end());
  if (*least < 0) fail("rank {} claims {} rows", least - sizes.begin(), *least);
  std::vector<GlobalIndex> starts(sizes.size() + 1, 0);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  require_local_indices("rows", static_cast<double>(*most), static_cast<double>(starts.back()));
  Partition partition;
  partition.size_ = starts.back();
  partition.ranks_ = communicator.size();
  partition.starts_ = std::make_shared<const std::vector<GlobalIndex>>(std::move(starts));
  partition.owned_ = partition.range_of(communicator.rank());
  return partition;
}

IndexRange Partition::range_of(int rank) const {
  return starts_ ? IndexRange{(*starts_)[rank], (*starts_)[rank + 1]} : even_share(size_, rank, ranks_);
}

int Partition::owner(GlobalIndex index) const {
  if (starts_)
    return static_cast<int>(std::upper_bound(starts_->begin(), starts_->end(), index) - starts_->begin()) - 1;
  const GlobalIndex small = size_ / ranks_;
  const GlobalIndex large_ranks = size_ % ranks_;
  const GlobalIndex in_large = large_ranks * (small + 1);
  return static_cast<int>(index < in_large ? index / (small + 1) : large_ranks + (index - in_large) / small);
}

}  // namespace kaon
