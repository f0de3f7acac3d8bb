#pragma once

#include "kaon/pde/mesh/mesh.hpp"

namespace kaon::detail {

/// A mesh that has been read, with the findings that GmshOptions may allow. They are judged apart, since a case needs
/// the mesh's dimension before its keys can be read.
struct GmshFile {
  /// Refuses cells that are inverted, flat or overlapping. Collective.
  GmshFile(Context& context, std::string file_path);

  /// Refuses what the options do not allow, and joins periodic sides unless they say not to. Collective.
  void apply(Context& context, const GmshOptions& options);

  std::string path;
  Mesh mesh;
  /// Where two cells touch without sharing a face, or nothing.
  std::string crack;
  bool is_periodic = false;
  /// Of a periodic mesh, as for join_vertices().
  std::vector<GlobalIndex> images;
};

}  // namespace kaon::detail
