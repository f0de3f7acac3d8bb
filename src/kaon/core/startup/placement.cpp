#include "kaon/core/startup/placement.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <limits>
#include <memory>

#include "kaon/core/startup/control_groups.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

}  // namespace

std::vector<int> allowed_cores() {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  sched_getaffinity(0, sizeof(mask), &mask);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
  return cores;
}

std::string format_cores(const std::vector<int>& cores) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cores.size(); first = ++last) {
    while (last + 1 < cores.size() && cores[last + 1] == cores[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", cores[first]);
    if (last > first) text += fmt::format("-{}", cores[last]);
  }
  return text;
}

int share_of_cores(const Communicator& node) {
  const std::vector<int> cores = allowed_cores();
  std::vector<int> ranks_on_core(CPU_SETSIZE, 0);
  for (const int core : cores) ranks_on_core[core] = 1;
  node.reduce_in_place(std::span(ranks_on_core), MPI_SUM);
  double share = 0;
  for (const int core : cores) share += 1.0 / ranks_on_core[core];
  share = std::min(share, control_group_limits().cores / node.size());
  return std::max(1, static_cast<int>(std::floor(share + 1e-9)));
}

std::optional<int> threads_from_environment() {
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const auto threads = setting != nullptr ? parse_integer(setting) : std::nullopt;
  if (!threads || *threads < 1 || *threads > 4096) return std::nullopt;
  return static_cast<int>(*threads);
}

double node_memory_bytes() {
  const double physical = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min(physical, control_group_limits().memory_bytes);
}

double address_space_bytes() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? no_limit : static_cast<double>(limit.rlim_cur);
}

double peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
}

void discard_pages(void* memory, std::size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % huge_page_bytes, MADV_DONTNEED);
}

}  // namespace kaon::detail
