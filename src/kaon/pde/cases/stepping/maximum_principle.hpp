#pragma once

// The range that a diffusion in time cannot leave. By the maximum principle, u stays below a level if it starts there,
// no fixed value lies above it, and at that level neither the sources nor the boundaries add heat. Interval arithmetic
// over a box around the domain tells whether they can. While they can, the bound rises with the solution.
//
// No linear scheme above first order keeps such bounds: beside a layer that is thinner than a cell, elements of order 2
// overshoot. Those ripples hold no heat and die away, so the steps go on with them. Whatever is shown or checked has
// them cut off, which brings each value that changes nearer to the true one.

#include "kaon/pde/cases/case_run.hpp"
#include "kaon/pde/formula/enclosure.hpp"

namespace kaon::detail {

/// Every member is collective, except enclose().
class MaximumPrinciple {
 public:
  /// The run and its solution must outlive this.
  MaximumPrinciple(const CaseRun& run, const Vector& u);

  /// Takes the solution at time 0, or after the next step. Returns its range within the bounds.
  Interval follow(double time);

  /// Bounds on a formula all over the domain during the last step, while u runs through a range.
  Enclosure enclose(const Expression& formula, const Interval& u) const;

  void cut_overshoots() const;
  /// Cuts them off only while `look` runs.
  void without_overshoots(const std::function<void()>& look) const;

 private:
  /// Whether u can pass this level during the last step, upwards for a sign of 1 and downwards for -1.
  bool can_pass(double level, double sign) const;
  /// The bound that holds after the last step, in which the solution went from within `bound` to `extreme`.
  double moved(double bound, double extreme, double sign) const;

  const CaseRun& run_;
  const Vector& u_;
  Enclosure box_[3] = {};
  /// The sum of the fluxes through each kind of facet, and the fixed values that change.
  std::vector<Expression> fluxes_;
  std::vector<Expression> fixed_values_;
  /// Of the formula, whose extremes may lie between the nodes.
  Interval initial_;
  Enclosure last_step_{};
  Interval bounds_;
  bool overshoots_ = false;
};

}  // namespace kaon::detail
