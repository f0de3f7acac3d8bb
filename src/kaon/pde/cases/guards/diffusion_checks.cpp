#include "kaon/pde/cases/guards/diffusion_checks.hpp"

#include "kaon/pde/cases/guards/samples.hpp"
#include "kaon/pde/element/element_system.hpp"
#include "kaon/pde/mesh/place_name.hpp"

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

struct SignedDiffusivity {
  DiffusionFormulas formulas;
  double sign;

  KAON_INLINE double operator()(const Sample& at) const { return sign * formulas.diffusivity(at); }
};

/// A diffusivity may fall to zero, as in a porous medium, and so lie just below it: by the solver's tolerance, or by
/// the overshoots that an upwind scheme or a time step leaves.
template <class Samples>
std::string negative_diffusivity(const CaseRun& run, const Samples& samples, const DiffusionFormulas& formulas,
                                 bool may_overshoot) {
  const LeastSample least = find_least(run.context, samples, SignedDiffusivity{formulas, 1});
  if (least.value >= 0 || least.value > (may_overshoot ? 1e-2 : 1e-6) *
                                            find_least(run.context, samples, SignedDiffusivity{formulas, -1}).value)
    return {};
  return fmt::format("the diffusivity is negative: {:.6g} at {}, where u = {:.6g}", least.value,
                     place_name(least.at.x, run.problem.dimension), least.at.u[0]);
}

}  // namespace

DiffusionChecks::DiffusionChecks(CaseRun& run, const DiffusionFormulas& formulas)
    : run_(run),
      formulas_(formulas),
      tensor_(run),
      tensor_check_(run),
      checkable_(run.coefficient([](const Material& material) {
        return material.diffusivity.uses(Variable::u) || !material.tensor.empty() ? 1 : material.diffusivity;
      })) {}

void DiffusionChecks::require_positive_diffusivity() const {
  run_.require_between(checkable_, "diffusivity", 0, HUGE_VAL);
  if (run_.problem.is_anisotropic()) tensor_check_.require_definite(run_);
}

std::string DiffusionChecks::objection_to_diffusivity(GridSystem& system, bool may_overshoot) const {
  return negative_diffusivity(run_, GridSamples(run_.context, system, true), formulas_, may_overshoot);
}

std::string DiffusionChecks::objection_to_diffusivity(ElementSystem& system, bool may_overshoot) const {
  const auto look_at = [&](const BasisTable& points) {
    return negative_diffusivity(run_, CellSamples(run_.context, system.function(), points), formulas_, may_overshoot);
  };
  const int order = run_.problem.order;
  const std::string at_nodes = look_at(BasisTable::at_nodes(run_.context, run_.problem.dimension, order, order));
  // Within a layer, only the nodes are bounded.
  return !at_nodes.empty() || may_overshoot ? at_nodes
                                            : look_at({run_.context, run_.problem.dimension, order, 2 * order});
}

// Differences are monotone up to a Peclet number of one, whatever the reaction.
bool DiffusionChecks::is_resolved(GridSystem& system) const {
  return !formulas_.has_velocity() || find_least(run_.context, GridSamples(run_.context, system, false),
                                                 DiffusivityMargin{formulas_, tensor_, 1, HUGE_VAL})
                                              .value >= 0;
}

// In time, a fast reaction may be balanced by du/dt, and need make no layer.
bool DiffusionChecks::is_resolved(ElementSystem& system) const {
  const bool counts_reaction = formulas_.has_reaction() && run_.problem.is_steady();
  if (!formulas_.has_velocity() && !counts_reaction) return true;
  const BasisTable centres(run_.context, run_.problem.dimension, run_.problem.order, 1);
  return find_least(run_.context, CellSamples(run_.context, system.function(), centres),
                    DiffusivityMargin{formulas_, tensor_, 0.5, counts_reaction ? 2 : HUGE_VAL})
             .value >= 0;
}

void DiffusionChecks::require_upwind_scheme() const {
  const Case& problem = run_.problem;
  const auto refuse = [&](std::string_view feature, std::string_view remedy) {
    fail(
        "{}: the cells are too coarse for the velocity or the reaction, and the upwind schemes take no {}; refine "
        "them{}",
        problem.name, feature, remedy);
  };
  if (!problem.is_steady()) refuse("time steps", ", or leave out the diffusion with equation = \"advection\"");
  if (problem.is_anisotropic()) refuse("tensor for the diffusivity", "");
  if (run_.mesh && run_.mesh->is_curved) refuse("curved cells", ", or set curved = false");
  if (!run_.mesh && problem.has_condition(BoundaryCondition::exchange))
    refuse("robin or radiation with fd", problem.dimension > 1 ? ", or use fem" : "");
}

}  // namespace kaon::detail
