#pragma once

/// \file
/// VTK's XML files of unstructured grids, binary and compressed, which ParaView opens.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kaon/core/communicator.hpp"

namespace kaon {

namespace detail {
class OutputFile;
}

/// One rank's cells and the values at their points, on the host.
struct VtkPiece {
  /// VTK's numbers for the kinds of cell.
  enum CellType : int {
    line = 3,
    triangle = 5,
    quad = 9,
    tetrahedron = 10,
    hexahedron = 12,
    quadratic_triangle = 22,
    quadratic_tetrahedron = 24
  };

  /// Values at the points.
  struct PointField {
    /// Letters, digits and underscores.
    std::string name;
    /// The number of values at a point.
    int components = 1;
    /// By point and component.
    std::vector<double> values;
  };

  /// x, y and z of each point. The last points are copies of other ranks' points.
  std::vector<double> points;
  /// The number of each such copy among all ranks' own points.
  std::vector<GlobalIndex> ghosts;
  /// The kind of every cell.
  CellType cell_type = line;
  /// How many points a cell has.
  int per_cell = 2;
  /// The points of each cell in turn, in VTK's order.
  std::vector<LocalIndex> cells;
  /// What to write at the points.
  std::vector<PointField> fields;
  /// A number for each cell, which is written as `region`. All ranks have it, or none.
  std::optional<std::vector<int>> regions;
};

/// Throws Error for a path that does not end in .vtu or .pvtu and is no stream such as `-`, or that cannot be written
/// with all its pieces. Collective.
void check_vtk_path(const Communicator& ranks, const std::string& path);

/// Writes the pieces of all ranks. NAME.vtu holds them as one. NAME.pvtu lists NAME_0.vtu and so on, which each rank
/// writes. Throws Error if that fails. Collective.
void write_vtk(const Communicator& ranks, const std::string& path, const VtkPiece& piece);

/// For NAME.pvtu, the piece after the last rank's if an earlier run has left one. Otherwise empty. Collective.
std::string first_stale_piece(const Communicator& ranks, const std::string& path);

/// A series in time: NAME.pvd, which lists NAME_0000.vtu and so on. No file appears or is replaced before commit().
/// Every member is collective, and throws Error if it cannot write.
class VtkSeries {
 public:
  /// Whether the path ends in .pvd.
  static bool is_named_by(const std::string& path);

  /// Checks now that `path` and that many frames can be written. The communicator must outlive this.
  VtkSeries(const Communicator& ranks, std::string path, int frames);
  VtkSeries(const VtkSeries&) = delete;
  VtkSeries& operator=(const VtkSeries&) = delete;
  ~VtkSeries();

  /// Writes the pieces of all ranks as the next frame.
  void add(double time, const VtkPiece& piece);
  /// Puts all the files in place.
  void commit();
  /// The frame after the last one if an earlier, longer series has left it. Otherwise empty.
  std::string first_stale_frame() const;

 private:
  const Communicator& ranks_;
  std::string path_;
  std::string index_;
  std::vector<std::unique_ptr<detail::OutputFile>> frames_;
};

}  // namespace kaon
