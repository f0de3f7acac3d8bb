// C = L M R on many ranks. A rank first fetches the rows of R for M's ghosts, and can then form its own rows of M R. It
// does so at once for the few that are ghosts of other ranks' L, and sends those: they are shorter than the rows of M
// and R that they come from. The rest is local, and differs between CPUs and GPUs.

#include "kaon/sparse/triple_product.hpp"

#include "kaon/sparse/product/remote_rows.hpp"
#include "kaon/sparse/product/repeated_product.hpp"
#include "kaon/sparse/product/team_product.hpp"
#include "kaon/sparse/product/unit_rows.hpp"

namespace kaon {

using namespace detail;

namespace {

LocalRows multiply_here(Context& context, const ProductFactors& factors, [[maybe_unused]] ColumnRecords* records) {
#ifdef KAON_GPU
  return multiply_in_teams(context, factors);
#else
  return multiply_in_threads(context, factors, records);
#endif
}

/// The first's rows, and then the second's.
LocalRows stacked(Context& context, const LocalRows& first, const LocalRows& second) {
  if (first.offsets.size() == 0) return second;
  const auto split = static_cast<LocalIndex>(first.offsets.size() - 1);
  const auto count = static_cast<LocalIndex>(split + second.offsets.size() - 1);
  const ProductFactor both(first, second, 0);
  LocalRows rows = allocate_own_rows(
      context, {triple_product_label}, count, KOKKOS_LAMBDA(LocalIndex row) { return both[row].length; });
  for_each(
      context, {triple_product_label}, count, KOKKOS_LAMBDA(LocalIndex row) {
        const ProductFactor::Row source = both[row];
        for (LocalIndex entry = 0; entry < source.length; ++entry) {
          rows.columns(rows.offsets(row) + entry) = source.columns[entry];
          rows.values(rows.offsets(row) + entry) = source.values[entry];
        }
      });
  return rows;
}

/// The factors as this rank multiplies them. The rows of M R that it receives become further rows of R, and M gets a
/// unit row that picks each, so the kernels need not know of them.
class FetchedFactors {
 public:
  FetchedFactors(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right, MiddleFactor use)
      : numbering(right.numbering()), left_(left), middle_(middle), right_(right), use_(use) {
    const Halo &inner = *middle.halo(), &outer = *left.halo();
    if (inner.has_neighbours()) {
      further_right_ = rows_of_ghosts(context, inner, right.local(), inner.entries_to_send(), right.column_partition(),
                                      numbering, failure);
    }
    if (!outer.has_neighbours()) return;
    const auto asked = static_cast<LocalIndex>(outer.entries_to_send().size());
    const LocalRows units = unit_rows(context, asked, 0);
    LocalRows for_others;
    failure.attempt([&] {
      const LocalRows selection{units.offsets, outer.entries_to_send(), units.values};
      for_others = multiply_here(context, factors_after(selection), nullptr);
    });
    const LocalRows from_others =
        rows_of_ghosts(context, outer, for_others, units.columns, right.column_partition(), numbering, failure);
    failure.attempt([&] {
      further_middle_ = unit_rows(context, outer.ghost_count(), middle.numbering().size());
      further_right_ = stacked(context, further_right_, from_others);
    });
  }

  ProductFactors factors() const { return factors_after(left_.local()); }

  LocalFailure failure;
  /// Of the product's columns.
  ColumnNumbering numbering;

 private:
  ProductFactors factors_after(const LocalRows& left) const {
    const ProductFactor right(right_.local(), further_right_, numbering.size());
    ProductFactor middle(middle_.local(), further_middle_, right.rows);
    middle.takes_magnitudes = use_ == MiddleFactor::magnitudes;
    return {{left, {}, middle.rows}, middle, right};
  }

  const Matrix& left_;
  const Matrix& middle_;
  const Matrix& right_;
  MiddleFactor use_;
  LocalRows further_middle_;
  LocalRows further_right_;
};

Matrix multiply_rows(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right, MiddleFactor use,
                     ColumnRecords* records) {
  FetchedFactors fetched(context, left, middle, right, use);
  LocalRows rows;
  fetched.failure.attempt([&] { rows = multiply_here(context, fetched.factors(), records); });
  return {context, left.row_partition(), right.column_partition(), rows, fetched.numbering, fetched.failure};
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
  const FetchedFactors fetched(context, left, middle, right, MiddleFactor::values);
  fetched.failure.throw_if_any(context.communicator(), context.communicator().sum(fetched.failure.count()));
  refill_in_threads(context, fetched.factors(), records_, result_->local());
  return *result_;
}

}  // namespace kaon
