#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "kaon/core/communicator.hpp"

namespace kaon {

/// Consecutive global indices shared out over ranks. A rank may own none. Cheap to copy.
class Partition {
 public:
  Partition() = default;

  static Partition even(const Communicator& communicator, GlobalIndex size);
  /// Collective.
  static Partition from_local_size(const Communicator& communicator, GlobalIndex local_size);

  GlobalIndex global_size() const { return size_; }
  IndexRange owned() const { return owned_; }
  LocalIndex local_size() const { return static_cast<LocalIndex>(owned_.size()); }

  IndexRange range_of(int rank) const;
  int owner(GlobalIndex index) const;

 private:
  GlobalIndex size_ = 0;
  int ranks_ = 1;
  IndexRange owned_;
  /// Each rank's first index and then the size; null for an even partition, which needs no list.
  std::shared_ptr<const std::vector<GlobalIndex>> starts_;
};

/// Refuses a rank's `share` of `total` things if 32-bit local indices cannot count it, and names the ranks needed.
void require_local_indices(std::string_view things, double share, double total);

}  // namespace kaon
