#include "kaon/solve/convergence/large_row_scaling.hpp"

#include "kaon/core/access.hpp"

namespace kaon::detail {
namespace {

Vector factors_for_large_rows(Context& context, const Vector& sizes, double spread) {
  constexpr const char* label = "kaon::solver::large_rows";
  const double most = 10 * largest_magnitude(context, sizes) / spread;
  Vector factors(label, sizes.partition());
  const double* in = sizes.data();
  double* out = factors.data();
  launch(
      context, {label}, Access().reads(sizes).writes(factors), sizes.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = in[row] > most ? most / in[row] : 1; });
  return factors;
}

}  // namespace

LargeRowScaling::LargeRowScaling(Context& context, const Magnitudes& magnitudes)
    : context_(context),
      factors_(factors_for_large_rows(context, magnitudes.row_sizes.value(), magnitudes.scale_spread.rows)) {}

}  // namespace kaon::detail
