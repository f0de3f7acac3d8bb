#pragma once

#include "kaon/core/access.hpp"
#include "kaon/sparse/formats/bfloat16.hpp"
#include "kaon/sparse/formats/slices.hpp"

namespace kaon::detail::amg {

/// A destination in double precision that receives each row's value times `factor` and the row's scale. It lets the
/// last kernel of a cycle undo the finest level's scaling.
struct ScaledResult {
  const Vector& scales;
  double factor;
  const Vector& values;
};

/// A sliced copy of a level's matrix or transfer in the cycle's precision. Products are collective.
template <class Real>
class LevelMatrix {
 public:
  using Values = FieldOf<Real>;

  /// What is made of a product: first_factor * first + second_factor * second + product_factor * product.
  struct Combination {
    const Values& first;
    double first_factor;
    const Values& second;
    double second_factor;
    double product_factor;
  };

  LevelMatrix(Context& context, const char* label, const Matrix& matrix, const SlicePattern& pattern);
  LevelMatrix(Context& context, const char* label, const Matrix& matrix);

  /// Takes the values of a matrix with the first one's pattern.
  void set_values(const Matrix& matrix) { fill_slices(context_, slices_, matrix); }
  /// The same, times a factor for each row and column.
  void set_values(const Matrix& matrix, const Vector& row_factors, const Vector& column_factors);
  /// The same for a square matrix in single precision, but with only 16 bits for each value. A float added to each
  /// diagonal entry restores the row's sum. The factors must not be zero.
  void set_bfloat16_values(const Matrix& matrix, const Vector& factors);

  /// A vector with the ghosts that a product reads.
  Values make_operand() const { return {context_, label_, halo_}; }

  void multiply(const Values& operand, const Values& result) const;
  /// Forms the product with `operand` and its combination with two vectors in one kernel.
  void combine(const Values& operand, const Combination& terms, const Values& result) const;
  void combine(const Values& operand, const Combination& terms, const ScaledResult& result) const;

 private:
  template <class Finish>
  void launch_product(Access access, const Values& operand, const Finish& finish) const;

  Context& context_;
  const char* label_;
  LocalIndex rows_;
  std::shared_ptr<const Halo> halo_;
  /// Only one of the two has values.
  SlicesOf<Real> slices_;
  SlicesOf<BFloat16> bfloat16_slices_;
  std::optional<FieldOf<float>> compensation_;
};

}  // namespace kaon::detail::amg
