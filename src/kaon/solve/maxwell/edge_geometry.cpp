#include "kaon/solve/maxwell/edge_geometry.hpp"

#include "kaon/core/comm/sum_over_ranks.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/formats/host_rows.hpp"

namespace kaon::detail {
namespace {

constexpr const char* edges_label = "kaon::maxwell::geometry";
/// A smaller mesh may have all its edges in one neighbourhood.
constexpr GlobalIndex least_nodes_to_judge = 1000;

/// The global numbers of the two nodes of each edge.
struct EdgeEnds {
  Vector tails;
  Vector heads;
};

/// Refuses a row that is not the difference of two nodes.
EdgeEnds ends_of_edges(Context& context, const Matrix& gradient) {
  EdgeEnds ends{Vector(edges_label, gradient.row_partition()), Vector(edges_label, gradient.row_partition())};
  double *tails = ends.tails.owned_to_write().data(), *heads = ends.heads.owned_to_write().data();
  const RowPointers rows = gradient.local();
  const GlobalColumns global(context, gradient);
  const auto first_bad = reduce_each<Kokkos::Min<LocalIndex>>(
      context, {edges_label}, gradient.local_rows(), KOKKOS_LAMBDA(LocalIndex row, LocalIndex & first) {
        int count = 0;
        double total = 0, size = 0;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          if (rows.values[entry] == 0) continue;
          (rows.values[entry] < 0 ? tails : heads)[row] = static_cast<double>(global(rows.columns[entry]));
          ++count;
          total += rows.values[entry];
          size += fabs(rows.values[entry]);
        }
        if ((count != 2 || fabs(total) > 1e-6 * size) && row < first) first = row;
      });
  context.communicator().agree([&] {
    if (first_bad >= gradient.local_rows()) return;
    fail(
        "row {} of `gradient` is not the difference of two nodes; it needs the lowest order of edge elements, and a "
        "column for every node, also on the boundary",
        gradient.row_partition().owned().begin + first_bad + 1);
  });
  return ends;
}

/// Of the pairs of edges that the matrix couples, the share with a common node, in a sample of the rows. It is about
/// 0.8 on tetrahedra and 0.3 on hexahedra, and next to nothing if the edges are in another order.
double share_of_adjacent_edges(Context& context, const Matrix& matrix, const EdgeEnds& ends) {
  const Vector all_tails = with_ghosts(context, ends.tails, matrix.halo());
  const Vector all_heads = with_ghosts(context, ends.heads, matrix.halo());
  const double *tails = all_tails.data(), *heads = all_heads.data();
  const RowPointers rows = matrix.local();
  const LocalIndex stride = matrix.local_rows() / 10000 | 1;
  const Sums<2> pairs = sum_over_ranks<2>(
      context, {edges_label}, divide_up(matrix.local_rows(), stride), KOKKOS_LAMBDA(LocalIndex item, Sums<2> & sums) {
        const LocalIndex row = item * stride;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          const LocalIndex other = rows.columns[entry];
          if (other == row || rows.values[entry] == 0) continue;
          const bool meets = tails[other] == tails[row] || tails[other] == heads[row] || heads[other] == tails[row] ||
                             heads[other] == heads[row];
          sums[0] += meets ? 1 : 0;
          sums[1] += 1;
        }
      });
  return pairs[1] > 0 ? pairs[0] / pairs[1] : 1;
}

/// The mean square length of an edge over the mean square distance of any two nodes, which is one for shuffled nodes.
/// It is infinite if all nodes coincide.
double relative_edge_length(Context& context, const Matrix& gradient, const std::vector<Vector>& coordinates) {
  const auto nodes = static_cast<double>(gradient.columns());
  const Vector ones = make_vector(context, edges_label, gradient.column_partition(), 1);
  const Vector inverse_sizes = reciprocals(context, multiply_magnitudes(context, gradient, ones));
  double lengths = 0, distances = 0;
  for (const Vector& coordinate : coordinates) {
    const Vector extents = multiply(context, gradient, coordinate);
    multiply_entries(context, extents, extents, inverse_sizes, 2);
    lengths = std::hypot(lengths, norm(context, extents));
    const Vector centred(edges_label, coordinate.partition());
    assign(context, centred, coordinate);
    add(context, centred, ones, -dot(context, coordinate, ones) / nodes);
    distances = std::hypot(distances, norm(context, centred));
  }
  if (!(distances > 0)) return HUGE_VAL;
  return std::pow(lengths / distances, 2) * nodes / (2 * static_cast<double>(gradient.rows()));
}

}  // namespace

void require_fitting_edges(Context& context, const Matrix& matrix, const MultigridHints& hints) {
  const Communicator& ranks = context.communicator();
  if (!hints.gradient) {
    if (!hints.coordinates.empty())
      fail("`coordinates` serve only with `gradient`; for elasticity, use rigid_body_hints()");
    return;
  }
  const Matrix& gradient = *hints.gradient;
  if (ranks.any(gradient.local_rows() != matrix.local_rows())) {
    fail("`gradient` is {} by {}, but needs a row for each of the matrix's {} rows, shared out alike", gradient.rows(),
         gradient.columns(), matrix.rows());
  }
  if (hints.coordinates.size() != 2 && hints.coordinates.size() != 3)
    fail("`gradient` needs `coordinates`, with 2 or 3 for each node");
  for (const Vector& coordinate : hints.coordinates) {
    if (!ranks.any(coordinate.local_size() != gradient.column_partition().local_size())) continue;
    fail("`coordinates` of {} nodes are not shared out like the {} columns of `gradient`",
         coordinate.partition().global_size(), gradient.columns());
  }
  const EdgeEnds ends = ends_of_edges(context, gradient);
  if (gradient.columns() < least_nodes_to_judge) return;
  if (share_of_adjacent_edges(context, matrix, ends) < 0.05)
    fail("`gradient` does not fit the matrix, whose coupled edges share no nodes in it; check the order of its rows");
  if (relative_edge_length(context, gradient, hints.coordinates) > 0.5)
    fail("`coordinates` do not fit `gradient`, whose edges would span the whole mesh; check the order of the nodes");
}

void follow_edges(Context& context, const Reordering& edges, MultigridHints& hints) {
  const Communicator& ranks = context.communicator();
  const Matrix gradient = edges.rows_of(hints.gradient.value());
  const Matrix by_node = transpose(context, gradient);
  const HostMatrixView incidence(context, by_node);
  // A node without edges stays where it is.
  std::vector<GlobalIndex> attached, first_edges;
  std::map<int, std::vector<GlobalIndex>> moves;
  for (LocalIndex node = 0; node < by_node.local_rows(); ++node) {
    const bool has_edge = incidence.offsets(node + 1) > incidence.offsets(node);
    (has_edge ? attached : moves[ranks.rank()]).push_back(by_node.row_partition().owned().begin + node);
    if (has_edge) first_edges.push_back(incidence.global_column(incidence.offsets(node)));
  }
  const std::vector<int> owners = gradient.row_partition().owners(ranks, first_edges);
  for (std::size_t item = 0; item < attached.size(); ++item) moves[owners[item]].push_back(attached[item]);
  std::vector<GlobalIndex> sources;
  for (const auto& [sender, moved] : ranks.exchange(std::move(moves)))
    sources.insert(sources.end(), moved.begin(), moved.end());
  const Reordering nodes(context, gradient.column_partition(), std::move(sources));
  hints.gradient = nodes.columns_of(gradient);
  for (Vector& coordinate : hints.coordinates) coordinate = nodes.of(coordinate);
}

Matrix edge_interpolation(Context& context, const Matrix& gradient, const Vector& coordinate) {
  const Vector extents = multiply(context, gradient, coordinate);
  const double* extent = extents.data();
  const RowPointers rows = gradient.local();
  const auto values = allocate<DeviceView<double>>(edges_label, gradient.local_entries());
  for_each(
      context, {edges_label, 16.0 * gradient.local_entries()}, gradient.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry)
          values(entry) = rows.values[entry] != 0 ? extent[row] / 2 : 0;
      });
  return gradient.with_values(values);
}

}  // namespace kaon::detail
