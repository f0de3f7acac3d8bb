#pragma once

#include "kaon/sparse/slices.hpp"

namespace kaon {

/// A copy of a matrix that is laid out for products, and does not keep the original alive. Products are collective,
/// and `x` must come from make_operand().
class SlicedMatrix {
 public:
  SlicedMatrix(Context& context, const Matrix& matrix);
  /// Has no values until set_values().
  SlicedMatrix(Context& context, const Matrix& matrix, const SlicePattern& pattern);

  const Partition& row_partition() const { return rows_; }
  const std::shared_ptr<const Halo>& halo() const { return halo_; }
  const Slices& slices() const { return slices_; }

  /// Takes the values of a matrix with the original's pattern.
  void set_values(const Matrix& matrix);
  /// The original, less any stored zeros.
  Matrix to_matrix() const;

  /// A vector with the ghosts that a product reads. Its contents are not yet set.
  Vector make_operand(const std::string& label) const { return {context_, label, halo_}; }

  /// y = A x
  void multiply(const Vector& x, const Vector& y) const;
  /// y = A x, and this rank's part of x . y in `product`, which is not waited for.
  void multiply_and_dot(const Vector& x, const Vector& y, const DeviceView<double>& product) const;
  /// r = b - A x
  void residual(const Vector& b, const Vector& x, const Vector& r) const;

 private:
  void check_operands(const Vector& x, const Vector& y) const;

  Context& context_;
  Partition rows_;
  std::shared_ptr<const Halo> halo_;
  Slices slices_;
};

}  // namespace kaon
