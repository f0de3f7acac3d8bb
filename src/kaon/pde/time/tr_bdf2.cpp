// TR-BDF2 for M du/dt = G, where G = -F(u, t). With g = 2 - sqrt(2) and s = 2 / (g h), a step of length h takes the
// trapezoidal rule to t + g h, and then the backward difference formula of second order to t + h:
//     s M (u_g - u_0) = G_0 + G_g,        s M (u_1 - u_0 - (u_g - u_0) / (g (2 - g))) = G_1.
// Both stages have the matrix s M + J. The second divided difference of G estimates the error, and a solve with that
// matrix keeps modes that have died away from counting in it.
//
// Source: Hosea and Shampine, Appl. Numer. Math. 20 (1996) 21, as described in the manual of OrdinaryDiffEq.jl.

#include <numbers>

#include "kaon/pde/dg/interval.hpp"
#include "kaon/pde/time/growth_limit.hpp"
#include "kaon/pde/time/implicit_stage.hpp"
#include "kaon/pde/time/step_control.hpp"

namespace kaon::detail {
namespace {

/// g, above.
constexpr double first_stage = 2 - std::numbers::sqrt2;
/// A step's error is this times h^3 u'''.
constexpr double error_constant = (3 * first_stage * first_stage - 4 * first_stage + 2) / (12 * (2 - first_stage));
/// No step resolves a jump in the data, so one of this share of the time is taken whatever its error, but only so many
/// in a row. Beside a short pulse it is shorter still.
constexpr double step_over_jumps = 1e-9;
constexpr double step_beside_pulses = 1e-13;
constexpr int most_forced_steps = 50;
constexpr double shortest_share = 1e-14;

double shift_of(double length) { return 2 / (first_stage * length); }

class ImplicitLoop {
 public:
  ImplicitLoop(Context& context, TransientSystem& system, const TimeOptions& options)
      : context_(context),
        system_(system),
        options_(options),
        now_(options),
        longest_(std::min(options.end, options.step > 0       ? options.step
                                       : options.max_step > 0 ? options.max_step
                                                              : options.end / 8)),
        wanted_(longest_ / 16),
        stage_(context, system, options, shift_of(longest_), result_),
        u_(system.solution),
        start_("kaon::time::start", u_.partition()),
        base_("kaon::time::base", u_.partition()),
        drive_("kaon::time::drive", u_.partition()),
        error_("kaon::time::error", u_.partition()) {
    system.rate = make_vector(context, "kaon::time::rate", u_.partition());
  }

  TimeResult run() {
    if (system_.set_time) system_.set_time(0);
    restart();
    seen_ = range_of(u_);
    growth_.note(0, growth_rate(), false);
    if (now_.is_at_frame()) options_.on_frame(0);
    while (!now_.is_at_end() && result_.finished()) options_.step > 0 ? take_fixed_step() : try_controlled_step();
    result_.steps = now_.steps();
    result_.time = now_.time();
    return result_;
  }

 private:
  /// Takes G from the state alone, and forgets the rate.
  void restart() {
    system_.steady.residual(u_, drive_);
    assign(context_, drive_, drive_, -1);
    fill(context_, system_.rate, 0);
  }

  /// Leaves the step's solution in u, and M times its error in error_.
  bool solve_stages(const TimeStep& step) {
    constexpr double g = first_stage;
    // Over a step of any length, extrapolation could lead Newton's method to where the coefficients have no meaning.
    const bool extrapolates = options_.step == 0 || system_.steady.is_linear();
    assign(context_, start_, u_);
    if (extrapolates) add(context_, u_, system_.rate, g * step.length);
    if (!stage_.solve(step.start + g * step.length, shift_of(step.length), start_, &drive_)) return false;
    assign(context_, error_, drive_, 1 / g + 1 / (g * (1 - g)));
    add(context_, error_, stage_.inertia(), -1 / (g * (1 - g)));

    assign(context_, base_, u_);
    add(context_, base_, start_, -1);
    if (extrapolates) add(context_, u_, base_, 1 / g - 1);
    assign(context_, base_, base_, 1 / (g * (2 - g)));
    add(context_, base_, start_);
    if (!stage_.solve(step.start + step.length, shift_of(step.length), base_, nullptr)) return false;
    add(context_, error_, stage_.inertia(), 1 / (1 - g));
    assign(context_, error_, error_, 2 * error_constant * step.length);
    return true;
  }

  Interval range_of(const Vector& state) const { return ranges_of(context_, state.owned(), 1)[0]; }

  double growth_rate() const { return options_.growth_rate ? std::max(0.0, options_.growth_rate()) : 0; }

  /// Of the step that was just solved, in any unknown.
  double estimated_error() {
    return std::isfinite(norm(context_, error_)) ? largest_magnitude(context_, stage_.damped(error_)) : HUGE_VAL;
  }

  /// The error over what is allowed. That is a share of u's present range, so an offset such as 273 K loosens nothing.
  /// A uniform u has no range, and one that starts from rest next to none, so a hundredth of all that was seen counts
  /// too.
  double relative_error() {
    const Interval before = range_of(start_);
    const Interval after = range_of(u_);
    seen_ = seen_.joined(after);
    const double scale = std::max({before.high - before.low, after.high - after.low, 0.01 * (seen_.high - seen_.low)});
    const double rounding = 1e-10 * std::max({std::abs(after.low), std::abs(after.high), 1e-290});
    return estimated_error() / (options_.tolerance * scale + rounding);
  }

  void keep_step(const TimeStep& step) {
    assign(context_, drive_, stage_.inertia());
    assign(context_, system_.rate, u_);
    add(context_, system_.rate, base_, -1);
    assign(context_, system_.rate, system_.rate, shift_of(step.length));
    if (options_.monitor) options_.monitor(now_.steps(), now_.time());
    if (now_.is_at_frame()) options_.on_frame(now_.time());
  }

  void go_back(const StepControl& before) {
    now_ = before;
    assign(context_, u_, start_);
    if (system_.set_time) system_.set_time(now_.time());
  }

  void take_fixed_step() {
    const StepControl before = now_;
    const TimeStep step = now_.move_on(options_.step);
    if (solve_stages(step) && std::isfinite(norm(context_, u_))) {
      // The first steps after a jump have large errors, which soon die away.
      if (now_.steps() % 8 == 0 || now_.is_at_frame() || now_.is_at_end()) {
        seen_ = seen_.joined(range_of(u_));
        result_.step_error = std::max(result_.step_error, estimated_error() / seen_.scale());
      }
      return keep_step(step);
    }
    go_back(before);
    result_.message = fmt::format(
        "time step {} found no solution from t = {:.6g}; take shorter steps, or leave them to the error control",
        now_.steps() + 1, now_.time());
  }

  void try_controlled_step() {
    const StepControl before = now_;
    // Equal steps to the next stop keep the matrix as it is.
    const double span = now_.next_stop() - now_.time();
    const double least =
        std::clamp(1e-4 * now_.distance_to_stops(), step_beside_pulses * options_.end, step_over_jumps * options_.end);
    const double allowed = std::min({wanted_, longest_, std::max(least, growth_.longest_step(now_.time()))});
    const TimeStep step = now_.move_on(span / std::ceil(span / allowed * (1 - 1e-9)));
    const double error = solve_stages(step) ? relative_error() : HUGE_VAL;
    const double rate = error < HUGE_VAL ? growth_rate() : 0;
    if (error <= 1 && step.length > 1.001 * least && growth_.is_overtaken(step.length, rate)) {
      wanted_ = std::max(least, step.length / 4);
      ++result_.rejected_steps;
      return go_back(before);
    }
    const bool is_forced = error > 1 && error < HUGE_VAL && step.length <= 1.001 * least;
    forced_steps_ = is_forced ? forced_steps_ + 1 : error <= 1 ? 0 : forced_steps_;

    // A new length costs a new matrix, so a small gain is passed over.
    const double factor = std::clamp(0.9 / std::cbrt(error), 0.2, 3.0);
    wanted_ = step.length * (factor > 1 && factor < 1.4 ? 1 : factor);
    if (error < HUGE_VAL) wanted_ = std::max(wanted_, std::min(least, 3 * step.length));
    // A step that a stop cut short says little about the next.
    if (factor == 3 && span < allowed) wanted_ = std::max(wanted_, allowed);
    if (error <= 1 || is_forced) growth_.note(now_.time(), rate, error < 0.1 && now_.distance_to_stops() > 0);
    if (error <= 1) return keep_step(step);
    if (is_forced && forced_steps_ <= most_forced_steps) {
      keep_step(step);
      return restart();
    }
    go_back(before);
    ++result_.rejected_steps;
    if (!is_forced && wanted_ > shortest_share * options_.end) return;
    result_.message = fmt::format(
        "time step {} is only {:.3g} long at t = {:.6g}, and would never reach the end; u may blow up there, or a "
        "formula may not be finite",
        now_.steps() + 1, step.length, now_.time());
  }

  Context& context_;
  TransientSystem& system_;
  const TimeOptions& options_;
  TimeResult result_;
  StepControl now_;
  double longest_;
  /// The next step's length, by the last one's error.
  double wanted_;
  int forced_steps_ = 0;
  GrowthLimit growth_;
  ImplicitStage stage_;
  const Vector& u_;
  /// u_0, and what the second stage takes in its place.
  Vector start_;
  Vector base_;
  /// G_0.
  Vector drive_;
  Vector error_;
  /// Of all states that were tried.
  Interval seen_;
};

}  // namespace
}  // namespace kaon::detail

kaon::TimeResult kaon::advance(Context& context, TransientSystem& system, const TimeOptions& options) {
  if (options.bounds != ScalarBounds::none || options.cfl != 1) fail("implicit steps take no bounds and no CFL number");
  return detail::ImplicitLoop(context, system, options).run();
}
