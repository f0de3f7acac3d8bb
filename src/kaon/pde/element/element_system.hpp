#pragma once

/// \file
/// The part of FiniteElements that does not depend on the physics.

#include "kaon/pde/element/cell_order.hpp"
#include "kaon/pde/element/load_kernels.hpp"
#include "kaon/pde/element/mesh_function.hpp"
#include "kaon/solve/nonlinear/system.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/assembly.hpp"

namespace kaon {

/// The unknowns, loads and boundary conditions of finite elements. A facet that is neither fixed nor given a flux is
/// insulated, or free of traction. Every member that computes is collective. A function argument is called in a kernel
/// as `double f(const Place&, int component)`.
class ElementSystem : public NonlinearSystem {
 public:
  /// The solution as a function, for l2_error(), integrate() and vtk_piece().
  const MeshFunction& function() const { return function_; }
  /// The unknowns, by node and component, which are zero at first. Fixed ones keep their values in a solve.
  const Vector& solution() const { return function_.values; }
  /// The integrals of the sources and boundary fluxes times each basis function.
  const Vector& load() const { return load_; }
  /// For each owned or ghost unknown, whether fix() has fixed it.
  const DeviceView<char>& is_fixed() const { return is_fixed_; }

  /// A Dirichlet condition: u = value on some facets, for one component or by default all. A later call wins where
  /// facets meet. Throws Error if there is no such component.
  template <class Function>
  void fix(const Labels& facets, const Function& value, int component = -1) {
    assign_where(mark_fixed(facets, component), value);
  }
  /// A Neumann condition: adds a flux into the domain through some facets, or a traction on them.
  template <class Function>
  void add_flux(const Labels& facets, const Function& flux) {
    add_to_load(facets, detail::AtPlace<Function>{flux});
  }
  /// Adds a traction against the outward normal on some exterior facets, with `pressure` called for component 0. Throws
  /// Error unless there are as many components as axes.
  template <class Function>
  void add_pressure(const Labels& facets, const Function& pressure) {
    if (function_.components != function_.mesh.dimension) fail("a pressure needs a component for each axis");
    add_to_load(facets, detail::AgainstNormal<Function>{pressure});
  }
  /// A Robin or radiating condition for a scalar: adds a flux into the domain that depends on u. It is called like a
  /// physics' diffusivity, as `auto flux(const auto& at)` with a ValueAt. `is_linear` says that its derivative by u
  /// never changes. Throws Error for a system of several components.
  template <class Flux>
  void add_exchange(const Labels& facets, const Flux& flux, bool is_linear = false);
  /// Adds a source, or a body force, to the right-hand side.
  template <class Function>
  void add_source(const Function& source) {
    add_cell_moments(source, load_);
  }
  /// Sets the starting guess at the unknowns that are not fixed.
  template <class Function>
  void set_guess(const Function& guess) {
    assign_where(free_unknowns(), guess);
  }

  /// The integrals of capacity phi_i phi_j in each component, for a TransientSystem. At order 1 each row is lumped onto
  /// its diagonal, which keeps short time steps from overshooting.
  template <class Function>
  Matrix mass_matrix(const Function& capacity);
  /// The residual before the fixed unknowns are cleared. There it is the flux into the domain, or the force on the
  /// body, that holds them.
  void reactions(const Vector& u, const Vector& r);

  Vector make_state() const override;
  void residual(const Vector& u, const Vector& r) final;
  const Matrix& jacobian(const Vector& u) final;
  /// With as many components as axes, the rigid-body modes.
  MultigridHints hints() const override;

  /// \private How exchanges are integrated, if there are any.
  const detail::ExchangeRules& exchange_rules() const { return exchange_rules_; }
  /// \private Public only because nvcc allows no kernel in a private function.
  template <class Function>
  void assign_where(const DeviceView<LocalIndex>& unknowns, const Function& value);

 protected:
  ElementSystem(Context& context, const Mesh& mesh, int dimension, int order, int components, int quadrature_degree);

  virtual void add_residual(const Access& access, const detail::ElementPointers& elements, const VectorHandle& r) = 0;
  virtual void add_jacobian(const Access& access, const detail::ElementPointers& elements,
                            const MatrixHandle& matrix) = 0;

  Context& context_;
  MeshFunction function_;
  detail::CellOrder cells_;
  bool has_linear_exchanges_ = true;

 private:
  /// Queues the kernel of one add_exchange().
  using Exchange =
      std::function<void(const detail::ElementPointers&, const VectorHandle&, const detail::NumberedMatrix&)>;

  template <class Density>
  void add_to_load(const Labels& facets, const Density& density);
  template <class Function>
  void add_cell_moments(const Function& density, const Vector& sums);
  detail::BasisTable face_table() const;
  /// Sets up the rules, and marks where these facets meet those of other exchanges.
  void prepare_exchange(const Labels& facets);
  Vector marks_on(const Labels& facets, int component);
  MatrixAssembler& assembler();
  const GlobalIndex* node_numbers();
  /// With values of its own, since the assembler's next matrix overwrites this one.
  Matrix detached(const Matrix& matrix) const;
  /// Returns the owned unknowns on those facets.
  DeviceView<LocalIndex> mark_fixed(const Labels& facets, int component);
  DeviceView<LocalIndex> free_unknowns() const;
  DeviceView<LocalIndex> faces_with(const Labels& labels) const;
  detail::ElementPointers pointers(const Vector& u, const detail::BasisTable& table) const;

  Nodes nodes_;
  std::shared_ptr<const Halo> halo_;
  detail::BasisTable basis_;
  VectorAssembler vectors_;
  std::optional<MatrixAssembler> matrices_;
  Vector load_;
  DeviceView<char> is_fixed_;
  /// The owned ones.
  DeviceView<LocalIndex> fixed_;
  std::vector<Exchange> exchanges_;
  std::vector<Labels> exchange_facets_;
  /// This points into the next two.
  detail::ExchangeRules exchange_rules_{};
  std::vector<detail::BasisTable> exchange_tables_;
  DeviceView<char> is_junction_;
  std::optional<DeviceView<GlobalIndex>> node_numbers_;
};

template <class Function>
void ElementSystem::assign_where(const DeviceView<LocalIndex>& unknowns, const Function& value) {
  const double* coordinates = nodes_.coordinates.data();
  const int components = function_.components;
  double* u = solution().data();
  launch(
      context_, {"kaon::fem::assign"}, Access().updates(solution()), static_cast<LocalIndex>(unknowns.size()),
      KOKKOS_LAMBDA(LocalIndex at) {
        const double* x = coordinates + std::ptrdiff_t{3} * (unknowns(at) / components);
        u[unknowns(at)] = value(Place{{x[0], x[1], x[2]}}, unknowns(at) % components);
      });
}

template <class Function>
void ElementSystem::add_cell_moments(const Function& density, const Vector& sums) {
  const detail::BasisTable table(context_, function_.mesh.dimension, function_.order, 2 * function_.order);
  launch(context_, {"kaon::fem::source", 0, 32}, Access().updates(sums), function_.mesh.cells(),
         detail::AddMoments<detail::AtPlace<Function>>{
             pointers(solution(), table), nullptr, function_.components, {density}, vectors_.begin(sums)});
  vectors_.finish(sums);
}

template <class Density>
void ElementSystem::add_to_load(const Labels& facets, const Density& density) {
  const detail::BasisTable table = face_table();
  const DeviceView<LocalIndex> faces = faces_with(facets);
  launch(context_, {"kaon::fem::flux", 0, 32}, Access().updates(load_), static_cast<LocalIndex>(faces.size()),
         detail::AddMoments<Density>{pointers(solution(), table), faces.data(), function_.components, density,
                                     vectors_.begin(load_)});
  vectors_.finish(load_);
}

template <class Flux>
void ElementSystem::add_exchange(const Labels& facets, const Flux& flux, bool is_linear) {
  if (function_.components != 1) fail("only a scalar takes a flux that depends on u");
  has_linear_exchanges_ &= is_linear;
  prepare_exchange(facets);
  exchanges_.emplace_back(
      [&context = context_, rules = exchange_rules(), faces = faces_with(facets), flux](
          const detail::ElementPointers& elements, const VectorHandle& r, const detail::NumberedMatrix& matrix) {
        for_each(context, {"kaon::fem::exchange", 0, 64}, static_cast<LocalIndex>(faces.size()),
                 detail::AddExchange<Flux>{elements, rules, faces.data(), flux, r, matrix});
      });
}

template <class Function>
Matrix ElementSystem::mass_matrix(const Function& capacity) {
  if (function_.order == 1) {
    const Vector lumped = make_vector(context_, "kaon::fem::mass", halo_->partition());
    add_cell_moments(capacity, lumped);
    return identity_matrix(context_, lumped.partition()).with_values(lumped.owned_to_write());
  }
  const detail::BasisTable table(context_, function_.mesh.dimension, 2, 4);
  const detail::NumberedMatrix mass{assembler().begin(), node_numbers()};
  for_each(context_, {"kaon::fem::mass", 0, 256}, function_.mesh.cells(),
           detail::AddMass<Function>{pointers(solution(), table), function_.components, capacity, mass});
  return detached(assembler().finish());
}

}  // namespace kaon
