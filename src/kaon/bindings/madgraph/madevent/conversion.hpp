#pragma once

// Makes a MadEvent process folder use Kaon, by adding files to it and renaming its subprocesses' makefiles.

#include <filesystem>
#include <string>
#include <vector>

namespace kaon::detail::madgraph {

struct Conversion {
  /// Checks that Kaon can serve every matrix element of the folder, and writes nothing. Throws Error if it cannot, if
  /// the code that it would replace has been edited, or if a file of the user's is in the way.
  explicit Conversion(const std::filesystem::path& root);

  struct File {
    std::filesystem::path path;
    std::string text;
    /// Unless empty, what is at `path` must first be given this name. It may be a link, which must not be followed.
    std::filesystem::path keep_as;
  };

  /// To be written in this order, after the library.
  std::vector<File> files;
  std::filesystem::path library;
  std::vector<std::string> processes;
  /// Whether MadEvent calls fbridge, and then whether it passes igraph.
  bool has_fbridge = false;
  bool passes_igraph = false;
  /// Whether MadGraph's copy of the sources was there to show earlier edits.
  bool has_archive = false;
};

/// Puts the makefiles back, and removes what a Conversion added and what was built from that. Returns the number of
/// those files.
int undo_conversion(const std::filesystem::path& root);

}  // namespace kaon::detail::madgraph
