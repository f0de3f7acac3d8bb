#pragma once

// The length of each time step. An explicit method is stable under the CFL condition
//     dt <= C min over cells and faces of (the cell's height) / (the fastest wave's speed through the face).

#include "kaon/pde/time/time_options.hpp"

namespace kaon::detail {

/// The longest stable step, for the result of DgSystem::max_crossing_rate(). Zero if that is infinite.
double stable_step(int dimension, int order, double crossing_rate);

struct TimeStep {
  double start;
  double length;
};

/// How far a run has come, and how long its next step is. A copy is a point in the run to go back to.
class StepControl {
 public:
  /// Throws Error for bad options, which must outlive this.
  explicit StepControl(const TimeOptions& options);

  std::int64_t steps() const { return steps_; }
  double time() const { return time_; }
  bool is_at_end() const;
  /// Whether the state at this time belongs to a series.
  bool is_at_frame() const { return options_->frames > 0 && (has_passed_frame_ || is_at_end()); }
  /// The time that the next step must not pass.
  double next_stop() const;

  /// The span of time that the next step can cover at most, over which wave speeds must be sampled.
  double look_ahead() const;

  /// Chooses the next explicit step, given the stable one, and moves to its end.
  TimeStep begin_step(double stable);
  /// Moves on by `length`, or to the next stop.
  TimeStep move_on(double length);

 private:
  const TimeOptions* options_;
  std::int64_t steps_ = 0;
  double time_ = 0;
  /// A step at most doubles, so that waves that start from rest, or speed up, are seen before they are stepped over.
  double longest_;
  int frames_passed_ = 0;
  bool has_passed_frame_ = true;
};

}  // namespace kaon::detail
