// Reads off a matrix what the automatic choice needs: the diagonal's signs and spread, dense rows, asymmetry, and the
// block size. Each is a sum over rows, so the ranks exchange only a few numbers and one vector's halo.

#include "kaon/solve/automatic/inspection.hpp"

#include <cmath>

#include "kaon/core/math/hash.hpp"
#include "kaon/solve/factor/dense_rows.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

constexpr const char* inspect_label = "kaon::solver::inspect";
/// The other entries of a row of diffusion or elasticity add up to less than this many times its diagonal.
constexpr double usual_row_over_diagonal = 10;
/// Multigrid may cope with fewer negative eigenvalues than this.
constexpr double least_waves = 20;

template <int N>
Sums<N> over_ranks(const Context& context, Sums<N> sums) {
  context.communicator().reduce_in_place(std::span<double>(sums.value), MPI_SUM);
  return sums;
}

/// From the scales, which are the diagonal's inverse roots.
double diagonal_decades(Context& context, const Vector& scales) {
  using Range = Kokkos::MinMax<double>::value_type;
  const double* in = scales.data();
  const Range range = reduce_each<Kokkos::MinMax<double>>(
      context, {inspect_label, scales.owned_bytes()}, scales.local_size(),
      KOKKOS_LAMBDA(LocalIndex row, Range & found) {
        found.min_val = fabs(in[row]) < found.min_val ? fabs(in[row]) : found.min_val;
        found.max_val = fabs(in[row]) > found.max_val ? fabs(in[row]) : found.max_val;
      });
  double extremes[] = {range.max_val, -range.min_val};
  context.communicator().reduce_in_place(std::span<double>(extremes), MPI_MAX);
  return 2 * std::log10(extremes[0] / -extremes[1]);
}

/// Leaves in `scales` what brings the diagonal to one, negated for a row that has nothing but its diagonal.
void inspect_rows(Context& context, const Matrix& matrix, const Vector& scales, MatrixTraits& traits) {
  constexpr int positive = 0, negative = 1, not_dominant = 2, nonzero_sum = 3, weak_diagonal = 4, dense = 5,
                dense_signs = 6, hubs = 7, row_sums = 8, diagonals = 9, count = 10;
  const double most_entries = most_sparse_entries(matrix.rows(), matrix.entries());
  const double hub_entries =
      10 * static_cast<double>(matrix.entries()) / std::max(static_cast<double>(matrix.rows()), 1.0);
  const RowPointers rows = matrix.local();
  double* out = scales.data();
  const auto tally = KOKKOS_LAMBDA(LocalIndex row, Sums<count> & sums) {
    double diagonal = 0, sum = 0, others = 0;
    for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      const double coupling = rows.columns[entry] == row ? 0 : rows.values[entry];
      diagonal += rows.values[entry] - coupling;
      sum += coupling;
      others += fabs(coupling);
    }
    const double size = fabs(diagonal) > 1e-8 * others ? fabs(diagonal) : others;
    out[row] = (others > 0 ? 1 : -1) / sqrt(size > 0 ? size : 1);
    sums[positive] += diagonal > 0 ? 1 : 0;
    sums[negative] += diagonal < 0 ? 1 : 0;
    sums[not_dominant] += others < 0.9 * fabs(diagonal) ? 0 : 1;
    sums[nonzero_sum] += fabs(diagonal + sum) > 4e-15 * others ? 1 : 0;
    const bool is_dense = rows.offsets[row + 1] - rows.offsets[row] > most_entries;
    sums[dense] += is_dense ? 1 : 0;
    sums[dense_signs] += !is_dense || diagonal == 0 ? 0 : diagonal > 0 ? 1 : -1;
    sums[hubs] += rows.offsets[row + 1] - rows.offsets[row] > hub_entries ? 1 : 0;
    sums[row_sums] += diagonal + sum;
    sums[diagonals] += diagonal;
    sums[weak_diagonal] += others > usual_row_over_diagonal * fabs(diagonal) ? 1 : 0;
  };
  const Sums<count> counts = over_ranks(
      context, sum_each<count>(context, {inspect_label, 12.0 * matrix.local_entries()}, matrix.local_rows(), tally));
  const auto all = static_cast<double>(matrix.rows());
  traits.diagonal_sign = counts[positive] == all ? 1 : counts[negative] == all ? -1 : 0;
  traits.has_zero_on_diagonal = counts[positive] + counts[negative] < all;
  traits.has_both_signs = counts[positive] > 0 && counts[negative] > 0;
  traits.multiplier_rows = static_cast<std::int64_t>(all - std::max(counts[positive], counts[negative]));
  traits.dense_rows = static_cast<std::int64_t>(counts[dense]);
  const double sparse_signs = counts[positive] - counts[negative] - counts[dense_signs];
  traits.sparse_diagonal_sign = std::abs(sparse_signs) < all - counts[dense] ? 0 : sparse_signs > 0 ? 1 : -1;
  traits.has_hubs = counts[hubs] > 8 + 1e-3 * all;
  traits.is_strongly_dominant = counts[not_dominant] == 0;
  traits.rows_sum_to_zero = counts[nonzero_sum] == 0 && all > 0;
  traits.diagonal_decades = all > 0 ? diagonal_decades(context, scales) : 0;
  traits.is_evenly_scaled = counts[weak_diagonal] == 0 && traits.diagonal_decades <= std::log10(most_even_ratio);
  // For -laplace - k^2, the rows add up to -(k h)^2 / 6 of the diagonal, and by Weyl's law a box of n points has
  // n (k h)^3 / (6 pi^2) negative eigenvalues.
  const double shift = traits.diagonal_sign != 0 ? -counts[row_sums] / counts[diagonals] : 0;
  traits.has_waves = traits.is_evenly_scaled && shift > 0 && all * std::pow(shift, 1.5) / 4 > least_waves;
}

// A random sketch of A - A^T, which needs no transpose. With pseudo-random weights w_ij = -w_ji, the sum of w_ij a_ij
// over all entries is that of w_ij (a_ij - a_ji) over pairs. Its square is about the sum of (a_ij - a_ji)^2 times the
// mean square weight. Two such sums make it unlikely that both vanish by chance.
void measure_asymmetry(Context& context, const Matrix& matrix, const Vector& own_scales, MatrixTraits& traits) {
  constexpr int squares = 2, to_fixed = 3, count = 4;
  constexpr double mean_square_weight = 0x1p62 / 3;
  const Vector with_neighbours = with_ghosts(context, own_scales, matrix.halo());
  const double* scales = with_neighbours.data();
  const RowPointers rows = matrix.local();
  const GlobalColumns global(context, matrix);
  const auto sketch = KOKKOS_LAMBDA(LocalIndex row, Sums<count> & sums) {
    const std::uint64_t here = global.first + row;
    double first = 0, second = 0, square = 0;
    for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      const LocalIndex column = rows.columns[entry];
      if (column == row) continue;
      const double value = scales[row] * rows.values[entry] * scales[column];
      if (scales[column] < 0) {
        sums[to_fixed] += value != 0 ? 1 : 0;
        continue;
      }
      const std::uint64_t there = global(column);
      const std::uint64_t pair = (here + 0x3c6ef372fe94f82b) * (there + 0x3c6ef372fe94f82b);
      const std::uint64_t weights = (pair ^ pair >> 29) * 0xbf58476d1ce4e5b9;
      const double directed = here < there ? value : -value;
      first += directed * static_cast<std::int32_t>(weights >> 32);
      second += directed * static_cast<std::int32_t>(weights >> 16);
      square += value * value;
    }
    sums[0] += first;
    sums[1] += second;
    sums[squares] += square;
  };
  const Sums<count> totals = over_ranks(
      context, sum_each<count>(context, {inspect_label, 12.0 * matrix.local_entries()}, matrix.local_rows(), sketch));
  traits.asymmetry =
      totals[squares] > 0 ? std::hypot(totals[0], totals[1]) / std::sqrt(2 * mean_square_weight * totals[squares]) : 0;
  traits.couples_to_fixed_unknowns = totals[to_fixed] > 0;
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

constexpr int largest_block = 6;
/// The number of rows that were asked, and then at each block size from 2 on, how many of them suggest it.
using BlockVotes = Sums<largest_block + 1>;

int elected_block_size(const double* votes) {
  for (int size = largest_block; size > 1; --size) {
    if (votes[size] > 0.5 * votes[0]) return size;
  }
  return 1;
}

/// From a sample of this rank's rows: the entries of each component must add up to zero.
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
      const bool cancels = across > 0.01 * total && imbalance < 0.01 * across;
      votes[size] += cancels && (is_by_component || has_common_reach(rows, count, global, row, size)) ? 1 : 0;
    }
  };
  return sum_each<largest_block + 1>(context, {inspect_label}, divide_up(count, stride), vote);
}

void detect_blocks(Context& context, const Matrix& matrix, MatrixTraits& traits) {
  constexpr int kind = largest_block + 1;
  Sums<2 * kind> votes;
  std::ranges::copy(vote_on_block_size(context, matrix, false).value, votes.value);
  if (traits.diagonal_sign != 0) std::ranges::copy(vote_on_block_size(context, matrix, true).value, votes.value + kind);
  votes = over_ranks(context, votes);
  traits.block_size = elected_block_size(votes.value);
  if (traits.block_size == 1) traits.components_in_turn = elected_block_size(votes.value + kind);
}

}  // namespace

MatrixTraits inspect(Context& context, const Matrix& matrix) {
  MatrixTraits traits{matrix.rows(), matrix.entries()};
  traits.has_slow_sweeps = on_gpu;
  const Vector scales(inspect_label, matrix.row_partition());
  inspect_rows(context, matrix, scales, traits);
  measure_asymmetry(context, matrix, scales, traits);
  detect_blocks(context, matrix, traits);
  return traits;
}

std::uint64_t pattern_fingerprint(Context& context, const Matrix& matrix) {
  const RowPointers rows = matrix.local();
  const GlobalColumns global(context, matrix);
  const auto add_row = KOKKOS_LAMBDA(LocalIndex row, std::uint64_t & total) {
    std::uint64_t hash = mix_bits(row + 1);
    for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      hash = hash * 0x9e3779b97f4a7c15 + global.address(rows.columns[entry]) + 1;
    }
    total += mix_bits(hash);
  };
  return reduce_each<Kokkos::Sum<std::uint64_t>>(context, {inspect_label, 4.0 * matrix.local_entries()},
                                                 matrix.local_rows(), add_row);
}

}  // namespace kaon::detail
