// What enters through each label's facets. A load is integrated by the rule that assembled it. Where u is fixed, the
// residual R_i is the integral of the flux times phi_i, and is far more accurate than the cells' own flux. A node where
// several labels meet gives each facet that flux's integral, and shares out what is left of R_i by their sizes. So the
// totals balance as exactly as the equations were solved. A Robin facet takes the R_i of its free nodes too, which is
// what rounding hides of h (u0 - u) if h is huge. Such facets share by their sizes times h.

#include <numeric>

#include "kaon/pde/cases/results/cell_flux.hpp"
#include "kaon/pde/cases/results/corner_flux.hpp"
#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/element/node_sums.hpp"
#include "kaon/pde/mesh/cell_angle.hpp"
#include "kaon/pde/mesh/nodes.hpp"

namespace kaon::detail {
namespace {

constexpr const char* totals_label = "kaon::case::boundary_totals";

/// Beside the bits of three components.
constexpr int exchanges = 8;

/// What is summed for each unknown over its facets, as in FacetIntegrals::OfFace.
enum FacetSum : int { estimate_sum, weight_sum, size_sum, facet_sums };

struct FacetIntegrals {
  /// Of one component, over one face.
  struct OfFace {
    LocalIndex cell;
    int label;
    double measure;
    double load;
    /// For each node whose R_i it shares in: the integrals of the cell's flux less the load, times phi; of phi^2; and
    /// of that times any h.
    double estimates[most_element_nodes];
    double sizes[most_element_nodes];
    double weights[most_element_nodes];
  };

  CellFlux flux;
  MeshPointers mesh;
  BasisAtPoints basis;
  const LocalIndex* faces;
  /// As from held_components().
  const int* held;
  const char* is_fixed;
  FormulaVector neumann;
  Formula pressure;
  Formula exchange;
  ExchangeRules exchange_rules;
  /// For the corners of exchanges, or null: each vertex's angle, and the sums of a pass without these two.
  const double* angles = nullptr;
  const double* first_sums = nullptr;

  KAON_INLINE OfFace operator()(LocalIndex item, int c) const {
    OfFace face{faces[item] / mesh.corners, mesh.facet_labels[faces[item]], 0, 0, {}, {}, {}};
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
      const double film = is_held ? 1 : film_coefficient(exchange, state);
      for (int node = 0; node < basis.nodes; ++node) {
        const double shape = basis.shape(point, node)[0];
        // Off the face, a basis function is zero to within rounding.
        if (std::abs(shape) < 1e-12 || (is_fixed[unknown(face.cell, node, c)] != 0) != is_held) continue;
        face.estimates[node] += at.weight * estimate * shape;
        face.sizes[node] += at.weight * shape * shape;
        face.weights[node] += at.weight * shape * shape * film;
      }
    }
    if ((held[face.label] & exchanges) == 0) return face;
    face.load += exchanged(face.cell, faces[item] % mesh.corners);
    if (angles != nullptr && !is_held) leave_out_excess(face, faces[item] % mesh.corners);
    return face;
  }

  KAON_INLINE bool is_in_corner(LocalIndex node) const {
    return is_fixed[node] != 0 || exchange_rules.is_junction[node] != 0;
  }

  /// As corner_flux.hpp explains. A face in a corner has the nodal rule.
  KAON_INLINE void leave_out_excess(OfFace& face, int number) const {
    const int order = basis.nodes == mesh.corners ? 1 : 2;
    const BasisAtPoints& rule = exchange_rules.nodal;
    CellPoints<> points(mesh, rule, face.cell, number);
    double angle = 0;
    // The gradient of a linear function that is one in the corner, and zero at the face's other vertices.
    double slope[3] = {};
    for (int corner = 0; corner < mesh.corners; ++corner) {
      const LocalIndex vertex = unknown(face.cell, node_at_corner(mesh.corners, basis.nodes, corner), 0);
      if (corner == number || !is_in_corner(vertex)) continue;
      // A vertex at the end of a wedge's edge has only half of its angle.
      angle = math::max(math::max(angle, angles[vertex]), mesh.corners == 4 ? 0.5 * std::numbers::pi : 0);
      double normal[3];
      const double length = points.map.face_normal(corner, mesh.corners - 1, normal);
      for (int axis = 0; axis < 3; ++axis) slope[axis] -= length * normal[axis];
    }
    if (angle == 0) return;
    double normal[3];
    points.map.face_normal(number, mesh.corners - 1, normal);
    const double across = slope[0] * normal[0] + slope[1] * normal[1] + slope[2] * normal[2];
    const double square = slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2] - across * across;
    const double size = mesh.corners == 3 ? face.measure : std::sqrt(face.measure);
    const double width = (square * size * size > 1e-8 ? 1 / std::sqrt(square) : size) / (order == 1 ? 2 : 6);

    const auto node_at = [&](int point) {
      int node = 0;
      while (rule.shape(point, node)[0] < 0.5) ++node;
      return node;
    };
    double beside_weight = 1e-300;
    double beside_flux = 0;
    for (int pass = 0; pass < 2; ++pass) {
      for (int point = points.first; point < points.end; ++point) {
        const LocalIndex own = unknown(face.cell, node_at(point), 0);
        if (is_in_corner(own) != (pass == 1)) continue;
        const QuadraturePoint at = points.move_to(point);
        ValueAt<double, double, 1> state{at, {flux.solution().values[own]}};
        const double inflow = exchange.of_unknown(state);
        if (pass == 0) {
          beside_weight += at.weight;
          beside_flux += at.weight * inflow;
          continue;
        }
        double film = film_coefficient(exchange, state);
        // Two films lie in series, and their mean at the node tells the other one.
        const double* sums = first_sums + std::ptrdiff_t{facet_sums} * own;
        if (is_fixed[own] == 0) film *= 1 - 0.5 * film * sums[size_sum] / sums[weight_sum];
        state.label = points.map.region;
        face.estimates[node_at(point)] -= at.weight * (inflow - beside_flux / beside_weight) *
                                          excess_share(film * width / flux.diffusivity(state, normal), angle, order);
      }
    }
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
        if (face.weights[node] == 0 && face.estimates[node] == 0) continue;
        const LocalIndex first = facet_sums * integrals.unknown(face.cell, node, c);
        sums.add_local(first + estimate_sum, face.estimates[node]);
        sums.add_local(first + weight_sum, face.weights[node]);
        sums.add_local(first + size_sum, face.sizes[node]);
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
        const double* sums = shares + facet_sums * unknown;
        total += face.estimates[node];
        if (face.weights[node] > 0)
          total += face.weights[node] / sums[weight_sum] * (reactions[unknown] - sums[estimate_sum]);
      }
      double* own = totals + std::ptrdiff_t{face.label} * (1 + components);
      if (c == 0) adder.add(own, face.measure);
      adder.add(own + 1 + c, total);
    }
  }
};

struct AddVertexAngles {
  MeshPointers mesh;
  const LocalIndex* nodes;
  int per_cell;
  /// As FacetIntegrals::first_sums, which are zero away from the boundaries.
  const double* first_sums;

  KAON_INLINE void operator()(LocalIndex cell, const VectorHandle& angles) const {
    for (int corner = 0; corner < mesh.corners; ++corner) {
      const LocalIndex vertex = nodes[cell * per_cell + node_at_corner(mesh.corners, per_cell, corner)];
      if (first_sums[std::ptrdiff_t{facet_sums} * vertex + size_sum] > 0)
        angles.add_local(vertex, cell_angle(mesh, cell, corner, corner));
    }
  }
};

Vector reactions_of(Context& context, ElementSystem& system, const Balance& balance) {
  Vector reactions = system.make_state();
  ElementSystem& solved = balance.upwind != nullptr ? dynamic_cast<ElementSystem&>(*balance.upwind) : system;
  solved.reactions(system.solution(), reactions);
  if (balance.inertia != nullptr) add(context, reactions, *balance.inertia);
  update_ghosts(context, reactions);
  return reactions;
}

}  // namespace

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
  const Nodes& nodes = function.nodes.value();
  const auto sum_shares = [&] {
    return assemble_at_nodes(context, totals_label, nodes, facet_sums * components,
                             [&](const Access& access, LocalIndex, const VectorHandle& sums) {
                               launch(context, kernel, access, items, AddFacetShares{integrals, sums});
                             });
  };
  const Vector first_sums = sum_shares();
  Vector shares = first_sums;
  Vector angles;
  if (run.problem.has_condition(BoundaryCondition::exchange)) {
    angles = sum_at_nodes(context, totals_label, nodes, 1,
                          AddVertexAngles{function.mesh, nodes.of_cells.data(), nodes.per_cell, first_sums.data()});
    integrals.angles = angles.data();
    integrals.first_sums = first_sums.data();
    shares = sum_shares();
  }
  const Vector reactions = reactions_of(context, system, balance);
  const DeviceView<double> totals(std::string(totals_label), held.size() * (1 + components));
  for_each(context, kernel, items, AddFacetTotals{integrals, reactions.data(), shares.data(), totals.data(), {}});
  std::vector<double> sums = download(context, totals);
  context.communicator().reduce_in_place(std::span(sums), MPI_SUM);
  return sums;
}

}  // namespace kaon::detail
