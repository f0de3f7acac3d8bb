#include "kaon/sparse/product/row_pool.hpp"

namespace kaon::detail {

RowPool::RowPool(Context& context, LocalIndex rows, const MakeRows& make_rows)
    : context_(context),
      rows_(rows),
      starts_(allocate<DeviceView<GlobalIndex>>(triple_product_label, rows)),
      lengths_(allocate<DeviceView<LocalIndex>>(triple_product_label, rows)),
      claimed_(allocate<DeviceView<GlobalIndex>>(triple_product_label, 1)) {
  // An odd stride keeps the sample off the faces of a grid whose side is a power of two.
  const LocalIndex stride = std::max(rows / 1024, 30) | 1;
  const RowChoice sample{divide_up(rows, stride), stride};
  const GlobalIndex sampled = fill(sample, make_rows, 0);
  const double mean_length = std::max(1.0, static_cast<double>(sampled) / std::max(sample.count, 1));
  // If the pool proves too small, that pass has counted the entries.
  for (entries_ = (sampled * stride / 4 + 1024) * 5; entries_ > static_cast<GlobalIndex>(values_.size());) {
    columns_ = {};
    values_ = {};
    columns_ = allocate<DeviceView<LocalIndex>>(triple_product_label, entries_);
    values_ = allocate<DeviceView<double>>(triple_product_label, entries_);
    entries_ = fill({rows}, make_rows, mean_length);
  }
}

GlobalIndex RowPool::fill(RowChoice rows, const MakeRows& make_rows, double mean_length) const {
  Kokkos::deep_copy(context_.device(), claimed_, 0);
  make_rows(rows, pointers(), mean_length);
  return download(context_, claimed_)[0];
}

PoolPointers RowPool::pointers() const {
  return {starts_.data(),  lengths_.data(), claimed_.data(), static_cast<GlobalIndex>(values_.size()),
          columns_.data(), values_.data()};
}

LocalRows RowPool::in_order(bool already_in_order) const {
  const PoolPointers pool = pointers();
  LocalRows result = allocate_own_rows(
      context_, {triple_product_label}, rows_, KOKKOS_LAMBDA(LocalIndex row) { return pool.lengths[row]; });
  if (already_in_order) return {result.offsets, part_of(columns_, 0, entries_), part_of(values_, 0, entries_)};
  const int lanes = on_gpu && rows_ < INT32_MAX / 8 ? 8 : 1;
  for_each(
      context_, {"kaon::matrix::order_rows", 24.0 * static_cast<double>(entries_)}, rows_ * lanes,
      KOKKOS_LAMBDA(LocalIndex item) {
        const ProductFactor::Row row = pool[item / lanes];
        const LocalIndex first = result.offsets(item / lanes);
        for (LocalIndex entry = item % lanes; entry < row.length; entry += lanes) {
          result.columns(first + entry) = row.columns[entry];
          result.values(first + entry) = row.values[entry];
        }
      });
  return result;
}

}  // namespace kaon::detail
