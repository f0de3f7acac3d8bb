// The smoothed prolongator P = (I - omega D^-1 A_s) T. The tentative prolongator T gives each row its aggregate's
// value. A_s has the strong couplings of A, with the weak ones added to its diagonal D. Each row of P is then truncated
// to its largest weights, which are rescaled to keep their sum.
//
// Source: Vanek, Mandel and Brezina's smoothed aggregation, as described in PyAMG's smoothed_aggregation_solver.

#include "kaon/solve/amg/prolongator.hpp"

#include "kaon/core/comm/neighbour_exchange.hpp"
#include "kaon/core/launch/sorted_sets.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail::amg {
namespace {

constexpr const char* prolongator_label = "kaon::amg::prolongator";
/// More weights, or smaller ones, cost more in the Galerkin product than they save in iterations.
constexpr int most_weights = 4;
constexpr double least_share = 0.05;

/// The aggregates of the matrix's ghosts, numbered after this rank's own.
DeviceView<LocalIndex> aggregates_of_ghosts(Context& context, const Halo& halo, const Aggregates& aggregates,
                                            GlobalIndex first_address, ColumnNumbering& numbering) {
  if (!halo.has_neighbours()) return {};
  const Addresses addresses = renumbered_ghosts(context, halo, aggregates.of_row, first_address);
  const Addresses distinct = sorted_set_of(
      context, {prolongator_label}, halo.ghost_count(), KOKKOS_LAMBDA(LocalIndex ghost) { return addresses(ghost); });
  auto numbers = allocate<DeviceView<LocalIndex>>(prolongator_label, addresses.size());
  const LocalIndex own = aggregates.count;
  for_each(
      context, {prolongator_label}, halo.ghost_count(), KOKKOS_LAMBDA(LocalIndex ghost) {
        numbers(ghost) =
            addresses(ghost) == no_address ? LocalIndex{no_aggregate} : own + place_in(distinct, addresses(ghost));
      });
  numbering.others = concatenated(context, numbering.others, distinct);
  return numbers;
}

/// One row's weights by aggregate.
struct RowWeights {
  static constexpr int capacity = 16;
  LocalIndex aggregates[capacity];
  double values[capacity];
  int count = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(LocalIndex aggregate, double weight) {
    int place = 0;
    while (place < count && aggregates[place] != aggregate) ++place;
    if (place < count) {
      values[place] += weight;
    } else if (count < capacity) {
      aggregates[count] = aggregate;
      values[count++] = weight;
    } else {
      values[0] += weight;
    }
  }

  /// The first weight, that of the row's own aggregate, always stays.
  KOKKOS_FORCEINLINE_FUNCTION void truncate() {
    double total = 0;
    for (int place = 0; place < count; ++place) total += values[place];
    double kept = total;
    while (count > 1) {
      int smallest = 1;
      for (int place = 2; place < count; ++place)
        smallest = values[place] <= values[smallest] * (1 + 1e-9) ? place : smallest;
      if (count <= most_weights && values[smallest] >= least_share * total) break;
      kept -= values[smallest];
      aggregates[smallest] = aggregates[--count];
      values[smallest] = values[count];
    }
    if (kept == total) return;
    for (int place = 0; place < count; ++place) values[place] *= total / kept;
  }
};

struct ProlongatorSmoothing {
  Strength strength;
  const LocalIndex* of_row;
  const LocalIndex* of_ghost;
  double damping;

  /// Weak couplings are added to the diagonal, which keeps the row's sum and so the constant vector.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(LocalIndex row, RowWeights& weights) const {
    if (of_row[row] == no_aggregate) return;
    weights.add(of_row[row], strength.is_isolated(row) ? 1 : 0);
    if (strength.is_isolated(row)) return;
    const double threshold = strength.thresholds(row);
    double diagonal = 0;
    double strong = 0;
    for (LocalIndex entry = strength.rows.offsets[row]; entry < strength.rows.offsets[row + 1]; ++entry) {
      const LocalIndex column = strength.rows.columns[entry];
      const double value = strength.rows.values[entry];
      if (!Strength::passes(value, threshold)) {
        diagonal += threshold < 0 ? value : -value;
        continue;
      }
      strong += fabs(value);
      const LocalIndex aggregate = column < strength.owned ? of_row[column] : of_ghost[column - strength.owned];
      if (aggregate != no_aggregate) weights.add(aggregate, fabs(value));
    }
    const double factor = damping / (diagonal > strong ? diagonal : strong);
    for (int place = 0; place < weights.count; ++place) weights.values[place] *= factor;
    weights.values[0] += 1 - damping;
  }
};

LocalRows prolongator_rows(Context& context, const Matrix& matrix, const ProlongatorSmoothing& smoothing) {
  const LocalIndex rows = matrix.local_rows();
  const auto lengths = allocate<DeviceView<std::uint8_t>>(prolongator_label, rows);
  const auto columns = allocate<DeviceView<LocalIndex>>(prolongator_label, std::size_t{1} * rows * most_weights);
  const auto values = allocate<DeviceView<double>>(prolongator_label, columns.size());
  for_each(
      context, {prolongator_label, 12.0 * matrix.local_entries()}, rows, KOKKOS_LAMBDA(LocalIndex row) {
        RowWeights weights;
        smoothing(row, weights);
        weights.truncate();
        lengths(row) = static_cast<std::uint8_t>(weights.count);
        for (int place = 0; place < weights.count; ++place) {
          columns(GlobalIndex{place} * rows + row) = weights.aggregates[place];
          values(GlobalIndex{place} * rows + row) = weights.values[place];
        }
      });
  LocalRows result = allocate_own_rows(
      context, {prolongator_label}, rows, KOKKOS_LAMBDA(LocalIndex row) { return lengths(row); });
  for_each(
      context, {prolongator_label, 24.0 * static_cast<double>(result.values.size())}, rows,
      KOKKOS_LAMBDA(LocalIndex row) {
        for (int place = 0; place < lengths(row); ++place) {
          result.columns(result.offsets(row) + place) = columns(GlobalIndex{place} * rows + row);
          result.values(result.offsets(row) + place) = values(GlobalIndex{place} * rows + row);
        }
      });
  return result;
}

}  // namespace

Matrix make_prolongator(Context& context, const Matrix& matrix, const Strength& strength, const Aggregates& aggregates,
                        const CoarseNumbers& coarse, double damping) {
  ColumnNumbering numbering{aggregates.count};
  if (!coarse.are_own) numbering = {0, run_of_addresses(context, coarse.first_address, aggregates.count)};
  const DeviceView<LocalIndex> of_ghost =
      aggregates_of_ghosts(context, *matrix.halo(), aggregates, coarse.first_address, numbering);
  LocalFailure failure;
  LocalRows rows;
  failure.attempt([&] {
    rows = prolongator_rows(context, matrix, {strength, aggregates.of_row.data(), of_ghost.data(), damping});
  });
  return {context, matrix.row_partition(), coarse.partition, rows, numbering, failure};
}

}  // namespace kaon::detail::amg
