#pragma once

#include "kaon/amplitude/evaluation/momenta_file.hpp"
#include "kaon/amplitude/flat_phase_space.hpp"
#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/core/exact_sum.hpp"
#include "me_outputs.hpp"
#include "progress.hpp"

namespace kaon::detail::cli {

/// Enough events to fill the device, but few enough for a CPU's cache, and for progress to show every second or so.
LocalIndex batch_size(const Context& context, const MatrixElement& element);

struct EventTotals {
  GlobalIndex events = 0;
  GlobalIndex nonfinite = 0;
  GlobalIndex redone = 0;
  GlobalIndex refined = 0;
  /// Of the finite values.
  double mean = 0;
  double evaluate_seconds = 0;
  double refine_seconds = 0;
  /// From a file's own values, and the line where it is.
  double largest_difference = 0;
  std::int64_t worst_line = 0;
};

/// Takes the events of `kaon me` through a matrix element in rounds, each shared out evenly. Every member is
/// collective.
class EventLoop {
 public:
  EventLoop(Context& context, const MatrixElement& element, EventOutputs& outputs);

  EventTotals run(const FlatPhaseSpace& phase_space, int legs, GlobalIndex events);
  EventTotals run(MomentaFile& file, const Process& process);

 private:
  DeviceView<double> evaluate(const Momenta& momenta);
  void record(GlobalIndex first_event, const Momenta& momenta, const DeviceView<double>& values);
  void compare(const DeviceView<double>& values, const EventRecords& records);
  EventTotals totals() const;

  Context& context_;
  const MatrixElement& element_;
  EventOutputs& outputs_;
  Progress progress_;
  DeviceView<double> values_;
  ExactSum sum_;
  EventTotals local_;
};

}  // namespace kaon::detail::cli
