#pragma once

// A mesh on the host while it is being read. Each cell carries its own coordinates and labels, so that it can move
// between ranks. Everything is collective.

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "kaon/core/communicator.hpp"

namespace kaon::detail {

struct HostCell {
  struct Corner {
    std::array<double, 3> position{};
    /// The file's number for the vertex.
    GlobalIndex tag = 0;
    /// Of the opposite face.
    int facet_label = 0;
  };

  /// In the order of their positions, or in a periodic mesh in that of HostMesh::first_image().
  std::array<Corner, 4> corners;
  GlobalIndex tag = 0;
  int region = 0;
};

/// As in Mesh::bulges, for each Lagrange node of order 2.
using CellBulges = std::array<std::array<double, 3>, 10>;

struct HostMesh {
  /// The lowest tag of the nodes that are images of this one.
  GlobalIndex first_image(GlobalIndex tag) const {
    const auto found = first_images.find(tag);
    return found == first_images.end() ? tag : found->second;
  }

  int dimension = 0;
  /// Their labels do not yet tell exterior facets from others.
  std::vector<HostCell> cells;
  int group_sets = 1;
  std::map<std::string, std::vector<int>> boundary_names;
  std::map<std::string, std::vector<int>> region_names;
  /// Whether the file joins some sides to others.
  bool is_periodic = false;
  /// For all nodes on those sides, on every rank.
  std::unordered_map<GlobalIndex, GlobalIndex> first_images;
  std::vector<int> region_numbers;
  bool is_second_order = false;
  bool is_curved = false;
  /// For each cell of a curved mesh.
  std::vector<CellBulges> bulges;
};

/// Rank 0 parses the file and deals it out. Refuses cells that are inverted or flat.
HostMesh read_host_mesh(const Communicator& ranks, const std::string& path);

/// Sends each cell to its rank, and orders what arrives along a space-filling curve.
void move_cells(const Communicator& ranks, HostMesh& mesh, const std::vector<int>& destinations);

}  // namespace kaon::detail
