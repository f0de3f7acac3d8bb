#pragma once

// A product's rows have lengths that are not known beforehand. So they take their places in a pool as they are made,
// and are put in order afterwards. The pool's size comes from a sample of the rows.

#include "kaon/sparse/product/product_factor.hpp"

namespace kaon::detail {

/// Every stride-th row, or those in a list.
struct RowChoice {
  LocalIndex count = 0;
  LocalIndex stride = 1;
  const LocalIndex* listed = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION LocalIndex operator[](GlobalIndex item) const {
    return listed != nullptr ? listed[item] : static_cast<LocalIndex>(item * stride);
  }
};

/// The pool as a kernel sees it.
struct PoolPointers {
  /// Each row's place in the pool, and its length.
  GlobalIndex* starts;
  LocalIndex* lengths;
  /// How much of the pool has been claimed, which may be more than there is. Rows beyond it are only counted.
  GlobalIndex* claimed;
  GlobalIndex capacity;
  LocalIndex* columns;
  double* values;

  KOKKOS_FORCEINLINE_FUNCTION ProductFactor::Row operator[](LocalIndex row) const {
    return {columns + starts[row], values + starts[row], lengths[row]};
  }
};

class RowPool {
 public:
  /// Makes the chosen rows in the pool. `mean_length` is what the sample found, and zero for the sample itself.
  using MakeRows = std::function<void(RowChoice rows, const PoolPointers& pool, double mean_length)>;

  RowPool(Context& context, LocalIndex rows, const MakeRows& make_rows);

  PoolPointers pointers() const;
  double mean_length() const { return static_cast<double>(entries_) / std::max(rows_, 1); }

  /// As CSR. Rows that are `already_in_order` keep their arrays.
  LocalRows in_order(bool already_in_order) const;

 private:
  GlobalIndex fill(RowChoice rows, const MakeRows& make_rows, double mean_length) const;

  Context& context_;
  LocalIndex rows_;
  GlobalIndex entries_ = 0;
  DeviceView<GlobalIndex> starts_;
  DeviceView<LocalIndex> lengths_;
  DeviceView<GlobalIndex> claimed_;
  DeviceView<LocalIndex> columns_;
  DeviceView<double> values_;
};

}  // namespace kaon::detail
