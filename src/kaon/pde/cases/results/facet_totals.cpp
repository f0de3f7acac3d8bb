// What enters through each label's facets. A load is integrated by the rule that assembled it. Where u is fixed, the
// residual R_i is the integral of the flux times phi_i, and is far more accurate than the cells' own flux. A node where
// several labels meet gives each facet that flux's integral, and shares out what is left of R_i by their sizes. So the
// totals balance as exactly as the equations were solved. A Robin facet takes the R_i of its free nodes too, which is
// what rounding hides of h (u0 - u) if h is huge.

#include <numeric>

#include "kaon/pde/cases/results/cell_flux.hpp"
#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/element/node_sums.hpp"
#include "kaon/pde/mesh/nodes.hpp"

namespace kaon::detail {
namespace {

constexpr const char* totals_label = "kaon::case::boundary_totals";

/// Beside the bits of three components.
constexpr int exchanges = 8;

struct FacetIntegrals {
  /// Of one component, over one face.
  struct OfFace {
    LocalIndex cell;
    int label;
    double measure;
    double load;
    /// For each node whose R_i it shares in: the integrals of the cell's flux less the load, times phi; and of phi^2.
    double estimates[most_element_nodes];
    double weights[most_element_nodes];
  };

  CellFlux flux;
  MeshPointers mesh;
  BasisAtPoints basis;
  const LocalIndex* faces;
  /// For each label, a bit for each component that it fixes, and `exchanges`.
  const int* held;
  const char* is_fixed;
  FormulaVector neumann;
  Formula pressure;
  Formula exchange;
  ExchangeRules exchange_rules;

  KAON_INLINE OfFace operator()(LocalIndex item, int c) const {
    OfFace face{faces[item] / mesh.corners, mesh.facet_labels[faces[item]], 0, 0, {}, {}};
    const bool is_held = (held[face.label] >> c & 1) != 0;
    CellPoints<> points(mesh, basis, face.cell, faces[item] % mesh.corners);
    for (int point = points.first; point < points.end; ++point) {
      const QuadraturePoint at = points.move_to(point);
      const ValueAt<double, double, 1> state{at, {flux.solution().at(basis, face.cell, point, 0)}};
      const double load = neumann(at, c) - pressure(at) * at.normal[c];
      face.measure += at.weight;
      face.load += at.weight * load;
      if (!is_held && (held[face.label] & exchanges) == 0) continue;
      double entries[CellFlux::most_entries] = {};
      if (is_held) flux.evaluate(basis, points.map, face.cell, point, entries);
      double estimate = flux.through(entries, at.normal, c) - load - exchange.of_unknown(state);
      // One cell says nothing of an interior facet, and a coefficient need not be finite on the boundary itself.
      if (!is_held || face.label % 2 == 0 || !(std::abs(estimate) < HUGE_VAL)) estimate = 0;
      for (int node = 0; node < basis.nodes; ++node) {
        const double shape = basis.shape(point, node)[0];
        // Off the face, a basis function is zero to within rounding.
        if (std::abs(shape) < 1e-12 || (is_fixed[unknown(face.cell, node, c)] != 0) != is_held) continue;
        face.estimates[node] += at.weight * estimate * shape;
        face.weights[node] += at.weight * shape * shape;
      }
    }
    if ((held[face.label] & exchanges) != 0) face.load += exchanged(face.cell, faces[item] % mesh.corners);
    return face;
  }

  KAON_INLINE double exchanged(LocalIndex cell, int face) const {
    const BasisAtPoints& rule =
        exchange_rules.of_face(flux.solution().nodes + std::ptrdiff_t{cell} * basis.nodes, face);
    CellPoints<> points(mesh, rule, cell, face);
    double sum = 0;
    for (int point = points.first; point < points.end; ++point) {
      const QuadraturePoint at = points.move_to(point);
      sum +=
          at.weight * exchange.of_unknown(ValueAt<double, double, 1>{at, {flux.solution().at(rule, cell, point, 0)}});
    }
    return sum;
  }

  KAON_INLINE LocalIndex unknown(LocalIndex cell, int node, int c) const {
    return flux.solution().nodes[cell * basis.nodes + node] * flux.solution().components + c;
  }
};

/// Sums each unknown's estimates and weights over its facets.
struct AddFacetShares {
  FacetIntegrals integrals;
  VectorHandle sums;

  KAON_INLINE void operator()(LocalIndex item) const {
    for (int c = 0; c < integrals.flux.solution().components; ++c) {
      const FacetIntegrals::OfFace face = integrals(item, c);
      for (int node = 0; node < integrals.basis.nodes; ++node) {
        if (face.weights[node] == 0) continue;
        sums.add_local(2 * integrals.unknown(face.cell, node, c), face.estimates[node]);
        sums.add_local(2 * integrals.unknown(face.cell, node, c) + 1, face.weights[node]);
      }
    }
  }
};

struct AddFacetTotals {
  FacetIntegrals integrals;
  const double* reactions;
  const double* shares;
  double* totals;
  Adder adder;

  KAON_INLINE void operator()(LocalIndex item) const {
    const int components = integrals.flux.solution().components;
    for (int c = 0; c < components; ++c) {
      const FacetIntegrals::OfFace face = integrals(item, c);
      double total = face.load;
      for (int node = 0; node < integrals.basis.nodes; ++node) {
        const std::ptrdiff_t unknown = integrals.unknown(face.cell, node, c);
        if (face.weights[node] == 0) continue;
        total += face.estimates[node] +
                 face.weights[node] / shares[2 * unknown + 1] * (reactions[unknown] - shares[2 * unknown]);
      }
      double* own = totals + std::ptrdiff_t{face.label} * (1 + components);
      if (c == 0) adder.add(own, face.measure);
      adder.add(own + 1 + c, total);
    }
  }
};

std::vector<int> held_components(const CaseRun& run) {
  std::vector<int> held(2 * static_cast<std::size_t>(run.mesh->group_sets));
  for (const BoundaryCondition& condition : run.problem.boundaries) {
    for (const int label : facets_left_to(run, condition)) {
      if (condition.kind == BoundaryCondition::exchange) held[label] |= exchanges;
      if (condition.kind != BoundaryCondition::dirichlet) continue;
      for (int c = 0; c < std::ssize(condition.is_free); ++c) held[label] |= condition.is_free[c] ? 0 : 1 << c;
    }
  }
  return held;
}

Vector reactions_of(Context& context, ElementSystem& system, const Balance& balance) {
  Vector reactions = system.make_state();
  ElementSystem& solved = balance.upwind != nullptr ? dynamic_cast<ElementSystem&>(*balance.upwind) : system;
  solved.reactions(system.solution(), reactions);
  if (balance.inertia != nullptr) add(context, reactions, *balance.inertia);
  update_ghosts(context, reactions);
  return reactions;
}

}  // namespace

std::vector<double> totals_by_label(CaseRun& run, ElementSystem& system, const Balance& balance) {
  Context& context = run.context;
  const MeshFunction& function = system.function();
  const int components = function.components;
  const DeviceView<int> held = upload(context, totals_label, held_components(run));
  // Label 0 is that of the faces between cells that are in no group.
  Labels labels(held.size() - 1);
  std::iota(labels.begin(), labels.end(), 1);
  const DeviceView<LocalIndex> faces = select_faces(context, function.mesh, labels);
  const BasisTable table = BasisTable::on_faces(context, function.mesh.dimension, function.order, 2 * function.order);
  FacetIntegrals integrals{{run, function},
                           function.mesh,
                           table.view(),
                           faces.data(),
                           held.data(),
                           system.is_fixed().data(),
                           {},
                           conditions_by_label(run, BoundaryCondition::pressure),
                           conditions_by_label(run, BoundaryCondition::exchange),
                           system.exchange_rules()};
  for (int c = 0; c < components; ++c)
    integrals.neumann.of[c] = conditions_by_label(run, BoundaryCondition::neumann, c);

  const Kernel kernel{totals_label, 0, 128};
  const auto items = static_cast<LocalIndex>(faces.size());
  const Vector shares = assemble_at_nodes(context, totals_label, function.nodes.value(), 2 * components,
                                          [&](const Access& access, LocalIndex, const VectorHandle& sums) {
                                            launch(context, kernel, access, items, AddFacetShares{integrals, sums});
                                          });
  const Vector reactions = reactions_of(context, system, balance);
  const DeviceView<double> totals(std::string(totals_label), held.size() * (1 + components));
  for_each(context, kernel, items, AddFacetTotals{integrals, reactions.data(), shares.data(), totals.data(), {}});
  std::vector<double> sums = download(context, totals);
  context.communicator().reduce_in_place(std::span(sums), MPI_SUM);
  return sums;
}

}  // namespace kaon::detail
