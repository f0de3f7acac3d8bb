#pragma once

// The boundary conditions and the sources of diffusion and elasticity. Everything is collective.

#include "kaon/pde/cases/case_run.hpp"
#include "kaon/pde/element/element_system.hpp"
#include "kaon/pde/grid/grid_system.hpp"

namespace kaon::detail {

/// The part of the source, or of the force, that does not depend on u.
Formula source_of(CaseRun& run, int component);

/// The facets that a condition holds on, once later ones have had their say.
Labels facets_left_to(const CaseRun& run, const BoundaryCondition& condition);

/// For each facet's label, or each side of a grid, the sum of one value of all conditions of some kinds.
std::vector<Expression> sums_by_label(const CaseRun& run, std::initializer_list<BoundaryCondition::Kind> kinds,
                                      int component = 0);
/// The same for one kind, as a formula for kernels.
Formula conditions_by_label(CaseRun& run, BoundaryCondition::Kind kind, int component = 0);

/// A formula in u, as add_exchange() takes it.
struct ExchangeFlux {
  Formula flux;

  KAON_INLINE auto operator()(const auto& at) const { return flux.of_unknown(at); }
};

/// The conditions that depend on u, which are part of the system's equations and not of its load.
template <class System>
void add_exchanges(CaseRun& run, System& system) {
  for (const BoundaryCondition& condition : run.problem.boundaries) {
    if (condition.kind != BoundaryCondition::exchange) continue;
    const ExchangeFlux flux{run.formulas.add(condition.values)};
    const bool is_linear = condition.values[0].is_linear() && !condition.values[0].uses(Variable::t);
    if constexpr (std::is_base_of_v<GridSystem, System>) {
      for (const int side : run.facets_of(condition)) system.add_exchange(side, flux, is_linear);
    } else {
      system.add_exchange(run.facets_of(condition), flux, is_linear);
    }
  }
}

/// The fixed values and the loads.
class Loads {
 public:
  /// Time steps apply the last part again and again. Where fixed values meet the later holds, so that part has all from
  /// the first one in t.
  enum Part { all, constant, changing };

  explicit Loads(CaseRun& run, Part part = all);

  bool is_empty() const { return conditions_.empty() && !source_; }

  /// Refuses values that are not finite.
  void add_to(GridSystem& system) const;
  void add_to(ElementSystem& system) const;
  /// Without the source.
  void add_conditions_to(ElementSystem& system) const;

 private:
  struct Condition {
    const BoundaryCondition& stated;
    Labels facets;
    FormulaVector values;
  };

  template <class System>
  void add_conditions(System& system) const;
  template <class System>
  void add_source(System& system) const;

  const CaseRun& run_;
  /// Dirichlet conditions come first.
  std::vector<Condition> conditions_;
  std::optional<FormulaVector> source_;
};

}  // namespace kaon::detail
