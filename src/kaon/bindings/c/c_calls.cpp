#include "kaon/bindings/c/c_calls.hpp"

#include <fmt/ranges.h>

#include <atomic>
#include <span>
#include <thread>

#include "kaon/core/startup/runtime_until_exit.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::c_calls {
namespace {

// A plain array cannot fail to take a message, and outlives a host program's own exit handlers.
thread_local char message[2048];
thread_local char warnings[4096];

std::atomic<std::thread::id> first_thread;

void store(std::string_view text, std::span<char> place) { place[text.copy(place.data(), place.size() - 1)] = 0; }

int with_message(int status, const char* text) {
  store(text, message);
  return status;
}

void require_first_thread() {
  std::thread::id first;
  if (first_thread.compare_exchange_strong(first, std::this_thread::get_id())) return;
  if (first != std::this_thread::get_id()) fail("all calls must come from the thread that made the first");
}

}  // namespace

int status_of(const std::function<void()>& work) noexcept {
  warnings[0] = 0;
  try {
    work();
    return with_message(KAON_SUCCESS, "");
  } catch (const NotConverged& reason) {
    return with_message(KAON_NOT_CONVERGED, reason.what());
  } catch (const Error& error) {
    return with_message(KAON_BAD_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return with_message(KAON_FAILURE, "out of memory");
  } catch (const std::exception& exception) {
    return with_message(KAON_FAILURE, exception.what());
  } catch (...) {
    return with_message(KAON_FAILURE, "an unknown exception");
  }
}

void warn(const std::vector<std::string>& sentences) { store(fmt::format("{}", fmt::join(sentences, "\n")), warnings); }

void start(MPI_Comm ranks) {
  require_first_thread();
  start_runtime_until_exit(ranks);
}

void require_running() {
  require_first_thread();
  if (!runtime_is_running()) fail("Kokkos has been finalised; destroy Kaon's objects before that");
}

int with_fortran_ranks(const MPI_Fint* ranks, const std::function<int(MPI_Comm)>& create) {
  int running = 0;
  MPI_Initialized(&running);
  if (ranks != nullptr && running == 0) return kaon_refuse("a communicator was given, but MPI has not been started");
  return create(ranks != nullptr ? MPI_Comm_f2c(*ranks) : MPI_COMM_WORLD);
}

void require_same_option(const Communicator& ranks, std::string_view name, std::string_view value) {
  const std::string mine = fmt::format("{}={}", trimmed(name), trimmed(value));
  std::string roots = mine;
  ranks.broadcast(roots);
  ranks.agree([&] {
    if (mine != roots) fail("ranks must set the same option, not {} and {}", quote(roots), quote(mine));
  });
}

bool parse_switch(std::string_view name, std::string_view value) {
  const std::string word = lower_case(value);
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  fail("{} must be true or false, not {}", name, quote(value));
}

void require_memory_kind(int memory) {
  if (memory != KAON_HOST_MEMORY && memory != KAON_DEVICE_MEMORY)
    fail("the memory must be KAON_HOST_MEMORY or KAON_DEVICE_MEMORY, not {}", memory);
}

}  // namespace kaon::detail::c_calls

const char* kaon_message() { return kaon::detail::c_calls::message; }

const char* kaon_warnings() { return kaon::detail::c_calls::warnings; }

int kaon_start() {
  return kaon::detail::c_calls::status_of([] { kaon::detail::c_calls::start(MPI_COMM_WORLD); });
}

int kaon_refuse(const char* message) {
  return kaon::detail::c_calls::status_of(
      [&] { kaon::fail("{}", &kaon::detail::c_calls::required(message, "the message")); });
}
