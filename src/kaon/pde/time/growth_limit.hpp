#pragma once

// An L-stable method damps whatever its step cannot follow, growing modes too, and the error control overlooks a mode
// that is still small. So a step is a small share of the shortest time in which a disturbance could grow by the factor
// e. Diffusion may hold such a reaction in check for ever, though. Whatever can grow at the rate g shows itself within
// some tens of 1 / g, so a step may also be a small share of the time for which nothing has happened.

#include <algorithm>
#include <cmath>

namespace kaon::detail {

class GrowthLimit {
 public:
  double longest_step(double time) const {
    return rate_ > 0 ? std::max(share_of_growth_time / rate_, share_of_quiet_time * (time - quiet_since_)) : HUGE_VAL;
  }

  /// Whether a step of this length has run into growth that was not foreseen, and is too fast for it.
  bool is_overtaken(double length, double rate) const {
    return has_risen(rate) && length * rate > 2 * share_of_growth_time;
  }

  /// Takes the rate at the end of a step that was kept.
  void note(double time, double rate, bool is_quiet) {
    rate_ = rate;
    if (has_risen(rate) || !is_quiet) {
      quiet_since_ = time;
      least_rate_ = rate;
    }
    least_rate_ = std::min(least_rate_, rate);
  }

 private:
  /// TR-BDF2 then errs by 0.04% for each factor e.
  static constexpr double share_of_growth_time = 0.1;
  static constexpr double share_of_quiet_time = 0.004;

  bool has_risen(double rate) const { return rate > 1.5 * least_rate_; }

  double rate_ = 0;
  /// Since it has been quiet.
  double least_rate_ = 0;
  double quiet_since_ = 0;
};

}  // namespace kaon::detail
