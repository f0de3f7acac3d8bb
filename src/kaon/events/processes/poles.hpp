#pragma once

#include <vector>

#include "kaon/amplitude/recursion/diagrams.hpp"
#include "kaon/events/setup/subprocess_group.hpp"

namespace kaon::detail::events {

/// The distinct propagators of a process's diagrams, which shape its channels and its divergences.
std::vector<Pole> poles_of(const Process& process, const amplitude::Diagrams& diagrams);

}  // namespace kaon::detail::events
