// A system such as elasticity annihilates a constant in each component, so in most rows the entries of each component
// add up to zero. A sample of the rows votes for the block sizes under which they do, in either of two orders: by node
// (x y z x y z) or by component (x x y y z z). The largest size with a majority wins, since its divisors pass too.

#include "kaon/solve/automatic/block_detection.hpp"

#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

constexpr int largest_block = 6;

/// The number of rows that were asked, and then at each block size from 2 on, how many of them suggest it.
using BlockVotes = Sums<largest_block + 1>;

bool has_majority(const double* votes, int size) { return votes[size] > 0.5 * votes[0]; }

int elected_block_size(const double* votes) {
  for (int size = largest_block; size > 1; --size) {
    if (has_majority(votes, size)) return size;
  }
  return 1;
}

/// Whether the first and the last row of a node reach back to the same node, as far as this rank can tell. A scalar
/// stencil moves on with each row, although its entries may cancel like a system's if it couples along one axis.
KOKKOS_INLINE_FUNCTION bool has_common_reach(const RowPointers& rows, LocalIndex count, const GlobalColumns& global,
                                             LocalIndex row, int size) {
  const LocalIndex first = row - static_cast<LocalIndex>((global.first + row) % size), last = first + size - 1;
  if (first < 0 || last >= count) return true;
  const auto lowest_node = [&](LocalIndex member) {
    GlobalIndex lowest = global.first + member;
    for (LocalIndex entry = rows.offsets[member]; entry < rows.offsets[member + 1]; ++entry)
      lowest = global(rows.columns[entry]) < lowest ? global(rows.columns[entry]) : lowest;
    return lowest / size;
  };
  return lowest_node(first) == lowest_node(last);
}

/// For the order by component: whether the row meets every component, and meets one node both in its own and in
/// another. Neighbours have close numbers, so the entries would cancel even if the rows were cut at the wrong places.
KOKKOS_INLINE_FUNCTION bool has_aligned_components(const RowPointers& rows, const GlobalColumns& global, LocalIndex row,
                                                   int size, GlobalIndex nodes) {
  const GlobalIndex own = (global.first + row) / nodes;
  unsigned met = 0;
  double strongest = 0;
  GlobalIndex partner = -1;
  for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
    const GlobalIndex column = global(rows.columns[entry]);
    met |= 1U << (column / nodes);
    if (column / nodes == own || fabs(rows.values[entry]) <= strongest) continue;
    strongest = fabs(rows.values[entry]);
    partner = own * nodes + column % nodes;
  }
  bool has_partner = false;
  for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry)
    has_partner = has_partner || global(rows.columns[entry]) == partner;
  return has_partner && met == (1U << size) - 1;
}

/// The votes of this rank's rows.
BlockVotes vote_on_block_size(Context& context, const Matrix& matrix, bool is_by_component) {
  const RowPointers rows = matrix.local();
  const GlobalColumns global(context, matrix);
  const LocalIndex count = matrix.local_rows(), stride = count / 1000 | 1;
  const GlobalIndex all_rows = matrix.rows();
  const auto vote = KOKKOS_LAMBDA(LocalIndex item, BlockVotes & votes) {
    const LocalIndex row = item * stride;
    if (rows.offsets[row + 1] - rows.offsets[row] < 2) return;
    votes[0] += 1;
    for (int size = 2; size <= largest_block; ++size) {
      if (all_rows % size != 0) continue;
      const auto component_of = [&](GlobalIndex index) {
        return is_by_component ? index / (all_rows / size) : index % size;
      };
      double by_component[largest_block] = {};
      double total = 0, across = 0, imbalance = 0;
      for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
        const GlobalIndex component = component_of(global(rows.columns[entry]));
        by_component[component] += rows.values[entry];
        total += fabs(rows.values[entry]);
        across += component == component_of(global.first + row) ? 0 : fabs(rows.values[entry]);
      }
      for (const double sum : by_component) imbalance += fabs(sum);
      if (!(across > 0.01 * total && imbalance < 0.01 * across)) continue;
      const bool has_nodes = is_by_component ? has_aligned_components(rows, global, row, size, all_rows / size)
                                             : has_common_reach(rows, count, global, row, size);
      votes[size] += has_nodes ? 1 : 0;
    }
  };
  return sum_each<largest_block + 1>(context, {"kaon::solver::inspect"}, divide_up(count, stride), vote);
}

}  // namespace

void detect_blocks(Context& context, const Matrix& matrix, MatrixTraits& traits) {
  // Both orders share one reduction.
  double votes[2 * (largest_block + 1)] = {};
  double *by_node = votes, *by_component = votes + largest_block + 1;
  std::ranges::copy(vote_on_block_size(context, matrix, false).value, by_node);
  if (traits.diagonal_sign != 0) std::ranges::copy(vote_on_block_size(context, matrix, true).value, by_component);
  context.communicator().reduce_in_place(std::span<double>(votes), MPI_SUM);
  traits.block_size = elected_block_size(by_node);
  if (traits.block_size == 1) traits.components_in_turn = elected_block_size(by_component);
}

bool lists_components_in_turn(Context& context, const Matrix& matrix, int components) {
  if (components < 2 || components > largest_block) return false;
  BlockVotes votes = vote_on_block_size(context, matrix, true);
  context.communicator().reduce_in_place(std::span<double>(votes.value), MPI_SUM);
  return has_majority(votes.value, components);
}

}  // namespace kaon::detail
