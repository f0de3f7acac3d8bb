#include "kaon/pde/cases/guards/free_parts.hpp"

#include "kaon/pde/element/node_sums.hpp"
#include "kaon/pde/mesh/place_name.hpp"

namespace kaon::detail {
namespace {

constexpr const char* free_parts_label = "kaon::case::free_parts";
constexpr int most_named = 5;

bool has_reaction(const Material& material) {
  return material.reaction.uses(Variable::u) || material.source[0].uses(Variable::u);
}

bool has_flow(const Case& problem) {
  return std::ranges::any_of(problem.materials, [](const Material& material) {
    return std::ranges::any_of(material.velocity, [](const Expression& speed) { return speed.constant() != 0; });
  });
}

/// Whether the case alone shows that a domain in one piece is held.
bool is_plainly_held(const Case& problem, bool is_periodic = false) {
  const auto clamps = [&](const BoundaryCondition& condition) {
    return condition.kind == BoundaryCondition::dirichlet && std::ranges::count(condition.is_free, true) == 0 &&
           (!condition.name.empty() || (problem.boundaries.size() == 1 && !is_periodic));
  };
  return std::ranges::any_of(problem.boundaries, clamps) || std::ranges::all_of(problem.materials, has_reaction);
}

/// Constant loads on straight cells are integrated exactly. Others balance only to the square of the cells' relative
/// size.
double allowed_imbalance(const CaseRun& run, const Vector& load) {
  const Case& problem = run.problem;
  const auto varies = [](const Expression& value) { return !value.constant(); };
  bool is_exact = !run.mesh || !run.mesh->is_curved;
  for (const Material& material : problem.materials) is_exact &= std::ranges::none_of(material.source, varies);
  for (const BoundaryCondition& condition : problem.boundaries)
    is_exact &= condition.kind == BoundaryCondition::dirichlet || std::ranges::none_of(condition.values, varies);
  const double nodes = static_cast<double>(load.partition().global_size()) / problem.components();
  return is_exact ? 1e-6 : std::clamp(4 * std::pow(nodes, -2.0 / problem.dimension), 1e-6, 1e-2);
}

/// Sums at each node over the cells around it. Their parts are all one if the mean square is the square of the mean.
enum NodeSum : int { weight, cells, part_numbers, part_squares, reacting_cells, node_sums };

std::vector<double> sum_over_cells(CaseRun& run, const Nodes& nodes, const MeshParts& parts) {
  const Mesh& mesh = run.mesh.value();
  std::vector<int> part_list(mesh.cells());
  for (LocalIndex cell = 0; cell < mesh.cells(); ++cell) part_list[cell] = parts.of(cell, mesh.cells());
  const DeviceView<int> of_cells = upload(run.context, free_parts_label, part_list);
  const Formula reacts = run.coefficient([](const Material& material) { return has_reaction(material) ? 1 : 0; });
  // A Robin or radiating facet holds its cell like a reaction.
  std::vector<int> exchanging(2 * static_cast<std::size_t>(mesh.group_sets));
  for (const BoundaryCondition& condition : run.problem.boundaries) {
    for (const int label : run.facets_of(condition))
      exchanging[label] += condition.kind == BoundaryCondition::exchange ? 1 : 0;
  }
  const DeviceView<int> exchanges = upload(run.context, free_parts_label, exchanging);
  const MeshPointers pointers = mesh;
  const LocalIndex* members = nodes.of_cells.data();
  const int per_cell = nodes.per_cell;
  const Vector all = sum_at_nodes(
      run.context, free_parts_label, nodes, node_sums, KOKKOS_LAMBDA(LocalIndex cell, const VectorHandle& sums) {
        const AnyCellMap map(pointers, &cell);
        const double part = of_cells(cell);
        double terms[node_sums] = {map.measure / per_cell, 1, part, part * part, reacts(Place{{}, 0, map.region})};
        for (int face = 0; face < pointers.corners; ++face)
          terms[reacting_cells] += exchanges(pointers.facet_labels[cell * pointers.corners + face]);
        for (int entry = 0; entry < per_cell * node_sums; ++entry)
          sums.add_local(members[cell * per_cell + entry / node_sums] * node_sums + entry % node_sums,
                         terms[entry % node_sums]);
      });
  std::vector<double> sums = download(run.context, all.owned());
  std::ranges::copy(download(run.context, all.ghosts()), std::back_inserter(sums));
  return sums;
}

/// The vertices of a periodic mesh whose nodes lie at another image.
void list_images(Context& context, const MeshFunction& function, const MeshParts& parts, std::vector<PartNode>& list) {
  const Mesh& mesh = function.mesh;
  const int corners = mesh.dimension + 1;
  const auto positions = on_host(context, mesh.vertices.coordinates);
  const auto vertices = on_host(context, mesh.vertices.of_cells);
  const auto coordinates = on_host(context, function.nodes->coordinates);
  const auto members = on_host(context, function.nodes->of_cells);
  for (LocalIndex place = 0; place < mesh.cells() * corners; ++place) {
    const LocalIndex cell = place / corners;
    const int corner = place % corners;
    const std::size_t node = members(cell * function.nodes->per_cell +
                                     (function.order == 1 ? corner : node_between(corners, corner, corner)));
    PartNode image{.part = parts.of(cell, mesh.cells())};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      image.place[axis] = positions(std::size_t{3} * vertices(place) + axis);
      image.period[axis] = coordinates(3 * node + axis) - image.place[axis];
    }
    if (image.period != std::array<double, 3>{}) list.push_back(image);
  }
}

/// The owned nodes, and then for each part the nodes that it shares with another, which count as fixed.
std::vector<PartNode> list_nodes(CaseRun& run, const ElementSystem& system, const MeshParts& parts) {
  const Nodes& nodes = system.function().nodes.value();
  const int components = system.function().components;
  const std::vector<double> sums = sum_over_cells(run, nodes, parts);
  const auto coordinates = on_host(run.context, nodes.coordinates);
  const auto members = on_host(run.context, nodes.of_cells);
  const auto is_fixed = on_host(run.context, system.is_fixed());
  std::vector<PartNode> list(nodes.owned());
  for (LocalIndex place = 0; place < run.mesh->cells() * nodes.per_cell; ++place) {
    const std::size_t index = members(place);
    const double* own = &sums[index * node_sums];
    const bool is_shared = own[cells] * own[part_squares] != own[part_numbers] * own[part_numbers];
    PartNode node{{coordinates(3 * index), coordinates(3 * index + 1), coordinates(3 * index + 2)},
                  own[weight],
                  parts.of(place / nodes.per_cell, run.mesh->cells())};
    for (int c = 0; c < components; ++c)
      node.is_fixed[c] = is_shared || own[reacting_cells] > 0 || is_fixed(index * components + c) != 0;
    if (std::cmp_less(index, nodes.owned())) list[index] = node;
    if (is_shared) list.push_back(node);
  }
  if (run.mesh->joined) list_images(run.context, system.function(), parts, list);
  return list;
}

std::vector<PartNode> list_points(const GridSystem& system) {
  const GridPart grid = system.grid().part();
  std::vector<PartNode> list(system.load().local_size());
  for (LocalIndex point = 0; point < std::ssize(list); ++point) {
    int index[3];
    grid.indices_of(point, index);
    const Place place = grid.place_of(index);
    list[point] = {
        {place.x[0], place.x[1], place.x[2]}, cell_share(grid, index), 0, {!system.free_points().has(index)}};
  }
  return list;
}

void change_on_host(Context& context, const Vector& vector, const std::function<void(std::vector<double>&)>& change) {
  std::vector<double> values = download(context, vector.owned());
  change(values);
  copy_to_device(context, vector.owned_to_write(), view_of(values));
}

}  // namespace

FreeParts::FreeParts(CaseRun& run, GridSystem& system) : run_(run) {
  const auto fixes = [&](const BoundaryCondition& condition) {
    return condition.kind != BoundaryCondition::neumann && !run.facets_of(condition).empty();
  };
  if (!is_plainly_held(run.problem) && std::ranges::none_of(run.problem.boundaries, fixes))
    check_and_balance(1, list_points(system), system.load());
}

FreeParts::FreeParts(CaseRun& run, ElementSystem& system) : run_(run) {
  if (run.parts.count > 1 || !is_plainly_held(run.problem, run.mesh->joined.has_value()))
    check_and_balance(run.parts.count, list_nodes(run, system, run.parts), system.load());
  if (run.rigid_parts.count <= run.parts.count) return;
  const RigidMotions hinged(run.context.communicator(), run.problem.dimension, run.problem.components(),
                            run.rigid_parts.count, list_nodes(run, system, run.rigid_parts));
  report(hinged, system.load(), true);
}

void FreeParts::check_and_balance(int parts, std::vector<PartNode> nodes, const Vector& load) {
  const Case& problem = run_.problem;
  motions_.emplace(run_.context.communicator(), problem.dimension, problem.components(), parts, std::move(nodes));
  if (!report(*motions_, load, false)) return motions_.reset();
  if (!has_flow(problem))
    change_on_host(run_.context, load, [&](std::vector<double>& values) { motions_->balance(values); });
}

bool FreeParts::report(const RigidMotions& motions, const Vector& load, bool are_hinged) const {
  const Case& problem = run_.problem;
  const bool is_solid = problem.equation == Equation::elasticity;
  const auto imbalances = motions.imbalances(download(run_.context, load.owned()));
  int free_parts = 0;
  for (std::size_t index = 0; index < imbalances.size(); ++index) {
    const RigidMotions::Part& part = motions.parts()[index];
    if (part.free.empty()) continue;
    const std::string name = imbalances.size() == 1
                                 ? (is_solid ? "the body" : "the domain")
                                 : fmt::format("the part from {} to {}", place_name(part.low.data(), problem.dimension),
                                               place_name(part.high.data(), problem.dimension));
    std::vector<std::string> freedoms;
    for (const RigidMotions::Motion& motion : part.free) freedoms.push_back(motions.name_of(part, motion));
    std::string all_freedoms;
    for (const std::string& freedom : freedoms) all_freedoms += (all_freedoms.empty() ? "" : ", to ") + freedom;
    const std::string finding =
        !is_solid
            ? fmt::format("no Dirichlet condition or reaction fixes u in {}, so a constant may be added to it", name)
            : fmt::format("{} {}, which is free to {}",
                          are_hinged ? "only a hinge holds" : "no Dirichlet condition holds", name, all_freedoms);
    // A flow weights the loads unevenly, so only the solver can tell whether they balance.
    const auto worst = std::ranges::max_element(imbalances[index]);
    if (*worst > allowed_imbalance(run_, load) && !has_flow(problem)) {
      fail("{}: {}, and its loads do not balance: {:.3g}% of them {}; add a Dirichlet condition, or balance them",
           problem.name, finding, 100 * *worst,
           is_solid ? "make it " + freedoms[worst - imbalances[index].begin()] : "are left over");
    }
    if (++free_parts <= most_named) run_.result.warnings.push_back(finding);
  }
  if (free_parts > most_named)
    run_.result.warnings.push_back(fmt::format("{} more parts are as free", free_parts - most_named));
  return free_parts > 0;
}

void FreeParts::remove_motions(const Vector& solution) const {
  // A guess is the user's choice of a solution, and with k(u) they differ by more than a constant.
  const auto is_nonlinear = [](const Material& material) { return material.diffusivity.uses(Variable::u); };
  if (!motions_ || !run_.problem.initial.empty() || std::ranges::any_of(run_.problem.materials, is_nonlinear)) return;
  change_on_host(run_.context, solution, [&](std::vector<double>& values) { motions_->remove_from(values); });
}

}  // namespace kaon::detail
