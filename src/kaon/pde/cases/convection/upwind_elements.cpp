// Upwind finite elements: SUPG, and a monotone scheme in the cells around a marked node.

#include "kaon/pde/cases/convection/upwind_cell.hpp"
#include "kaon/pde/cases/equations/loads.hpp"
#include "kaon/pde/element/node_sums.hpp"

namespace kaon::detail {
namespace {

/// Nodes are numbered as in LagrangeBasis. Order 2 has a simplex at each corner, and those that fill the middle.
std::vector<LocalIndex> corners_of_subcells(int dimension, int order) {
  if (order == 1) return {0, 1, 2, 3};
  if (dimension == 2) return {0, 1, 2, 1, 3, 4, 2, 4, 5, 1, 2, 4};
  return {0, 1, 2, 3, 1, 4, 5, 6, 2, 5, 7, 8, 3, 6, 8, 9, 1, 2, 3, 6, 1, 2, 5, 6, 2, 3, 6, 8, 2, 5, 6, 8};
}

template <class Cell>
struct UpwindResidual {
  UpwindPointers all;
  VectorHandle r;

  KAON_INLINE void operator()(LocalIndex item) const {
    const Cell cell(all, all.elements.order[item]);
    double u[Cell::N];
    double sums[Cell::N] = {};
    for (int node = 0; node < Cell::N; ++node) u[node] = all.elements.u[cell.nodes[node]];
    cell.residual(u, sums);
    for (int node = 0; node < Cell::N; ++node) r.add_local(cell.nodes[node], sums[node]);
  }
};

template <class Cell>
struct UpwindJacobian {
  UpwindPointers all;
  MatrixHandle matrix;

  KAON_INLINE void operator()(LocalIndex item) const {
    using T = Dual<double, Cell::N>;
    const LocalIndex number = all.elements.order[item];
    const Cell cell(all, number);
    T u[Cell::N];
    T sums[Cell::N] = {};
    for (int node = 0; node < Cell::N; ++node)
      u[node] = T::variable(all.elements.u[cell.nodes[node]], all.elements.is_fixed[cell.nodes[node]] != 0 ? -1 : node);
    cell.residual(u, sums);
    for (int node = 0; node < Cell::N; ++node) {
      if (all.elements.is_fixed[cell.nodes[node]] != 0) continue;
      double* entries[Cell::N];
      matrix.find_element_row<1>(number, cell.nodes, node, 0, 0, entries);
      matrix.add_to_entries(entries, sums[node].slope);
    }
  }
};

/// Adds at each node the measure around it, and the integral of the gradient over that.
template <int D>
struct GradientSums {
  UpwindPointers all;

  KAON_INLINE void operator()(LocalIndex number, const VectorHandle& sums) const {
    const SubdividedCell<D> cell(all, number, all.nodes.points);
    for (int index = 0; index < cell.subcells; ++index) {
      const auto sub = cell.subcell(index);
      double terms[D + 1] = {1};
      for (int entry = 0; entry < (D + 1) * D; ++entry)
        terms[1 + entry % D] +=
            all.elements.u[cell.nodes[sub.corners[entry / D]]] * sub.gradients[entry / D][entry % D];
      for (int corner = 0; corner <= D; ++corner) {
        for (int term = 0; term <= D; ++term)
          sums.add_local(cell.nodes[sub.corners[corner]] * (D + 1) + term, sub.measure * terms[term]);
      }
    }
  }
};

/// What is counted at each node: subcells with a net source or sink, and edges with each trait.
enum NodeCount : int { gains, losses, oscillating_edges, layer_edges, node_counts };

template <int D>
struct TraitCounts {
  UpwindPointers all;
  const double* gradient_sums;
  double range;

  KAON_INLINE void operator()(LocalIndex number, const VectorHandle& sums) const {
    const SubdividedCell<D> cell(all, number, all.nodes.points);
    const double* u = all.elements.u;
    for (int face = 0; face <= D; ++face) count_exchanges(number, face, cell.nodes, sums);
    for (int index = 0; index < cell.subcells; ++index) {
      const auto sub = cell.subcell(index);
      const auto node_at = [&](int corner) { return cell.nodes[sub.corners[corner]]; };
      // What the mean gradient at corner `by` makes of the change from one corner to another.
      const auto slope = [&](int by, int from, int to) {
        const double* terms = gradient_sums + node_at(by) * (D + 1);
        double sum = 0;
        for (int axis = 0; axis < D; ++axis)
          sum += terms[1 + axis] * (sub.positions[3 * to + axis] - sub.positions[3 * from + axis]);
        return sum / terms[0];
      };
      const double source = all.source(sub.centre);
      for (int corner = 0; corner <= D; ++corner) {
        const LocalIndex node = node_at(corner);
        const double gain = source - all.formulas.bare_reaction(ValueAt<double, double, 1>{sub.centre, {u[node]}});
        if (gain != 0) sums.add_local(node * node_counts + (gain > 0 ? gains : losses), 1);
        for (int other = 0; other <= D; ++other) {
          const int traits = traits_of_edge(u[node_at(other)] - u[node], slope(corner, corner, other),
                                            slope(other, corner, other), range);
          if (traits != 0)
            sums.add_local(node * node_counts + ((traits & oscillates) != 0 ? oscillating_edges : layer_edges), 1);
        }
      }
    }
  }

  /// What a Robin or radiating face lets in or out counts like a source at its nodes.
  KAON_INLINE void count_exchanges(LocalIndex number, int face, const LocalIndex* nodes,
                                   const VectorHandle& sums) const {
    const int label = all.elements.mesh.facet_labels[number * (D + 1) + face];
    for (int node = 0; node < all.nodes.points && label != 0; ++node) {
      const double* reference = all.nodes.point(node);
      if ((face == 0 ? 1 - reference[0] - reference[1] - reference[2] : reference[face - 1]) != 0) continue;
      ValueAt<double, double, 1> at{{}, {all.elements.u[nodes[node]]}};
      AnyCellMap(all.elements.mesh, &number).locate(reference, at);
      at.label = label;
      const double gain = all.exchange.of_unknown(at);
      if (gain != 0) sums.add_local(nodes[node] * node_counts + (gain > 0 ? gains : losses), 1);
    }
  }
};

DeviceView<int> traits_from_counts(Context& context, const ElementSystem& system, const Vector& counts) {
  auto traits = allocate<DeviceView<int>>("kaon::upwind::traits", system.load().local_size());
  const double* inflow = system.load().data();
  const char* is_fixed = system.is_fixed().data();
  const double* all = counts.data();
  for_each(
      context, {"kaon::upwind::fem_survey"}, system.load().local_size(), KOKKOS_LAMBDA(LocalIndex node) {
        const double* own = all + std::ptrdiff_t{node_counts} * node;
        traits(node) = traits_of_node(is_fixed[node] != 0, own[gains] > 0 || inflow[node] > 0,
                                      own[losses] > 0 || (inflow[node] < 0),
                                      own[oscillating_edges] > 0 ? oscillates
                                      : own[layer_edges] > 0     ? is_in_layer
                                                                 : 0);
      });
  return traits;
}

template <int D>
Vector count_traits(Context& context, const Nodes& nodes, const UpwindPointers& all, double range) {
  constexpr const char* label = "kaon::upwind::fem_survey";
  const Vector gradients = sum_at_nodes(context, label, nodes, D + 1, GradientSums<D>{all});
  return sum_at_nodes(context, label, nodes, node_counts, TraitCounts<D>{all, gradients.data(), range});
}

/// Its load holds only the fluxes through the boundary, since both schemes weight the source in their own way.
class UpwindElements final : public ElementSystem, public UpwindScheme {
 public:
  UpwindElements(CaseRun& run, int dimension, int order, const DiffusionFormulas& formulas)
      : ElementSystem(run.context, run.mesh.value(), dimension, order, 1, 2 * order),
        inner_(context_, dimension, order, 2),
        faces_(BasisTable::on_faces(context_, dimension, order, 2 * order)),
        at_nodes_(BasisTable::at_nodes(context_, dimension, order, order)),
        subcells_(upload(context_, "kaon::upwind::subcells", corners_of_subcells(dimension, order))),
        marks_(make_state()),
        all_{formulas,
             source_of(run, 0),
             conditions_by_label(run, BoundaryCondition::neumann),
             conditions_by_label(run, BoundaryCondition::exchange),
             faces_.view(),
             inner_.view(),
             at_nodes_.view(),
             subcells_.data(),
             marks_.data()} {
    Loads(run).add_conditions_to(*this);
    add_exchanges<ElementSystem>(run, *this);
  }

  NonlinearSystem& system() override { return *this; }
  const Vector& monotone_nodes() const override { return marks_; }
  bool is_linear() const override { return all_.formulas.is_linear() && has_linear_exchanges_; }

  DeviceView<int> classify_nodes(const Vector& u, double range) override {
    update_ghosts(context_, u);
    const Nodes& nodes = function_.nodes.value();
    const UpwindPointers all = with({function_.mesh, {}, nullptr, nodes.of_cells.data(), nullptr, u.data()});
    const auto count = function_.mesh.dimension == 2 ? count_traits<2> : count_traits<3>;
    return traits_from_counts(context_, *this, count(context_, nodes, all, range));
  }

 private:
  UpwindPointers with(const ElementPointers& elements) const {
    update_ghosts(context_, marks_);
    UpwindPointers all = all_;
    all.elements = elements;
    return all;
  }

  template <template <class> class Body, class Handle>
  void launch_cells(const Kernel& kernel, const Access& access, const ElementPointers& elements, const Handle& out) {
    const UpwindPointers all = with(elements);
    const auto queue = [&](const auto& body) { launch(context_, kernel, access, cells_.items(), body); };
    const bool is_linear_basis = function_.order == 1;
    if (function_.mesh.dimension == 2) {
      is_linear_basis ? queue(Body<UpwindCell<2, 1>>{all, out}) : queue(Body<UpwindCell<2, 2>>{all, out});
    } else {
      is_linear_basis ? queue(Body<UpwindCell<3, 1>>{all, out}) : queue(Body<UpwindCell<3, 2>>{all, out});
    }
  }

  void add_residual(const Access& access, const ElementPointers& elements, const VectorHandle& r) override {
    launch_cells<UpwindResidual>({"kaon::upwind::fem_residual", 0, 64}, access, elements, r);
  }
  void add_jacobian(const Access& access, const ElementPointers& elements, const MatrixHandle& matrix) override {
    launch_cells<UpwindJacobian>({"kaon::upwind::fem_jacobian", 0, 256}, access, elements, matrix);
  }

  BasisTable inner_;
  BasisTable faces_;
  BasisTable at_nodes_;
  DeviceView<LocalIndex> subcells_;
  Vector marks_;
  UpwindPointers all_;
};

}  // namespace

std::unique_ptr<UpwindScheme> upwind_scheme(CaseRun& run, ElementSystem& centred, const DiffusionFormulas& formulas) {
  return std::make_unique<UpwindElements>(run, run.problem.dimension, centred.function().order, formulas);
}

}  // namespace kaon::detail
