// Flexible conjugate gradients, for a preconditioner M that varies a little, as one in single precision does. With
// z = M r, the new direction is made conjugate to the last one explicitly:
//
//   beta = -z.Ap / p.Ap,   p = z + beta p,   alpha = z.r / p.Ap,   x += alpha p,   r -= alpha A p.
//
// That takes three reductions. Where they cost more than a pass over the vectors, a "merged" step takes one. It forms
// w = A z, and then everything follows from the inner products of z, w, r and q = A p:
//
//   p.Ap = z.w + beta z.q,   q = w + beta q,   |new r|^2 = r.r - 2 alpha r.q + alpha^2 q.q.
//
// If one of those sums cancels, its value is computed the plain way instead.
//
// Source: Notay's method with one stored direction; see PETSc's manual page KSPFCG.

#include <cmath>

#include "kaon/core/access.hpp"
#include "kaon/core/comm/global_sums.hpp"
#include "kaon/solve/krylov/krylov.hpp"

namespace kaon::detail {
namespace {

enum InnerProduct { zr, zq, zw, rr, rq, rw, qq, wq, ww, product_count };

/// A reduction's time grows with the ranks, and a pass's with the rows that each has.
bool merging_pays(const Communicator& ranks, const Partition& rows) {
  constexpr GlobalIndex few_rows = on_gpu ? 2'000'000 : 20'000;
  return ranks.size() >= 32 || (ranks.size() > 1 && rows.global_size() < few_rows * ranks.size());
}

class FlexibleConjugateGradient final : public KrylovMethod {
 public:
  FlexibleConjugateGradient(Context& context, const LinearOperator& matrix, ApproximateInverse& preconditioner,
                            int sign)
      : context_(context),
        matrix_(matrix),
        preconditioner_(preconditioner),
        sign_(sign),
        rows_(matrix.row_partition().local_size()),
        r_("kaon::fcg::r", matrix.row_partition()),
        z_(matrix.make_operand("kaon::fcg::z")),
        p_(matrix.make_operand("kaon::fcg::p")),
        q_("kaon::fcg::q", matrix.row_partition()),
        sums_(context, "kaon::fcg::sums", product_count) {
    if (merging_pays(context.communicator(), matrix.row_partition()))
      w_.emplace("kaon::fcg::w", matrix.row_partition());
  }

  const Vector& residual() const override { return r_; }
  const Vector& spare_operand() const override { return p_; }

  void start() override {
    alpha_ = 0;
    steps_ = 0;
  }

  Step step(const Vector& x, double scale) override {
    // A plain step now and then keeps q, which merged steps only update, close to A p.
    if (++steps_ % 32 != 0 && w_) return merged_step(x, scale, *w_);
    return step_along_direction(steps_ == 1 ? first_direction() : next_direction(x, scale));
  }

  /// `gamma` is p . r.
  Step step_along_direction(double gamma) {
    matrix_.multiply_and_dot(p_, q_, sums_.local(0, 1));
    curvature_ = sums_.totals()[0];
    if (!std::isfinite(curvature_ + gamma) || gamma == 0) return {Status::breakdown};
    if (sign_ * curvature_ <= 0) return {Status::not_positive_definite};
    alpha_ = gamma / curvature_;
    return advanced(update_residual());
  }

  Step merged_step(const Vector& x, double scale, const Vector& w) {
    if (steps_ == 1) {
      fill(context_, p_, 0);
      fill(context_, q_, 0);
    }
    preconditioner_.apply(r_, z_);
    matrix_.multiply(z_, w);
    const std::span<const double> dot = inner_products(w);
    const double beta = steps_ == 1 ? 0 : -dot[zq] / curvature_;
    const double curvature = dot[zw] + beta * dot[zq], gamma = dot[zr];
    if (!(sign_ * curvature > 1e-4 * std::abs(dot[zw])) || gamma == 0) {
      update_direction(x, scale, beta);
      return step_along_direction(gamma);
    }
    curvature_ = curvature;
    const double alpha = gamma / curvature;
    const double squares = dot[rr] + alpha * alpha * (dot[ww] + beta * beta * dot[qq]);
    const double predicted = squares + 2 * alpha * (alpha * beta * dot[wq] - dot[rw] - beta * dot[rq]);
    update_all(x, scale, w, alpha, beta);
    return advanced(predicted > 1e-8 * squares ? std::sqrt(predicted) : norm(context_, r_));
  }

  void finish(const Vector& x, double scale) override {
    if (alpha_ != 0) add(context_, x, p_, scale * std::exchange(alpha_, 0));
  }

  /// Both return p . r for the new direction p.
  double first_direction() {
    preconditioner_.apply(r_, p_);
    return dot(context_, p_, r_);
  }

  double next_direction(const Vector& solution, double scale) {
    preconditioner_.apply(r_, z_);
    const double *r = r_.data(), *z = z_.data(), *q = q_.data();
    launch_sum<2>(
        context_, {"kaon::fcg::dots"}, Access().reads(r_).reads(z_).reads(q_), rows_, sums_.local(0, 2),
        KOKKOS_LAMBDA(LocalIndex row, Sums<2> & sums) {
          sums[0] += z[row] * r[row];
          sums[1] += z[row] * q[row];
        });
    const auto sums = sums_.totals();
    update_direction(solution, scale, -sums[1] / curvature_);
    return sums[0];
  }

  // The solution takes its last step here, because p is being read anyway.
  void update_direction(const Vector& solution, double scale, double beta) {
    const double alpha = std::exchange(alpha_, 0);
    const double* z = z_.data();
    double *p = p_.data(), *x = solution.data();
    launch(
        context_, {"kaon::fcg::update_direction"}, Access().reads(z_).updates(p_).updates(solution), rows_,
        KOKKOS_LAMBDA(LocalIndex row) {
          const double direction = p[row];
          const double moved = x[row] + scale * (alpha * direction);
          p[row] = z[row] + beta * direction;
          x[row] = moved;
        });
  }

  std::span<const double> inner_products(const Vector& product) {
    const double *r = r_.data(), *z = z_.data(), *q = q_.data(), *w = product.data();
    launch_sum<product_count>(
        context_, {"kaon::fcg::dots"}, Access().reads(r_).reads(z_).reads(q_).reads(product), rows_,
        sums_.local(0, product_count), KOKKOS_LAMBDA(LocalIndex row, Sums<product_count> & sums) {
          sums[zr] += z[row] * r[row];
          sums[zq] += z[row] * q[row];
          sums[zw] += z[row] * w[row];
          sums[rr] += r[row] * r[row];
          sums[rq] += r[row] * q[row];
          sums[rw] += r[row] * w[row];
          sums[qq] += q[row] * q[row];
          sums[wq] += w[row] * q[row];
          sums[ww] += w[row] * w[row];
        });
    return sums_.totals();
  }

  void update_all(const Vector& solution, double scale, const Vector& product, double alpha, double beta) {
    const double last_alpha = std::exchange(alpha_, alpha);
    const double *z = z_.data(), *w = product.data();
    double *p = p_.data(), *q = q_.data(), *r = r_.data(), *x = solution.data();
    launch(
        context_, {"kaon::fcg::update_all"},
        Access().reads(z_).reads(product).updates(p_).updates(q_).updates(r_).updates(solution), rows_,
        KOKKOS_LAMBDA(LocalIndex row) {
          const double direction = p[row], moved = x[row] + scale * (last_alpha * direction);
          const double image = w[row] + beta * q[row], residual = r[row] - alpha * image;
          p[row] = z[row] + beta * direction;
          q[row] = image;
          r[row] = residual;
          x[row] = moved;
        });
  }

  double update_residual() {
    const double alpha = alpha_;
    const double* q = q_.data();
    double* r = r_.data();
    launch_sum<1>(
        context_, {"kaon::fcg::update_residual"}, Access().reads(q_).updates(r_), rows_, sums_.local(0, 1),
        KOKKOS_LAMBDA(LocalIndex row, Sums<1> & sums) {
          const double updated = r[row] - alpha * q[row];
          sums[0] += updated * updated;
          r[row] = updated;
        });
    return std::sqrt(sums_.totals()[0]);
  }

 private:
  static Step advanced(double residual_norm) {
    return {std::isfinite(residual_norm) ? Status::advanced : Status::breakdown, residual_norm};
  }

  Context& context_;
  const LinearOperator& matrix_;
  ApproximateInverse& preconditioner_;
  int sign_;
  LocalIndex rows_;
  Vector r_, z_, p_, q_;
  /// Only for merged steps.
  std::optional<Vector> w_;
  GlobalSums sums_;
  std::int64_t steps_ = 0;
  /// The step along p that the solution has yet to take.
  double alpha_ = 0;
  double curvature_ = 0;
};

}  // namespace

std::unique_ptr<KrylovMethod> make_flexible_cg(Context& context, const LinearOperator& matrix,
                                               ApproximateInverse& preconditioner, int sign) {
  return std::make_unique<FlexibleConjugateGradient>(context, matrix, preconditioner, sign);
}

}  // namespace kaon::detail
