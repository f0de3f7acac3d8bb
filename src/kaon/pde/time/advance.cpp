// The loop over explicit time steps. A smooth flow runs without a limiter, and is searched for fronts now and then.
// When one is found, the run goes back to the last smooth state, and the limiter works from there on.

#include <cmath>

#include "kaon/pde/dg/time_stepping.hpp"
#include "kaon/pde/time/runge_kutta.hpp"
#include "kaon/pde/time/step_control.hpp"

namespace kaon::detail {
namespace {

/// A smooth flow is searched for fronts this often and at the end. A step beyond the stable one is checked as often.
constexpr int steps_between_checks = 8;

class TimeLoop {
 public:
  TimeLoop(Context& context, DgSystem& system, const TimeOptions& options)
      : context_(context),
        system_(system),
        options_(options),
        runge_kutta_(context, system),
        detector_(context, system, options.end, options.bounds),
        u_(system.solution()),
        saved_("kaon::dg::saved", u_.partition()),
        now_(options),
        last_smooth_(options) {
    if (system.starts_with_front()) start_limiter();
  }

  TimeResult run() {
    while (!has_failed()) {
      const double stable = find_stable_step();
      if (!limiter_ && (stable == 0 || is_due_for_check()) && !save_if_smooth(stable)) {
        go_back_and_limit();
      } else if (stable == 0) {
        result_.message = fmt::format(
            "time step {} blew up: at t = {:.6g} the state is not finite or not physical; are the boundary's values?",
            now_.steps(), now_.time());
      } else if (now_.is_at_end()) {
        break;
      } else {
        if (is_due_for_frame()) show_solution();
        take_step(stable);
      }
    }
    return finish();
  }

 private:
  /// A step that was longer than the stable one.
  struct OverlongStep {
    double length;
    double stable;
  };

  bool has_failed() const { return !result_.message.empty(); }
  /// A frame is checked too, so the run never goes back beyond one.
  bool is_due_for_check() const {
    return now_.steps() % steps_between_checks == 0 || now_.is_at_end() || now_.is_at_frame();
  }
  bool is_due_for_frame() const { return now_.is_at_frame() && now_.steps() > steps_at_frame_ && !has_failed(); }

  /// Zero if the state is not finite or not physical.
  double find_stable_step() {
    const MeshFunction& function = system_.function();
    const double stable = stable_step(function.mesh.dimension, function.order,
                                      system_.max_crossing_rate(u_, now_.time(), now_.look_ahead()));
    if (stable == 0 && now_.steps() == 0)
      fail("the initial state is not finite, or has no wave speed; are density and pressure positive?");
    return stable;
  }

  bool save_if_smooth(double stable) {
    if (stable == 0 || detector_.sees_front(u_, now_.time())) return false;
    if (!now_.is_at_end()) assign(context_, saved_, u_);
    last_smooth_ = now_;
    return true;
  }

  void go_back_and_limit() {
    if (overlong_) {
      // The limiter would hide an instability.
      result_.message = fmt::format(
          "time step {} blew up at t = {:.6g}: the step of {:.3g} is unstable, or too long for a front that formed, "
          "and {:.3g} would be safe",
          now_.steps(), now_.time(), overlong_->length, overlong_->stable);
      return;
    }
    if (now_.steps() > 0) assign(context_, u_, saved_);
    now_ = last_smooth_;
    start_limiter();
  }

  /// A scalar with a fixed range is bounded in any case. Local bounds, which clip smooth peaks, then need to act only
  /// at real jumps.
  void start_limiter() {
    const double least_jump = options_.bounds != ScalarBounds::range ? 1e-4 : system_.starts_with_front() ? 3e-3 : 0.1;
    limiter_.emplace(context_, system_, least_jump);
  }

  void take_step(double stable) {
    const TimeStep step = now_.begin_step(stable);
    if (would_never_end(step, stable)) {
      result_.message = fmt::format("time step {} is only {:.3g} long at t = {:.6g}, and would never reach the end",
                                    now_.steps(), std::min(step.length, stable), step.start);
    } else if (limiter_) {
      take_limited_steps(step, stable);
    } else {
      take_smooth_step(step, stable);
    }
    if (options_.bounds != ScalarBounds::none) detector_.include_outside(u_, now_.time());
    if (!has_failed() && options_.monitor) options_.monitor(now_.steps(), now_.time());
  }

  /// A limit on the number of steps ends a smooth run, but not the substeps of a limited one.
  bool would_never_end(const TimeStep& step, double stable) const {
    const double negligible = 1e-12 * (options_.end - step.start);
    return limiter_ ? std::min(step.length, stable) < negligible : options_.steps == 0 && step.length < negligible;
  }

  void take_smooth_step(const TimeStep& step, double stable) {
    const bool is_overlong = step.length > stable * (1 + 1e-9);
    if (is_overlong) overlong_ = {step.length, stable};
    if (!is_overlong || !is_due_for_check()) return runge_kutta_.step(u_, step.start, step.length);
    if (runge_kutta_.checked_step(u_, step.start, step.length) < 0.01) return;
    result_.message =
        fmt::format("time step {} blew up at t = {:.6g}: the step of {:.3g} is unstable, and {:.3g} would be safe",
                    now_.steps(), now_.time(), step.length, stable);
  }

  /// Bounds hold only at half the stable step, so any step that was asked for is cut into substeps of about that
  /// length.
  void take_limited_steps(const TimeStep& step, double stable) {
    ++result_.limited_steps;
    for (double left = step.length; left > 0 && stable > 0;) {
      const double substeps = std::max(1.0, std::ceil(2 * left / stable - 0.2));
      const double time = step.start + step.length - left;
      limiter_->take_bounds(detector_.view(u_, time), detector_.bounds());
      runge_kutta_.limited_step(u_, time, left / substeps, *limiter_, saved_);
      left = substeps == 1 ? 0 : left - left / substeps;
      if (left > 0) stable = find_stable_step();
    }
  }

  /// The system's solution is either u_, or an array that is spare between steps.
  void show_solution() {
    assign(context_, system_.solution(), u_);
    if (options_.bounds != ScalarBounds::none)
      scale_into_bounds(context_, system_, system_.solution(), detector_.bounds());
    if (!is_due_for_frame()) return;
    steps_at_frame_ = now_.steps();
    options_.on_frame(now_.time());
  }

  TimeResult finish() {
    show_solution();
    result_.steps = now_.steps();
    result_.time = now_.time();
    return result_;
  }

  Context& context_;
  DgSystem& system_;
  const TimeOptions& options_;
  RungeKutta runge_kutta_;
  FrontDetector detector_;
  std::optional<Limiter> limiter_;
  Vector u_;
  /// The last smooth state, and under the limiter the start of a substep.
  Vector saved_;
  StepControl now_;
  StepControl last_smooth_;
  std::optional<OverlongStep> overlong_;
  std::int64_t steps_at_frame_ = -1;
  TimeResult result_;
};

}  // namespace
}  // namespace kaon::detail

kaon::TimeResult kaon::advance(Context& context, DgSystem& system, const TimeOptions& options) {
  // This checks the options before anything is built on them.
  const detail::StepControl start(options);
  if (options.bounds != ScalarBounds::none && system.function().components > 1) fail("only a scalar has such bounds");
  return detail::TimeLoop(context, system, options).run();
}
