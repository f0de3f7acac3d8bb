#include "kaon/solve/amg/node_graph.hpp"

#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/formats/matrix_properties.hpp"

namespace kaon::detail::amg {
namespace {

constexpr const char* graph_label = "kaon::amg::nodes";

/// For each node, the modes' energy there over what the diagonal alone gives them. It is zero where the matrix
/// annihilates them, and the share of the couplings that a Dirichlet condition has cut off beside one.
DeviceView<double> dirichlet_shares(Context& context, const Matrix& matrix, const NearNullSpace& space) {
  const LocalIndex nodes = matrix.local_rows() / space.block_size;
  const DeviceView<double> shares(std::string(graph_label), nodes);
  const DeviceView<double> scales(std::string(graph_label), nodes);
  const Vector mode(graph_label, matrix.row_partition());
  const Vector diagonal_entries = diagonal(context, matrix);
  const double* on_diagonal = diagonal_entries.data();
  for (int index = 0; index < space.modes; ++index) {
    double* values = mode.owned_to_write().data();
    for_each(
        context, {graph_label}, matrix.local_rows(),
        KOKKOS_LAMBDA(LocalIndex row) { values[row] = space.values(GlobalIndex{row} * space.modes + index); });
    const Vector image = multiply(context, matrix, mode);
    const double* products = image.data();
    for_each(
        context, {graph_label}, nodes, KOKKOS_LAMBDA(LocalIndex node) {
          for (LocalIndex row = node * space.block_size; row < (node + 1) * space.block_size; ++row) {
            shares(node) += values[row] * products[row];
            scales(node) += values[row] * on_diagonal[row] * values[row];
          }
        });
  }
  for_each(
      context, {graph_label}, nodes, KOKKOS_LAMBDA(LocalIndex node) {
        const double share = scales(node) != 0 ? shares(node) / scales(node) : 0;
        shares(node) = share < 0 ? 0 : share > 0.5 ? 0.5 : share;
      });
  return shares;
}

Matrix node_laplacian(Context& context, const Matrix& matrix, int block_size) {
  const LocalIndex rows = matrix.local_rows();
  const Partition nodes = Partition::with_directory(context.communicator(), rows / block_size);
  const LocalRows membership = allocate_rows(
      context, {graph_label}, rows, KOKKOS_LAMBDA(LocalIndex) { return 1; });
  for_each(
      context, {graph_label}, rows, KOKKOS_LAMBDA(LocalIndex row) {
        membership.columns(row) = row / block_size;
        membership.values(row) = 1;
      });
  const Matrix spread(context, matrix.row_partition(), nodes, membership, {nodes.local_size()});
  Matrix graph = triple_product(context, transpose(context, spread), matrix, spread, MiddleFactor::magnitudes);
  const LocalRows& links = graph.local();
  for_each(
      context, {graph_label, 20.0 * graph.local_entries()}, graph.local_rows(), KOKKOS_LAMBDA(LocalIndex node) {
        double total = 0;
        LocalIndex diagonal = -1;
        for (LocalIndex entry = links.offsets(node); entry < links.offsets(node + 1); ++entry) {
          diagonal = links.columns(entry) == node ? entry : diagonal;
          total += links.columns(entry) == node ? 0 : links.values(entry);
          links.values(entry) = -links.values(entry);
        }
        if (diagonal >= 0) links.values(diagonal) = total;
      });
  return graph;
}

}  // namespace

Matrix node_graph(Context& context, const Matrix& matrix, const NearNullSpace& space) {
  Matrix graph = node_laplacian(context, matrix, space.block_size);
  const LocalRows& links = graph.local();
  const DeviceView<double> shares = dirichlet_shares(context, matrix, space);
  for_each(
      context, {graph_label}, graph.local_rows(), KOKKOS_LAMBDA(LocalIndex node) {
        for (LocalIndex entry = links.offsets(node); entry < links.offsets(node + 1); ++entry) {
          if (links.columns(entry) == node) links.values(entry) /= 1 - shares(node);
        }
      });
  return graph;
}

}  // namespace kaon::detail::amg
