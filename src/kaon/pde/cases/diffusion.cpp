#include "kaon/pde/cases/diffusion.hpp"

namespace kaon::detail {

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
    run.require_between(velocity_[axis], "velocity", -HUGE_VAL, HUGE_VAL);
    has_velocity_ |= !velocity_[axis].is_zero();
  }
  for (const Material& material : run.problem.materials)
    is_linear_ &= !material.diffusivity.uses(Variable::u) && reaction(material).is_linear();
  const auto checkable = [](const Material& material) {
    return material.diffusivity.uses(Variable::u) ? 1 : material.diffusivity;
  };
  run.require_between(run.coefficient(checkable), "diffusivity", 0, HUGE_VAL);
}

}  // namespace kaon::detail
