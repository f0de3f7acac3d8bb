#pragma once

// The shapes of Gmsh's cells, straight or curved. Everything is collective.

#include <functional>

#include "kaon/pde/mesh/gmsh/gmsh_parser.hpp"
#include "kaon/pde/mesh/gmsh/host_mesh.hpp"

namespace kaon::detail {

/// Refuses cells that are flat or inverted, and triangles outside a plane. Their corners must be in the file's order.
void check_shapes(const Communicator& ranks, const std::string& path, const HostMesh& mesh,
                  const std::vector<GmshItem>& elements, int entities);

/// Sets the mesh's order and bulges from the elements that its cells came from, and from the position of each node's
/// tag. Refuses a mixture of orders, and cells that are bent so far that they turn inside out.
void bend_cells(const Communicator& ranks, const std::string& path, const std::vector<GmshItem>& elements,
                const std::function<std::array<double, 3>(GlobalIndex)>& position_of, HostMesh& mesh);

}  // namespace kaon::detail
