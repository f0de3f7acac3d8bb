// Fluxes and stresses at the nodes. A cell's flux is taken at the points of the rule of degree 2 (p - 1), where it is
// most accurate, and extended linearly to the nodes. A node has the mean over its cells. The flux jumps between
// materials, where a mean would understate it, so there a node takes the mean on the side where it is greatest.

#include "kaon/pde/cases/results/cell_flux.hpp"
#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/element/node_sums.hpp"

namespace kaon::detail {
namespace {

constexpr const char* recovery_label = "kaon::case::recover_fluxes";

/// By node and point. The D + 1 points of degree 2 form a copy of the cell that is smaller by sqrt(D + 2), so in
/// barycentric coordinates about the centre, a point q has at node n the weight 1 / (D + 1) + (D + 2) n . q.
std::vector<double> extension_weights(int dimension, int order) {
  const Quadrature rule(dimension, 2 * (order - 1));
  const auto centred = [&](const ReferencePoint& point, int corner) {
    return (corner == 0 ? 1 - point[0] - point[1] - point[2] : point[corner - 1]) - 1.0 / (dimension + 1);
  };
  std::vector<double> weights;
  for (const ReferencePoint& node : LagrangeBasis(dimension, order).nodes()) {
    for (const ReferencePoint& point : rule.points) {
      double& weight = weights.emplace_back(1.0 / rule.size());
      for (int corner = 0; corner <= dimension; ++corner)
        weight += (dimension + 2) * centred(node, corner) * centred(point, corner);
    }
  }
  return weights;
}

/// Adds at each node the flux of the cells of one material, and then their number.
struct AddCellFlux {
  CellFlux flux;
  MeshPointers mesh;
  BasisAtPoints basis;
  const double* weights;
  const int* materials;
  int material;

  KAON_INLINE void operator()(LocalIndex cell, const VectorHandle& sums) const {
    if (materials[mesh.regions[cell]] != material) return;
    double values[4][CellFlux::most_entries] = {};
    AnyCellMap map(mesh, &cell);
    for (int point = 0; point < basis.points; ++point) {
      map.follow_curves(mesh, &cell, basis.point(point));
      flux.evaluate(basis, map, cell, point, values[point]);
    }
    const int entries = flux.entries();
    for (int node = 0; node < basis.nodes; ++node) {
      const LocalIndex first = flux.solution().nodes[cell * basis.nodes + node] * (entries + 1);
      for (int entry = 0; entry < entries; ++entry) {
        double sum = 0;
        for (int point = 0; point < basis.points; ++point)
          sum += weights[node * basis.points + point] * values[point][entry];
        sums.add_local(first + entry, sum);
      }
      sums.add_local(first + entries, 1);
    }
  }
};

double von_mises_of(const double* stress) {
  double square = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double difference = stress[axis] - stress[(axis + 1) % 3];
    square += 0.5 * difference * difference + 3 * stress[3 + axis] * stress[3 + axis];
  }
  return std::sqrt(square);
}

}  // namespace

std::vector<int> materials_of_regions(const CaseRun& run) {
  std::vector<int> materials(run.mesh->group_sets);
  for (int material = 1; material < std::ssize(run.problem.materials); ++material) {
    for (const int region : run.mesh->region(run.problem.materials[material].region)) materials[region] = material;
  }
  return materials;
}

std::vector<VtkPiece::PointField> recover_fluxes(CaseRun& run, const MeshFunction& function) {
  Context& context = run.context;
  const Nodes& nodes = function.nodes.value();
  const int dimension = function.mesh.dimension;
  const BasisTable table(context, dimension, function.order, 2 * (function.order - 1));
  const auto weights = upload(context, recovery_label, extension_weights(dimension, function.order));
  const auto materials = upload(context, recovery_label, materials_of_regions(run));
  AddCellFlux add_cell{{run, function}, function.mesh, table.view(), weights.data(), materials.data(), 0};

  const bool is_solid = run.problem.equation == Equation::elasticity;
  const std::size_t entries = add_cell.flux.entries();
  std::vector<double> fluxes(entries * nodes.size());
  std::vector<double> sizes(nodes.size(), -1);
  for (; add_cell.material < std::ssize(run.problem.materials); ++add_cell.material) {
    const Vector sums = sum_at_nodes(context, recovery_label, nodes, static_cast<int>(entries) + 1, add_cell);
    const HostView<const double> parts[] = {on_host(context, sums.owned()), on_host(context, sums.ghosts())};
    for (LocalIndex node = 0; node < nodes.size(); ++node) {
      const bool is_ghost = node >= nodes.owned();
      const double* own = &parts[is_ghost ? 1 : 0]((entries + 1) * (is_ghost ? node - nodes.owned() : node));
      if (own[entries] == 0) continue;
      const double size = (is_solid ? von_mises_of(own) : std::hypot(own[0], own[1], own[2])) / own[entries];
      if (size <= sizes[node]) continue;
      sizes[node] = size;
      // Heat flows down the gradient.
      for (std::size_t entry = 0; entry < entries; ++entry)
        fluxes[entries * node + entry] = (is_solid ? 1 : -1) * own[entry] / own[entries];
    }
  }
  std::vector<VtkPiece::PointField> fields;
  fields.push_back({is_solid ? "stress" : "heat_flux", static_cast<int>(entries), std::move(fluxes)});
  if (is_solid) fields.push_back({"von_mises", 1, std::move(sizes)});
  return fields;
}

}  // namespace kaon::detail
