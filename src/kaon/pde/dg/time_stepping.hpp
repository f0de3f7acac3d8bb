#pragma once

/// \file
/// Stepping a conservation law through time.

#include "kaon/pde/time/time_options.hpp"

namespace kaon {

class Context;
class DgSystem;

/// Takes the system's solution from time 0 to the end by a fourth-order Runge-Kutta method, and once the flow has a
/// front by a third-order one with a limiter. A step that blows up ends the run, and is reported in the result. Throws
/// Error for bad options, and for an initial state that is not finite or has no wave speed. Collective.
TimeResult advance(Context& context, DgSystem& system, const TimeOptions& options);

}  // namespace kaon
