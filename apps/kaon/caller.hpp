#pragma once

#include <functional>

#include "kaon/core/communicator.hpp"

namespace kaon {
class ModelSource;
struct Event;
struct VtkPiece;
}  // namespace kaon

namespace kaon::detail::cli {

/// Ends work that its caller has given up.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("the work was stopped") {}
};

/// What Python, which runs commands within its own process, asks of them beyond their options. The program leaves all
/// of it empty.
struct Caller {
  /// Whether this rank was asked to stop.
  std::function<bool()> wants_stop;
  /// A model that has been read already, in place of the files that the options name.
  const ModelSource* model = nullptr;
  /// These take this rank's share of the results, in memory.
  std::function<void(const VtkPiece&)> take_solution;
  std::function<void(const Event&)> take_event;

  /// Throws Stopped on all ranks if any wants that. Collective.
  void stop_if_wanted(const Communicator& ranks) const {
    if (wants_stop && ranks.any(wants_stop())) throw Stopped();
  }
};

}  // namespace kaon::detail::cli
