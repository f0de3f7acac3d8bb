#pragma once

#include <span>
#include <vector>

#include "kaon/core/communicator.hpp"

namespace kaon {

/// Finds the owners of indices with no list of all ranks. It is an assumed partition, as in hypre: the indices are cut
/// into even pages, so any rank can compute who keeps an index's page, and that keeper knows who really owns the index.
/// Every member is collective.
class Directory {
 public:
  /// The ranks' `owned` ranges follow each other from 0 to `size`, and about `owning_ranks` of them are not empty.
  Directory(const Communicator& communicator, IndexRange owned, GlobalIndex size, int owning_ranks);

  /// The rank that owns each of `indices`.
  std::vector<int> owners(const Communicator& communicator, std::span<const GlobalIndex> indices) const;

 private:
  struct Share {
    GlobalIndex begin;
    GlobalIndex rank;
  };

  GlobalIndex page_of(GlobalIndex index) const { return even_part(size_, index, pages_); }
  int keeper_of(GlobalIndex page) const { return static_cast<int>(page * ranks_ / pages_); }

  IndexRange owned_;
  GlobalIndex size_;
  GlobalIndex ranks_;
  /// One for each rank that owns something, so that a share spans few of them even when most ranks are idle.
  GlobalIndex pages_;
  /// Those that meet this rank's page, in order.
  std::vector<Share> shares_;
};

}  // namespace kaon
