#include "kaon/pde/element/element_system.hpp"

#include "kaon/pde/mesh/nodes.hpp"
#include "kaon/sparse/assembly/element_pattern.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* constraints_label = "kaon::fem::constraints";

Nodes nodes_of_order(Context& context, const Mesh& mesh, int dimension, int order) {
  if (dimension != mesh.dimension)
    fail("physics in {} dimensions does not fit a mesh in {}", dimension, mesh.dimension);
  if (order != 1 && order != 2) fail("finite elements have order 1 or 2, not {}", order);
  if (mesh.is_curved && order == 1) fail("curved cells need finite elements of order 2");
  return distinct_nodes(context, mesh, order);
}

DeviceView<LocalIndex> where_flag_is(Context& context, const DeviceView<char>& flags, LocalIndex count, char wanted) {
  return select_items(
      context, {constraints_label}, count, KOKKOS_LAMBDA(LocalIndex unknown) { return flags(unknown) == wanted; });
}

/// Adds one at each unknown of the faces.
void mark_faces(Context& context, const MeshFunction& function, const DeviceView<LocalIndex>& faces, int component,
                const VectorHandle& marks) {
  const int corners = function.mesh.dimension + 1;
  const LagrangeBasis basis(function.mesh.dimension, function.order);
  const std::vector<int> lists = basis.nodes_of_faces();
  const auto face_nodes = upload(context, constraints_label, lists);
  const int on_face = static_cast<int>(lists.size()) / corners;
  const int components = function.components;
  const int per_cell = basis.size();
  const LocalIndex* nodes = function.nodes.value().of_cells.data();
  for_each(
      context, {constraints_label}, static_cast<LocalIndex>(faces.size()) * on_face, KOKKOS_LAMBDA(LocalIndex item) {
        const LocalIndex face = faces(item / on_face);
        const LocalIndex node =
            nodes[face / corners * per_cell + face_nodes(face % corners * on_face + item % on_face)];
        for (int other = 0; other < components; ++other) {
          if (component < 0 || other == component) marks.add_local(node * components + other, 1);
        }
      });
}

/// Sets the flags of the marked unknowns, ghosts too, and returns the owned ones.
DeviceView<LocalIndex> flag_marked(Context& context, const Vector& marks, const DeviceView<char>& flags) {
  const double* marked = marks.data();
  launch(
      context, {constraints_label}, Access().reads_with_ghosts(marks), Items(0, static_cast<LocalIndex>(flags.size())),
      KOKKOS_LAMBDA(LocalIndex unknown) {
        if (marked[unknown] > 0) flags(unknown) = 1;
      });
  return select_items(
      context, {constraints_label}, marks.local_size(),
      KOKKOS_LAMBDA(LocalIndex unknown) { return marked[unknown] > 0; });
}

void clear_entries(Context& context, const Vector& r, const DeviceView<LocalIndex>& unknowns) {
  double* values = r.owned_to_write().data();
  for_each(
      context, {constraints_label}, static_cast<LocalIndex>(unknowns.size()),
      KOKKOS_LAMBDA(LocalIndex at) { values[unknowns(at)] = 0; });
}

void add_ones_on_diagonal(Context& context, const MatrixHandle& matrix, GlobalIndex first,
                          const DeviceView<LocalIndex>& unknowns) {
  for_each(
      context, {constraints_label}, static_cast<LocalIndex>(unknowns.size()),
      KOKKOS_LAMBDA(LocalIndex at) { matrix.add(first + unknowns(at), first + unknowns(at), 1); });
}

Vector coordinate_of(Context& context, const Nodes& nodes, int axis) {
  Vector result("kaon::fem::coordinate", nodes.halo->partition());
  const double* coordinates = nodes.coordinates.data();
  double* out = result.data();
  for_each(
      context, {"kaon::fem::coordinate"}, nodes.owned(),
      KOKKOS_LAMBDA(LocalIndex node) { out[node] = coordinates[std::ptrdiff_t{3} * node + axis]; });
  return result;
}

}  // namespace

ElementSystem::ElementSystem(Context& context, const Mesh& mesh, int dimension, int order, int components,
                             int quadrature_degree)
    : context_(context),
      nodes_(nodes_of_order(context, mesh, dimension, order)),
      halo_(halo_of_blocks(context, nodes_.halo, components)),
      // A curved cell's terms are no polynomials, and a lower rule would not even keep a uniform flux in balance.
      basis_(context, dimension, order, mesh.is_curved ? std::max(4, quadrature_degree) : quadrature_degree),
      vectors_(context, *halo_),
      load_(make_vector(context, "kaon::fem::load", halo_->partition())),
      is_fixed_(std::string(constraints_label), static_cast<std::size_t>(nodes_.size()) * components) {
  function_ = {mesh, order, components, nodes_, ElementSystem::make_state()};
  cells_ = interior_first(context, nodes_.of_cells, nodes_.per_cell, nodes_.owned());
}

Vector ElementSystem::make_state() const {
  Vector u(context_, "kaon::fem::state", halo_);
  fill(context_, u, 0);
  return u;
}

DeviceView<LocalIndex> ElementSystem::faces_with(const Labels& labels) const {
  return select_faces(context_, function_.mesh, labels);
}

BasisTable ElementSystem::face_table() const {
  return BasisTable::on_faces(context_, function_.mesh.dimension, function_.order, 2 * function_.order);
}

MatrixAssembler& ElementSystem::assembler() {
  if (matrices_) return *matrices_;
  return matrices_.emplace(context_, LocalElements{nodes_.halo, nodes_.of_cells, nodes_.per_cell, true},
                           function_.components);
}

const GlobalIndex* ElementSystem::node_numbers() {
  if (node_numbers_) return node_numbers_->data();
  std::vector<GlobalIndex> numbers(nodes_.size());
  for (LocalIndex node = 0; node < nodes_.size(); ++node) numbers[node] = global_number(*nodes_.halo, node);
  return node_numbers_.emplace(upload(context_, constraints_label, numbers)).data();
}

Matrix ElementSystem::detached(const Matrix& matrix) const {
  const auto values = allocate<DeviceView<double>>("kaon::fem::mass", matrix.local_entries());
  Kokkos::deep_copy(context_.device(), values, matrix.local().values);
  return matrix.with_values(values);
}

Vector ElementSystem::marks_on(const Labels& facets, int component) {
  Vector marks = make_state();
  mark_faces(context_, function_, faces_with(facets), component, vectors_.begin(marks));
  vectors_.finish(marks);
  return marks;
}

void ElementSystem::prepare_exchange(const Labels& facets) {
  if (exchange_tables_.empty()) {
    exchange_tables_ = {face_table(),
                        BasisTable::at_nodes_of_faces(context_, function_.mesh.dimension, function_.order)};
    is_junction_ = DeviceView<char>(std::string(constraints_label), is_fixed_.size());
    exchange_rules_ = {exchange_tables_[0].view(), exchange_tables_[1].view(), is_fixed_.data(), is_junction_.data()};
  }
  const auto mark_rim = [&](const Labels& inside, Labels outside) {
    std::erase_if(outside, [&](int label) { return std::ranges::count(inside, label) > 0; });
    const Vector marks = marks_on(inside, 0);
    multiply_entries(context_, marks, marks, marks_on(outside, 0));
    flag_marked(context_, marks, is_junction_);
  };
  for (const Labels& other : exchange_facets_) {
    mark_rim(facets, other);
    mark_rim(other, facets);
  }
  exchange_facets_.push_back(facets);
}

DeviceView<LocalIndex> ElementSystem::mark_fixed(const Labels& facets, int component) {
  if (component >= function_.components) fail("there is no component {}, counted from 0, to fix", component);
  DeviceView<LocalIndex> marked = flag_marked(context_, marks_on(facets, component), is_fixed_);
  fixed_ = where_flag_is(context_, is_fixed_, load_.local_size(), 1);
  return marked;
}

DeviceView<LocalIndex> ElementSystem::free_unknowns() const {
  return where_flag_is(context_, is_fixed_, load_.local_size(), 0);
}

ElementPointers ElementSystem::pointers(const Vector& u, const BasisTable& table) const {
  return {function_.mesh, table.view(), cells_.cells.data(), nodes_.of_cells.data(), is_fixed_.data(), u.data()};
}

void ElementSystem::reactions(const Vector& u, const Vector& r) {
  assign(context_, r, load_, -1);
  const VectorHandle sums = vectors_.begin(r);
  add_residual(Access().reads_with_ghosts(u).updates(r), pointers(u, basis_), sums);
  for (const Exchange& exchange : exchanges_) exchange(pointers(u, basis_), sums, {});
  vectors_.finish(r);
}

void ElementSystem::residual(const Vector& u, const Vector& r) {
  reactions(u, r);
  clear_entries(context_, r, fixed_);
}

const Matrix& ElementSystem::jacobian(const Vector& u) {
  const MatrixHandle matrix = assembler().begin();
  add_jacobian(Access().reads_with_ghosts(u), pointers(u, basis_), matrix);
  for (const Exchange& exchange : exchanges_) exchange(pointers(u, basis_), {}, {matrix, node_numbers()});
  add_ones_on_diagonal(context_, matrix, halo_->partition().owned().begin, fixed_);
  return assembler().finish();
}

MultigridHints ElementSystem::hints() const {
  if (function_.components != function_.mesh.dimension) return {function_.components};
  std::vector<Vector> coordinates;
  coordinates.reserve(function_.components);
  for (int axis = 0; axis < function_.components; ++axis) coordinates.push_back(coordinate_of(context_, nodes_, axis));
  return rigid_body_hints(context_, halo_->partition(), coordinates);
}

}  // namespace kaon
