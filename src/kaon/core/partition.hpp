#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kaon/core/directory.hpp"

namespace kaon {

/// Consecutive global indices shared out over ranks. A rank may own none. Cheap to copy.
class Partition {
 public:
  Partition() = default;

  /// Shares whose sizes differ by at most one. It does not communicate.
  static Partition even(const Communicator& communicator, GlobalIndex size);
  /// Each rank takes the next `local_size` indices, and learns of a few other ranks only. Collective.
  static Partition with_directory(const Communicator& communicator, GlobalIndex local_size);
  /// The same shares, but every rank keeps a list of them all, for range_of() and owner(). Collective.
  static Partition from_local_size(const Communicator& communicator, GlobalIndex local_size);

  /// The same indices, of which this rank now owns `owned`. The ranks' shares must follow each other, and
  /// `owning_ranks` of them may be nonempty. It does not communicate.
  Partition with_share(IndexRange owned, int owning_ranks) const;

  GlobalIndex global_size() const { return size_; }
  /// This rank's share.
  IndexRange owned() const { return owned_; }
  LocalIndex local_size() const { return static_cast<LocalIndex>(owned_.size()); }

  /// The rank that owns each index, in any kind of partition. Collective.
  std::vector<int> owners(const Communicator& communicator, std::span<const GlobalIndex> indices) const;

  /// These two do not communicate, so they refuse a partition that has only a directory.
  IndexRange range_of(int rank) const;
  int owner(GlobalIndex index) const;

 private:
  /// Without the means to find other ranks' shares.
  static Partition consecutive(const Communicator& communicator, GlobalIndex local_size);
  void require_all_shares() const;

  GlobalIndex size_ = 0;
  int ranks_ = 1;
  int owning_ranks_ = 1;
  IndexRange owned_;
  /// Each rank's first index and then the size, or else a directory. An even partition needs neither. The directory
  /// is made at the first question, since most partitions never get one.
  std::shared_ptr<const std::vector<GlobalIndex>> starts_;
  std::shared_ptr<std::optional<Directory>> directory_;
};

/// Refuses a rank's `share` of `total` things if 32-bit local indices cannot count it, and names the ranks needed.
void require_local_indices(std::string_view things, double share, double total);

}  // namespace kaon
