#include "kaon/core/launch/host_tasks.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "kaon/core/backend.hpp"

namespace kaon::detail {

void run_host_tasks(int count, const std::function<void(int)>& task) {
  std::vector<std::exception_ptr> errors(count);
  std::atomic<int> next = 0;
  const auto work = [&](int) {
    for (int index = 0; (index = next++) < count;) {
      try {
        task(index);
      } catch (...) {
        errors[index] = std::current_exception();
      }
    }
  };
  const int threads = std::min(backend::task_threads(), count);
  if (on_gpu || threads < 2) {
    std::vector<std::future<void>> helpers;
    for (int thread = 1; thread < threads; ++thread) helpers.push_back(std::async(std::launch::async, work, thread));
    work(0);
  } else {
    // The kernels' threads may be bound to their cores, and new ones would all inherit that of the first.
    using Policy = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
    Kokkos::parallel_for("kaon::host_tasks", Policy(0, threads, Kokkos::ChunkSize(1)), work);
    Kokkos::DefaultHostExecutionSpace().fence();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace kaon::detail
