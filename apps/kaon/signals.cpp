#include "signals.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <ctime>
#include <span>
#include <string_view>
#include <vector>

#include "kaon/core/run_files.hpp"
#include "kaon/core/startup/processor_check.hpp"
#include "stop_request.hpp"

namespace kaon::detail::cli {
namespace {

struct sigaction earlier_actions[NSIG];
bool is_one_of_several_ranks = false;
/// The other ranks on this node. Never freed, since a signal may come during exit.
std::span<const pid_t> neighbours;

bool is_crash(int signal) {
  return signal == SIGABRT || signal == SIGBUS || signal == SIGFPE || signal == SIGILL || signal == SIGSEGV;
}

void say(std::string_view text) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

void handle(int signal, siginfo_t* origin, void*) {
  if (take_as_stop_request(signal)) return;
  RunFiles::remove_partial_files();
  if (signal == SIGILL) {
    say("kaon: this processor lacks an instruction of this build; ");
    say(other_processor_remedy);
  }
  if (is_one_of_several_ranks) {
    // Once a rank has ended, the launcher kills the others, which may still have files to remove.
    for (const pid_t neighbour : neighbours) kill(neighbour, SIGUSR2);
    const timespec pause{0, 250'000'000};
    nanosleep(&pause, nullptr);
  }
  // The signal itself must end the program, for the shell to see. MPI or a sanitizer may have a trace to print first.
  struct sigaction ending {};
  ending.sa_handler = SIG_DFL;
  // Their handlers allocate, so they do not get a signal that was sent from outside and may have interrupted malloc.
  const bool is_own_fault = is_crash(signal) && (origin->si_code > 0 || signal == SIGABRT);
  sigaction(signal, is_own_fault ? &earlier_actions[signal] : &ending, nullptr);
  // A faulty instruction strikes again, so that a trace or a core file shows its place.
  if (is_crash(signal) && origin->si_code > 0) return;
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, signal);
  pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  raise(signal);
  // A container's first process outlives a signal that it does not handle.
  _exit(128 + signal);
}

bool is_under_nohup = false;

void note_nohup(int, char**, char**) {
  struct sigaction inherited {};
  sigaction(SIGHUP, nullptr, &inherited);
  is_under_nohup = inherited.sa_handler == SIG_IGN;
}

// UCX, below MPICH, takes SIGHUP for its debugging as it is loaded. This runs before any library's constructor.
[[gnu::section(".preinit_array"), gnu::used]] void (*const before_libraries)(int, char**, char**) = note_nohup;

void install(int signal) {
  sigaction(signal, nullptr, &earlier_actions[signal]);
  // What nohup has turned off, or a profiler has taken, stays so. MPICH takes SIGUSR1, and would ignore it.
  const bool must_end = signal == SIGINT || signal == SIGTERM || signal == SIGUSR1 || is_crash(signal) ||
                        (signal == SIGHUP && !is_under_nohup);
  if (earlier_actions[signal].sa_handler != SIG_DFL && !must_end) return;
  struct sigaction action {};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

/// A rank in another container has its number from another namespace, where it would name a stranger.
void find_neighbours(const Communicator& node) {
  struct stat own {};
  const bool is_known = stat("/proc/self/ns/pid", &own) == 0;
  const auto namespaces = node.all_gather<std::uint64_t>(own.st_ino);
  const auto numbers = node.all_gather<int>(getpid());
  auto& found = *new std::vector<pid_t>;
  for (int rank = 0; rank < node.size() && is_known; ++rank) {
    if (rank != node.rank() && namespaces[rank] == own.st_ino) found.push_back(numbers[rank]);
  }
  neighbours = found;
}

}  // namespace

void clean_up_on_signals(const Communicator& ranks) {
  is_one_of_several_ranks = ranks.size() > 1;
  if (is_one_of_several_ranks) find_neighbours(ranks.node());
  for (const int signal : {SIGABRT, SIGALRM, SIGBUS,  SIGFPE, SIGHUP,  SIGILL,  SIGINT,  SIGIO,   SIGPIPE,   SIGPROF,
                           SIGPWR,  SIGQUIT, SIGSEGV, SIGSYS, SIGTERM, SIGTRAP, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU}) {
    install(signal);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) install(signal);
  if (is_under_nohup) std::signal(SIGHUP, SIG_IGN);
  // Past a limit on file size, a write should fail like any other instead of killing the program.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace kaon::detail::cli
