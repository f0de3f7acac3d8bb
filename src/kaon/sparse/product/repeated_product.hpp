#pragma once

#include <optional>

#include "kaon/sparse/product/thread_product.hpp"

namespace kaon::detail {

/// triple_product() for factors that are known to fit, which saves a collective call.
Matrix galerkin_product(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right);

/// A triple product of factors that keep their patterns. A CPU finds the columns only once; a GPU, whose hash tables
/// cost the same either way, finds them each time.
class RepeatedProduct {
 public:
  /// The result is overwritten by the next call. Collective.
  const Matrix& operator()(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right);

 private:
  ColumnRecords records_;
  std::optional<Matrix> result_;
};

}  // namespace kaon::detail
