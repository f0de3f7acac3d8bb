#pragma once

#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/triple_product.hpp"

namespace kaon::detail {

inline constexpr const char* triple_product_label = "kaon::matrix::triple_product";

/// A factor of a product: a rank's own rows, and copies of the further ones that the product reads.
struct ProductFactor {
  struct Row {
    const LocalIndex* columns;
    const double* values;
    LocalIndex length;
  };

  ProductFactor(const LocalRows& own_part, const LocalRows& further_part, LocalIndex column_count)
      : own(own_part),
        further(further_part),
        own_rows(static_cast<LocalIndex>(own_part.offsets.size() - 1)),
        rows(own_rows + std::max(static_cast<LocalIndex>(further_part.offsets.size()), 1) - 1),
        columns(column_count),
        mean_length(static_cast<double>(own_part.values.size() + further_part.values.size()) / std::max(rows, 1)) {}

  KOKKOS_FORCEINLINE_FUNCTION static Row row_of(const RowPointers& part, LocalIndex row) {
    const LocalIndex first = part.offsets[row];
    return {part.columns + first, part.values + first, part.offsets[row + 1] - first};
  }
  KOKKOS_FORCEINLINE_FUNCTION Row operator[](LocalIndex row) const {
    return row < own_rows ? row_of(own, row) : row_of(further, row - own_rows);
  }
  KOKKOS_FORCEINLINE_FUNCTION double taken(double value) const { return takes_magnitudes ? fabs(value) : value; }

  RowPointers own;
  RowPointers further;
  LocalIndex own_rows;
  LocalIndex rows;
  LocalIndex columns;
  double mean_length;
  bool takes_magnitudes = false;
};

struct ProductFactors {
  ProductFactor left;
  ProductFactor middle;
  ProductFactor right;
};

}  // namespace kaon::detail
