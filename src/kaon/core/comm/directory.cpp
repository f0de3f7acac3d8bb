#include "kaon/core/directory.hpp"

namespace kaon {

using namespace detail;

Directory::Directory(const Communicator& communicator, IndexRange owned, GlobalIndex size, int owning_ranks)
    : owned_(owned), size_(size), ranks_(communicator.size()), pages_(std::min<GlobalIndex>(owning_ranks, size)) {
  std::map<int, std::vector<Share>> notices;
  if (owned.size() > 0) {
    for (GlobalIndex page = page_of(owned.begin); page <= page_of(owned.end - 1); ++page) {
      notices[keeper_of(page)] = {{owned.begin, communicator.rank()}};
    }
  }
  for (const auto& [sender, notice] : communicator.exchange(std::move(notices))) shares_.push_back(notice.front());
}

std::vector<int> Directory::owners(const Communicator& communicator, std::span<const GlobalIndex> indices) const {
  std::map<int, std::vector<char>> requests;
  for (const GlobalIndex index : indices) {
    if (!owned_.contains(index)) requests[keeper_of(page_of(index))].resize(1);
  }
  std::map<int, std::vector<Share>> replies;
  for (const auto& [asker, request] : communicator.exchange(std::move(requests))) replies[asker] = shares_;
  // Keepers come in the order of their pages, so the shares are sorted.
  std::vector<Share> known;
  for (const auto& [keeper, shares] : communicator.exchange(std::move(replies))) {
    known.insert(known.end(), shares.begin(), shares.end());
  }
  std::vector<int> result(indices.size());
  std::transform(indices.begin(), indices.end(), result.begin(), [&](GlobalIndex index) {
    if (owned_.contains(index)) return communicator.rank();
    const auto next =
        std::partition_point(known.begin(), known.end(), [&](const Share& share) { return share.begin <= index; });
    return static_cast<int>(std::prev(next)->rank);
  });
  return result;
}

}  // namespace kaon
