#pragma once

/// \file
/// Solutions as pieces of a VTK file, for write_vtk().

#include "kaon/pde/output/vtk.hpp"
#include "kaon/sparse/vector.hpp"

namespace kaon {

class Grid;
struct MeshFunction;

/// This rank's piece of a function on a grid, with one field named `u`. The vector must have the grid's ghosts, as
/// GridSystem::solution() does. Collective.
VtkPiece vtk_piece(Context& context, const Grid& grid, const Vector& u);

/// This rank's piece of a function on a mesh, with a field named `u` and any regions. Orders above 2 are sampled at the
/// nodes of order 2. A continuous function may come with `more` fields, at its owned and ghost nodes. Collective.
VtkPiece vtk_piece(Context& context, const MeshFunction& function, std::vector<VtkPiece::PointField> more = {});

namespace detail {

/// The owned entries and then the ghosts. Collective.
std::vector<double> download_with_ghosts(Context& context, const Vector& u);

}  // namespace detail
}  // namespace kaon
