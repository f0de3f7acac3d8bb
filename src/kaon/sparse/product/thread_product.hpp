#pragma once

#include "kaon/sparse/product/product_factor.hpp"

namespace kaon::detail {

/// For each CPU thread, the columns that it met in its rows.
using ColumnRecords = std::vector<std::vector<LocalIndex>>;

/// This rank's rows of the product, by a CPU's threads. `records` may be null.
LocalRows multiply_in_threads(Context& context, const ProductFactors& factors, ColumnRecords* records);

/// New values for the `result` that left these records.
void refill_in_threads(Context& context, const ProductFactors& factors, const ColumnRecords& records,
                       const LocalRows& result);

}  // namespace kaon::detail
