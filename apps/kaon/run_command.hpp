#pragma once

// What the program and the Python package share of running a command.

#include "command.hpp"

namespace kaon::detail::cli {

/// Runs a command whose arguments are parsed, and completes its report with what all commands say. Collective.
ExitStatus run_command(Command& command, const CommonOptions& options, Context& context, RunFiles& files,
                       Report& report);

}  // namespace kaon::detail::cli
