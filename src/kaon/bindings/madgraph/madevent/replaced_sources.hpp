#pragma once

// Kaon computes the process that MadGraph generated, so it would drop an edit of the code whose place it takes: the
// functions MATRIXn with their vertices and couplings, and CUDACPP's C++. A sample of events cannot show an edit that
// touches few. So checksums of that code are compared, which leave out blanks and Fortran's comments.

#include <filesystem>
#include <map>
#include <string>

namespace kaon::detail::madgraph {

/// By the files' paths from the top of the process folder.
using SourceChecksums = std::map<std::string, unsigned long>;

/// The copy of its own files that MadGraph's `output` leaves in the folder.
inline constexpr const char* madgraphs_archive = "madevent.tar.gz";

SourceChecksums checksums_in_archive(const std::filesystem::path& archive);
/// Of the present files that serve the subprocess in this folder.
SourceChecksums checksums_in_subprocess(const std::filesystem::path& subprocess);

/// A line for each file, and back. Other lines are passed over.
std::string text_of(const SourceChecksums& checksums);
SourceChecksums checksums_in_text(const std::string& text);

/// Throws Error for a file that both have, and that has changed. A gridpack may have lost its sources.
void require_unedited(const SourceChecksums& earlier, const SourceChecksums& present);

}  // namespace kaon::detail::madgraph
