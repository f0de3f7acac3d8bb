#pragma once

// The file SubProcesses/subprocesses.json, in which MadGraph 7 describes each matrix element to MadSpace.

#include <optional>
#include <span>
#include <string>

#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"

namespace kaon::detail::madgraph {

/// `own` with the numbers of the entry that has the first flavour, or nothing if none has. Throws Error if the `text`
/// of the `file` is malformed, or if that entry has other diagrams or flavour indices.
std::optional<CallerNumbering> numbering_in_subprocess_list(const std::string& text, const std::string& file,
                                                            std::span<const Process> flavours,
                                                            const CallerNumbering& own);

}  // namespace kaon::detail::madgraph
