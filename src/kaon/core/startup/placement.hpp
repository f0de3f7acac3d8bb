#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kaon/core/communicator.hpp"

namespace kaon::detail {

/// The cores that this process may run on.
std::vector<int> allowed_cores();

/// Such as "0-3,8".
std::string format_cores(const std::vector<int>& cores);

/// This rank's fair share of its cores, at least one, when the ranks of `node` divide those they have in common.
int share_of_cores(const Communicator& node);

/// OMP_NUM_THREADS, if it is one usable number.
std::optional<int> threads_from_environment();

/// The memory of this node, or of the container or batch job if that is less.
double node_memory_bytes();

/// The process's address-space limit (`ulimit -v`); infinite without one.
double address_space_bytes();

/// The most memory that this process has had resident.
double peak_resident_bytes();

inline constexpr std::size_t huge_page_bytes = 2 << 20;

/// Asks for huge pages under the untouched host memory given, which saves page faults and TLB misses.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Hands the whole pages within this host memory back to the system. Their contents are lost.
void discard_pages(void* memory, std::size_t bytes);

}  // namespace kaon::detail
