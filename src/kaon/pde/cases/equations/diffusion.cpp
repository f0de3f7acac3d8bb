#include "kaon/pde/cases/equations/diffusion.hpp"

#include "kaon/pde/cases/convection/bounded_solve.hpp"
#include "kaon/pde/cases/equations/diffusivity_tensor.hpp"
#include "kaon/pde/cases/equations/steady.hpp"
#include "kaon/pde/cases/equations/unsteady.hpp"
#include "kaon/pde/cases/guards/samples.hpp"
#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/mesh/place_name.hpp"
#include "kaon/solve/nonlinear/fas.hpp"
#include "kaon/solve/nonlinear/newton.hpp"

namespace kaon::detail {
namespace {

/// Negative where a cell is so large that centred schemes oscillate.
struct DiffusivityMargin {
  DiffusionFormulas formulas;
  DiffusivityTensor tensor;
  /// Of the cell Peclet number |v| h / 2k, and of the Damkohler number r'(u) h^2 / k.
  double most_peclet;
  double most_damkohler;

  KAON_INLINE double operator()(const Sample& at) const {
    using T = Dual<double, 1>;
    const ValueAt<double, T, 1> varied{at, {T::variable(at.u[0], 0)}};
    const double decay = most_damkohler < HUGE_VAL ? formulas.bare_reaction(varied).slope[0] : 0;
    const double velocity[3] = {formulas.velocity(at, 0), formulas.velocity(at, 1), formulas.velocity(at, 2)};
    double needed = 0;
    for (const auto& step : at.steps) {
      const double drift = std::abs(velocity[0] * step[0] + velocity[1] * step[1] + velocity[2] * step[2]);
      const double square = step[0] * step[0] + step[1] * step[1] + step[2] * step[2];
      needed = math::max(needed, math::max(drift / (2 * most_peclet) - tensor.along(at, velocity),
                                           decay * square / most_damkohler - tensor.along(at, step)));
    }
    return needed > 0 ? formulas.diffusivity(at) - needed : 0;
  }
};

/// Differences are monotone up to a Peclet number of one, whatever the reaction.
bool is_resolved(CaseRun& run, GridSystem& system, const DiffusionFormulas& formulas, const DiffusivityTensor& tensor) {
  return !formulas.has_velocity() || find_least(run.context, GridSamples(run.context, system, false),
                                                DiffusivityMargin{formulas, tensor, 1, HUGE_VAL})
                                             .value >= 0;
}

/// In time, a fast reaction may be balanced by du/dt, and need make no layer.
bool is_resolved(CaseRun& run, ElementSystem& system, const DiffusionFormulas& formulas,
                 const DiffusivityTensor& tensor) {
  const bool counts_reaction = formulas.has_reaction() && run.problem.is_steady();
  if (!formulas.has_velocity() && !counts_reaction) return true;
  const BasisTable centres(run.context, run.problem.dimension, run.problem.order, 1);
  return find_least(run.context, CellSamples(run.context, system.function(), centres),
                    DiffusivityMargin{formulas, tensor, 0.5, counts_reaction ? 2 : HUGE_VAL})
             .value >= 0;
}

/// For a case whose cells are too coarse for a centred scheme.
void require_upwind_scheme(const CaseRun& run) {
  const Case& problem = run.problem;
  const auto refuse = [&](std::string_view feature, std::string_view remedy) {
    fail(
        "{}: the cells are too coarse for the velocity or the reaction, and the upwind schemes take no {}; refine "
        "them{}",
        problem.name, feature, remedy);
  };
  if (!problem.is_steady()) refuse("time steps", ", or leave out the diffusion with equation = \"advection\"");
  if (problem.is_anisotropic()) refuse("tensor for the diffusivity", "");
  if (run.mesh && run.mesh->is_curved) refuse("curved cells", ", or set curved = false");
  if (!run.mesh && problem.has_condition(BoundaryCondition::exchange))
    refuse("robin or radiation with fd", problem.dimension > 1 ? ", or use fem" : "");
}

/// The scalar diffusivity where it can be checked before a solve, and otherwise one.
Formula checkable_diffusivity(CaseRun& run) {
  return run.coefficient([](const Material& material) {
    return material.diffusivity.uses(Variable::u) || !material.tensor.empty() ? 1 : material.diffusivity;
  });
}

void require_valid_coefficients(CaseRun& run) {
  for (int axis = 0; axis < run.problem.dimension; ++axis) {
    const Formula velocity = run.coefficient([&](const Material& material) { return material.velocity[axis]; });
    run.require_between(velocity, "velocity", -HUGE_VAL, HUGE_VAL);
  }
  run.require_between(checkable_diffusivity(run), "diffusivity", 0, HUGE_VAL);
  if (run.problem.is_anisotropic()) TensorCheck(run).require_definite(run);
}

bool has_diffusivity_in_u(const Case& problem) {
  return std::ranges::any_of(problem.materials,
                             [](const Material& material) { return material.diffusivity.uses(Variable::u); });
}

struct SignedDiffusivity {
  DiffusionFormulas formulas;
  double sign;

  KAON_INLINE double operator()(const Sample& at) const { return sign * formulas.diffusivity(at); }
};

/// A diffusivity may fall to zero, as in a porous medium, and so lie just below it: by the solver's tolerance,
/// or by the overshoots that an upwind scheme or a time step leaves.
template <class Samples>
bool reject_if_negative(CaseRun& run, const Samples& samples, const DiffusionFormulas& formulas, bool may_overshoot) {
  const LeastSample least = find_least(run.context, samples, SignedDiffusivity{formulas, 1});
  if (least.value >= 0 || least.value > (may_overshoot ? 1e-2 : 1e-6) *
                                            find_least(run.context, samples, SignedDiffusivity{formulas, -1}).value)
    return false;
  const std::string finding = fmt::format("the diffusivity is negative: {:.6g} at {}, where u = {:.6g}", least.value,
                                          place_name(least.at.x, run.problem.dimension), least.at.u[0]);
  run.reject(run.result.converged ? fmt::format("the solution is not physical, since {}", finding)
                                  : fmt::format("{}; at the last iterate {}", run.result.message, finding));
  return true;
}

void check_diffusivity(CaseRun& run, GridSystem& system, const DiffusionFormulas& formulas, bool may_overshoot) {
  reject_if_negative(run, GridSamples(run.context, system, true), formulas, may_overshoot);
}

void check_diffusivity(CaseRun& run, ElementSystem& system, const DiffusionFormulas& formulas, bool may_overshoot) {
  const int order = run.problem.order;
  for (const BasisTable& points : {BasisTable::at_nodes(run.context, run.problem.dimension, order, order),
                                   BasisTable(run.context, run.problem.dimension, order, 2 * order)}) {
    if (reject_if_negative(run, CellSamples(run.context, system.function(), points), formulas, may_overshoot)) return;
    // Within a layer, only the nodes are bounded.
    if (may_overshoot) return;
  }
}

NonlinearResult solve_centred(CaseRun& run, GridSystem& system, const NonlinearOptions& options) {
  return run.problem.solver == NonlinearMethod::fas ? solve_fas(run.context, system, system.solution(), options)
                                                    : solve_newton(run.context, system, system.solution(), options);
}

NonlinearResult solve_centred(CaseRun& run, ElementSystem& system, const NonlinearOptions& options) {
  return solve_newton(run.context, system, system.solution(), options);
}

template <class System>
void solve_at_rest(CaseRun& run, System& system, const DiffusionFormulas& formulas) {
  const DiffusivityTensor tensor(run);
  std::unique_ptr<UpwindScheme> upwind;
  solve_steady(run, system, [&](const NonlinearOptions& options) {
    if (is_resolved(run, system, formulas, tensor)) {
      record_solve(solve_centred(run, system, options), run);
      if (formulas.is_linear() || is_resolved(run, system, formulas, tensor)) return;
    }
    require_upwind_scheme(run);
    require_upstream_condition(run, system, formulas);
    upwind = upwind_scheme(run, system, formulas);
    solve_within_bounds(run, *upwind, system.solution(), options);
  });
  if (has_diffusivity_in_u(run.problem)) check_diffusivity(run, system, formulas, upwind != nullptr);
  finish_solution(run, system, {upwind ? &upwind->system() : nullptr});
}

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

template <class System>
void solve_in_time(CaseRun& run, System& system, const DiffusionFormulas& formulas) {
  const DiffusivityTensor tensor(run);
  const TensorCheck tensor_check(run);
  const Formula checkable = checkable_diffusivity(run);
  const bool changes = has_operator_in_time(run.problem);
  bool is_start = true;
  const auto check = [&] {
    if (!std::exchange(is_start, false) && formulas.is_linear()) return;
    if (changes) run.require_between(checkable, "diffusivity", 0, HUGE_VAL);
    if (changes && run.problem.is_anisotropic()) tensor_check.require_definite(run);
    if (!is_resolved(run, system, formulas, tensor)) require_upwind_scheme(run);
  };
  const DecayRate decay{formulas, run.coefficient(&Material::capacity)};
  const Vector inertia =
      solve_unsteady(run, system, check, formulas.has_reaction() ? growth_rate_of(run, system, decay) : nullptr);
  if (has_diffusivity_in_u(run.problem)) check_diffusivity(run, system, formulas, true);
  finish_solution(run, system, {nullptr, &inertia});
}

}  // namespace

DiffusionFormulas::DiffusionFormulas(CaseRun& run) {
  const auto reaction = [](const Material& material) {
    if (!material.source[0].uses(Variable::u)) return material.reaction;
    return material.reaction.constant() == 0 ? Expression::apply(Operation::negate, material.source[0])
                                             : material.reaction - material.source[0];
  };
  diffusivity_ = run.coefficient(&Material::diffusivity);
  reaction_ = run.coefficient(reaction);
  for (int axis = 0; axis < run.problem.dimension; ++axis) {
    velocity_[axis] = run.coefficient([&](const Material& material) { return material.velocity[axis]; });
    has_velocity_ |= !velocity_[axis].is_zero();
  }
  for (const Material& material : run.problem.materials)
    is_linear_ &= !material.diffusivity.uses(Variable::u) && reaction(material).is_linear();
  // A Jacobian that changes with time must be renewed like that of a nonlinear problem.
  is_linear_ &= !has_operator_in_time(run.problem);
}

void solve_diffusion(CaseRun& run, GridSystem& system, const DiffusionFormulas& formulas) {
  require_valid_coefficients(run);
  run.problem.is_steady() ? solve_at_rest(run, system, formulas) : solve_in_time(run, system, formulas);
}

void solve_diffusion(CaseRun& run, ElementSystem& system, const DiffusionFormulas& formulas) {
  require_valid_coefficients(run);
  add_exchanges(run, system);
  run.problem.is_steady() ? solve_at_rest(run, system, formulas) : solve_in_time(run, system, formulas);
}

}  // namespace kaon::detail
