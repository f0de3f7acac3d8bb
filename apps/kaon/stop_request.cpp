#include "stop_request.hpp"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace kaon::detail::cli {
namespace {

std::atomic<bool> takes_stop_requests = false;
/// When the first came, or 0.
std::atomic<std::int64_t> stop_request_ms = 0;

}  // namespace

// A launcher or `timeout` may deliver one request twice in quick succession.
bool take_as_stop_request(int signal) {
  if (!takes_stop_requests || (signal != SIGINT && signal != SIGTERM)) return false;
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const std::int64_t now = 1 + 1000 * std::int64_t{time.tv_sec} + time.tv_nsec / 1'000'000;
  std::int64_t first = 0;
  return stop_request_ms.compare_exchange_strong(first, now) || signal == SIGTERM || now - first < 1000;
}

StopRequest::StopRequest() { takes_stop_requests = true; }

// A launcher may pass the signal on again, while the report is still to be printed.
StopRequest::~StopRequest() { takes_stop_requests = has_come(); }

bool StopRequest::has_come() const { return stop_request_ms != 0; }

}  // namespace kaon::detail::cli
