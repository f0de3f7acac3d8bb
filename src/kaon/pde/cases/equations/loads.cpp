#include "kaon/pde/cases/equations/loads.hpp"

namespace kaon::detail {
namespace {

void impose(GridSystem& system, const Labels& sides, const BoundaryCondition& condition, const FormulaVector& values) {
  for (const int side : sides)
    condition.kind == BoundaryCondition::dirichlet ? system.fix(side, values) : system.add_flux(side, values);
}

void impose(ElementSystem& system, const Labels& facets, const BoundaryCondition& condition,
            const FormulaVector& values) {
  if (condition.kind == BoundaryCondition::neumann) return system.add_flux(facets, values);
  if (condition.kind == BoundaryCondition::pressure) return system.add_pressure(facets, values);
  if (std::ranges::count(condition.is_free, true) == 0) return system.fix(facets, values);
  for (int component = 0; component < std::ssize(condition.is_free); ++component) {
    if (!condition.is_free[component]) system.fix(facets, values, component);
  }
}

}  // namespace

Formula source_of(CaseRun& run, int component) {
  return run.coefficient([&](const Material& material) {
    return material.source[component].uses(Variable::u) ? 0 : material.source[component];
  });
}

// Groups may overlap, and a flux that comes later must not be lost under a fixed value. Rollers can bear a traction
// too.
Labels facets_left_to(const CaseRun& run, const BoundaryCondition& condition) {
  Labels facets = run.facets_of(condition);
  if (condition.kind != BoundaryCondition::dirichlet || std::ranges::count(condition.is_free, true) > 0) return facets;
  for (const BoundaryCondition& later : std::span(&condition + 1, &run.problem.boundaries.back() + 1)) {
    for (const int facet : later.kind != BoundaryCondition::dirichlet ? run.facets_of(later) : Labels())
      std::erase(facets, facet);
  }
  return facets;
}

std::vector<Expression> sums_by_label(const CaseRun& run, std::initializer_list<BoundaryCondition::Kind> kinds,
                                      int component) {
  std::vector<Expression> sums(run.mesh ? 2 * static_cast<std::size_t>(run.mesh->group_sets) : Box::side_names.size());
  for (const BoundaryCondition& condition : run.problem.boundaries) {
    for (const int label : std::ranges::count(kinds, condition.kind) > 0 ? run.facets_of(condition) : Labels())
      sums[label] = condition.values[component] + sums[label];
  }
  return sums;
}

Formula conditions_by_label(CaseRun& run, BoundaryCondition::Kind kind, int component) {
  return run.formulas.add(sums_by_label(run, {kind}, component));
}

Loads::Loads(CaseRun& run, Part part) : run_(run) {
  const auto is_wanted = [&](bool changes) { return part == all || changes == (part == changing); };
  for (const auto kind : {BoundaryCondition::dirichlet, BoundaryCondition::neumann, BoundaryCondition::pressure}) {
    bool changes = false;
    for (const BoundaryCondition& condition : run.problem.boundaries) {
      if (condition.kind != kind) continue;
      changes = uses_time(condition.values) || (changes && kind == BoundaryCondition::dirichlet);
      if (!is_wanted(changes)) continue;
      if (kind == BoundaryCondition::pressure) run.require_on_exterior(condition, "a pressure has a direction");
      conditions_.push_back({condition, facets_left_to(run, condition), run.formulas.add_components(condition.values)});
    }
  }
  if (!is_wanted(std::ranges::any_of(run.problem.materials, uses_time, &Material::source))) return;
  FormulaVector source;
  for (int c = 0; c < run.problem.components(); ++c) source.of[c] = source_of(run, c);
  if (!std::ranges::all_of(source.of, &Formula::is_zero)) source_ = source;
}

template <class System>
void Loads::add_conditions(System& system) const {
  for (const auto& [stated, facets, values] : conditions_) {
    impose(system, facets, stated, values);
    run_.require_finite(stated.kind == BoundaryCondition::dirichlet ? system.solution() : system.load(), stated.origin);
  }
}

template <class System>
void Loads::add_source(System& system) const {
  if (!source_) return;
  system.add_source(*source_);
  const bool is_force = run_.problem.equation == Equation::elasticity;
  run_.require_finite(system.load(), run_.problem.name + (is_force ? ": the force" : ": the source"));
}

void Loads::add_to(GridSystem& system) const {
  add_conditions(system);
  add_source(system);
}

void Loads::add_to(ElementSystem& system) const {
  add_conditions(system);
  add_source(system);
}

void Loads::add_conditions_to(ElementSystem& system) const { add_conditions(system); }

}  // namespace kaon::detail
