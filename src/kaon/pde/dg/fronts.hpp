#pragma once

// Telling a smooth flow, which needs no limiter, from one with a front. Between cells of size h and order p, a smooth
// solution jumps by O(h^(p + 1)) and a front by O(1). A jump counts as a front above a threshold between the two,
//     min(0.5, 2 (h / L)^((p + 1) / 2)) times the size of the flow's variations,
// where L is the domain's extent. The idea is that of Krivodonova et al., Appl. Numer. Math. 48 (2004) 323, as cited in
// DUNE's DGLimitPass.

#include "kaon/core/launch/buckets.hpp"
#include "kaon/pde/dg/dg_system.hpp"
#include "kaon/pde/dg/time_stepping.hpp"
#include "kaon/pde/element/interval.hpp"

namespace kaon::detail {

/// A cell's values of one component, beside those across its faces.
struct CellRange {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  /// The largest difference across a face.
  double jump = 0;
  /// The range with the states beyond the boundary included.
  double outer_low = HUGE_VAL;
  double outer_high = -HUGE_VAL;
};

/// A state, as the kernels that look for fronts read it.
struct StateView {
  DgPointers dg;
  int components;
  /// Whether this is a gas, whose momentum has no bounds of its own.
  bool is_gas;
  const LocalIndex* exterior_faces;
  LocalIndex exterior_count;
  const double* outside;
  /// The size of each component's variations.
  const double* scales;
  const double* u;

  /// How many components have bounds, and which: all, or of a gas the density and the energy.
  KAON_INLINE int bounded_components() const { return is_gas ? 2 : components; }
  KAON_INLINE int bounded_component(int index) const { return is_gas ? index * (components - 1) : index; }

  KAON_INLINE CellRange operator()(LocalIndex cell, int component) const {
    const double* own = u + std::ptrdiff_t{cell} * dg.volume.nodes * components + component;
    CellRange range;
    for (int node = 0; node < dg.volume.nodes; ++node) {
      range.low = math::min(range.low, own[std::ptrdiff_t{node} * components]);
      range.high = math::max(range.high, own[std::ptrdiff_t{node} * components]);
    }
    range.outer_low = range.low;
    range.outer_high = range.high;
    for (int face = 0; face < dg.mesh.corners; ++face) {
      const LocalIndex number = cell * dg.mesh.corners + face;
      const LocalIndex* across = dg.outer_nodes + std::ptrdiff_t{number} * dg.nodes_on_face;
      const LocalIndex exterior = across[0] < 0 ? count_below(exterior_faces, exterior_count, number) : -1;
      for (int node = 0; node < dg.nodes_on_face; ++node) {
        const double other = exterior < 0 ? u[across[node] * components + component]
                                          : outside[(exterior * dg.nodes_on_face + node) * components + component];
        range.jump = math::max(
            range.jump,
            std::abs(other - own[std::ptrdiff_t{dg.face_nodes[face * dg.nodes_on_face + node]} * components]));
        if (exterior < 0) continue;
        range.outer_low = math::min(range.outer_low, other);
        range.outer_high = math::max(range.outer_high, other);
      }
    }
    return range;
  }
};

/// Every member is collective.
class FrontDetector {
 public:
  /// Takes the range of the data: the system's solution, and the states beyond the boundary until `end`.
  FrontDetector(Context& context, DgSystem& system, double end, ScalarBounds bounds);

  /// Valid until the next call, or until u changes.
  StateView view(const Vector& u, double time);

  /// Whether u jumps between cells by more than a smooth flow would, or a cell's mean has left the bounds.
  bool sees_front(const Vector& u, double time);

  /// What a scalar cannot leave, with a little room. Either end may be infinite.
  Interval bounds() const;
  /// Widens the data's range by the states beyond the boundary.
  void include_outside(const Vector& u, double time);

 private:
  void update_scales(const std::vector<Interval>& ranges);

  Context& context_;
  DgSystem& system_;
  ScalarBounds bounds_;
  DeviceView<LocalIndex> exterior_faces_;
  bool has_exterior_;
  DeviceView<double> outside_;
  /// By component.
  std::vector<Interval> data_ranges_;
  DeviceView<double> scales_;
  /// The domain's greatest length along an axis.
  double extent_ = 0;
};

}  // namespace kaon::detail
