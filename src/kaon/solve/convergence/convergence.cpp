#include "kaon/solve/convergence/convergence.hpp"

#include <cfloat>
#include <cmath>

#include "kaon/core/access.hpp"
#include "kaon/core/comm/sum_over_ranks.hpp"

namespace kaon::detail {

/// The residual that each test allows a row. The inverse of the smallest is the row's weight w_i, so |w r| <= 1 passes.
struct RowTolerances {
  /// t, and the rows' sizes as in Magnitudes. The latter may be null.
  const double* terms;
  const double* sizes;
  /// A row may keep `plain`, `times_terms` t_i, `times_size` times its size and, if it is coupled to others,
  /// `eliminated`.
  double plain;
  double times_terms;
  double times_size;
  double eliminated;
  /// The root of the number of rows, by which a root mean square becomes a norm.
  double root_of_rows;

  KOKKOS_FORCEINLINE_FUNCTION static double lesser(double one, double other) { return other < one ? other : one; }
  KOKKOS_FORCEINLINE_FUNCTION static double inverse(double allowed) {
    return 1 / (allowed > DBL_MIN ? allowed : DBL_MIN);
  }

  /// Without the plain test. An empty row has no scale of its own, and is left to that.
  KOKKOS_FORCEINLINE_FUNCTION double scaled(LocalIndex row) const {
    const double size = sizes != nullptr ? sizes[row] : 0;
    const double by_terms = terms[row] > 0 ? times_terms * terms[row] : HUGE_VAL;
    const double by_size = size != 0 ? times_size * fabs(size) : HUGE_VAL;
    return lesser(lesser(by_terms, by_size), size > 0 ? eliminated : HUGE_VAL);
  }

  /// For all tests, but never asking for less than `rounding` t_i.
  KOKKOS_FORCEINLINE_FUNCTION double weight(LocalIndex row, double rounding) const {
    const double wanted = lesser(plain, scaled(row));
    const double least = rounding * root_of_rows * terms[row];
    return inverse(wanted > least ? wanted : least);
  }
};

namespace {

constexpr const char* verdict_label = "kaon::solver::verdict";
/// Root mean squares of r_i / t_i. The exact solution, rounded, leaves about half of the first.
constexpr double rounding_level = DBL_EPSILON / 4;
constexpr double stalled_rounding_level = 16 * DBL_EPSILON;
/// Meshes and materials spread rows by less than this. Beyond it, a small scaled residual may be luck.
constexpr double most_spread_with_slack = 1e12;
/// A relative residual of rounding errors that is larger has drowned b, and says nothing about the error.
constexpr double most_informative_residual = 0.03;

/// The slack shrinks for loose tolerances, which it would otherwise make void.
double with_slack(double tolerance, double slack) {
  return std::max(tolerance, std::min(slack * tolerance, std::pow(tolerance, 0.7)));
}

/// The largest |numerator_i| / denominator_i.
double largest_ratio(Context& context, const Vector& numerator, const double* denominator) {
  const double* in = numerator.data();
  const double largest = reduce_each<Kokkos::Max<double>>(
      context, {verdict_label, numerator.owned_bytes()}, numerator.local_size(),
      KOKKOS_LAMBDA(LocalIndex row, double& most) {
        const double ratio = in[row] != 0 ? fabs(in[row]) / denominator[row] : 0;
        most = ratio > most ? ratio : most;
      });
  return std::max(context.communicator().max(largest), 0.0);
}

Vector magnitudes_plus(Context& context, const Vector& x, double addend) {
  Vector result(verdict_label, x.partition());
  const double* in = x.data();
  double* out = result.data();
  launch(
      context, {verdict_label}, Access().reads(x).writes(result), x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = fabs(in[row]) + addend; });
  return result;
}

/// Completes t = |A| |x| + |b|, and returns |b / t|.
double add_rhs_to_terms(Context& context, const Vector& terms, const Vector& b) {
  const double* rhs = b.data();
  double* t = terms.data();
  const auto body = KOKKOS_LAMBDA(LocalIndex row, Sums<1> & sums) {
    const double size = t[row] + fabs(rhs[row]);
    const double share = rhs[row] / (size > 0 ? size : 1);
    sums[0] += share * share;
    t[row] = size;
  };
  return std::sqrt(sum_over_ranks<1>(context, {verdict_label, 2 * terms.owned_bytes()}, terms.local_size(), body)[0]);
}

/// Sets y_i = |b_i / size_i|, in all rows or in those that fix their own unknown.
void divide_by_sizes(Context& context, const Vector& b, const Vector& sizes, bool where_fixed, const Vector& y) {
  const double *rhs = b.data(), *size = sizes.data();
  double* out = y.data();
  launch(
      context, {verdict_label}, Access().reads(b).reads(sizes).writes(y), y.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) {
        out[row] = (where_fixed ? size[row] < 0 : size[row] != 0) ? fabs(rhs[row] / size[row]) : 0;
      });
}

/// Adds |b| to `loads` in the coupled rows, and clears the others.
void keep_coupled_rows(Context& context, const Vector& b, const Vector& sizes, const Vector& loads) {
  const double *rhs = b.data(), *size = sizes.data();
  double* out = loads.data();
  launch(
      context, {verdict_label}, Access().reads(b).reads(sizes).updates(loads), b.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = size[row] > 0 ? out[row] + fabs(rhs[row]) : 0; });
}

/// The squares of |w r|: for the scaled tests alone, and for all tests at the two levels of rounding.
Sums<3> weighted_squares(Context& context, const Vector& r, const RowTolerances& row_tolerances) {
  const double* residual = r.data();
  const auto body = KOKKOS_LAMBDA(LocalIndex row, Sums<3> & sums) {
    const double scaled = residual[row] * RowTolerances::inverse(row_tolerances.scaled(row));
    const double strict = residual[row] * row_tolerances.weight(row, rounding_level);
    const double lenient = residual[row] * row_tolerances.weight(row, stalled_rounding_level);
    sums[0] += scaled * scaled;
    sums[1] += strict * strict;
    sums[2] += lenient * lenient;
  };
  return sum_over_ranks<3>(context, {verdict_label, 2 * r.owned_bytes()}, r.local_size(), body);
}

double root_of_rows(const Vector& x) { return std::sqrt(static_cast<double>(x.partition().global_size())); }

}  // namespace

ConvergenceTest::ConvergenceTest(Context& context, Magnitudes magnitudes, Vector b, double rhs_norm, double tolerance,
                                 Slack slack)
    : context_(context),
      magnitudes_(std::move(magnitudes)),
      b_(std::move(b)),
      rhs_norm_(rhs_norm),
      tolerance_(tolerance),
      slack_(slack) {
  if (magnitudes_.scale_spread.is_even()) magnitudes_.row_sizes.reset();
}

void ConvergenceTest::measure_rhs() {
  const Vector& sizes = *magnitudes_.row_sizes;
  const Vector values(verdict_label, b_.partition());
  divide_by_sizes(context_, b_, sizes, false, values);
  rhs_over_sizes_ = norm(context_, values);
  divide_by_sizes(context_, b_, sizes, true, values);
  if (norm(context_, values) == 0) return;
  magnitudes_.product(values, *terms_);
  keep_coupled_rows(context_, b_, sizes, *terms_);
  eliminated_rhs_ = norm(context_, *terms_);
}

// Where a solution is zero or dies away, no iteration gets its leading digits, and nobody needs them. So every unknown
// counts as at least the largest one, divided by how far apart the matrix shows their units to be.
void ConvergenceTest::measure_terms(const Vector& x) {
  if (!terms_) {
    terms_.emplace(verdict_label, b_.partition());
    if (magnitudes_.row_sizes) measure_rhs();
  }
  const double least = largest_magnitude(context_, x) / magnitudes_.scale_spread.unknowns;
  magnitudes_.product(magnitudes_plus(context_, x, least), *terms_);
  rhs_over_terms_ = add_rhs_to_terms(context_, *terms_, b_);
}

RowTolerances ConvergenceTest::row_tolerances(double scaled_tolerance) const {
  const auto share_of = [&](double norm) { return std::isinf(norm) ? norm : scaled_tolerance * norm; };
  return {terms_->data(),
          magnitudes_.row_sizes ? magnitudes_.row_sizes->data() : nullptr,
          tolerance_ * rhs_norm_,
          share_of(magnitudes_.scale_spread.is_even() ? HUGE_VAL : rhs_over_terms_),
          share_of(rhs_over_sizes_),
          share_of(eliminated_rhs_),
          root_of_rows(b_)};
}

Verdict ConvergenceTest::judge(const Vector& x, const Vector& r, double residual_norm, std::int64_t iterations) {
  const bool passes_plain = residual_norm <= tolerance_ * rhs_norm_;
  if (!std::isfinite(residual_norm)) return {};
  if (passes_plain && (magnitudes_.scale_spread.is_even() || residual_norm == 0)) return {true, true};
  measure_terms(x);
  const bool has_slack =
      magnitudes_.scale_spread.rows <= most_spread_with_slack && iterations <= slack_.most_iterations;
  // The lower limit keeps the squares of weighted residuals from overflowing.
  const double scaled_tolerance = std::max(with_slack(tolerance_, has_slack ? slack_.factor : 1), 1e-30);
  const Sums<3> excess = weighted_squares(context_, r, row_tolerances(scaled_tolerance));
  relative_residual_ =
      magnitudes_.scale_spread.is_even() ? residual_norm / rhs_norm_ : scaled_tolerance * std::sqrt(excess[0]);
  return {.passes_plain = passes_plain,
          .passes_scaled = excess[0] <= 1,
          .is_at_rounding = excess[1] <= 1,
          .is_near_rounding = excess[2] <= 1,
          .shortfall = std::sqrt(excess[1]),
          .is_near_miss = excess[0] > 1 && std::sqrt(excess[0]) <= slack_.near_miss};
}

Vector ConvergenceTest::weights() const {
  const RowTolerances without_slack = row_tolerances(tolerance_);
  Vector result(verdict_label, b_.partition());
  double* out = result.data();
  launch(
      context_, {verdict_label}, Access().reads(*terms_).writes(result), result.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) {
        // An empty row has no residual to weigh.
        out[row] = without_slack.terms[row] > 0 ? without_slack.weight(row, rounding_level) : 1;
      });
  return result;
}

double ConvergenceTest::relative_size(const Vector& change) const {
  if (relative_residual_ > most_informative_residual || !std::isfinite(norm(context_, change))) return HUGE_VAL;
  const Vector changed(verdict_label, b_.partition());
  magnitudes_.product(magnitudes_plus(context_, change, 0), changed);
  // t counts the largest unknown a second time, and b once more than the terms that add up to it.
  return 2 * largest_ratio(context_, changed, terms_->data());
}

double ConvergenceTest::target_for_estimate(double residual_size, double rhs_size) const {
  return std::min(0.03 / root_of_rows(b_) * residual_size, std::max(tolerance_, 1e-8) * rhs_size);
}

double ConvergenceTest::shortfall_of_estimate(const Vector& r) const {
  return std::sqrt(
      weighted_squares(context_, r, row_tolerances(with_slack(std::max(tolerance_, 1e-8), most_even_ratio)))[0]);
}

Vector ConvergenceTest::aligned_rounding(const Vector& v) const {
  Vector errors(verdict_label, b_.partition());
  magnitudes_.product(magnitudes_plus(context_, v, 0), errors);
  const double* in = v.data();
  double* out = errors.data();
  launch(
      context_, {verdict_label}, Access().reads(v).updates(errors), v.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] *= in[row] < 0 ? -DBL_EPSILON : DBL_EPSILON; });
  return errors;
}

std::string rounding_warning(double relative_residual, double estimated_error) {
  return fmt::format(
      "The answer is as good as rounding allows, which is less than the tolerance asks: its relative residual is "
      "{:.1e}, and its estimated relative error {:.1e}.",
      relative_residual, estimated_error);
}

}  // namespace kaon::detail
