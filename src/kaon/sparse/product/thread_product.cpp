// A CPU forms C = L M R row by row: t = sum_k l_ik M_k is summed in one accumulator, and C_i = sum_j t_j R_j in
// another, so that L M is never stored.
//
// Source, for dense accumulators against hash tables: Patwary et al., "Parallel Efficient Sparse Matrix-Matrix
// Multiplication on Multicore Platforms".

#include "kaon/sparse/product/thread_product.hpp"

#include "kaon/sparse/product/dense_accumulator.hpp"
#include "kaon/sparse/product/row_pool.hpp"

namespace kaon::detail {
namespace {

/// Calls work(thread, its share of the items, inner, outer) on each host thread.
template <class Work>
void with_dense_accumulators(Context& context, LocalIndex items, const ProductFactors& factors, const Work& work) {
  const int threads = backend::host_threads();
  std::vector<LazyZeros> memory;
  for (int thread = 0; thread < threads; ++thread) {
    memory.push_back(lazy_zeros(DenseAccumulator::bytes(factors.middle.columns)));
    memory.push_back(lazy_zeros(DenseAccumulator::bytes(factors.right.columns)));
  }
  const KernelTimer timer(context, context.device(), {triple_product_label});
  const auto run = [&](std::size_t thread) {
    work(thread, even_share(items, static_cast<GlobalIndex>(thread), threads),
         DenseAccumulator(memory[2 * thread].get(), factors.middle.columns),
         DenseAccumulator(memory[2 * thread + 1].get(), factors.right.columns));
  };
  Kokkos::parallel_for(triple_product_label,
                       Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, threads).set_chunk_size(1), run);
}

/// Asks for these rows all at once; one by one, each would wait for memory. GCC drops a call to this as one without
/// effect, unless it is inlined.
__attribute__((always_inline)) inline void prefetch_rows(const ProductFactor& factor, const LocalIndex* rows,
                                                         LocalIndex count) {
  for (LocalIndex item = 0; item < count; ++item) {
    const ProductFactor::Row row = factor[rows[item]];
    prefetch_on_cpu(row.columns);
    prefetch_on_cpu(row.values);
    prefetch_on_cpu(row.columns + row.length);
    prefetch_on_cpu(row.values + row.length);
  }
}

template <class Accumulator>
__attribute__((always_inline)) inline void add_row(Accumulator& sums, const ProductFactor& factor, LocalIndex number,
                                                   double weight) {
  const ProductFactor::Row row = factor[number];
  for (LocalIndex entry = 0; entry < row.length; ++entry)
    sums.add(row.columns[entry], weight * factor.taken(row.values[entry]));
}

/// Adds the row of L M to `sums`, and starts to fetch what the row `next` will need.
template <class Accumulator>
__attribute__((always_inline)) inline void add_inner_row(Accumulator& sums, const ProductFactors& factors,
                                                         LocalIndex row, LocalIndex next) {
  const ProductFactor::Row weights = factors.left[row], upcoming = factors.left[next];
  prefetch_rows(factors.middle, upcoming.columns, upcoming.length);
  for (LocalIndex item = 0; item < weights.length; ++item)
    add_row(sums, factors.middle, weights.columns[item], weights.values[item]);
}

void store_row(const PoolPointers& pool, LocalIndex row, const DenseAccumulator& sums) {
  const LocalIndex length = pool.lengths[row] = sums.size();
  const GlobalIndex start = pool.starts[row] = Kokkos::atomic_fetch_add(pool.claimed, GlobalIndex{length});
  for (LocalIndex item = 0; item < length && start + length <= pool.capacity; ++item) {
    pool.columns[start + item] = sums.columns()[item];
    pool.values[start + item] = sums.sum(item);
  }
}

void make_rows_in_threads(Context& context, const ProductFactors& shared_factors, RowChoice rows,
                          const PoolPointers& pool, ColumnRecords* records) {
  if (records != nullptr) {
    records->assign(backend::host_threads(), {});
    for (auto& record : *records) record.reserve(4 * pool.capacity / records->size());
  }
  const auto work = [&](std::size_t thread, IndexRange share, DenseAccumulator inner, DenseAccumulator outer) {
    const ProductFactors factors = shared_factors;
    for (GlobalIndex item = share.begin; item < share.end; ++item) {
      add_inner_row(inner, factors, rows[item], rows[std::min(item + 1, share.end - 1)]);
      prefetch_rows(factors.right, inner.columns(), inner.size());
      for (LocalIndex term = 0; term < inner.size(); ++term)
        add_row(outer, factors.right, inner.columns()[term], inner.sum(term));
      store_row(pool, rows[item], outer);
      if (records != nullptr) {
        inner.list_columns((*records)[thread]);
        outer.list_columns((*records)[thread]);
      }
      inner.clear();
      outer.clear();
    }
  };
  with_dense_accumulators(context, rows.count, shared_factors, work);
}

}  // namespace

LocalRows multiply_in_threads(Context& context, const ProductFactors& factors, ColumnRecords* records) {
  const RowPool pool(context, factors.left.rows, [&](RowChoice rows, const PoolPointers& pointers, double) {
    make_rows_in_threads(context, factors, rows, pointers, records);
  });
  return pool.in_order(backend::host_threads() == 1);
}

// With the columns known, a term is one addition, and the values go straight to their places.
void refill_in_threads(Context& context, const ProductFactors& shared_factors, const ColumnRecords& records,
                       const LocalRows& result) {
  const auto work = [&](std::size_t thread, IndexRange share, DenseAccumulator inner, DenseAccumulator outer) {
    const ProductFactors factors = shared_factors;
    const LocalIndex* recorded = records[thread].data();
    double* value = result.values.data() + result.offsets.data()[share.begin];
    UnlistedSums inner_sums = inner.unlisted();
    UnlistedSums outer_sums = outer.unlisted();
    for (auto row = static_cast<LocalIndex>(share.begin); row < share.end; ++row) {
      prefetch_rows(factors.right, recorded + 1, recorded[0]);
      add_inner_row(inner_sums, factors, row, row + 1 < share.end ? row + 1 : row);
      for (LocalIndex count = *recorded++; count > 0; --count, ++recorded)
        add_row(outer_sums, factors.right, *recorded, inner_sums.take(*recorded));
      for (LocalIndex count = *recorded++; count > 0; --count) *value++ = outer_sums.take(*recorded++);
    }
  };
  with_dense_accumulators(context, shared_factors.left.rows, shared_factors, work);
}

}  // namespace kaon::detail
