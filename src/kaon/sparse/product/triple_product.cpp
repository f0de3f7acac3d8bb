// C = L M R row by row: t = sum_k l_ik M_k is summed in one accumulator, and C_i = sum_j t_j R_j in another, so that
// L M is never stored. Lengths are not known beforehand, so rows take their places in a pool whose size comes from a
// sample, and are put in order afterwards.
//
// Source, for dense accumulators against hash tables: Patwary et al., "Parallel Efficient Sparse Matrix-Matrix
// Multiplication on Multicore Platforms".

#include "kaon/sparse/triple_product.hpp"

#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/product/product_rows.hpp"
#include "kaon/sparse/product/repeated_product.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* triple_product_label = "kaon::matrix::triple_product";

/// Every stride-th row, or those in a list.
struct RowChoice {
  LocalIndex count = 0;
  LocalIndex stride = 1;
  const LocalIndex* listed = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION LocalIndex operator[](GlobalIndex item) const {
    return listed != nullptr ? listed[item] : static_cast<LocalIndex>(item * stride);
  }
};

/// Calls work(thread, its share of the items, inner, outer) on each host thread.
template <class Work>
void with_dense_accumulators(Context& context, LocalIndex items, const ProductFactor& middle,
                             const ProductFactor& right, const Work& work) {
  const int threads = backend::host_threads();
  std::vector<LazyZeros> memory;
  for (int thread = 0; thread < threads; ++thread) {
    memory.push_back(lazy_zeros(DenseAccumulator::bytes(middle.columns)));
    memory.push_back(lazy_zeros(DenseAccumulator::bytes(right.columns)));
  }
  const KernelTimer timer(context, context.device(), {triple_product_label});
  const auto run = [&](std::size_t thread) {
    work(thread, even_share(items, static_cast<GlobalIndex>(thread), threads),
         DenseAccumulator(memory[2 * thread].get(), middle.columns),
         DenseAccumulator(memory[2 * thread + 1].get(), right.columns));
  };
  Kokkos::parallel_for(triple_product_label,
                       Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, threads).set_chunk_size(1), run);
}

template <class Maker>
void make_rows_by_thread(Context& context, const Maker& shared_maker, RowChoice rows, ColumnRecords* records) {
  if (records != nullptr) {
    records->assign(backend::host_threads(), {});
    for (auto& record : *records) record.reserve(4 * shared_maker.capacity / records->size());
  }
  const auto work = [&](std::size_t thread, IndexRange share, DenseAccumulator inner, DenseAccumulator outer) {
    const Maker maker = shared_maker;
    for (GlobalIndex item = share.begin; item < share.end; ++item) {
      if (item + 1 < share.end) maker.prefetch(SingleThread{}, rows[item + 1]);
      maker(SingleThread{}, inner, outer, rows[item]);
      if (records != nullptr) {
        inner.list_columns((*records)[thread]);
        outer.list_columns((*records)[thread]);
      }
      inner.clear(SingleThread{});
      outer.clear(SingleThread{});
    }
  };
  with_dense_accumulators(context, rows.count, shared_maker.middle, shared_maker.right, work);
}

/// With the columns known, a term is one addition, and the values go straight to their places.
void refill_rows(Context& context, const ProductRows& shared_factors, const ColumnRecords& records,
                 const LocalRows& result) {
  const auto work = [&](std::size_t thread, IndexRange share, DenseAccumulator inner, DenseAccumulator outer) {
    const ProductRows factors = shared_factors;
    const RowPointers left = factors.left;
    const LocalIndex* recorded = records[thread].data();
    double* value = result.values.data() + result.offsets.data()[share.begin];
    UnlistedSums inner_sums = inner.unlisted();
    UnlistedSums outer_sums = outer.unlisted();
    for (GlobalIndex row = share.begin; row < share.end; ++row) {
      if (row + 1 < share.end) factors.prefetch(SingleThread{}, static_cast<LocalIndex>(row + 1));
      SingleThread{}.prefetch(recorded[0], [&](LocalIndex item) { return factors.right[recorded[1 + item]]; });
      for (LocalIndex entry = left.offsets[row]; entry < left.offsets[row + 1]; ++entry) {
        factors.middle.add_row(inner_sums, left.columns[entry], left.values[entry], 0, 1);
      }
      for (LocalIndex count = *recorded++; count > 0; --count, ++recorded) {
        factors.right.add_row(outer_sums, *recorded, inner_sums.take(*recorded), 0, 1);
      }
      for (LocalIndex count = *recorded++; count > 0; --count) *value++ = outer_sums.take(*recorded++);
    }
  };
  with_dense_accumulators(context, static_cast<LocalIndex>(result.offsets.size() - 1), shared_factors.middle,
                          shared_factors.right, work);
}

struct TableSizes {
  int inner_bits;
  int outer_bits;

  std::size_t inner_bytes() const { return HashAccumulator::bytes(inner_bits); }
  std::size_t bytes() const { return inner_bytes() + HashAccumulator::bytes(outer_bits); }
};

template <bool in_scratch>
struct TeamRows {
  ProductRows maker;
  RowChoice rows;
  TableSizes sizes;
  std::size_t inner_bytes;
  std::size_t bytes;
  char* workspace;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const ThreadTeam workers{team};
    char* memory = in_scratch ? static_cast<char*>(team.team_scratch(0).get_shmem_aligned(bytes, 8))
                              : workspace + bytes * team.league_rank();
    HashAccumulator inner(workers, memory, sizes.inner_bits);
    HashAccumulator outer(workers, memory + inner_bytes, sizes.outer_bits);
    for (GlobalIndex item = team.league_rank(); item < rows.count; item += team.league_size()) {
      maker(workers, inner, outer, rows[item]);
      inner.clear(workers);
      outer.clear(workers);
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
      const KernelTimer timer(context, context.device(), {triple_product_label});
      const std::size_t bytes = sizes.bytes();
      const int threads = std::clamp((1 << sizes.inner_bits) / 8, backend::warp_threads, 256);
      const int teams = std::min({rows.count, backend::processors(context.device()) * 4096 / threads,
                                  static_cast<int>(divide_up(most_workspace, bytes))});
      Kokkos::TeamPolicy<Device> policy(context.device(), teams, threads);
      if (bytes <= most_scratch) {
        Kokkos::parallel_for(triple_product_label,
                             policy.set_scratch_size(0, Kokkos::PerTeam(static_cast<int>(bytes + 8))),
                             TeamRows<true>{maker, rows, sizes, sizes.inner_bytes(), bytes, nullptr});
      } else {
        const auto workspace = allocate<DeviceView<char>>(triple_product_label, teams * bytes);
        Kokkos::parallel_for(triple_product_label, policy,
                             TeamRows<false>{maker, rows, sizes, sizes.inner_bytes(), bytes, workspace.data()});
        context.device().fence();
      }
    }
    const LocalIndex* lengths = maker.lengths;
    const DeviceView<LocalIndex> items = select_items(
        context, {triple_product_label}, rows.count,
        KOKKOS_LAMBDA(LocalIndex item) { return lengths[rows[item]] == unfinished; });
    const auto count = static_cast<LocalIndex>(items.size());
    for_each(
        context, {triple_product_label}, count, KOKKOS_LAMBDA(LocalIndex item) { items(item) = rows[items(item)]; });
    again = items;
    rows = {count, 1, again.data()};
    sizes = {std::min(sizes.inner_bits + 1, 30), std::min(sizes.outer_bits + 2, 30)};
  }
}

/// Returns the number of entries. If that exceeds the pool, they were only counted.
template <class Maker>
GlobalIndex make_rows(Context& context, Maker maker, RowChoice rows, TableSizes sizes, const LocalRows& pool,
                      ColumnRecords* records) {
  const DeviceView<GlobalIndex> claimed(std::string(triple_product_label), 1);
  maker.claimed = claimed.data();
  maker.capacity = static_cast<GlobalIndex>(pool.values.size());
  maker.columns = pool.columns.data();
  maker.values = pool.values.data();
  if constexpr (on_gpu) {
    make_rows_by_team(context, maker, rows, sizes);
  } else {
    make_rows_by_thread(context, maker, rows, records);
  }
  return download(context, claimed)[0];
}

LocalRows fill_pool(Context& context, const ProductRows& maker, LocalIndex rows, TableSizes sizes,
                    ColumnRecords* records) {
  // An odd stride keeps the sample off the faces of a grid whose side is a power of two.
  const LocalIndex stride = std::max(rows / 1024, 30) | 1;
  const RowChoice sample{divide_up(rows, stride), stride};
  GlobalIndex entries = (make_rows(context, maker, sample, sizes, {}, nullptr) * stride / 4 + 1024) * 5;
  for (LocalRows pool;;) {
    pool = {};
    pool.columns = allocate<DeviceView<LocalIndex>>(triple_product_label, entries);
    pool.values = allocate<DeviceView<double>>(triple_product_label, entries);
    const GlobalIndex capacity = std::exchange(entries, make_rows(context, maker, {rows}, sizes, pool, records));
    if (entries <= capacity) return {{}, part_of(pool.columns, 0, entries), part_of(pool.values, 0, entries)};
  }
}

LocalRows put_in_order(Context& context, const ProductRows& maker, LocalIndex rows, const LocalRows& pool) {
  const LocalIndex* lengths = maker.lengths;
  const GlobalIndex* starts = maker.starts;
  LocalRows result = allocate_own_rows(
      context, {triple_product_label}, rows, KOKKOS_LAMBDA(LocalIndex row) { return lengths[row]; });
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

Matrix multiply_rows(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right, MiddleFactor use,
                     ColumnRecords* records) {
  LocalFailure failure;
  const ExtendedRows middle_rows(context, middle, *left.halo(), failure);
  const ExtendedRows right_rows(context, right, middle_rows.numbering.others, failure);
  const LocalIndex rows = left.local_rows();
  const auto starts = allocate<DeviceView<GlobalIndex>>(triple_product_label, rows);
  const auto lengths = allocate<DeviceView<LocalIndex>>(triple_product_label, rows);
  const ProductRows maker{left.local(), ProductFactor(middle_rows, mean_length(middle), use),
                          ProductFactor(right_rows, mean_length(right)), starts.data(), lengths.data()};
  const int inner_bits = std::max(6, bits_to_count(4 * mean_length(left) + 8 * mean_length(middle)));
  LocalRows result;
  failure.attempt([&] {
    result = put_in_order(context, maker, rows,
                          fill_pool(context, maker, rows, {inner_bits, std::max(6, inner_bits - 2)}, records));
  });
  return {context, left.row_partition(), right.column_partition(), result, right_rows.numbering, failure};
}

}  // namespace

Matrix triple_product(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right,
                      MiddleFactor use) {
  if (context.communicator().any(left.column_partition().local_size() != middle.local_rows() ||
                                 middle.column_partition().local_size() != right.local_rows())) {
    fail("each factor's columns must be shared out like the next one's rows");
  }
  return multiply_rows(context, left, middle, right, use, nullptr);
}

Matrix detail::galerkin_product(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right) {
  return multiply_rows(context, left, middle, right, MiddleFactor::values, nullptr);
}

const Matrix& detail::RepeatedProduct::operator()(Context& context, const Matrix& left, const Matrix& middle,
                                                  const Matrix& right) {
  if (records_.empty())
    return result_.emplace(multiply_rows(context, left, middle, right, MiddleFactor::values, &records_));
  LocalFailure failure;
  const ExtendedRows middle_rows(context, middle, *left.halo(), failure);
  const ExtendedRows right_rows(context, right, middle_rows.numbering.others, failure);
  failure.throw_if_any(context.communicator(), context.communicator().sum(failure.count()));
  refill_rows(context, {left.local(), ProductFactor(middle_rows, 0), ProductFactor(right_rows, 0)}, records_,
              result_->local());
  return *result_;
}

}  // namespace kaon
