#pragma once

#include "kaon/solve/nonlinear/system.hpp"

namespace kaon {

/// Full multigrid and then V-cycles of the full approximation scheme, from the state `u`. Grids that are too coarse to
/// help are given up, and at the last Newton's method works alone. A failure is reported in the result. Collective.
NonlinearResult solve_fas(Context& context, NonlinearLevel& finest, const Vector& u,
                          const NonlinearOptions& options = {});

}  // namespace kaon
