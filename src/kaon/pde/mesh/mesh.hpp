#pragma once

/// \file
/// Meshes of triangles or tetrahedra, shared out between ranks.

#include <map>
#include <optional>

#include "kaon/core/halo.hpp"
#include "kaon/pde/box.hpp"

namespace kaon {

/// The points of a rank's cells: those that it owns, and then ghosts.
struct Nodes {
  /// Who owns each node, and the ghosts.
  std::shared_ptr<const Halo> halo;
  /// x, y and z of each node.
  DeviceView<double> coordinates;
  /// The local numbers of the nodes of each cell in turn.
  DeviceView<LocalIndex> of_cells;
  /// How many nodes a cell has.
  int per_cell = 0;

  /// The number of nodes that this rank owns.
  LocalIndex owned() const { return halo->partition().local_size(); }
  /// The number of owned and ghost nodes.
  LocalIndex size() const { return static_cast<LocalIndex>(coordinates.size() / 3); }
};

/// Some labels of facets, or some regions. A cell or facet may be in several of Gmsh's physical groups, so the distinct
/// sets of groups are numbered, from 0 for the empty one. A cell's region is the number of its set. A facet's label is
/// twice that number, plus one on the exterior.
using Labels = std::vector<int>;

/// Triangles or tetrahedra, each on one rank. All cells list their vertices in one order, which unless the mesh is
/// periodic is that of the coordinates. So two cells see their common face alike, on any number of ranks. Face f lies
/// opposite vertex f. Copies share their arrays.
struct Mesh {
  /// 2 or 3.
  int dimension = 0;
  /// The corners of the cells.
  Nodes vertices;
  /// For each cell, its set of physical groups.
  DeviceView<int> regions;
  /// For each face of each cell. An interior facet has its label on one side only.
  DeviceView<int> facet_labels;
  /// The number of distinct sets of physical groups.
  int group_sets = 1;
  /// The labels that each name stands for.
  std::map<std::string, Labels> boundary_names;
  /// The regions that each name stands for.
  std::map<std::string, Labels> region_names;
  /// For each region, the highest of Gmsh's numbers for its physical groups, or 0. Empty for a box.
  std::vector<int> region_numbers;
  /// Whether the cells have nodes on their edges too. It is the same on all ranks, and so is the next.
  bool is_second_order = false;
  /// Whether any edge is curved. Only finite elements of order 2 take such a mesh.
  bool is_curved = false;
  /// If it is curved: for each cell, each of its Lagrange nodes of order 2, and x, y and z, how far the node lies from
  /// its place in the straight cell.
  DeviceView<double> bulges;
  /// For a periodic mesh, the vertices with all images of a point as one. Their coordinates are no places, and serve
  /// only to order them.
  std::optional<Nodes> joined;
  /// The labels that the facets of its periodic sides had, before they became interior ones.
  Labels joined_facets;

  /// The vertices that say which cells are neighbours.
  const Nodes& distinct_vertices() const { return joined ? *joined : vertices; }
  /// The same cells with straight edges.
  Mesh straightened() const;
  /// The number of this rank's cells.
  LocalIndex cells() const { return static_cast<LocalIndex>(regions.size()); }
  /// The labels of a named boundary. Throws Error for a periodic side, and for an unknown name with the mesh's names.
  const Labels& boundary(std::string_view name) const;
  /// The regions of a name. Throws likewise.
  const Labels& region(std::string_view name) const;
  /// The labels of all exterior facets.
  Labels exterior() const;
};

/// A mesh in which each square becomes two triangles, and each cube six tetrahedra. The sides have the names of
/// Box::side_names, unless `periodic` joins them. Throws Error for an interval, and for a periodic box with under 4
/// points along an axis. Collective.
Mesh box_mesh(Context& context, const Box& box, bool periodic = false);

/// What read_gmsh() accepts only on request, since it is usually a mistake.
struct GmshOptions {
  /// Cells may touch without sharing a face.
  bool allows_cracks = false;
  /// Sides that the file makes periodic are ordinary boundaries, and are not joined.
  bool ignores_periodicity = false;
};

/// Reads MSH 2.2, 4.1 or 4.2 with cells of order 1 or 2, checks and partitions them, and joins periodic sides.
/// Throws Error for a bad file, and for cells that are inverted, flat or overlapping. Collective.
Mesh read_gmsh(Context& context, const std::string& path, const GmshOptions& options = {});

/// Halves every edge, `times` times. New cells keep the rank, the labels and the curves of the old. Throws Error if the
/// ranks could not hold them. Collective.
Mesh refine(Context& context, const Mesh& mesh, int times = 1);

/// The area or volume. Collective.
double measure(Context& context, const Mesh& mesh);

}  // namespace kaon
