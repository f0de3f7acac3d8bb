#pragma once

#include "kaon/sparse/formats/linear_operator.hpp"
#include "kaon/sparse/formats/slices.hpp"

namespace kaon::detail {

/// A copy of a matrix that is laid out for products, and does not keep the original alive.
class SlicedMatrix final : public LinearOperator {
 public:
  SlicedMatrix(Context& context, const Matrix& matrix);
  /// Has no values until set_values().
  SlicedMatrix(Context& context, const Matrix& matrix, const SlicePattern& pattern);

  const Partition& row_partition() const override { return rows_; }
  const std::shared_ptr<const Halo>& halo() const { return halo_; }
  const Slices& slices() const { return slices_; }

  /// Takes the values of a matrix with the original's pattern. One that is moved in may be freed on the way.
  void set_values(Matrix matrix);
  /// The original, less any stored zeros.
  Matrix to_matrix() const;

  Vector make_operand(const std::string& label) const override { return {context_, label, halo_}; }
  void multiply(const Vector& x, const Vector& y) const override;
  void multiply_and_dot(const Vector& x, const Vector& y, const DeviceView<double>& product) const override;
  void residual(const Vector& b, const Vector& x, const Vector& r) const override;
  /// y = |A| x, with the magnitudes of the entries.
  void multiply_magnitudes(const Vector& x, const Vector& y) const;

 private:
  void check_operands(const Vector& x, const Vector& y) const;

  Context& context_;
  Partition rows_;
  std::shared_ptr<const Halo> halo_;
  Slices slices_;
};

}  // namespace kaon::detail
