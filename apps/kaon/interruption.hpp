#pragma once

#include <csignal>

namespace kaon::cli {

/// While one lives, SIGINT and SIGTERM are noted instead of ending the program.
class Interruption {
 public:
  Interruption() : on_interrupt_(std::signal(SIGINT, note)), on_terminate_(std::signal(SIGTERM, note)) {}
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() {
    // A launcher may pass the signal on again, while the report is still to be printed.
    if (has_come()) return;
    std::signal(SIGINT, on_interrupt_);
    std::signal(SIGTERM, on_terminate_);
  }

  bool has_come() const { return has_come_ != 0; }

 private:
  static void note(int) { has_come_ = 1; }

  static inline volatile std::sig_atomic_t has_come_ = 0;
  void (*on_interrupt_)(int);
  void (*on_terminate_)(int);
};

}  // namespace kaon::cli
