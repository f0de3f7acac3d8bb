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

/// One row's weights by aggregate, the first of which is the row's own. Every loop unrolls, so that a GPU can keep the
/// arrays in registers.
class RowWeights {
 public:
  KAON_INLINE explicit RowWeights(LocalIndex own) {
    aggregates_[0] = own;
    values_[0] = 0;
  }

  KAON_INLINE void add(LocalIndex aggregate, double weight) {
    KAON_UNROLL
    for (int place = 0; place < capacity; ++place) {
      if (place == count_) {
        aggregates_[place] = aggregate;
        values_[place] = weight;
        ++count_;
        return;
      }
      if (aggregates_[place] == aggregate) {
        values_[place] += weight;
        return;
      }
    }
    values_[0] += weight;
  }

  /// Calls keep(place, aggregate, weight) for the first weight and the largest others, rescaled to the sum of all, and
  /// returns their number.
  template <class Keep>
  KAON_INLINE int truncate(double total, const Keep& keep) {
    LocalIndex aggregates[most_weights] = {aggregates_[0]};
    double values[most_weights] = {values_[0]};
    double kept = values_[0];
    int count = 1;
    KAON_UNROLL
    for (int place = 1; place < most_weights; ++place) {
      values[place] = take_largest((1 + tie_margin) * least_share * total, aggregates[place]);
      if (values[place] == 0) break;
      kept += values[place];
      ++count;
    }
    const double factor = total / kept;
    KAON_UNROLL
    for (int place = 0; place < most_weights; ++place) {
      if (place < count) keep(place, aggregates[place], values[place] * factor);
    }
    return count;
  }

 private:
  static constexpr int capacity = 16;

  /// The first wins a tie. But a GPU's coarse rows list their entries in another order each time, so there the lower
  /// aggregate wins.
  KAON_INLINE static bool is_preferred(double weight, LocalIndex aggregate, double best, LocalIndex best_aggregate) {
    return weight > best * (on_gpu && aggregate < best_aggregate ? 1 - tie_margin : 1 + tie_margin);
  }

  /// Zero if none exceeds `least`.
  KAON_INLINE double take_largest(double least, LocalIndex& aggregate) {
    double largest = 0;
    int found = 0;
    KAON_UNROLL
    for (int place = 1; place < capacity; ++place) {
      if (place == count_) break;
      const bool is_larger = (taken_ >> place & 1) == 0 && values_[place] > least &&
                             is_preferred(values_[place], aggregates_[place], largest, aggregate);
      largest = is_larger ? values_[place] : largest;
      aggregate = is_larger ? aggregates_[place] : aggregate;
      found = is_larger ? place : found;
    }
    taken_ |= 1U << found;
    return largest;
  }

  LocalIndex aggregates_[capacity];
  double values_[capacity];
  int count_ = 1;
  unsigned taken_ = 0;
};

struct ProlongatorSmoothing {
  Strength strength;
  const LocalIndex* of_row;
  const LocalIndex* of_ghost;
  double damping;

  /// Calls keep(place, aggregate, weight) for each of the row's weights, and returns their number. Weak couplings are
  /// added to the diagonal, which keeps the row's sum and so the constant vector.
  template <class Keep>
  KAON_INLINE int operator()(LocalIndex row, const Keep& keep) const {
    const LocalIndex own = of_row[row];
    if (own == no_aggregate) return 0;
    if (strength.is_isolated(row)) {
      keep(0, own, 1.0);
      return 1;
    }
    const double threshold = strength.thresholds(row);
    RowWeights weights(own);
    double diagonal = 0, strong = 0, total = 0;
    strength.rows.for_each_entry(row, [&](LocalIndex column, double value) KAON_INLINE_LAMBDA {
      if (!Strength::passes(value, threshold)) {
        diagonal += threshold < 0 ? value : -value;
        return;
      }
      strong += fabs(value);
      const LocalIndex aggregate = column < strength.owned ? of_row[column] : of_ghost[column - strength.owned];
      if (aggregate == no_aggregate) return;
      weights.add(aggregate, fabs(value));
      total += fabs(value);
    });
    // The weights so far are in units of this.
    const double unit = damping / (diagonal > strong ? diagonal : strong);
    weights.add(own, (1 - damping) / unit);
    return weights.truncate(total + (1 - damping) / unit,
                            [&](int place, LocalIndex aggregate, double weight)
                                KAON_INLINE_LAMBDA { keep(place, aggregate, unit * weight); });
  }
};

LocalRows prolongator_rows(Context& context, const Matrix& matrix, const ProlongatorSmoothing& smoothing) {
  const LocalIndex rows = matrix.local_rows();
  const auto lengths = allocate<DeviceView<std::uint8_t>>(prolongator_label, rows);
  const auto columns = allocate<DeviceView<LocalIndex>>(prolongator_label, std::size_t{1} * rows * most_weights);
  const auto values = allocate<DeviceView<double>>(prolongator_label, columns.size());
  for_each(
      context, {prolongator_label, 12.0 * matrix.local_entries()}, rows, KOKKOS_LAMBDA(LocalIndex row) {
        lengths(row) = static_cast<std::uint8_t>(smoothing(row, [&](int place, LocalIndex aggregate, double weight) {
          columns(GlobalIndex{place} * rows + row) = aggregate;
          values(GlobalIndex{place} * rows + row) = weight;
        }));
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
