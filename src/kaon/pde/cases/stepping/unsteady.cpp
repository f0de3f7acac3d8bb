#include "kaon/pde/cases/stepping/unsteady.hpp"

#include "kaon/pde/cases/guards/diffusion_checks.hpp"
#include "kaon/pde/cases/guards/samples.hpp"
#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/cases/stepping/maximum_principle.hpp"
#include "kaon/pde/cases/stepping/pulses.hpp"
#include "kaon/pde/time/transient.hpp"

namespace kaon::detail {
namespace {

/// Where formulas use t, a step is at most this share of the time, unless the case says otherwise.
constexpr double longest_share_of_time = 0.01;

/// r'(u) / capacity.
struct DecayRate {
  DiffusionFormulas formulas;
  Formula capacity;

  KAON_INLINE double operator()(const Sample& at) const {
    using T = Dual<double, 1>;
    return formulas.bare_reaction(ValueAt<double, T, 1>{at, {T::variable(at.u[0], 0)}}).slope[0] / capacity(at);
  }
};

std::function<double()> growth_rate_of(CaseRun& run, GridSystem& system, const DecayRate& decay) {
  return
      [&run, &system, decay] { return -find_least(run.context, GridSamples(run.context, system, false), decay).value; };
}

std::function<double()> growth_rate_of(CaseRun& run, ElementSystem& system, const DecayRate& decay) {
  const int order = run.problem.order;
  return [&run, &system, decay, points = BasisTable(run.context, run.problem.dimension, order, 2 * order)] {
    return -find_least(run.context, CellSamples(run.context, system.function(), points), decay).value;
  };
}

/// Applies all loads and conditions, and returns TransientSystem::set_time, which renews only those that change.
template <class System>
std::function<void(double)> pose_loads(CaseRun& run, System& system) {
  Loads(run).add_to(system);
  const Loads changing(run, Loads::changing);
  if (changing.is_empty()) return [&run](double time) { run.formulas.set_time(time); };
  fill(run.context, system.load(), 0);
  Loads(run, Loads::constant).add_to(system);
  const Vector constant("kaon::case::constant_load", system.load().partition());
  assign(run.context, constant, system.load());
  changing.add_to(system);
  return [&run, &system, changing, constant](double time) {
    run.formulas.set_time(time);
    assign(run.context, system.load(), constant);
    changing.add_to(system);
  };
}

/// TimeOptions::inspect. Data that make no sense are refused, and a state that is not physical ends the run.
template <class System>
std::function<std::string(double)> inspection(CaseRun& run, System& system, const DiffusionFormulas& formulas,
                                              MaximumPrinciple& bounds) {
  std::vector<std::function<void(double)>> exchange_checks;
  for (const BoundaryCondition& condition : run.problem.boundaries) {
    if (condition.is_valid.uses(Variable::t)) exchange_checks.push_back(run.exchange_check(condition));
  }
  return [&, exchange_checks, checks = DiffusionChecks(run, formulas)](double time) {
    for (const auto& require_valid : exchange_checks) require_valid(time);
    if (has_operator_in_time(run.problem)) checks.require_positive_diffusivity();
    const Interval range = bounds.follow(time);
    const bool may_be_negative = std::ranges::any_of(run.problem.materials, [&](const Material& material) {
      return material.diffusivity.uses(Variable::u) && !(bounds.enclose(material.diffusivity, range).low >= 0);
    });
    std::string objection = run.objection_to_range(range);
    if (objection.empty() && may_be_negative)
      bounds.without_overshoots([&] { objection = checks.objection_to_diffusivity(system, true); });
    if (!objection.empty()) return fmt::format("at t = {:.6g} {}", time, objection);
    if ((time == 0 || !formulas.is_linear()) && !checks.is_resolved(system)) checks.require_upwind_scheme();
    return objection;
  };
}

template <class System>
void pose_and_advance(CaseRun& run, System& system, const DiffusionFormulas& formulas) {
  const Case& problem = run.problem;
  const Formula capacity = run.coefficient(&Material::capacity);
  run.require_between(capacity, "capacity", 0, HUGE_VAL);
  const std::function<void(double)> set_time = pose_loads(run, system);
  system.set_guess(run.formulas.add_components(problem.initial));
  run.require_finite(system.solution(), problem.name + ": initial");
  TransientSystem transient = with_capacity(run.context, system, FormulaVector{{capacity}});
  transient.set_time = set_time;
  MaximumPrinciple bounds(run, system.solution());

  const auto make_frame = [&] {
    VtkPiece piece;
    bounds.without_overshoots([&] { piece = solution_piece(run, system); });
    return piece;
  };
  run.step_through_time(make_frame, [&](TimeOptions options) {
    options.find_pulse = pulse_finder(run, system);
    if (options.find_pulse) options.max_step = longest_share_of_time * problem.end_time;
    if (problem.max_step > 0) options.max_step = problem.max_step;
    if (problem.time_tolerance > 0) options.tolerance = problem.time_tolerance;
    if (formulas.has_reaction()) options.growth_rate = growth_rate_of(run, system, {formulas, capacity});
    options.relative_tolerance = problem.relative_tolerance;
    options.max_iterations = problem.max_iterations;
    options.inspect = inspection(run, system, formulas, bounds);
    return advance(run.context, transient, options);
  });
  const Vector inertia = multiply(run.context, transient.mass, transient.rate);
  finish_solution(run, system, {nullptr, &inertia, [&] { bounds.cut_overshoots(); }});
}

}  // namespace

bool has_operator_in_time(const Case& problem) {
  return std::ranges::any_of(problem.materials, [](const Material& material) {
    const Expression& source = material.source[0];
    return uses_time({material.diffusivity, material.reaction}) || uses_time(material.tensor) ||
           uses_time(material.velocity) || (source.uses(Variable::u) && source.uses(Variable::t));
  });
}

void solve_in_time(CaseRun& run, GridSystem& system, const DiffusionFormulas& formulas) {
  pose_and_advance(run, system, formulas);
}

void solve_in_time(CaseRun& run, ElementSystem& system, const DiffusionFormulas& formulas) {
  pose_and_advance(run, system, formulas);
}

}  // namespace kaon::detail
