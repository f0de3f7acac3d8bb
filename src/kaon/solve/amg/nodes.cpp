// With B_i the near-null vectors' rows at node i, and w_iJ the weight from coarse node J, the Gram matrix of J is
// G_J = sum_i w_iJ B_i^T B_i = U_J^T U_J. The prolongator's block is w_iJ B_i U_J^-1, and U_J holds the coarse
// near-null vectors. So P B_coarse = (sum_J w_iJ) B_i, which is B_i wherever the weights add up to one.

#include "kaon/solve/amg/nodes.hpp"

#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/formats/normalising_factor.hpp"

namespace kaon::detail::amg {
namespace {

constexpr const char* nodes_label = "kaon::amg::nodes";

/// A small square matrix for each node, stored so that one entry of all of them is a vector.
struct NodeMatrices {
  DeviceView<double> values;
  LocalIndex nodes;
  int size;

  NodeMatrices(LocalIndex node_count, int matrix_size)
      : values(std::string(nodes_label), std::size_t{1} * node_count * matrix_size * matrix_size),
        nodes(node_count),
        size(matrix_size) {}

  KOKKOS_FORCEINLINE_FUNCTION double& operator()(LocalIndex node, int row, int column) const {
    return values(GlobalIndex{row * size + column} * nodes + node);
  }
  DeviceView<double> entries(int row, int column, LocalIndex first, std::size_t count) const {
    return part_of(values, GlobalIndex{row * size + column} * nodes + first, count);
  }
};

/// The upper triangles of the modes' weighted Gram matrices over each coarse node's support.
void sum_gram_matrices(Context& context, const Matrix& gathering, const NearNullSpace& space,
                       const NodeMatrices& gram) {
  const Vector products(nodes_label, gathering.column_partition());
  double* out = products.data();
  for (int left = 0; left < space.modes; ++left) {
    for (int right = left; right < space.modes; ++right) {
      for_each(
          context, {nodes_label}, products.local_size(), KOKKOS_LAMBDA(LocalIndex node) {
            double sum = 0;
            const GlobalIndex first = GlobalIndex{node} * space.block_size;
            for (GlobalIndex row = first; row < first + space.block_size; ++row) {
              sum += space.values(row * space.modes + left) * space.values(row * space.modes + right);
            }
            out[node] = sum;
          });
      const Vector sums = multiply(context, gathering, products);
      Kokkos::deep_copy(context.device(), gram.entries(left, right, 0, sums.local_size()), sums.owned());
    }
  }
}

/// Turns a Gram matrix into its Cholesky factor. A mode that depends on earlier ones there gets a row of zeros.
KOKKOS_INLINE_FUNCTION void factorise(const NodeMatrices& gram, LocalIndex node) {
  for (int row = 0; row < gram.size; ++row) {
    const double original = gram(node, row, row);
    for (int column = row; column < gram.size; ++column) {
      for (int above = 0; above < row; ++above)
        gram(node, row, column) -= gram(node, above, row) * gram(node, above, column);
    }
    const double pivot = gram(node, row, row);
    const double scale = pivot > 1e-12 * original ? 1 / sqrt(pivot) : 0;
    for (int column = row; column < gram.size; ++column) gram(node, row, column) *= scale;
  }
}

void share_with_neighbours(Context& context, const Matrix& weights, const NodeMatrices& factors) {
  if (context.communicator().size() == 1) return;
  const Partition& nodes = weights.column_partition();
  for (int row = 0; row < factors.size; ++row) {
    for (int column = row; column < factors.size; ++column) {
      const Vector own(nodes, factors.entries(row, column, 0, nodes.local_size()));
      const auto ghosts = with_ghosts(context, own, weights.halo()).ghosts();
      Kokkos::deep_copy(context.device(), factors.entries(row, column, nodes.local_size(), ghosts.size()), ghosts);
      context.device().fence();
    }
  }
}

struct ProlongatorRow {
  RowPointers weights;
  NearNullSpace space;
  NodeMatrices factors;

  /// Calls entry(column, value) with each weight times the row's modes, in the coarse node's orthonormal basis.
  template <class Entry>
  KOKKOS_INLINE_FUNCTION void operator()(LocalIndex row, const Entry& entry) const {
    const LocalIndex node = row / space.block_size;
    for (LocalIndex place = weights.offsets[node]; place < weights.offsets[node + 1]; ++place) {
      const LocalIndex coarse = weights.columns[place];
      double solved[MultigridHints::most_modes];
      for (int mode = 0; mode < space.modes; ++mode) {
        double rest = space.values(GlobalIndex{row} * space.modes + mode);
        for (int earlier = 0; earlier < mode; ++earlier) rest -= solved[earlier] * factors(coarse, earlier, mode);
        const double pivot = factors(coarse, mode, mode);
        solved[mode] = pivot > 0 ? rest / pivot : 0;
        if (solved[mode] != 0) entry(coarse * space.modes + mode, weights.values[place] * solved[mode]);
      }
    }
  }
};

}  // namespace

NearNullSpace near_null_space(Context& context, const Matrix& matrix, const MultigridHints& hints) {
  const int block = std::max(hints.block_size, 1);
  if (block == 1 && hints.near_null_space.empty()) return {};
  if (context.communicator().any(matrix.local_rows() % block != 0))
    fail("each rank must own whole blocks of {} rows", block);
  const int modes = hints.near_null_space.empty() ? block : static_cast<int>(hints.near_null_space.size());
  NearNullSpace space{block, modes,
                      allocate<DeviceView<double>>(nodes_label, std::size_t{1} * modes * matrix.local_rows())};
  const RowPointers rows = matrix.local();
  for (int mode = 0; mode < modes; ++mode) {
    const Vector* given = hints.near_null_space.empty() ? nullptr : &hints.near_null_space[mode];
    const double* values = given != nullptr ? given->data() : nullptr;
    const double factor = given != nullptr ? normalising_factor(norm(context, *given)) : 1;
    for_each(
        context, {nodes_label}, matrix.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
          space.values(GlobalIndex{row} * modes + mode) = values != nullptr     ? factor * values[row]
                                                          : row % block == mode ? 1
                                                                                : 0;
        });
  }
  // An unknown that a boundary condition pins must not hold back the coarse functions around it.
  for_each(
      context, {nodes_label, 12.0 * matrix.local_entries()}, matrix.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
        double excess = 0;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          excess += (rows.columns[entry] == row ? 1 : -100) * fabs(rows.values[entry]);
        }
        for (int mode = 0; mode < modes && excess > 0; ++mode) space.values(GlobalIndex{row} * modes + mode) = 0;
      });
  return space;
}

Matrix block_prolongator(Context& context, const Matrix& weights, const Partition& rows, NearNullSpace& space) {
  const int modes = space.modes;
  const LocalIndex nodes = weights.column_partition().local_size();
  const NodeMatrices factors(weights.numbering().size(), modes);
  sum_gram_matrices(context, transpose(context, weights), space, factors);
  const NearNullSpace coarse{modes, modes,
                             allocate<DeviceView<double>>(nodes_label, std::size_t{1} * nodes * modes * modes)};
  for_each(
      context, {nodes_label}, nodes, KOKKOS_LAMBDA(LocalIndex node) {
        factorise(factors, node);
        for (int entry = 0; entry < modes * modes; ++entry) {
          coarse.values(GlobalIndex{node} * modes * modes + entry) = factors(node, entry / modes, entry % modes);
        }
      });
  share_with_neighbours(context, weights, factors);

  const ProlongatorRow entries_of{weights.local(), std::exchange(space, coarse), factors};
  const LocalRows result = allocate_rows(
      context, {nodes_label}, rows.local_size(), KOKKOS_LAMBDA(LocalIndex row) {
        LocalIndex length = 0;
        entries_of(row, [&](LocalIndex, double) { ++length; });
        return length;
      });
  for_each(
      context, {nodes_label}, rows.local_size(), KOKKOS_LAMBDA(LocalIndex row) {
        LocalIndex entry = result.offsets(row);
        entries_of(row, [&](LocalIndex column, double value) {
          result.columns(entry) = column;
          result.values(entry++) = value;
        });
      });
  const Partition columns = Partition::with_directory(context.communicator(), GlobalIndex{nodes} * modes);
  return {context,
          rows,
          columns,
          result,
          {columns.local_size(), addresses_of_blocks(context, weights.halo()->addresses(), modes)}};
}

}  // namespace kaon::detail::amg
