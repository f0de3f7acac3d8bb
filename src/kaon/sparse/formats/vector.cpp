#include "kaon/sparse/vector.hpp"

#include <cfloat>
#include <cmath>

#include "kaon/core/access.hpp"
#include "kaon/core/comm/sum_over_ranks.hpp"
#include "kaon/core/pack.hpp"
#include "kaon/sparse/complex.hpp"
#include "kaon/sparse/formats/normalising_factor.hpp"

namespace kaon {

using namespace detail;

namespace {

/// The sum over all ranks of (factor x) (factor y). A CPU takes runs of entries, so that no addition waits for the
/// last.
double scaled_dot(Context& context, Kernel kernel, const Vector& x, const Vector& y, double factor) {
  using Wide = Pack<double>;
  constexpr int run = on_gpu ? 1 : 8 * pack_width<double>;
  const double* left = x.data();
  const double* right = y.data();
  const LocalIndex size = x.local_size();
  kernel.item_weight = run;
  const auto add_run = KOKKOS_LAMBDA(LocalIndex item, Sums<1> & sums) {
    LocalIndex row = item * run;
    const LocalIndex end = size - row < run ? size : row + run;
    Wide sum{};
    for (; row + lanes_of<Wide> <= end; row += lanes_of<Wide>)
      sum += (factor * load_pack<Wide>(left + row)) * (factor * load_pack<Wide>(right + row));
    double total = 0;
    for (int at = 0; at < lanes_of<Wide>; ++at) total += lane(sum, at);
    for (; row < end; ++row) total += (factor * left[row]) * (factor * right[row]);
    sums[0] += total;
  };
  return sum_over_ranks<1>(context, kernel, divide_up(size, run), add_run)[0];
}

}  // namespace

Vector make_vector(Context& context, const std::string& label, const Partition& partition, double value) {
  Vector x(label, partition);
  fill(context, x, value);
  return x;
}

ComplexVector make_complex_vector(Context& context, const std::string& label, const Partition& partition) {
  return {make_vector(context, label, partition), make_vector(context, label, partition)};
}

void fill(Context& context, const Vector& x, double value) {
  double* out = x.data();
  launch(
      context, {"kaon::vector::fill"}, Access().writes(x), x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = value; });
}

void assign(Context& context, const Vector& y, const Vector& x, double factor) {
  const double* in = x.data();
  double* out = y.data();
  launch(
      context, {"kaon::vector::assign"}, Access().reads(x).writes(y), x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = factor * in[row]; });
}

void add(Context& context, const Vector& y, const Vector& x, double factor) {
  const double* in = x.data();
  double* out = y.data();
  launch(
      context, {"kaon::vector::add"}, Access().reads(x).updates(y), x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] += factor * in[row]; });
}

void multiply_entries(Context& context, const Vector& y, const Vector& x, const Vector& scales, double factor) {
  const double *in = x.data(), *by = scales.data();
  double* out = y.data();
  launch(
      context, {"kaon::vector::multiply_entries"}, Access().reads(x).reads(scales).writes(y), x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = factor * by[row] * in[row]; });
}

Vector reciprocals(Context& context, const Vector& x) {
  Vector result("kaon::vector::reciprocals", x.partition());
  const double* in = x.data();
  double* out = result.data();
  launch(
      context, {"kaon::vector::reciprocals"}, Access().reads(x).writes(result), x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = in[row] != 0 ? 1 / in[row] : 0; });
  return result;
}

Vector with_ghosts(Context& context, const Vector& x, const std::shared_ptr<const Halo>& halo) {
  if (context.communicator().size() == 1) return x;
  Vector result(context, "kaon::vector::with_ghosts", halo);
  assign(context, result, x);
  update_ghosts(context, result);
  return result;
}

double dot(Context& context, const Vector& x, const Vector& y) {
  return scaled_dot(context, {"kaon::vector::dot", 16.0 * x.local_size()}, x, y, 1);
}

double largest_magnitude(Context& context, const Vector& x) {
  const double* in = x.data();
  const double largest = reduce_each<Kokkos::Max<double>>(
      context, {"kaon::vector::largest", x.owned_bytes()}, x.local_size(), KOKKOS_LAMBDA(LocalIndex row, double& most) {
        const double size = fabs(in[row]) <= DBL_MAX ? fabs(in[row]) : HUGE_VAL;
        most = size > most ? size : most;
      });
  return context.communicator().max(std::max(largest, 0.0));
}

double norm(Context& context, const Vector& x) {
  const double bytes = x.owned_bytes();
  // Squares that underflow cannot matter to a sum this large.
  const double plain = scaled_dot(context, {"kaon::vector::norm", bytes}, x, x, 1);
  if (plain > 1e-250 && plain <= DBL_MAX) return std::sqrt(plain);
  const double largest = largest_magnitude(context, x);
  if (largest == 0 || std::isinf(largest)) return largest;
  const double factor = normalising_factor(largest);
  return std::sqrt(scaled_dot(context, {"kaon::vector::norm", bytes}, x, x, factor)) / factor;
}

}  // namespace kaon
