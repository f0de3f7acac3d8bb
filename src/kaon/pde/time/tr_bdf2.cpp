// TR-BDF2 for M du/dt = G, where G = -F(u, t). With g = 2 - sqrt(2) and s = 2 / (g h), a step of length h takes the
// trapezoidal rule to t + g h, and then the backward difference formula of second order to t + h:
//     s M (u_g - u_0) = G_0 + G_g,        s M (u_1 - u_0 - (u_g - u_0) / (g (2 - g))) = G_1.
// Both stages have the matrix s M + J. The second divided difference of G estimates the error, and a solve with that
// matrix keeps modes that have died away from counting in it.
//
// Source: Hosea and Shampine, Appl. Numer. Math. 20 (1996) 21, as described in the manual of OrdinaryDiffEq.jl.

#include <numbers>

#include "kaon/pde/element/interval.hpp"
#include "kaon/pde/time/carried_error.hpp"
#include "kaon/pde/time/growth_limit.hpp"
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
/// Of the range of u.
constexpr double most_error_of_fixed_steps = 0.02;
/// A fixed step times the rate of growth. Beyond 3.4 the method no longer magnifies a disturbance as it should, and so
/// hides its own error.
constexpr double most_growth_in_fixed_step = 3;
constexpr double most_shortening = 200;

constexpr std::string_view shorter_steps_advice = "take shorter steps, or leave them to the error control";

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
        stage_(context, system, options, shift_of(longest_), result_),
        u_(system.solution),
        initial_("kaon::time::initial", u_.partition()),
        start_("kaon::time::start", u_.partition()),
        base_("kaon::time::base", u_.partition()),
        drive_("kaon::time::drive", u_.partition()),
        error_("kaon::time::error", u_.partition()) {
    system.rate = make_vector(context, "kaon::time::rate", u_.partition());
  }

  TimeResult run() {
    assign(context_, initial_, u_);
    start_over(options_.step > 0);
    while (!now_.is_at_end() && result_.finished()) options_.step > 0 ? take_fixed_step() : try_controlled_step();
    result_.steps = now_.steps();
    result_.time = now_.time();
    return result_;
  }

 private:
  void start_over(bool carries_error) {
    result_.rejected_steps += now_.steps();
    now_ = StepControl(options_);
    assign(context_, u_, initial_);
    if (system_.set_time) system_.set_time(0);
    restart();
    seen_ = kept_ = present_ = ranges_of(context_, u_.owned(), 1)[0];
    wanted_ = longest_ / shortening_ / 16;
    pulse_ = -HUGE_VAL;
    range_at_pulse_ = 0;
    growth_ = {};
    const double rate = growth_rate();
    growth_.note(0, rate, false);
    if (carries_error || can_magnify(rate)) carried_.emplace(context_, u_.partition());
    if (is_acceptable()) show_frame();
  }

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
    return std::isfinite(norm(context_, error_));
  }

  double growth_rate() const { return options_.growth_rate ? std::max(0.0, options_.growth_rate()) : 0; }

  bool can_magnify(double rate) const { return rate * options_.end > 1; }

  /// Turns error_ into a change of u, and returns the range of the step's solution.
  Interval filter_error() {
    assign(context_, error_, stage_.damped(error_));
    const Interval after = ranges_of(context_, u_.owned(), 1)[0];
    // A step that ends in a short pulse overrates it, so only the latest such try counts.
    if (std::abs(now_.time() - pulse_) <= shortest_share * options_.end) {
      range_at_pulse_ = seen_.joined(after).length();
    } else {
      seen_ = seen_.joined(after);
    }
    return after;
  }

  static double rounding_in(const Interval& range) { return 1e-10 * std::max(range.magnitude(), 1e-290); }

  /// The step's error over what is allowed. That is a share of u's present range, so an offset such as 273 K loosens
  /// nothing. A uniform u has no range, and one that starts from rest next to none, so a hundredth of all that was seen
  /// counts too. Where u can grow back, that is no more than its present size.
  double relative_error(const Interval& after) const {
    double least = 0.01 * std::max(seen_.length(), range_at_pulse_);
    if (carried_ && present_.magnitude() < 0.01 * kept_.length())
      least = std::min(least, std::max(present_.magnitude(), 1e-30 * kept_.length()));
    const double scale = std::max({present_.length(), after.length(), least});
    return largest_magnitude(context_, error_) /
           (options_.tolerance / std::pow(shortening_, 3) * scale + rounding_in(after));
  }

  /// As a share of the whole range so far, but of no more than u's present size while the error grows.
  double share_of_carried_error() const {
    const double size = carried_->is_magnified() ? std::max(present_.length(), present_.magnitude()) : HUGE_VAL;
    return carried_->size() / (std::min(kept_.length(), size) + 1e3 * rounding_in(present_));
  }

  bool is_acceptable() {
    if (options_.inspect) result_.message = options_.inspect(now_.time());
    return result_.finished();
  }

  /// A run that has started over does not repeat the frames that were accurate.
  void show_frame() {
    if (!now_.is_at_frame() || now_.time() <= last_frame_) return;
    last_frame_ = now_.time();
    options_.on_frame(now_.time());
  }

  /// Whether the error that has built up allows this state to be a result. If not, the run fails or starts over.
  bool is_accurate() {
    const double share = share_of_carried_error();
    // Steps of second order that each err by the tolerance leave an error of its power 2/3.
    const double most = options_.step > 0 ? most_error_of_fixed_steps : 4 * std::pow(options_.tolerance, 2.0 / 3);
    if (share <= most) {
      result_.estimated_error = std::max(result_.estimated_error.value_or(0), share);
      return true;
    }
    shortening_ *= std::min(8.0, std::sqrt(3 * share / most));
    if (options_.step == 0 && shortening_ <= most_shortening) {
      start_over(true);
      return false;
    }
    result_.message = fmt::format(
        "at t = {:.6g} the time steps have made an error of about {:.2g} times the range of u; {}", now_.time(), share,
        options_.step > 0 ? shorter_steps_advice
                          : "growth magnifies even that of far shorter steps, so u may be unstable or blow up there");
    return false;
  }

  void keep_step(const TimeStep& step, const Interval& after, bool is_forced) {
    present_ = after;
    kept_ = kept_.joined(after);
    assign(context_, drive_, stage_.inertia());
    assign(context_, system_.rate, u_);
    add(context_, system_.rate, base_, -1);
    assign(context_, system_.rate, system_.rate, shift_of(step.length));
    if (options_.monitor) options_.monitor(now_.steps(), now_.time());
    // A jump in a fixed value spoils the estimate, and not the solution.
    if (carried_ && !is_forced) {
      if (options_.growth_rate) stage_.linearise();
      carried_->add_step(stage_, error_);
    }
    if (is_forced) restart();
    const bool is_result = (now_.is_at_frame() && now_.time() > last_frame_) || now_.is_at_end();
    if (is_acceptable() && (!is_result || !carried_ || is_accurate())) show_frame();
  }

  std::optional<double> pulse_within(double length) const {
    const double time = now_.time();
    if (!options_.find_pulse) return std::nullopt;
    return options_.find_pulse({time, time + first_stage * length, time + length});
  }

  void go_back(const StepControl& before) {
    now_ = before;
    assign(context_, u_, start_);
    if (system_.set_time) system_.set_time(now_.time());
  }

  void take_fixed_step() {
    const StepControl before = now_;
    const auto fail_since = [&](std::string_view cause) {
      result_.message = fmt::format("time step {}, from t = {:.6g}, {}; {}", before.steps() + 1, before.time(), cause,
                                    shorter_steps_advice);
    };
    const double length = std::min(options_.step, options_.end - now_.time());
    if (const std::optional<double> pulse = pulse_within(length))
      return fail_since(fmt::format("would pass over a pulse in the data at t = {:.6g}", *pulse));
    if (const double rate = growth_rate(); length * rate > most_growth_in_fixed_step)
      return fail_since(fmt::format("would suppress the growth of u, whose rate reaches {:.3g}", rate));
    const TimeStep step = now_.move_on(options_.step);
    if (solve_stages(step)) return keep_step(step, filter_error(), false);
    go_back(before);
    fail_since("found no solution");
  }

  /// The next frame, pulse or the end.
  double span_to_stop() const {
    const double stop = now_.next_stop();
    // Times that differ by little more than rounding count as one.
    const double margin = shortest_share * options_.end;
    return (pulse_ > now_.time() + margin && pulse_ < stop - margin ? pulse_ : stop) - now_.time();
  }

  /// One of equal steps to the next stop, which keep the matrix as it is.
  double choose_length(double allowed, double least) {
    for (;;) {
      const double span = span_to_stop();
      const double length = span / std::ceil(span / allowed * (1 - 1e-9));
      const std::optional<double> pulse = length > 1.001 * least ? pulse_within(length) : std::nullopt;
      if (!pulse) return length;
      pulse_ = *pulse;
      if (span_to_stop() >= length) return length;
    }
  }

  void try_controlled_step() {
    const StepControl before = now_;
    const double shortest = step_beside_pulses * options_.end;
    const double least = std::clamp(1e-4 * std::abs(pulse_ - now_.time()), shortest, step_over_jumps * options_.end);
    const double allowed =
        std::min({wanted_, longest_ / shortening_, std::max(least, growth_.longest_step(now_.time()) / shortening_)});
    const double length = choose_length(allowed, shortest);
    const bool is_cut_short = span_to_stop() < allowed;
    const TimeStep step = now_.move_on(length);
    const bool is_solved = solve_stages(step);
    const Interval after = is_solved ? filter_error() : Interval();
    const double error = is_solved ? relative_error(after) : HUGE_VAL;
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
    if (factor == 3 && is_cut_short) wanted_ = std::max(wanted_, allowed);
    if (error <= 1 || (is_forced && forced_steps_ <= most_forced_steps)) {
      // Errors are carried along only once something can magnify them.
      if (!carried_ && can_magnify(rate)) return start_over(true);
      growth_.note(now_.time(), rate, error < 0.1 && !is_cut_short);
      return keep_step(step, after, is_forced);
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
  double wanted_ = 0;
  /// By which all steps are divided, once the run has started over for their error.
  double shortening_ = 1;
  /// The time of the last one found.
  double pulse_ = -HUGE_VAL;
  double last_frame_ = -HUGE_VAL;
  int forced_steps_ = 0;
  GrowthLimit growth_;
  ImplicitStage stage_;
  const Vector& u_;
  Vector initial_;
  /// u_0, and what the second stage takes in its place.
  Vector start_;
  Vector base_;
  /// G_0.
  Vector drive_;
  Vector error_;
  std::optional<CarriedError> carried_;
  /// The range of the last state that was kept, of all such, and of all that were tried.
  Interval present_;
  Interval kept_;
  Interval seen_;
  double range_at_pulse_ = 0;
};

}  // namespace
}  // namespace kaon::detail

kaon::TimeResult kaon::advance(Context& context, TransientSystem& system, const TimeOptions& options) {
  if (options.bounds != ScalarBounds::none || options.cfl != 1) fail("implicit steps take no bounds and no CFL number");
  return detail::ImplicitLoop(context, system, options).run();
}
