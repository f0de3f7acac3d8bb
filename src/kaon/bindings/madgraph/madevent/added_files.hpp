#pragma once

// The files that make one of MadEvent's subprocesses link Kaon.
//
// Kaon's makefile includes the subprocess's own under another name. (A GNUmakefile beside it would do, but MadEvent
// takes every G* for a job's folder.) It compiles a copy of each matrixN.f, whose SMATRIXn asks Kaon where it would
// call MATRIXn. MadEvent's own code, with any edits, thus still draws the helicities and flows, and weights the beams
// and channels. In a folder of CUDACPP's, Kaon's fbridge takes the place of that plug-in's and calls the copy, which
// has another name there. Through the glue, Kaon can call MATRIXn and read the run's settings.

#include "kaon/bindings/madgraph/madevent/folders.hpp"

namespace kaon::detail::madgraph {

/// Cleaning a folder of CUDACPP's removes all lib*.so.
inline constexpr const char* added_library = "kaon_madevent.so";
inline constexpr const char* added_makefile = "makefile";
inline constexpr const char* kept_makefile = "makefile_without_kaon";
inline constexpr const char* added_glue = "kaon_glue.f";
inline constexpr const char* added_checksums = "kaon_sources.txt";
/// It stands in the first line of all that Kaon adds, and tells them from a user's files.
inline constexpr std::string_view added_mark = "Written by kaon library --madevent, which also replaces or removes it.";

/// Whether MadEvent passes batches of events to CUDACPP's fbridge calls.
bool uses_fbridge(const SubprocessFolder& subprocess);

/// These throw Error for Fortran that they cannot fit.
std::string makefile_text(const SubprocessFolder& subprocess);
std::string glue_text(const SubprocessFolder& subprocess);

}  // namespace kaon::detail::madgraph
