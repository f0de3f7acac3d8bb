#include "kaon/pde/time/step_control.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/core/error.hpp"

namespace kaon::detail {

double stable_step(int dimension, int order, double crossing_rate) {
  // C by dimension and order. Each is about nine tenths of the least limit of stability found on regular, stretched and
  // unstructured meshes, for advection and for sound.
  constexpr double courant_numbers[2][4] = {{0.42, 0.24, 0.165, 0.115}, {0.25, 0.16, 0.11, 0.08}};
  return courant_numbers[dimension - 2][order - 1] / crossing_rate;
}

StepControl::StepControl(const TimeOptions& options)
    : options_(&options), longest_(options.step > 0 ? options.step : options.end / 8) {
  if (!(options.end >= 0 && options.cfl > 0 && options.step >= 0 && options.max_step >= 0) ||
      !std::isfinite(options.end + options.cfl + options.step)) {
    fail("the end time, the step and the CFL number must be positive and finite");
  }
  if (!(options.tolerance > 0)) fail("the tolerance of time steps must be positive");
  if (options.frames > 0 && !options.on_frame) fail("frames need a function to call at each");
}

double StepControl::next_stop() const {
  const bool stops_early = options_->step == 0 && frames_passed_ + 1 < options_->frames;
  return stops_early ? options_->end * (frames_passed_ + 1) / options_->frames : options_->end;
}

bool StepControl::is_at_end() const {
  return time_ == options_->end || (options_->steps > 0 && steps_ == options_->steps);
}

double StepControl::look_ahead() const { return std::min(longest_, options_->end - time_); }

TimeStep StepControl::begin_step(double stable) {
  if (options_->step > 0) return move_on(options_->step);
  const double length = std::min(options_->cfl * stable, longest_);
  longest_ = 2 * length;
  return move_on(length);
}

TimeStep StepControl::move_on(double length) {
  // Rounding must not leave a tiny last step.
  const double stop = next_stop();
  const bool arrives = length >= (stop - time_) * (1 - 1e-9);
  const TimeStep step{time_, arrives ? stop - time_ : length};
  time_ = arrives ? stop : time_ + length;
  const auto passed = static_cast<int>(time_ / options_->end * options_->frames + 1e-10);
  has_passed_frame_ = passed > frames_passed_;
  frames_passed_ = passed;
  ++steps_;
  return step;
}

}  // namespace kaon::detail
