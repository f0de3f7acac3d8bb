#pragma once

// The one thread on which all of Kaon's work for Python runs, in the order of its arrival.
//
// Kokkos belongs to the thread that started it, whereas Python may call from any thread, and delete on any other. The
// worker never needs the interpreter's lock. A caller waits in Python, where it can be interrupted at any time.

#include <functional>

namespace kaon::detail::python::worker {

/// Queues a task, which must not throw. Once the worker is rid of it, `ended` is written to if it is an eventfd.
/// Returns the task's number. Throws Error in a forked process, which has no worker.
long post(std::function<void()> task, int ended = -1);

bool has_ended(long task);

/// For freeing things. It waits for the task unless the worker is busy, and drops it once the process is ending.
void clean_up(const std::function<void()>& task);

/// The interpreter is about to end. Work that is still running leaves no partial file.
void close();

/// Has the worker run `task` at a successful exit of the process, before the exit handlers that exist by now.
void at_exit(void (*task)());

}  // namespace kaon::detail::python::worker
