#pragma once

#include "kaon/pde/element/basis_table.hpp"

namespace kaon::detail {

/// A point of a rule over a cell or over one of its faces. Its label is the region, or the facet's.
struct QuadraturePoint : Place {
  /// The measure that it stands for.
  double weight;
  /// On a face, the outward one.
  double normal[3];
};

/// In place of a face's number, for the cell itself.
inline constexpr int no_face = -1;

/// The points of a table in one straight or curved cell, for set-up code. For a face, the table is that of
/// BasisTable::on_faces().
template <bool may_be_curved = true>
class CellPoints {
 public:
  KAON_INLINE CellPoints(const MeshPointers& mesh, const BasisAtPoints& basis, LocalIndex cell, int face = no_face)
      : first(face == no_face ? 0 : face * (basis.points / mesh.corners)),
        end(face == no_face ? basis.points : first + basis.points / mesh.corners),
        map(mesh, &cell),
        mesh_(mesh),
        basis_(basis),
        cell_(cell),
        face_(face) {}

  /// Moves the map to a point from `first` to before `end`.
  KAON_INLINE QuadraturePoint move_to(int point) {
    if constexpr (may_be_curved) map.follow_curves(mesh_, &cell_, basis_.point(point));
    QuadraturePoint at{{}, basis_.weights[point] * map.measure, {}};
    map.locate(basis_.point(point), at);
    if (face_ == no_face) return at;
    const int dimension = mesh_.corners - 1;
    at.weight *= dimension * map.face_normal(face_, dimension, at.normal);
    at.label = mesh_.facet_labels[cell_ * mesh_.corners + face_];
    return at;
  }

  int first;
  int end;
  AnyCellMap map;

 private:
  const MeshPointers& mesh_;
  const BasisAtPoints& basis_;
  LocalIndex cell_;
  int face_;
};

}  // namespace kaon::detail
