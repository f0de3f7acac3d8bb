#pragma once

#include "kaon/solve/approximate_inverse.hpp"
#include "kaon/solve/convergence/magnitudes.hpp"

namespace kaon::detail {

/// In place of Jacobi's preconditioner for an operator without a matrix, whose rows differ widely in size. Beside a
/// penalty, rounding would otherwise hold up a Krylov method for thousands of steps. Sampled sizes are rough, so only
/// the rows that are far larger than the smallest are scaled down. Every member is collective.
class LargeRowScaling final : public ApproximateInverse {
 public:
  static bool pays_for(const Magnitudes& magnitudes) {
    return magnitudes.scale_spread.rows > most_even_ratio * most_even_ratio;
  }

  LargeRowScaling(Context& context, const Magnitudes& magnitudes);

  void apply(const Vector& r, const Vector& z) override { multiply_entries(context_, z, r, factors_); }
  void set_values(const Matrix&) override {}

 private:
  Context& context_;
  Vector factors_;
};

}  // namespace kaon::detail
