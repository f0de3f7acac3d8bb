#pragma once

// The unknowns as a person reads them.

#include "kaon/pde/cases/case_run.hpp"

namespace kaon::detail {

/// With a displacement as a vector of three components, and a gas as its density, velocity and pressure.
VtkPiece presented(VtkPiece piece, const Case& problem);

/// Over the nodes, of a scalar, a displacement's length or a gas's density. Collective.
Interval presented_range(Context& context, const Vector& u, const Case& problem);

}  // namespace kaon::detail
