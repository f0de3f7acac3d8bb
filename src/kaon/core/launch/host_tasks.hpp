#pragma once

#include <functional>

namespace kaon::detail {

/// Runs task(0) to task(count - 1) on this rank's host threads, which take them in that order, and waits for all. Then
/// it throws what the first failed task threw. Tasks must not launch kernels, communicate, or use a Context.
void run_host_tasks(int count, const std::function<void(int)>& task);

}  // namespace kaon::detail
