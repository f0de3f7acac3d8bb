// R first brings the diagonal to one. Sweeps of a diagonal similarity B <- T^-1 B T, which keeps that diagonal, then
// bring each row's sum of magnitudes towards its column's.
//
// Source: Parlett and Reinsch's balancing, as described for SciPy's matrix_balance.

#include "kaon/solve/convergence/balance.hpp"

#include "kaon/core/access.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/matrix_properties.hpp"
#include "kaon/sparse/product/diagonal_scaling.hpp"

namespace kaon::detail {
namespace {

constexpr const char* balance_label = "kaon::solver::balance";
constexpr int most_sweeps = 60;
/// A row of a balanced matrix adds up to at most this many times its diagonal, unless no scaling can achieve that.
constexpr double most_row_over_diagonal = 30;

/// 1 / |x_i|, or one for a zero.
Vector inverse_magnitudes(Context& context, const Vector& x) {
  Vector result(balance_label, x.partition());
  const double* in = x.data();
  double* out = result.data();
  launch(
      context, {balance_label}, Access().reads(x).writes(result), x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = in[row] != 0 ? 1 / fabs(in[row]) : 1; });
  return result;
}

/// A sweep of balancing, on all rows at once: B = R A C has a unit diagonal, and scaling unknown i by
/// sqrt(row sum / column sum) would make those sums of |B| equal. Neighbours move too, so each goes two thirds of that
/// way. False once no unknown that is in a row or column far above its diagonal moves much.
bool balancing_sweep(Context& context, const Matrix& matrix, const Matrix& transposed, const Balance& balance) {
  const Vector across = multiply_magnitudes(context, matrix, balance.columns);
  const Vector down = multiply_magnitudes(context, transposed, balance.rows);
  const double *row_sums = across.data(), *column_sums = down.data();
  double* rows = balance.rows.owned_to_write().data();
  double* columns = balance.columns.owned_to_write().data();
  const Sums<1> moved = sum_each<1>(
      context, {balance_label, 6 * across.owned_bytes()}, matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row, Sums<1> & sums) {
        const double row_sum = rows[row] * row_sums[row], column_sum = columns[row] * column_sums[row];
        const double step = cbrt(row_sum / column_sum);
        columns[row] *= step;
        rows[row] /= step;
        sums[0] += row_sum + column_sum > most_row_over_diagonal && (step > 1.1 || step < 0.9) ? 1 : 0;
      });
  return context.communicator().any(moved[0] > 0);
}

Matrix scaled(Context& context, const Matrix& matrix, const Balance& balance) {
  return scale_matrix(context, balance.rows, matrix, balance.columns);
}

class BalancedPreconditioner final : public ApproximateInverse {
 public:
  BalancedPreconditioner(Context& context, Balance balance, std::unique_ptr<ApproximateInverse> inner)
      : context_(context),
        balance_(std::move(balance)),
        inner_(std::move(inner)),
        scaled_residual_(balance_label, balance_.rows.partition()) {}

  void apply(const Vector& r, const Vector& z) override {
    multiply_entries(context_, scaled_residual_, r, balance_.rows);
    inner_->apply(scaled_residual_, z);
    multiply_entries(context_, z, z, balance_.columns);
  }
  void set_values(const Matrix& matrix) override { inner_->set_values(scaled(context_, matrix, balance_)); }
  void describe(SolveResult& result) const override { inner_->describe(result); }

 private:
  Context& context_;
  Balance balance_;
  std::unique_ptr<ApproximateInverse> inner_;
  Vector scaled_residual_;
};

}  // namespace

std::optional<Balance> balance_if_uneven(Context& context, const Matrix& matrix, const MatrixTraits& traits,
                                         const ScaleSpread& scale_spread) {
  if (traits.is_symmetric() || (!scale_spread.misleads_factorisation() && scale_spread.rows < 1e8)) return std::nullopt;
  const Vector ones = make_vector(context, balance_label, matrix.row_partition(), 1);
  if (traits.has_zero_on_diagonal) {
    return Balance{inverse_magnitudes(context, multiply_magnitudes(context, matrix, ones)), ones};
  }
  Balance balance{inverse_magnitudes(context, diagonal(context, matrix)), ones};
  if (scale_spread.row_over_diagonal <= most_row_over_diagonal) return balance;
  const Matrix transposed = transpose(context, matrix);
  for (int count = 0; count < most_sweeps && balancing_sweep(context, matrix, transposed, balance);) ++count;
  return balance;
}

std::unique_ptr<ApproximateInverse> make_balanced(Context& context, const Matrix& matrix, const Balance& balance,
                                                  const MakePreconditioner& make) {
  return std::make_unique<BalancedPreconditioner>(context, balance, make(scaled(context, matrix, balance)));
}

}  // namespace kaon::detail
