#pragma once

// The program's signal handlers. The library has none, since a host program's signals are its own.

#include "kaon/core/communicator.hpp"

namespace kaon::detail::cli {

/// From now on, a signal that ends the program first removes the run's partial files, on all ranks of its node.
/// Collective.
void clean_up_on_signals(const Communicator& ranks);

}  // namespace kaon::detail::cli
