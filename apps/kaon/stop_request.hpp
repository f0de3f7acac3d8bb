#pragma once

namespace kaon::detail::cli {

/// While one lives, SIGINT and SIGTERM ask the work to stop, and do not end the program. A further SIGINT, a second or
/// more later, does.
class StopRequest {
 public:
  StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  bool has_come() const;
};

/// For a signal's handler: whether the signal is now dealt with.
bool take_as_stop_request(int signal);

}  // namespace kaon::detail::cli
