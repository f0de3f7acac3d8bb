#include "kaon/solve/interface/matrix_free_operator.hpp"

#include "kaon/core/access.hpp"

namespace kaon::detail {
namespace {

class MatrixFreeOperator final : public LinearOperator {
 public:
  MatrixFreeOperator(Context& context, const MatrixFree& product, const Reordering* reordering)
      : context_(context), product_(product), reordering_(reordering) {
    if (reordering == nullptr) return;
    callers_x_ = callers_operand("kaon::matrix_free::x");
    callers_y_ = Vector("kaon::matrix_free::y", product.rows);
  }

  const Partition& row_partition() const override {
    return reordering_ != nullptr ? reordering_->partition() : product_.rows;
  }

  Vector make_operand(const std::string& label) const override {
    return reordering_ != nullptr ? Vector(label, row_partition()) : callers_operand(label);
  }

  void multiply(const Vector& x, const Vector& y) const override {
    if (reordering_ == nullptr) {
      product_.multiply(x, y);
      y.mark_written();
      return;
    }
    reordering_->backward(x, callers_x_);
    product_.multiply(callers_x_, callers_y_);
    reordering_->forward(callers_y_, y);
  }

  void multiply_and_dot(const Vector& x, const Vector& y, const DeviceView<double>& product) const override {
    multiply(x, y);
    const double *left = x.data(), *right = y.data();
    launch_sum<1>(
        context_, {"kaon::matrix_free::dot"}, Access().reads(x).reads(y), x.local_size(), product,
        KOKKOS_LAMBDA(LocalIndex row, Sums<1> & sums) { sums[0] += left[row] * right[row]; });
  }

  void residual(const Vector& b, const Vector& x, const Vector& r) const override {
    // The usual first guess needs no product, and a difference quotient would have no direction to take.
    if (largest_magnitude(context_, x) == 0) return assign(context_, r, b);
    multiply(x, r);
    assign(context_, r, r, -1);
    add(context_, r, b);
  }

 private:
  Vector callers_operand(const std::string& label) const {
    return product_.halo ? Vector(context_, label, product_.halo) : Vector(label, product_.rows);
  }

  Context& context_;
  const MatrixFree& product_;
  const Reordering* reordering_;
  Vector callers_x_, callers_y_;
};

}  // namespace

std::unique_ptr<LinearOperator> make_operator(Context& context, const MatrixFree& product,
                                              const Reordering* reordering) {
  return std::make_unique<MatrixFreeOperator>(context, product, reordering);
}

}  // namespace kaon::detail
