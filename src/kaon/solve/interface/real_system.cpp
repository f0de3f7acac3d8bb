#include "kaon/solve/interface/real_system.hpp"

#include "kaon/core/comm/sum_over_ranks.hpp"
#include "kaon/solve/block/fields.hpp"
#include "kaon/solve/interface/input_checks.hpp"
#include "kaon/solve/maxwell/edge_geometry.hpp"
#include "kaon/sparse/formats/matrix_properties.hpp"
#include "kaon/sparse/formats/real_form.hpp"

namespace kaon::detail {

std::complex<double> rotation_to_real_axis(Context& context, const ComplexMatrix& matrix) {
  if (!matrix.imaginary) return 1;
  const Vector real = diagonal(context, matrix.real), imaginary = diagonal(context, *matrix.imaginary);
  const double *x = real.data(), *y = imaginary.data();
  const Sums<2> total = sum_over_ranks<2>(
      context, {"kaon::complex::rotation"}, real.local_size(), KOKKOS_LAMBDA(LocalIndex row, Sums<2> & sums) {
        const double modulus = hypot(x[row], y[row]);
        sums[0] += modulus > 0 ? x[row] / modulus : 0;
        sums[1] += modulus > 0 ? y[row] / modulus : 0;
      });
  const double length = std::hypot(total[0], total[1]);
  if (length <= 0.5 * static_cast<double>(matrix.real.rows()) || std::abs(total[1]) < 0.1 * length) return 1;
  return {total[0] / length, -total[1] / length};
}

MultigridHints real_hints(Context& context, const Matrix& pattern, const MultigridHints& hints, const Partition& rows) {
  const Communicator& ranks = context.communicator();
  require_fitting_hints(ranks, hints, pattern.row_partition());
  if (hints.fields) require_valid_fields(context, *hints.fields, pattern.row_partition());
  require_fitting_edges(context, pattern, hints);
  constexpr int most = MultigridHints::most_modes / 2;
  if (hints.block_size > most || std::ssize(hints.near_null_space) > most)
    fail("a complex matrix takes a block size of at most {}, and as many near-null vectors", most);
  MultigridHints real{2 * std::max(hints.block_size, 1)};
  for (const Vector& mode : hints.near_null_space) {
    real.near_null_space.push_back(real_form(context, {mode}, rows));
    real.near_null_space.push_back(real_form(context, {mode}, rows, {0, 1}));
  }
  if (hints.fields) real.fields = real_form(context, {*hints.fields, hints.fields}, rows);
  if (hints.gradient) {
    const Partition nodes = doubled(ranks, hints.gradient->column_partition());
    real.gradient = real_form(context, ComplexMatrix{*hints.gradient}, rows, nodes);
    for (const Vector& axis : hints.coordinates) real.coordinates.push_back(real_form(context, {axis, axis}, nodes));
  }
  return real;
}

}  // namespace kaon::detail
