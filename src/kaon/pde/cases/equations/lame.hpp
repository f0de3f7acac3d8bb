#pragma once

#include "kaon/pde/cases/case_run.hpp"

namespace kaon::detail {

/// Lame's parameters. In plane stress, lambda is what is left of it once the stress across the plane is zero.
struct LameParameters {
  LameParameters() = default;
  explicit LameParameters(CaseRun& run)
      : lambda(run.coefficient([&](const Material& solid) {
          return solid.young * solid.poisson /
                 ((1 + solid.poisson) * (1 - (run.problem.is_plane_stress ? 1 : 2) * solid.poisson));
        })),
        mu(run.coefficient([](const Material& solid) { return solid.young / (2 * (1 + solid.poisson)); })) {}

  Formula lambda;
  Formula mu;
};

}  // namespace kaon::detail
