#pragma once

#include "kaon/solve/hints.hpp"

namespace kaon::detail {

/// The hints of a user of the program, of C or of Python, as a Solver takes them. There, coordinates without a gradient
/// stand for a body's rigid motions. Throws Error for hints that contradict each other. Collective.
MultigridHints resolve_given_hints(Context& context, const Partition& rows, MultigridHints given);

}  // namespace kaon::detail
