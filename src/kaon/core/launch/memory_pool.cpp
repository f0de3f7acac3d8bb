#include "kaon/core/launch/memory_pool.hpp"

#include <map>
#include <mutex>

#include "kaon/core/views.hpp"

namespace kaon::detail {

/// One allocation of Kokkos's, and the gaps between the arrays in it.
class MemoryPool::Slab {
 public:
  explicit Slab(std::size_t bytes)
      : memory_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "kaon::pool::slab"), bytes), gaps_{{0, bytes}} {}

  std::size_t size() const { return memory_.size(); }

  /// From the first gap that is large enough; null if there is none.
  char* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto gap = std::ranges::find_if(gaps_, [&](const auto& free) { return free.second - free.first >= bytes; });
    if (gap == gaps_.end()) return nullptr;
    const auto [begin, end] = *gap;
    gaps_.erase(gap);
    if (begin + bytes < end) gaps_[begin + bytes] = end;
    return memory_.data() + begin;
  }

  void give_back(const char* data, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const std::size_t begin = data - memory_.data();
    const auto following = gaps_.extract(begin + bytes);
    const std::size_t end = following ? following.mapped() : begin + bytes;
    const auto next = gaps_.upper_bound(begin);
    const bool joins_previous = next != gaps_.begin() && std::prev(next)->second == begin;
    gaps_[joins_previous ? std::prev(next)->first : begin] = end;
  }

 private:
  DeviceView<char> memory_;
  /// Each gap's end, by its beginning.
  std::map<std::size_t, std::size_t> gaps_;
  /// Arrays that outlive the pool may be let go on any thread.
  std::mutex mutex_;
};

namespace {

thread_local MemoryPool* active_pool = nullptr;
thread_local int bypasses = 0;

struct GiveBack {
  std::shared_ptr<MemoryPool::Slab> slab;
  char* data = nullptr;
  std::size_t bytes = 0;

  void destroy_shared_allocation() const { slab->give_back(data, bytes); }
};

}  // namespace

MemoryPool::MemoryPool(bool in_use) {
  if (in_use && active_pool == nullptr) active_pool = this;
}

MemoryPool::~MemoryPool() {
  if (active_pool == this) active_pool = nullptr;
}

MemoryPool::Bypass::Bypass() { ++bypasses; }
MemoryPool::Bypass::~Bypass() { --bypasses; }

MemoryPool::Loan MemoryPool::lend(const std::string& label, std::size_t bytes) {
  constexpr std::size_t alignment = 256, first_slab = 1 << 20, most_small = 4 << 20;
  const bool is_small = bytes <= most_small;
  if (active_pool == nullptr || (!is_small && bypasses > 0)) return {};
  bytes = (bytes / alignment + 1) * alignment;
  auto& slabs = is_small ? active_pool->small_slabs_ : active_pool->large_slabs_;
  GiveBack place{.bytes = bytes};
  std::size_t held = 0;
  for (auto slab = slabs.begin(); slab != slabs.end() && place.data == nullptr; ++slab) {
    place = {*slab, (*slab)->take(bytes), bytes};
    held += (*slab)->size();
  }
  if (place.data == nullptr) {
    // Each new slab adds at least half, so there are few.
    place.slab = slabs.emplace_back(std::make_shared<Slab>(std::max({bytes, first_slab, held / 2})));
    place.data = place.slab->take(bytes);
  }
  auto* record = Kokkos::Impl::SharedAllocationRecord<Kokkos::HostSpace, GiveBack>::allocate({}, label, 1);
  record->m_destroy = place;
  return {place.data, record};
}

}  // namespace kaon::detail
