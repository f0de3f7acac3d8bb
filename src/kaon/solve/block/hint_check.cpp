#include "kaon/solve/block/hint_check.hpp"

#include "kaon/core/access.hpp"
#include "kaon/core/comm/sum_over_ranks.hpp"
#include "kaon/solve/automatic/block_detection.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

constexpr const char* check_label = "kaon::hints::check";

/// How far A is from annihilating v: the sum of |A v|_i / (|A| 1)_i over that of |v_i|, in a sample of the rows. It is
/// small for a near-null vector, which only boundaries disturb, and about a half for one that is unrelated.
double misfit(Context& context, const Matrix& matrix, const Vector& mode, double without_couplings = 0) {
  const Vector with_neighbours = with_ghosts(context, mode, matrix.halo());
  const double* values = with_neighbours.data();
  const RowPointers rows = matrix.local();
  // The stride shares no factor with a small block size, so the sample has every component.
  const LocalIndex stride = matrix.local_rows() / 30000 * 30 + 1;
  const Sums<2> totals = sum_over_ranks<2>(
      context, {check_label}, divide_up(matrix.local_rows(), stride), KOKKOS_LAMBDA(LocalIndex item, Sums<2> & sums) {
        const LocalIndex row = item * stride;
        double product = 0, size = 0, diagonal = 0;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          product += rows.values[entry] * values[rows.columns[entry]];
          size += fabs(rows.values[entry]);
          diagonal += rows.columns[entry] == row ? fabs(rows.values[entry]) : 0;
        }
        // A row that fixes its unknown annihilates nothing.
        if (diagonal >= 0.99 * size) return;
        sums[0] += fabs(product) / size;
        sums[1] += fabs(values[row]);
      });
  return totals[1] > 0 ? totals[0] / totals[1] : without_couplings;
}

/// One in each row of a node's first component.
Vector first_component(Context& context, const Partition& rows, int block_size, bool is_by_component) {
  Vector mode(check_label, rows);
  const GlobalIndex first = rows.owned().begin, nodes = rows.global_size() / block_size;
  double* out = mode.data();
  launch(
      context, {check_label}, Access().writes(mode), rows.local_size(), KOKKOS_LAMBDA(LocalIndex row) {
        out[row] = (is_by_component ? first + row < nodes : (first + row) % block_size == 0) ? 1 : 0;
      });
  return mode;
}

class HintCheck {
 public:
  /// Boundaries and mass terms keep a matrix from annihilating anything, which shows in the constant vector too.
  HintCheck(Context& context, const Matrix& matrix)
      : context_(context),
        matrix_(matrix),
        most_misfit_(std::max(0.15, 3 * misfit(context, matrix, make_vector(context, check_label, rows(), 1)))) {}

  double worst_misfit(const std::vector<Vector>& modes) const {
    double worst = 0;
    for (const Vector& mode : modes) {
      const double found = misfit(context_, matrix_, mode);
      worst = std::isnan(found) ? HUGE_VAL : std::max(worst, found);
    }
    return worst;
  }

  bool tolerates(double found) const { return found <= most_misfit_; }

  /// Whether the rows list each component for all nodes in turn. The entries may show that, unless mass terms keep them
  /// from cancelling. Otherwise a constant in the first component, which is a near-null vector, is written in both
  /// orders, and the matrix's own order is the one in which it fits far better.
  bool is_by_component(int block_size) const {
    if (block_size <= 1) return false;
    if (lists_components_in_turn(context_, matrix_, block_size)) return true;
    const auto misfit_if = [&](bool by_component) {
      return misfit(context_, matrix_, first_component(context_, rows(), block_size, by_component));
    };
    const double by_node = misfit_if(false);
    return !tolerates(by_node) && 3 * misfit_if(true) < by_node;
  }

 private:
  const Partition& rows() const { return matrix_.row_partition(); }

  Context& context_;
  const Matrix& matrix_;
  double most_misfit_;
};

}  // namespace

bool annihilates_constants(Context& context, const Matrix& matrix) {
  // A mass matrix has a misfit of one, or about 0.6 if its unknowns have directions.
  constexpr double most_misfit = 0.35;
  return misfit(context, matrix, make_vector(context, check_label, matrix.row_partition(), 1), 1) < most_misfit;
}

Reordering order_by_node(Context& context, const Partition& rows, int block_size) {
  std::vector<GlobalIndex> sources(rows.local_size());
  for (LocalIndex row = 0; row < rows.local_size(); ++row)
    sources[row] = row_by_component(rows.owned().begin + row, rows.global_size(), block_size);
  return {context, rows, std::move(sources)};
}

CheckedHints check_hints(Context& context, const Matrix& matrix, MultigridHints hints) {
  if (hints.block_size <= 1 && hints.near_null_space.empty()) return {std::move(hints)};
  const HintCheck check(context, matrix);
  const bool is_by_component = check.is_by_component(hints.block_size);
  std::vector<Vector>& modes = hints.near_null_space;
  double worst = check.worst_misfit(modes);
  if (is_by_component && !modes.empty()) {
    // A user's vectors are in the matrix's order, but rigid-body modes from coordinates are made in the order by node.
    const Reordering by_node = order_by_node(context, matrix.row_partition(), hints.block_size);
    std::vector<Vector> reordered;
    for (const Vector& mode : modes) by_node.backward(mode, reordered.emplace_back(check_label, mode.partition()));
    if (const double other = check.worst_misfit(reordered); other < worst) {
      modes = std::move(reordered);
      worst = other;
    }
  }
  if (check.tolerates(worst)) return {std::move(hints), is_by_component};
  modes.clear();
  return {std::move(hints), is_by_component,
          "The matrix does not nearly annihilate the near-null vectors, or the rigid-body modes of the coordinates, so "
          "multigrid does without them. Check that they are in the order of the matrix's rows."};
}

}  // namespace kaon::detail
