#pragma once

#include "kaon/pde/cases/equations/diffusion.hpp"
#include "kaon/pde/cases/equations/diffusivity_tensor.hpp"

namespace kaon::detail {

/// Whether a diffusion's coefficients make sense, and its cells resolve them. Every member is collective.
class DiffusionChecks {
 public:
  /// The run must outlive this.
  DiffusionChecks(CaseRun& run, const DiffusionFormulas& formulas);

  /// Refuses a diffusivity that is not positive, or not positive definite, unless it depends on u.
  void require_positive_diffusivity() const;
  /// Where one that depends on u is negative at the system's solution, or else nothing.
  std::string objection_to_diffusivity(GridSystem& system, bool may_overshoot) const;
  std::string objection_to_diffusivity(ElementSystem& system, bool may_overshoot) const;

  /// Whether the cells are small enough for a centred scheme, at the system's solution.
  bool is_resolved(GridSystem& system) const;
  bool is_resolved(ElementSystem& system) const;
  /// For cells that are not: refuses what the upwind schemes cannot solve.
  void require_upwind_scheme() const;

 private:
  const CaseRun& run_;
  DiffusionFormulas formulas_;
  DiffusivityTensor tensor_;
  TensorCheck tensor_check_;
  /// The scalar diffusivity where it can be checked without a solution, and otherwise one.
  Formula checkable_;
};

}  // namespace kaon::detail
