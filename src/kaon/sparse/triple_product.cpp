// Each row of the result is made in one pass: the left factor's row times the middle one is summed in an accumulator,
// and that times the right one in another. Lengths are not known beforehand, so rows take their places in a pool
// whose size comes from a sample, and are put in order afterwards.

#include <bit>

#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/remote_rows.hpp"
#include "kaon/sparse/row_accumulators.hpp"

namespace kaon {
namespace {

constexpr const char* label = "kaon::matrix::triple_product";
/// Stands for the length of a row that did not fit its hash tables.
constexpr LocalIndex unfinished = -1;

int bits_to_count(double count) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max(count, 1.0)) - 1));
}

double mean_length(const Matrix& matrix) {
  return static_cast<double>(matrix.entries()) / static_cast<double>(std::max<GlobalIndex>(matrix.rows(), 1));
}

struct Factor {
  RowPointers own;
  RowPointers further;
  LocalIndex own_rows;
  LocalIndex columns;
  /// Two to this power of a team's threads share a row.
  int lane_bits;
  bool takes_magnitudes;

  Factor(const ExtendedRows& rows, double mean_length, MiddleFactor use = MiddleFactor::values)
      : own(rows.own),
        further(rows.further),
        own_rows(static_cast<LocalIndex>(rows.own.offsets.size() - 1)),
        columns(rows.numbering.size()),
        lane_bits(std::min(5, bits_to_count(mean_length / 8))),
        takes_magnitudes(use == MiddleFactor::magnitudes) {}

  struct Row {
    const LocalIndex* columns;
    const double* values;
    LocalIndex length;
  };

  KOKKOS_FORCEINLINE_FUNCTION static Row row_of(const RowPointers& rows, LocalIndex row) {
    const LocalIndex first = rows.offsets[row];
    return {rows.columns + first, rows.values + first, rows.offsets[row + 1] - first};
  }
  KOKKOS_FORCEINLINE_FUNCTION Row operator[](LocalIndex row) const {
    return row < own_rows ? row_of(own, row) : row_of(further, row - own_rows);
  }

  template <class Accumulator>
  KOKKOS_FORCEINLINE_FUNCTION void add_row(Accumulator& sums, LocalIndex number, double weight, int lane,
                                           int lanes) const {
    const Row row = (*this)[number];
    for (LocalIndex entry = lane; entry < row.length; entry += lanes) {
      sums.add(row.columns[entry], weight * (takes_magnitudes ? fabs(row.values[entry]) : row.values[entry]));
    }
  }
};

struct ProductRows {
  RowPointers left;
  Factor middle;
  Factor right;
  /// Each row's place in the pool, and its length.
  GlobalIndex* starts = nullptr;
  LocalIndex* lengths = nullptr;
  /// How much of the pool has been claimed, which may be more than there is.
  GlobalIndex* claimed = nullptr;
  GlobalIndex capacity = 0;
  LocalIndex* columns = nullptr;
  double* values = nullptr;

  template <class Workers, class Accumulator>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Workers& workers, Accumulator& inner, Accumulator& outer,
                                              LocalIndex row) const {
    const LocalIndex first = left.offsets[row];
    const LocalIndex terms = left.offsets[row + 1] - first;
    workers.prefetch(terms, [&](LocalIndex item) { return middle[left.columns[first + item]]; });
    workers.share(terms, middle.lane_bits, [&](LocalIndex item, int lane, int lanes) {
      middle.add_row(inner, left.columns[first + item], left.values[first + item], lane, lanes);
    });
    workers.barrier();
    workers.prefetch(inner.size(), [&](LocalIndex item) { return right[inner.column(item)]; });
    workers.share(inner.overflowed() ? 0 : inner.size(), right.lane_bits, [&](LocalIndex item, int lane, int lanes) {
      right.add_row(outer, inner.column(item), inner.sum(item), lane, lanes);
    });
    workers.barrier();
    const bool fits = !inner.overflowed() && !outer.overflowed();
    const LocalIndex length = fits ? outer.size() : 0;
    const GlobalIndex start = workers.once([&] {
      lengths[row] = fits ? length : unfinished;
      return starts[row] = Kokkos::atomic_fetch_add(claimed, GlobalIndex{length});
    });
    workers.share(start + length <= capacity ? length : 0, 0, [&](LocalIndex item, int, int) {
      columns[start + item] = outer.column(item);
      values[start + item] = outer.sum(item);
    });
    inner.clear(workers);
    outer.clear(workers);
  }
};

/// Every stride-th row, or those in a list.
struct RowChoice {
  LocalIndex count = 0;
  LocalIndex stride = 1;
  const LocalIndex* listed = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION LocalIndex operator[](GlobalIndex item) const {
    return listed != nullptr ? listed[item] : static_cast<LocalIndex>(item * stride);
  }
};

template <class Maker>
void make_rows_by_thread(Context& context, const Maker& shared_maker, RowChoice rows) {
  using detail::DenseAccumulator;
  const int threads = backend::host_threads();
  std::vector<detail::LazyZeros> memory;
  for (int thread = 0; thread < threads; ++thread) {
    memory.push_back(detail::lazy_zeros(DenseAccumulator::bytes(shared_maker.middle.columns)));
    memory.push_back(detail::lazy_zeros(DenseAccumulator::bytes(shared_maker.right.columns)));
  }
  const KernelTimer timer(context, context.device(), {label});
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, threads).set_chunk_size(1),
                       [&](std::size_t thread) {
                         const Maker maker = shared_maker;
                         DenseAccumulator inner(memory[2 * thread].get(), maker.middle.columns);
                         DenseAccumulator outer(memory[2 * thread + 1].get(), maker.right.columns);
                         const IndexRange share = even_share(rows.count, static_cast<GlobalIndex>(thread), threads);
                         for (GlobalIndex item = share.begin; item < share.end; ++item) {
                           maker(detail::LoneWorker{}, inner, outer, rows[item]);
                         }
                       });
}

struct TableSizes {
  int inner_bits;
  int outer_bits;

  std::size_t inner_bytes() const { return detail::HashAccumulator::bytes(inner_bits); }
  std::size_t bytes() const { return inner_bytes() + detail::HashAccumulator::bytes(outer_bits); }
};

template <bool in_scratch>
struct TeamRows {
  ProductRows maker;
  RowChoice rows;
  TableSizes sizes;
  std::size_t inner_bytes;
  std::size_t bytes;
  char* workspace;

  KOKKOS_INLINE_FUNCTION void operator()(const detail::Team& team) const {
    const detail::TeamOfWorkers workers{team};
    char* memory = in_scratch ? static_cast<char*>(team.team_scratch(0).get_shmem_aligned(bytes, 8))
                              : workspace + bytes * team.league_rank();
    detail::HashAccumulator inner(workers, memory, sizes.inner_bits);
    detail::HashAccumulator outer(workers, memory + inner_bytes, sizes.outer_bits);
    for (GlobalIndex item = team.league_rank(); item < rows.count; item += team.league_size()) {
      maker(workers, inner, outer, rows[item]);
    }
  }
};

/// Rows that overflow the tables are made again with larger ones.
template <class Maker>
void make_rows_by_team(Context& context, const Maker& maker, RowChoice rows, TableSizes sizes) {
  constexpr std::size_t most_scratch = 40000;
  constexpr std::size_t most_workspace = 1 << 28;
  for (DeviceView<LocalIndex> again; rows.count > 0;) {
    {
      const KernelTimer timer(context, context.device(), {label});
      const std::size_t bytes = sizes.bytes();
      const int threads = std::clamp((1 << sizes.inner_bits) / 8, 32, 256);
      const int teams = std::min({rows.count, backend::processors(context.device()) * 4096 / threads,
                                  static_cast<int>(divide_up(most_workspace, bytes))});
      Kokkos::TeamPolicy<Device> policy(context.device(), teams, threads);
      if (bytes <= most_scratch) {
        Kokkos::parallel_for(label, policy.set_scratch_size(0, Kokkos::PerTeam(bytes + 8)),
                             TeamRows<true>{maker, rows, sizes, sizes.inner_bytes(), bytes, nullptr});
      } else {
        const auto workspace = allocate<DeviceView<char>>(label, teams * bytes);
        Kokkos::parallel_for(label, policy,
                             TeamRows<false>{maker, rows, sizes, sizes.inner_bytes(), bytes, workspace.data()});
        context.device().fence();
      }
    }
    const LocalIndex* lengths = maker.lengths;
    const DeviceView<LocalIndex> items = select_items(
        context, {label}, rows.count, KOKKOS_LAMBDA(LocalIndex item) { return lengths[rows[item]] == unfinished; });
    const auto count = static_cast<LocalIndex>(items.size());
    for_each(
        context, {label}, count, KOKKOS_LAMBDA(LocalIndex item) { items(item) = rows[items(item)]; });
    again = items;
    rows = {count, 1, again.data()};
    sizes = {std::min(sizes.inner_bits + 1, 30), std::min(sizes.outer_bits + 2, 30)};
  }
}

/// Returns the number of entries. If that exceeds the pool, they were only counted.
template <class Maker>
GlobalIndex make_rows(Context& context, Maker maker, RowChoice rows, TableSizes sizes, const LocalRows& pool) {
  const DeviceView<GlobalIndex> claimed(std::string(label), 1);
  maker.claimed = claimed.data();
  maker.capacity = static_cast<GlobalIndex>(pool.values.size());
  maker.columns = pool.columns.data();
  maker.values = pool.values.data();
  if constexpr (on_gpu) {
    make_rows_by_team(context, maker, rows, sizes);
  } else {
    make_rows_by_thread(context, maker, rows);
  }
  return download(context, claimed)[0];
}

LocalRows fill_pool(Context& context, const ProductRows& maker, LocalIndex rows, TableSizes sizes) {
  // An odd stride keeps the sample off the faces of a grid whose side is a power of two.
  const LocalIndex stride = std::max(rows / 1024, 30) | 1;
  const RowChoice sample{divide_up(rows, stride), stride};
  GlobalIndex entries = (make_rows(context, maker, sample, sizes, {}) * stride / 4 + 1024) * 5;
  for (LocalRows pool;;) {
    pool = {};
    pool.columns = allocate<DeviceView<LocalIndex>>(label, entries);
    pool.values = allocate<DeviceView<double>>(label, entries);
    const GlobalIndex capacity = std::exchange(entries, make_rows(context, maker, {rows}, sizes, pool));
    if (entries <= capacity) return {{}, part_of(pool.columns, 0, entries), part_of(pool.values, 0, entries)};
  }
}

LocalRows put_in_order(Context& context, const ProductRows& maker, LocalIndex rows, const LocalRows& pool) {
  const LocalIndex* lengths = maker.lengths;
  const GlobalIndex* starts = maker.starts;
  LocalRows result = allocate_rows(
      context, {label}, rows, KOKKOS_LAMBDA(LocalIndex row) { return lengths[row]; });
  // A lone thread has made them in order.
  if (!on_gpu && backend::host_threads() == 1) return {result.offsets, pool.columns, pool.values};
  const int lanes = on_gpu && rows < INT32_MAX / 8 ? 8 : 1;
  for_each(
      context, {"kaon::matrix::order_rows", 24.0 * static_cast<double>(pool.values.size())}, rows * lanes,
      KOKKOS_LAMBDA(LocalIndex item) {
        const LocalIndex row = item / lanes;
        for (LocalIndex entry = item % lanes; entry < lengths[row]; entry += lanes) {
          result.columns(result.offsets(row) + entry) = pool.columns(starts[row] + entry);
          result.values(result.offsets(row) + entry) = pool.values(starts[row] + entry);
        }
      });
  return result;
}

}  // namespace

Matrix triple_product(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right,
                      MiddleFactor use) {
  const Communicator& ranks = context.communicator();
  if (ranks.any(left.column_partition().local_size() != middle.local_rows() ||
                middle.column_partition().local_size() != right.local_rows())) {
    fail("each factor's columns must be shared out like the next one's rows");
  }
  const ExtendedRows middle_rows(context, middle, left.halo()->ghosts());
  const ExtendedRows right_rows(context, right, middle_rows.numbering.others);
  const LocalIndex rows = left.local_rows();
  const auto starts = allocate<DeviceView<GlobalIndex>>(label, rows);
  const auto lengths = allocate<DeviceView<LocalIndex>>(label, rows);
  const ProductRows maker{left.local(), Factor(middle_rows, mean_length(middle), use),
                          Factor(right_rows, mean_length(right)), starts.data(), lengths.data()};
  const int inner_bits = std::max(6, bits_to_count(4 * mean_length(left) + 8 * mean_length(middle)));
  LocalRows pool;
  ranks.agree([&] { pool = fill_pool(context, maker, rows, {inner_bits, std::max(6, inner_bits - 2)}); });
  return {context, left.row_partition(), right.column_partition(), put_in_order(context, maker, rows, pool),
          right_rows.numbering};
}

}  // namespace kaon
