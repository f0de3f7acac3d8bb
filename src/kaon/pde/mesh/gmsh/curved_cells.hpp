#pragma once

// The curves of Gmsh's second-order cells.

#include <functional>

#include "kaon/pde/mesh/gmsh/gmsh_parser.hpp"
#include "kaon/pde/mesh/gmsh/host_mesh.hpp"

namespace kaon::detail {

/// Sets the mesh's order and bulges from the elements that its cells came from, and from the position of each node's
/// tag. Refuses a mixture of orders, and cells that are bent so far that they turn inside out. Collective.
void bend_cells(const Communicator& ranks, const std::string& path, const std::vector<GmshItem>& elements,
                const std::function<std::array<double, 3>(GlobalIndex)>& position_of, HostMesh& mesh);

}  // namespace kaon::detail
