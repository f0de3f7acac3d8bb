#include "kaon/pde/dg/dg_system.hpp"

#include "kaon/pde/dg/reference_operators.hpp"
#include "kaon/pde/element/interval.hpp"
#include "kaon/pde/mesh/adjacency.hpp"
#include "kaon/sparse/assembly/element_pattern.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* neighbours_label = "kaon::dg::neighbours";

int checked_order(Context& context, const Mesh& mesh, int dimension, int order, int components) {
  if (dimension != mesh.dimension) fail("a law in {} dimensions does not fit a mesh in {}", dimension, mesh.dimension);
  if (mesh.is_curved) fail("discontinuous Galerkin takes no curved cells");
  if (order < 1 || order > DgSystem::most_order) {
    fail("discontinuous Galerkin has orders 1 to {}, not {}", DgSystem::most_order, order);
  }
  const int in_cell = lagrange_size(dimension, order) * std::max(components, dimension);
  const double share = static_cast<double>(context.communicator().max(mesh.cells())) * in_cell;
  require_local_indices("unknowns", 2 * share, 2 * share * context.communicator().size());
  return order;
}

struct RemoteNodes {
  std::vector<GlobalIndex> ghosts;
  /// For each node of each remote face, its local number, which follows the `owned` nodes.
  std::vector<LocalIndex> of_faces;
};

RemoteNodes find_remote_nodes(const Adjacency& adjacency, const LagrangeBasis& basis, int corners, LocalIndex owned) {
  const std::vector<int> face_nodes = basis.nodes_of_faces();
  const GlobalIndex on_face = std::ssize(face_nodes) / corners;
  std::vector<GlobalIndex> wanted;
  for (const GlobalIndex face : adjacency.remote_faces) {
    for (int node = 0; node < on_face; ++node)
      wanted.push_back(face / corners * basis.size() + face_nodes[face % corners * on_face + node]);
  }
  RemoteNodes remote{wanted};
  std::vector<GlobalIndex>& ghosts = remote.ghosts;
  std::sort(ghosts.begin(), ghosts.end());
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  for (const GlobalIndex node : wanted)
    remote.of_faces.push_back(owned + static_cast<LocalIndex>(std::ranges::lower_bound(ghosts, node) - ghosts.begin()));
  return remote;
}

DeviceView<LocalIndex> find_outer_nodes(Context& context, const Mesh& mesh, const Adjacency& adjacency, int per_cell,
                                        const DeviceView<int>& face_nodes, const DeviceView<LocalIndex>& remote_nodes) {
  const int corners = mesh.dimension + 1;
  const int on_face = static_cast<int>(face_nodes.size()) / corners;
  const LocalIndex* across = adjacency.across.data();
  const int* labels = mesh.facet_labels.data();
  auto outer = allocate<DeviceView<LocalIndex>>(neighbours_label, adjacency.across.size() * on_face);
  for_each(
      context, {neighbours_label}, static_cast<LocalIndex>(outer.size()), KOKKOS_LAMBDA(LocalIndex item) {
        const LocalIndex other = across[item / on_face];
        const int node = item % on_face;
        outer(item) = other >= 0 ? other / corners * per_cell + face_nodes(other % corners * on_face + node)
                      : other == Adjacency::exterior ? -1 - labels[item / on_face]
                                                     : remote_nodes((-2 - other) * on_face + node);
      });
  return outer;
}

}  // namespace

DgSystem::DgSystem(Context& context, const Mesh& mesh, int dimension, int order, int components)
    : context_(context),
      function_{mesh, checked_order(context, mesh, dimension, order, components), components},
      nodes_(BasisTable::at_nodes(context, dimension, order, order)),
      volume_(context, dimension, order, 2 * order),
      faces_(BasisTable::on_faces(context, dimension, order, 2 * order + 1)) {
  const int corners = dimension + 1;
  const LagrangeBasis basis(dimension, order);
  const std::vector<int> face_nodes = basis.nodes_of_faces();
  const int on_face = static_cast<int>(face_nodes.size()) / corners;
  const Adjacency adjacency(context, mesh);
  const LocalIndex owned = mesh.cells() * basis.size();
  const auto [ghosts, remote_nodes] = find_remote_nodes(adjacency, basis, corners, owned);
  halo_ = std::make_shared<const Halo>(
      context, Partition::with_directory(context.communicator(), GlobalIndex{owned} * components),
      unknowns_of(ghosts, components));
  face_nodes_ = upload(context, neighbours_label, face_nodes);
  outer_nodes_ = find_outer_nodes(context, mesh, adjacency, basis.size(), face_nodes_,
                                  upload(context, neighbours_label, remote_nodes));
  cells_ = interior_first(context, outer_nodes_, corners * on_face, owned);
  function_.values = make_state();
  pointers_ = {mesh,
               cells_.cells.data(),
               outer_nodes_.data(),
               face_nodes_.data(),
               on_face,
               faces_.view().points / corners,
               volume_.view(),
               faces_.view()};
  tabulate();
}

void DgSystem::tabulate() {
  const ReferenceOperators operators(function_.mesh.dimension, function_.order);
  std::vector<double> numbers;
  for (const auto* table : {&operators.trace, &operators.derivatives, &operators.lifts, &operators.means})
    numbers.insert(numbers.end(), table->begin(), table->end());
  operators_ = upload(context_, "kaon::dg::operators", numbers);
  pointers_.trace = operators_.data();
  pointers_.derivatives = pointers_.trace + operators.trace.size();
  pointers_.lifts = pointers_.derivatives + operators.derivatives.size();
  pointers_.means = pointers_.lifts + operators.lifts.size();
}

DeviceView<double> DgSystem::least_jumps() const {
  std::vector<double> jumps;
  for (const Interval& range : ranges_of(context_, solution().owned(), function_.components))
    jumps.push_back(0.01 * range.scale());
  return upload(context_, "kaon::dg::least_jumps", jumps);
}

Vector DgSystem::make_state() const {
  Vector u(context_, "kaon::dg::state", halo_);
  fill(context_, u, 0);
  return u;
}

}  // namespace kaon
