#pragma once

// Solutions as pieces of a VTK file. Each has one field, `u`. Both functions are collective.

#include "kaon/pde/element/mesh_function.hpp"
#include "kaon/pde/grid/grid.hpp"
#include "kaon/pde/output/vtk.hpp"

namespace kaon {

/// `u` has the grid's ghosts.
VtkPiece vtk_piece(Context& context, const Grid& grid, const Vector& u);

/// Orders above 2 are sampled at the nodes of order 2.
VtkPiece vtk_piece(Context& context, const MeshFunction& function);

}  // namespace kaon
