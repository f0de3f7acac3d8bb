#pragma once

// The one verdict on convergence, for linear solves, Newton's method and nonlinear multigrid.
//
// With r = b - A x, the usual test |r| <= tolerance |b| sees only the rows with the largest numbers. Unless the rows
// are even, the same test is therefore made in three more ways:
//
// - Each row is divided by the size of its own terms, t = |A| |x| + |b|, which no scaling of rows or unknowns can
//   disguise. r_i / t_i is the componentwise backward error, as in LAPACK's DGERFS.
// - Each row is divided by the size of its entries. An x that has blown up would inflate t, but not that.
// - Rows that only fix their own unknown are eliminated, so that boundary values count as the loads that they cause.
//
// t also tells what rounding allows, since storing x alone leaves a residual of about epsilon t_i in row i.

#include <cmath>
#include <string>

#include "kaon/solve/convergence/magnitudes.hpp"

namespace kaon::detail {

struct RowTolerances;

/// By how many times the scaled tests may exceed the tolerance, since the scaled residual of a sound answer lags a
/// little behind the plain one. Very uneven rows get no slack, whatever is set here.
struct Slack {
  double factor = most_even_ratio;
  /// After more iterations than this there is none.
  std::int64_t most_iterations = INT64_MAX;
  /// A scaled residual of up to this many times what the slack accepts is a near miss.
  double near_miss = 1;
};

struct Verdict {
  /// |r| <= tolerance |b|
  bool passes_plain = false;
  /// The other three tests, with some slack; or the rows are so even that the plain test implies them.
  bool passes_scaled = false;
  /// Every row either meets its share of the tolerance or is at the level of rounding, so no iteration can gain more.
  bool is_at_rounding = false;
  /// The same within the larger errors of an iteration's own arithmetic. It counts once the iteration has stalled.
  bool is_near_rounding = false;
  /// By how many times the residual must still fall.
  double shortfall = 0;
  /// The scaled tests failed by so little that a few more iterations may pass them.
  bool is_near_miss = false;

  bool passes() const { return passes_plain && passes_scaled; }
};

/// Every member is collective.
class ConvergenceTest {
 public:
  /// An answer whose residual is at the level of rounding is a success up to this estimated relative error.
  static constexpr double most_rounding_error = 1e-3;

  /// `tolerance` is relative to `rhs_norm`, which is |b|.
  ConvergenceTest(Context& context, Magnitudes magnitudes, Vector b, double rhs_norm, double tolerance,
                  Slack slack = {});

  double rhs_norm() const { return rhs_norm_; }
  double tolerance() const { return tolerance_; }

  /// Costs nothing if the rows are even and the plain test passes, and otherwise about one product with A.
  /// `iterations` is how many it took to reach x.
  Verdict judge(const Vector& x, const Vector& r, double residual_norm, std::int64_t iterations = 0);

  // The rest refers to the x of the last verdict that did not pass.

  /// A weight for each row, such that a residual with |w r| <= 1 passes or is at the level of rounding.
  Vector weights() const;
  /// The largest share by which adding `change` to x would change a row's terms. For even rows that is about
  /// max |change| / max |x|. Infinite if the residual is not far below b, as where x has blown up.
  double relative_size(const Vector& change) const;
  /// The residual to which A e = r must be solved for e to estimate the error, from the sizes of r and b in any one
  /// norm. Rounding errors are noise, of which the smooth part that decides the error is one in sqrt(n). And x + e must
  /// pass as a solution, or else an inconsistent b could hide in that noise.
  double target_for_estimate(double residual_size, double rhs_size) const;
  /// By how many times a residual of x + e is too large for the scaled tests. Weights that follow a blown-up x would
  /// overlook it, but two of those tests do not depend on x.
  double shortfall_of_estimate(const Vector& r) const;
  /// The largest rounding errors that A v can have, epsilon |A| |v|, with the signs of v.
  Vector aligned_rounding(const Vector& v) const;

 private:
  void measure_rhs();
  void measure_terms(const Vector& x);
  RowTolerances row_tolerances(double scaled_tolerance) const;

  Context& context_;
  Magnitudes magnitudes_;
  Vector b_;
  double rhs_norm_;
  double tolerance_;
  Slack slack_;
  /// The last verdict's, by the scaled tests if the rows are uneven.
  double relative_residual_ = 0;
  /// t = |A| |x| + |b|
  std::optional<Vector> terms_;
  /// The norms of b in the three other tests; infinite for one that is not made.
  double rhs_over_terms_ = 0;
  double rhs_over_sizes_ = HUGE_VAL;
  double eliminated_rhs_ = HUGE_VAL;
};

/// For the user, about a success whose residual missed the tolerance.
std::string rounding_warning(double relative_residual, double estimated_error);

}  // namespace kaon::detail
