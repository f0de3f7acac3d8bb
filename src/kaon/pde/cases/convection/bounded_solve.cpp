#include "kaon/pde/cases/convection/bounded_solve.hpp"

#include "kaon/pde/cases/equations/steady.hpp"
#include "kaon/pde/element/interval.hpp"
#include "kaon/solve/nonlinear/newton.hpp"
#include "kaon/solve/nonlinear/resume.hpp"

namespace kaon::detail {
namespace {

constexpr const char* mark_label = "kaon::upwind::mark";

/// Shares of the solution's range. Once a node exceeds a bound by the first, all that exceed one by the second change
/// their scheme, which saves passes.
constexpr double allowed_excess = 0.004;
constexpr double marked_excess = 0.0005;
/// Trouble that outlasts this many passes is creeping along a layer, so all of that layer changes.
constexpr int passes_before_whole_layers = 2;

/// The minimum over the nodes with one trait, and the maximum over those with another.
Interval extremes_by_trait(Context& context, const Vector& u, const int* traits, int of_minimum, int of_maximum) {
  using Range = Kokkos::MinMax<double>;
  const double* values = u.data();
  const auto widen = KOKKOS_LAMBDA(LocalIndex node, Range::value_type & range) {
    if ((traits[node] & of_minimum) != 0) range.min_val = math::min(range.min_val, values[node]);
    if ((traits[node] & of_maximum) != 0) range.max_val = math::max(range.max_val, values[node]);
  };
  const auto range = reduce_each<Range>(context, {mark_label, u.owned_bytes()}, u.local_size(), widen);
  return {context.communicator().min(range.min_val), context.communicator().max(range.max_val)};
}

/// Those outside `bounds`, or with one of the traits `wanted`. Returns how many changed to the monotone scheme.
double mark_nodes(Context& context, const UpwindScheme& scheme, const Vector& u, const Interval bounds,
                  const DeviceView<int>& traits, int wanted) {
  const double* values = u.data();
  double* marks = scheme.monotone_nodes().owned_to_write().data();
  const Sums<1> changed = sum_each<1>(
      context, {mark_label}, u.local_size(), KOKKOS_LAMBDA(LocalIndex node, Sums<1> & sums) {
        const bool is_outside = values[node] > bounds.high || values[node] < bounds.low;
        if (marks[node] > 0 || !(is_outside || (traits(node) & wanted) != 0)) return;
        marks[node] = 1;
        sums[0] += 1;
      });
  return context.communicator().sum(changed[0]);
}

/// A reaction such as u^2 is a sink below zero too, and would excuse an undershoot that it cannot cause. So the fixed
/// values stay bounds wherever the monotone solution `u` shows them to be.
Interval limits_shown_by(Context& context, UpwindScheme& scheme, const Vector& u) {
  const Interval all = ranges_of(context, u.owned(), 1)[0];
  const Interval fixed =
      extremes_by_trait(context, u, scheme.classify_nodes(u, all.scale()).data(), has_fixed_value, has_fixed_value);
  const double slack = marked_excess * all.scale();
  return {all.low > fixed.low - slack ? all.low : -HUGE_VAL, all.high < fixed.high + slack ? all.high : HUGE_VAL};
}

double mark_troubled_nodes(Context& context, UpwindScheme& scheme, const Vector& u, const Interval& limits, int pass) {
  const Interval all = ranges_of(context, u.owned(), 1)[0];
  const double range = all.high - all.low;
  // A constant varies by the solver's tolerance.
  if (range <= 1e-6 * std::abs(all.high)) return 0;
  const DeviceView<int> traits = scheme.classify_nodes(u, range);
  const Interval allowed = extremes_by_trait(context, u, traits.data(), may_be_minimum, may_be_maximum);
  const Interval bounds{std::max(allowed.low, limits.low), std::min(allowed.high, limits.high)};
  const bool is_exceeded = std::max(all.high - bounds.high, bounds.low - all.low) > allowed_excess * range;
  const double slack = is_exceeded ? marked_excess * range : HUGE_VAL;
  const double troubled = mark_nodes(context, scheme, u, {bounds.low - slack, bounds.high + slack}, traits, oscillates);
  if (troubled == 0 || pass < passes_before_whole_layers) return troubled;
  return troubled + mark_nodes(context, scheme, u, all, traits, is_in_layer);
}

}  // namespace

void solve_within_bounds(CaseRun& run, UpwindScheme& scheme, const Vector& solution, NonlinearOptions options) {
  Context& context = run.context;
  NonlinearSystem& system = scheme.system();
  const Vector u = system.make_state();
  assign(context, u, solution);
  const Vector r("kaon::upwind::residual", u.partition());
  system.residual(u, r);
  const double start = norm(context, r);
  options.matrix_free = false;
  // Later passes start close to their solutions, and need be no more exact than the first.
  const auto solve = [&] {
    record_solve(start > 0 && std::isfinite(start) ? resume_with_newton(context, system, u, options, r)
                                                   : solve_newton(context, system, u, options),
                 run);
  };

  Interval limits{-HUGE_VAL, HUGE_VAL};
  if (!system.is_linear()) {
    // Overshoots could lead Newton's method to where the coefficients have no meaning.
    fill(context, scheme.monotone_nodes(), 1);
    solve();
    if (run.result.converged) limits = limits_shown_by(context, scheme, u);
    fill(context, scheme.monotone_nodes(), 0);
  }
  double marked = 0;
  for (int pass = 0;; ++pass) {
    solve();
    // A nonlinear solve that failed still shows where the layers are.
    if (!run.result.converged && system.is_linear()) break;
    const double changed = mark_troubled_nodes(context, scheme, u, limits, pass);
    if (changed == 0) break;
    marked += changed;
  }
  assign(context, solution, u);
  run.result.notes.push_back(
      fmt::format("The cells are too coarse for a centred scheme, so Newton's method solved an upwind one, of first "
                  "order at {:.0f} of {} nodes.",
                  marked, u.partition().global_size()));
}

}  // namespace kaon::detail
