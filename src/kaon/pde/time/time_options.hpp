#pragma once

/// \file
/// What the explicit and the implicit advance() are asked to do, and what they report.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace kaon {

/// What a scalar law is known to keep of its initial and boundary data.
enum class ScalarBounds {
  none,  ///< Nothing is known.
  sign,  ///< Data of one sign keep it, as in advection by any velocity.
  range  ///< The solution stays between the data's extremes, as in advection with div v = 0.
};

/// The times at which an implicit step sees its data: its start, its inner stage and its end.
using StageTimes = std::array<double, 3>;

/// How far advance() goes, and in what steps.
struct TimeOptions {
  /// The time to reach, from time 0.
  double end = 1;
  /// Stops before `end` after this many steps, if positive.
  std::int64_t steps = 0;
  /// An explicit step, as a share of one that is safely stable.
  double cfl = 1;
  /// A fixed step of either kind instead, if positive.
  double step = 0;
  /// Called on every rank with the step's number and the time reached. A run may go back to an earlier step.
  std::function<void(std::int64_t, double)> monitor;
  /// Bounds that explicit steps enforce also where the data are smooth, but too fine for the cells.
  ScalarBounds bounds = ScalarBounds::none;

  /// If positive, `on_frame` is called at the start and after each of this many equal spans of time. Steps end at those
  /// times, except fixed ones, of which the first to pass such a time counts.
  int frames = 0;
  /// Called on every rank with the time, while the system's solution holds the state at that time.
  std::function<void(double)> on_frame;

  /// The error that an implicit step may make in any unknown, as a share of the range that u spans.
  double tolerance = 1e-4;
  /// The longest step that the error control takes, if positive. By default it is an eighth of the time.
  double max_step = 0;
  /// To which the equations of an implicit step are solved, relative to the step's change, and in how many of Newton's
  /// steps at most.
  double relative_tolerance = 1e-6;
  std::int64_t max_iterations = 50;
  /// Returns a time within a pulse of the data that falls between these times, if there is one, and the same on every
  /// rank. A step is then made to end there, so that the error control sees the pulse. A fixed step fails instead.
  std::function<std::optional<double>(const StageTimes&)> find_pulse;
  /// Called on every rank with the time, at time 0 and after each implicit step, before any frame. A text that it
  /// returns ends the run, as TimeResult::message.
  std::function<std::string(double)> inspect;
  /// If a reaction can make u grow: the greatest -r'(u) / capacity at the system's solution, the same on every rank.
  /// The error control keeps steps short enough for that rate, since longer ones would suppress the growth. It also
  /// follows how the growth magnifies earlier errors, and starts over with shorter steps if they come to matter.
  std::function<double()> growth_rate;
};

/// How advance() ended. It is the same on every rank.
struct TimeResult {
  /// Empty, or why the run was stopped, for a person.
  std::string message;
  /// The steps that were taken and kept.
  std::int64_t steps = 0;
  /// The time reached.
  double time = 0;
  /// How many of the steps used the limiter.
  std::int64_t limited_steps = 0;
  /// Implicit steps that were tried again with a shorter length.
  std::int64_t rejected_steps = 0;
  /// The estimated error that implicit steps have left in u, as a share of its range: the greatest at any frame and at
  /// the end. It is found only for fixed steps, which fail above 0.02, and where u can grow.
  std::optional<double> estimated_error;
  /// This and the next two are summed over all implicit steps, as in NonlinearResult.
  std::int64_t nonlinear_iterations = 0;
  std::int64_t linear_iterations = 0;
  int setups = 0;

  /// Whether the run reached its end time, or its number of steps.
  bool finished() const { return message.empty(); }
};

}  // namespace kaon
