#include "kaon/pde/dg/time_stepping.hpp"

#include <cmath>

namespace kaon {
namespace {

struct Coefficients {
  double keep;
  double step;
  double time;
};

/// Carpenter and Kennedy's five stages of fourth order, which need two registers.
constexpr Coefficients stages[] = {
    {0, 1432997174477.0 / 9575080441755, 0},
    {-567301805773.0 / 1357537059087, 5161836677717.0 / 13612068292357, 1432997174477.0 / 9575080441755},
    {-2404267990393.0 / 2016746695238, 1720146321549.0 / 2090206949498, 2526269341429.0 / 6820363962896},
    {-3550918686646.0 / 2091501179385, 3134564353537.0 / 4481467310338, 2006345519317.0 / 3224310063776},
    {-1275806237668.0 / 842570457699, 2277821191437.0 / 14882151754819, 2802321613138.0 / 2924317926251}};

/// A step beyond the safe one is checked this often, and at the end.
constexpr int steps_between_checks = 8;

class Stepper {
 public:
  Stepper(Context& context, DgSystem& system)
      : context_(context),
        system_(system),
        rate_("kaon::dg::rate", system.solution().partition()),
        spare_(system.make_state()) {}

  /// `u` is afterwards a handle to another array.
  void step(Vector& u, double time, double length) {
    for (const Coefficients& stage : stages) {
      system_.stage({time + stage.time * length, stage.keep, stage.step * length}, u, rate_, spare_);
      std::swap(u, spare_);
    }
  }

  /// Steps, and returns how far two half steps differ, relative to u. An unstable mode shows there long before it
  /// overflows.
  double checked_step(Vector& u, double time, double length) {
    if (halved_.halo() == nullptr) halved_ = system_.make_state();
    assign(context_, halved_, u);
    step(halved_, time, length / 2);
    step(halved_, time + length / 2, length / 2);
    step(u, time, length);
    const double size = norm(context_, halved_);
    add(context_, halved_, u, -1);
    return size > 0 ? norm(context_, halved_) / size : 0;
  }

 private:
  Context& context_;
  DgSystem& system_;
  Vector rate_;
  Vector spare_;
  Vector halved_;
};

}  // namespace

TimeResult advance(Context& context, DgSystem& system, const TimeOptions& options) {
  if (!(options.end >= 0 && options.cfl > 0 && options.step >= 0) ||
      !std::isfinite(options.end + options.cfl + options.step)) {
    fail("the end time, the step and the CFL number must be positive and finite");
  }
  const int order = system.function().order;
  // The operator's largest eigenvalue grows like the constant of the trace inequality.
  const double stiffness = (order + 1.0) * (order + system.function().mesh.dimension) / 4;
  Stepper stepper(context, system);
  Vector u = system.solution();
  TimeResult result;
  // Waves that start from rest, or speed up, must be seen before they are stepped over.
  double longest = options.step > 0 ? options.step : options.end / 8;
  double length = 0;
  for (bool is_last = false;;) {
    const double left = options.end - result.time;
    const double safe = 1 / (stiffness * system.fastest_crossing(u, result.time, std::min(longest, left)));
    if (safe == 0) {
      if (result.steps == 0)
        fail("the initial state is not finite, or has no wave speed; are density and pressure positive?");
      result.message = fmt::format(
          "time step {} blew up: at t = {:.6g}, after a step of {:.3g}, the state is not finite or not physical; take "
          "shorter steps, and note that shocks are not supported",
          result.steps, result.time, length);
    }
    if (!result.finished() || is_last || left <= 0) break;
    length = options.step > 0 ? options.step : std::min(options.cfl * safe, longest);
    if (options.step == 0) longest = 2 * length;
    if (length >= left * (1 - 1e-9)) length = left;
    is_last = length == left || result.steps + 1 == options.steps;
    ++result.steps;
    if (length < 1e-12 * left && options.steps == 0) {
      result.message = fmt::format("time step {} is only {:.3g} long at t = {:.6g}, and would never reach the end",
                                   result.steps, length, result.time);
    } else if (length <= safe * (1 + 1e-9) || (result.steps % steps_between_checks != 0 && !is_last)) {
      stepper.step(u, result.time, length);
    } else if (!(stepper.checked_step(u, result.time, length) < 0.01)) {
      result.message =
          fmt::format("time step {} blew up at t = {:.6g}: the step of {:.3g} is unstable, and {:.3g} would be safe",
                      result.steps, result.time + length, length, safe);
    }
    if (!result.finished()) break;
    result.time = length == left ? options.end : result.time + length;
    if (options.monitor) options.monitor(result.steps, result.time);
  }
  assign(context, system.solution(), u);
  return result;
}

}  // namespace kaon
