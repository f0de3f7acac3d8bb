#pragma once

// Numbering the points that cells share, within a rank and between ranks. Every function is collective.

#include "kaon/core/comm/rendezvous.hpp"
#include "kaon/pde/mesh/cell_map.hpp"

namespace kaon::detail {

/// A point that other ranks may have too, under the same key.
struct BorderPoint {
  MeetingKey key;
  LocalIndex point;
};

/// Gives each point to the lowest rank that has it, and renumbers `of_cells` in place. `border` ascends by point.
Nodes share_out_points(Context& context, const DeviceView<double>& coordinates, const DeviceView<LocalIndex>& of_cells,
                       int per_cell, const std::vector<BorderPoint>& border);

/// The Lagrange nodes of order 1 or 2 at their places in the cells. A periodic mesh has its images apart.
Nodes geometric_nodes(Context& context, const Mesh& mesh, int order);
/// The same with images as one node, which lies at the place of one of them.
Nodes distinct_nodes(Context& context, const Mesh& mesh, int order);
/// The nodes of order 2 for any vertices of the cells, with `bulges` as in Mesh or null.
Nodes with_midpoints(Context& context, const Nodes& corner_nodes, const double* bulges = nullptr);

/// The faces with these labels, numbered as in Adjacency. It is not collective.
DeviceView<LocalIndex> select_faces(Context& context, const Mesh& mesh, const Labels& labels);

/// The global number of a node, on the host.
GlobalIndex global_number(const Halo& halo, LocalIndex node);

}  // namespace kaon::detail
