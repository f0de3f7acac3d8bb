#pragma once

// The entries of a product's rows are in no order. All of it is collective.

#include <optional>

#include "kaon/sparse/matrix.hpp"

namespace kaon {

enum class MiddleFactor { values, magnitudes };

/// left * middle * right, without storing a product of two. Each factor's columns must be shared out like the next
/// one's rows.
Matrix triple_product(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right,
                      MiddleFactor use = MiddleFactor::values);

/// For each CPU thread, the columns that it met in its rows.
using ColumnRecords = std::vector<std::vector<LocalIndex>>;

/// A triple product of factors that keep their patterns. A CPU finds the columns only once; a GPU, whose hash tables
/// cost the same either way, finds them each time.
class RepeatedProduct {
 public:
  /// The result is overwritten by the next call.
  const Matrix& operator()(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right);

 private:
  ColumnRecords records_;
  std::optional<Matrix> result_;
};

}  // namespace kaon
