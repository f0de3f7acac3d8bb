#pragma once

// MadGraph numbers a process's diagrams differently where it has them from a crossed process, as for g u > t t~ u in
// p p > t t~ j. No interface passes those numbers, so a library takes them from its caller's process folder.

#include <filesystem>
#include <optional>
#include <span>

#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"

namespace kaon::detail::madgraph {

/// For a program that runs in one of MadEvent's subprocesses, or in a job's folder below that. Nothing for any other.
/// Throws Error if the subprocess is for other particles.
std::optional<CallerNumbering> numbering_in_working_folder(const Process& process);

/// For a `card` among the Cards of a folder of MadGraph 7's or MadEvent's that has these particles; otherwise nothing.
/// Throws Error if that folder has other diagrams or flavours for them. `own` is the flavours' own_numbering().
std::optional<CallerNumbering> numbering_beside_card(const std::filesystem::path& card,
                                                     std::span<const Process> flavours, const CallerNumbering& own);

}  // namespace kaon::detail::madgraph
