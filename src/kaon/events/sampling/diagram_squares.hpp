#pragma once

#include "kaon/amplitude/evaluation/executable.hpp"
#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

/// The squares of single diagrams as MadEvent has them. Each is added to its one of `details`; there is no value.
amplitude::Executable<double> diagram_squares(Context& context, const RunSetup& setup, const Process& process,
                                              std::span<const int> details);

}  // namespace kaon::detail::events
