// Against a fast flow, a boundary value reaches upstream by only exp(-|v| x / k). If no other condition or reaction
// holds u, the equations are singular to within rounding, and an upwind scheme would return its starting guess.

#include "kaon/pde/cases/convection/bounded_solve.hpp"
#include "kaon/pde/cases/guards/samples.hpp"
#include "kaon/pde/element/element_system.hpp"

namespace kaon::detail {
namespace {

// In both sets of samples, the first step leads out of the domain, by the height of a cell.

struct FixedSides {
  LocalIndex count;
  GridSamples points;
  FreePoints free;

  template <class Look>
  KAON_INLINE void visit(LocalIndex point, const Look& look) const {
    int index[3];
    points.grid.indices_of(point, index);
    for (int axis = 0; axis < 3; ++axis) {
      if (free.has(axis, index[axis])) continue;
      Sample at{{points.grid.place_of(index), {points.u[point]}}, {}};
      at.steps[0][axis] = (index[axis] == 0 ? -1 : 1) * points.grid.spacing(axis);
      look(at);
    }
  }
};

/// At the centre of the cell behind each. An interior facet has no outside, and so no step.
struct FixedFacets {
  LocalIndex count;
  CellSamples centres;
  const char* is_fixed;

  template <class Look>
  KAON_INLINE void visit(LocalIndex cell, const Look& look) const {
    const MeshPointers& mesh = centres.mesh;
    for (int face = 0; face < mesh.corners; ++face) {
      const int label = mesh.facet_labels[cell * mesh.corners + face];
      if (is_fixed[label] == 0) continue;
      centres.visit(cell, [&](Sample at) {
        const double inverse_height = AnyCellMap(mesh, &cell).face_normal(face, mesh.corners - 1, at.steps[0]);
        for (double& component : at.steps[0]) component *= label % 2 / inverse_height;
        look(at);
      });
    }
  }
};

/// Positive where the flow leaves at a cell Peclet number above one.
struct Outflow {
  DiffusionFormulas formulas;

  KAON_INLINE double operator()(const Sample& at) const {
    double drift = 0;
    for (int axis = 0; axis < 3; ++axis) drift += formulas.velocity(at, axis) * at.steps[0][axis];
    return drift / 2 - std::abs(formulas.diffusivity(at));
  }
};

template <class Samples>
void require_some_inflow(CaseRun& run, const Samples& samples, const DiffusionFormulas& formulas) {
  if (formulas.has_reaction() || run.problem.has_condition(BoundaryCondition::exchange)) return;
  const double least = find_least(run.context, samples, Outflow{formulas}).value;
  if (least <= 0 || least == HUGE_VAL) return;
  fail(
      "{}: the flow leaves through every boundary that has a Dirichlet condition, too fast for diffusion to carry its "
      "value upstream, so nothing holds u; add a Dirichlet condition where the flow enters",
      run.problem.name);
}

}  // namespace

void require_upstream_condition(CaseRun& run, GridSystem& system, const DiffusionFormulas& formulas) {
  const GridSamples points(run.context, system, false);
  require_some_inflow(run, FixedSides{points.count, points, system.free_points()}, formulas);
}

void require_upstream_condition(CaseRun& run, ElementSystem& system, const DiffusionFormulas& formulas) {
  std::vector<char> fixed(2 * static_cast<std::size_t>(system.function().mesh.group_sets));
  for (const BoundaryCondition& condition : run.problem.boundaries) {
    for (const int label : run.facets_of(condition))
      fixed[label] |= condition.kind == BoundaryCondition::dirichlet ? 1 : 0;
  }
  const DeviceView<char> is_fixed = upload(run.context, "kaon::case::check", fixed);
  const BasisTable table(run.context, run.problem.dimension, run.problem.order, 1);
  const CellSamples centres(run.context, system.function(), table);
  require_some_inflow(run, FixedFacets{centres.count, centres, is_fixed.data()}, formulas);
}

}  // namespace kaon::detail
