#include "kaon/sparse/vector.hpp"

#include <cfloat>
#include <cmath>

#include "kaon/core/access.hpp"

namespace kaon {

Vector make_vector(Context& context, const std::string& label, const Partition& partition, double value) {
  Vector x(label, partition);
  fill(context, x, value);
  return x;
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

Vector with_ghosts(Context& context, const Vector& x, const std::shared_ptr<const Halo>& halo) {
  if (context.communicator().size() == 1) return x;
  Vector result(context, "kaon::vector::with_ghosts", halo);
  assign(context, result, x);
  update_ghosts(context, result);
  return result;
}

double dot(Context& context, const Vector& x, const Vector& y) {
  const double* left = x.data();
  const double* right = y.data();
  const Sums<1> local = sum_each<1>(
      context, {"kaon::vector::dot", 16.0 * x.local_size()}, x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row, Sums<1> & sums) { sums[0] += left[row] * right[row]; });
  return context.communicator().sum(local[0]);
}

double normalising_factor(double magnitude) {
  return std::ldexp(1.0, std::clamp(-std::ilogb(std::max(magnitude, DBL_MIN)), -1000, 1000));
}

double norm(Context& context, const Vector& x) {
  const double* in = x.data();
  const double bytes = 8.0 * x.local_size();
  const double largest = context.communicator().max(reduce_each<Kokkos::Max<double>>(
      context, {"kaon::vector::largest", bytes}, x.local_size(), KOKKOS_LAMBDA(LocalIndex row, double& most) {
        const double size = fabs(in[row]) <= DBL_MAX ? fabs(in[row]) : HUGE_VAL;
        most = size > most ? size : most;
      }));
  if (largest <= 0 || std::isinf(largest)) return std::max(largest, 0.0);
  const double factor = normalising_factor(largest);
  const Sums<1> local = sum_each<1>(
      context, {"kaon::vector::norm", bytes}, x.local_size(),
      KOKKOS_LAMBDA(LocalIndex row, Sums<1> & sums) { sums[0] += (factor * in[row]) * (factor * in[row]); });
  return std::sqrt(context.communicator().sum(local[0])) / factor;
}

}  // namespace kaon
