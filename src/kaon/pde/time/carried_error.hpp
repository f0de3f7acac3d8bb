#pragma once

// The error that all steps so far have left in u. Each step treats the earlier error e as it treats any disturbance,
// and adds its own. With W = (M + J / s)^-1 M, TR-BDF2 multiplies a disturbance by (1 + sqrt 2) W^2 - sqrt 2 W, so
//     e <- W ((1 + sqrt 2) W e - sqrt 2 e + the step's error).
// The outer W changes the step's error only in modes that the step has damped, where its estimate is too high.

#include <numbers>

#include "kaon/pde/time/implicit_stage.hpp"

namespace kaon::detail {

/// Every member is collective.
class CarriedError {
 public:
  CarriedError(Context& context, const Partition& partition)
      : context_(context),
        error_(make_vector(context, "kaon::time::carried_error", partition)),
        next_("kaon::time::carried_error", partition) {}

  /// In any unknown.
  double size() const { return size_; }
  /// Whether the last step magnified the earlier error.
  bool is_magnified() const { return is_magnified_; }

  /// Takes in the step that `stage` has just solved, and its own error.
  void add_step(ImplicitStage& stage, const Vector& of_step) {
    constexpr double root = std::numbers::sqrt2;
    assign(context_, next_, of_step);
    add(context_, next_, error_, -root);
    stage.damp(error_);
    is_magnified_ = largest_magnitude(context_, error_) > size_;
    add(context_, next_, error_, 1 + root);
    stage.damp(next_);
    std::swap(error_, next_);
    size_ = largest_magnitude(context_, error_);
  }

 private:
  Context& context_;
  Vector error_;
  Vector next_;
  double size_ = 0;
  bool is_magnified_ = false;
};

}  // namespace kaon::detail
