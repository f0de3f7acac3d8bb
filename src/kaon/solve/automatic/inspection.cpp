// Reads off a matrix what the automatic choice needs: the diagonal's signs and spread, dense rows, asymmetry, and the
// block size. Each is a sum over rows, so the ranks exchange only a few numbers and one vector's halo.

#include "kaon/solve/automatic/inspection.hpp"

#include <cmath>

#include "kaon/core/comm/sum_over_ranks.hpp"
#include "kaon/core/math/hash.hpp"
#include "kaon/solve/automatic/block_detection.hpp"
#include "kaon/solve/convergence/magnitudes.hpp"
#include "kaon/solve/factor/dense_rows.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

constexpr const char* inspect_label = "kaon::solver::inspect";
/// The other entries of a row of diffusion or elasticity add up to less than this many times its diagonal.
constexpr double usual_row_over_diagonal = 10;
/// Multigrid may cope with fewer negative eigenvalues than this.
constexpr double least_waves = 20;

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
  const Sums<count> counts =
      sum_over_ranks<count>(context, {inspect_label, 12.0 * matrix.local_entries()}, matrix.local_rows(), tally);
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
  // The scales are the diagonal's inverse roots.
  traits.diagonal_decades = all > 0 ? 2 * std::log10(spread_of(context, scales, Counted::all_but_zeros)) : 0;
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
  const Sums<count> totals =
      sum_over_ranks<count>(context, {inspect_label, 12.0 * matrix.local_entries()}, matrix.local_rows(), sketch);
  traits.asymmetry =
      totals[squares] > 0 ? std::hypot(totals[0], totals[1]) / std::sqrt(2 * mean_square_weight * totals[squares]) : 0;
  traits.couples_to_fixed_unknowns = totals[to_fixed] > 0;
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
