#include "kaon/bindings/python/worker.hpp"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>

#include "kaon/core/run_files.hpp"

namespace kaon::detail::python::worker {
namespace {

/// A new thread's default may be a quarter of the 8 MB that a program starts with.
constexpr std::size_t stack_bytes = std::size_t{64} << 20;

struct Queue {
  std::mutex mutex;
  std::condition_variable has_task, has_ended;
  std::deque<std::pair<std::function<void()>, int>> tasks;
  long posted = 0;
  long ended = 0;
  /// The process that has the thread, or 0 before the first task.
  std::atomic<pid_t> owner = 0;
  std::atomic<bool> is_closed = false;
  void (*last_task)() = nullptr;
};

/// Never destroyed, since the thread outlives static objects.
Queue& queue() {
  static auto* const only = new Queue;
  return *only;
}

bool is_in_fork() { return queue().owner != 0 && queue().owner != getpid(); }

bool is_busy() {
  const std::lock_guard lock(queue().mutex);
  return queue().ended < queue().posted;
}

void* serve(void*) {
  Queue& own = queue();
  for (std::unique_lock lock(own.mutex);;) {
    own.has_task.wait(lock, [&] { return !own.tasks.empty(); });
    const auto [task, ended] = std::move(own.tasks.front());
    own.tasks.pop_front();
    lock.unlock();
    task();
    lock.lock();
    ++own.ended;
    if (ended >= 0) eventfd_write(ended, 1);
    own.has_ended.notify_all();
  }
}

void start() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, serve, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0) fail("cannot start a thread: {}", std::strerror(error));
  queue().owner = getpid();
}

void wait_for(long task) {
  std::unique_lock lock(queue().mutex);
  queue().has_ended.wait(lock, [&] { return queue().ended >= task; });
}

void on_process_exit(int status, void*) {
  if (is_in_fork()) return;
  if (is_busy()) {
    // The remaining handlers would destroy what the work still uses.
    std::fflush(nullptr);
    _exit(status);
  }
  // A rank that has failed must not wait in MPI_Finalize for others, which may be waiting for it.
  if (status == 0) wait_for(post(queue().last_task));
}

}  // namespace

long post(std::function<void()> task, int ended) {
  if (is_in_fork()) {
    fail(
        "this process is a fork of one that had used Kaon, whose threads do not survive that; start it with "
        "multiprocessing.get_context(\"spawn\"), or fork before the first call");
  }
  Queue& own = queue();
  std::unique_lock lock(own.mutex);
  if (own.owner == 0) start();
  own.tasks.emplace_back(std::move(task), ended);
  const long number = ++own.posted;
  lock.unlock();
  own.has_task.notify_one();
  return number;
}

bool has_ended(long task) {
  if (is_in_fork()) return true;
  const std::lock_guard lock(queue().mutex);
  return queue().ended >= task;
}

void clean_up(const std::function<void()>& task) {
  if (is_in_fork() || queue().is_closed) return;
  const bool was_busy = is_busy();
  const long number = post(task);
  if (!was_busy) wait_for(number);
}

void close() {
  if (is_in_fork()) return;
  queue().is_closed = true;
  if (is_busy()) RunFiles::remove_partial_files();
}

void at_exit(void (*task)()) {
  queue().last_task = task;
  on_exit(on_process_exit, nullptr);
}

}  // namespace kaon::detail::python::worker
