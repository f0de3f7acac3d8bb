#pragma once

// Periodic meshes. The cells keep their vertices, and so their shapes. A second numbering, Mesh::joined, has the images
// of a point as one vertex, and says which cells share nodes and faces. Every function is collective.

#include "kaon/pde/mesh/mesh.hpp"

namespace kaon::detail {

/// Mesh::joined. `images` has for each local vertex a number that all images of its point share, or -1 if it has none.
Nodes join_vertices(Context& context, const Nodes& vertices, const std::vector<GlobalIndex>& images);

/// Whether all vertices and faces that have images lie on the exterior, before the joined facets are relabelled.
bool joins_only_exterior(Context& context, const Mesh& mesh, const std::vector<GlobalIndex>& images);

/// Whether edges with the same joined ends are all copies of each other, moved by a translation. They are not if a side
/// is turned against its image, or if fewer than three cells lie between the two.
bool joins_by_translation(Context& context, const Mesh& mesh, const std::vector<GlobalIndex>& images);

/// Makes the facets that Mesh::joined has paired interior ones, and notes their former labels.
void relabel_joined_facets(Context& context, Mesh& mesh);

}  // namespace kaon::detail
