#pragma once

#include <optional>

#include "kaon/amplitude/table/table.hpp"
#include "kaon/core/backend.hpp"
#include "kaon/core/launch/host_tasks.hpp"

namespace kaon::detail::amplitude {

/// For each of the options, calls build(index, options) on any host thread, and then use(index, result) on this one, in
/// order. Only a few results are held at a time.
template <class Build, class Use>
void build_on_all_threads(const std::vector<TableOptions>& options, const Build& build, const Use& use) {
  const int count = static_cast<int>(options.size());
  const int at_once = backend::task_threads() > 1 ? 2 * backend::task_threads() : 1;
  for (int first = 0; first < count; first += at_once) {
    std::vector<std::optional<decltype(build(0, options[0]))>> results(std::min(at_once, count - first));
    run_host_tasks(at_once > 1 ? static_cast<int>(results.size()) : 0, [&](int place) {
      TableOptions shared = options[first + place];
      shared.memory_limit /= at_once;
      try {
        results[place].emplace(build(first + place, shared));
      } catch (const Error&) {
        // It is tried again by itself, with all memory, and then its error counts.
        results[place].reset();
      }
    });
    for (int place = 0; place < std::ssize(results); ++place) {
      if (!results[place]) results[place].emplace(build(first + place, options[first + place]));
      use(first + place, *results[place]);
      results[place].reset();
    }
  }
}

}  // namespace kaon::detail::amplitude
