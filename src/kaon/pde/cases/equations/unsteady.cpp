#include "kaon/pde/cases/equations/unsteady.hpp"

#include "kaon/pde/cases/equations/data_in_time.hpp"
#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/time/transient.hpp"

namespace kaon::detail {
namespace {

bool any_uses_time(const std::vector<Expression>& formulas) {
  return std::ranges::any_of(formulas, [](const Expression& formula) { return formula.uses(Variable::t); });
}

bool has_loads_in_time(const Case& problem) {
  return std::ranges::any_of(problem.materials, any_uses_time, &Material::source) ||
         std::ranges::any_of(problem.boundaries, any_uses_time, &BoundaryCondition::values);
}

template <class System>
Vector pose_and_advance(CaseRun& run, System& system, const std::function<void()>& check,
                        const std::function<double()>& growth_rate) {
  const Case& problem = run.problem;
  const Formula capacity = run.coefficient(&Material::capacity);
  run.require_between(capacity, "capacity", 0, HUGE_VAL);
  const Loads loads(run);
  loads.add_to(system);
  system.set_guess(run.formulas.add_components(problem.initial));
  run.require_finite(system.solution(), problem.name + ": initial");
  check();

  std::vector<std::function<void(double)>> exchange_checks;
  for (const BoundaryCondition& condition : problem.boundaries) {
    if (condition.is_valid.uses(Variable::t)) exchange_checks.push_back(run.exchange_check(condition));
  }

  TransientSystem transient = with_capacity(run.context, system, FormulaVector{{capacity}});
  transient.set_time = [&, renews_loads = has_loads_in_time(problem)](double time) {
    run.formulas.set_time(time);
    if (!renews_loads) return;
    fill(run.context, system.load(), 0);
    loads.add_to(system);
  };
  run.step_through_time([&] { return solution_piece(run, system); },
                        [&](TimeOptions options) {
                          if (problem.time_tolerance > 0) options.tolerance = problem.time_tolerance;
                          if (has_loads_in_time(problem) || has_operator_in_time(problem))
                            options.max_step = longest_share_of_time * problem.end_time;
                          if (problem.time_step == 0) {
                            options.stops = stops_for_pulses(run);
                            options.growth_rate = growth_rate;
                          }
                          if (problem.max_step > 0) options.max_step = problem.max_step;
                          options.relative_tolerance = problem.relative_tolerance;
                          options.max_iterations = problem.max_iterations;
                          options.monitor = [&, show = options.monitor](std::int64_t step, double time) {
                            for (const auto& require_valid : exchange_checks) require_valid(time);
                            check();
                            if (show) show(step, time);
                          };
                          return advance(run.context, transient, options);
                        });
  return multiply(run.context, transient.mass, transient.rate);
}

}  // namespace

bool has_operator_in_time(const Case& problem) {
  return std::ranges::any_of(problem.materials, [](const Material& material) {
    const Expression& source = material.source[0];
    return any_uses_time({material.diffusivity, material.reaction}) || any_uses_time(material.tensor) ||
           any_uses_time(material.velocity) || (source.uses(Variable::u) && source.uses(Variable::t));
  });
}

Vector solve_unsteady(CaseRun& run, GridSystem& system, const std::function<void()>& check,
                      const std::function<double()>& growth_rate) {
  return pose_and_advance(run, system, check, growth_rate);
}

Vector solve_unsteady(CaseRun& run, ElementSystem& system, const std::function<void()>& check,
                      const std::function<double()>& growth_rate) {
  return pose_and_advance(run, system, check, growth_rate);
}

}  // namespace kaon::detail
