#include "kaon/solve/convergence/magnitudes.hpp"

#include <cmath>

#include "kaon/core/access.hpp"
#include "kaon/core/math/hash.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

constexpr const char* magnitudes_label = "kaon::solver::magnitudes";
constexpr int samples = 4;
/// A row whose other entries are smaller than this share of its diagonal only fixes its own unknown.
constexpr double negligible_coupling = 1e-4;
/// As between a shell's rotations and its displacements.
constexpr double most_physical_row_over_diagonal = 1e3;

void add_in_quadrature(Context& context, const Vector& term, const Vector& total) {
  const double* in = term.data();
  double* out = total.data();
  launch(
      context, {magnitudes_label}, Access().reads(term).updates(total), total.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) {
        // Scaled by the larger one, so that no square overflows.
        const double larger = fabs(in[row]) > out[row] ? fabs(in[row]) : out[row];
        const double smaller = fabs(in[row]) > out[row] ? out[row] : fabs(in[row]);
        const double ratio = smaller / (larger > 0 ? larger : 1);
        out[row] = larger * sqrt(1 + ratio * ratio);
      });
}

}  // namespace

double spread_of(Context& context, const Vector& sizes, Counted counted) {
  using Range = Kokkos::MinMax<double>::value_type;
  const bool of_all = counted == Counted::all_but_zeros;
  const double* in = sizes.data();
  const Range range = reduce_each<Kokkos::MinMax<double>>(
      context, {magnitudes_label, sizes.owned_bytes()}, sizes.local_size(),
      KOKKOS_LAMBDA(LocalIndex row, Range & found) {
        const double size = of_all ? fabs(in[row]) : in[row];
        if (size > 0 && size < found.min_val) found.min_val = size;
        if (size > found.max_val) found.max_val = size;
      });
  double extremes[] = {range.max_val, -range.min_val};
  context.communicator().reduce_in_place(std::span<double>(extremes), MPI_MAX);
  return std::max(extremes[0] / -extremes[1], 1.0);
}

void multiply_by_noise(Context& context, const Vector& s, int sample, const Vector& operand) {
  const GlobalIndex first = sample * s.partition().global_size() + s.partition().owned().begin;
  const double* in = s.data();
  double* out = operand.data();
  launch(
      context, {magnitudes_label}, Access().reads(s).writes(operand), s.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = noise(first + row) * in[row]; });
}

MagnitudeProduct magnitude_product(Context& context, const SlicedMatrix& matrix) {
  return [&](const Vector& s, const Vector& y) {
    const Vector operand = matrix.make_operand(magnitudes_label);
    assign(context, operand, s);
    matrix.multiply_magnitudes(operand, y);
  };
}

MagnitudeProduct sampled_magnitude_product(Context& context, std::function<Vector()> make_operand,
                                           std::function<void(const Vector& x, const Vector& y)> multiply) {
  return [&context, make_operand = std::move(make_operand), multiply = std::move(multiply)](const Vector& s,
                                                                                            const Vector& y) {
    const Vector operand = make_operand();
    const Vector product(magnitudes_label, y.partition());
    fill(context, y, 0);
    for (int sample = 0; sample < samples; ++sample) {
      multiply_by_noise(context, s, sample, operand);
      multiply(operand, product);
      add_in_quadrature(context, product, y);
    }
  };
}

Magnitudes measure_magnitudes(Context& context, const Matrix& matrix) {
  const Vector sizes(magnitudes_label, matrix.row_partition());
  const RowPointers rows = matrix.local();
  double* out = sizes.data();
  const double row_over_diagonal = context.communicator().max(reduce_each<Kokkos::Max<double>>(
      context, {magnitudes_label, 12.0 * matrix.local_entries()}, matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row, double& most) {
        double diagonal = 0, others = 0;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          const double coupling = rows.columns[entry] == row ? 0 : rows.values[entry];
          diagonal += rows.values[entry] - coupling;
          others += fabs(coupling);
        }
        const double size = fabs(diagonal) + others;
        out[row] = others > negligible_coupling * size ? size : -size;
        const double ratio = diagonal != 0 ? size / fabs(diagonal) : size > 0 ? HUGE_VAL : 1;
        most = ratio > most ? ratio : most;
      }));
  ScaleSpread scale_spread{spread_of(context, sizes, Counted::all_but_zeros),
                           spread_of(context, sizes, Counted::positive), 1, row_over_diagonal};
  if (std::isinf(row_over_diagonal)) {
    // Without a diagonal to compare with, the unknowns may be as far apart as the rows.
    scale_spread.unknowns = scale_spread.rows;
  } else {
    // Scaling unknown j by c_j changes a_ij / a_ii by c_j / c_i. That shows one step between neighbours, and a step
    // larger than physics makes is a sign of arbitrary units, whose steps may add up. Between parts that are hardly
    // coupled nothing shows, but a symmetric scaling of them spreads the rows by its square.
    const double further_steps =
        std::pow(std::clamp(row_over_diagonal / most_physical_row_over_diagonal, 1.0, 1e15), 3);
    scale_spread.unknowns = std::max(row_over_diagonal * further_steps, std::sqrt(scale_spread.coupled_rows));
    scale_spread.rows = std::max(scale_spread.rows, row_over_diagonal);
    scale_spread.coupled_rows = std::max(scale_spread.coupled_rows, row_over_diagonal);
  }
  const auto product = [&](const Vector& s, const Vector& y) {
    assign(context, y, multiply_magnitudes(context, matrix, s));
  };
  return {product, scale_spread, sizes};
}

Magnitudes measure_magnitudes(Context& context, MagnitudeProduct sampled, const Partition& rows) {
  const Vector sizes(magnitudes_label, rows);
  sampled(make_vector(context, magnitudes_label, rows, 1), sizes);
  // By chance, all samples nearly cancel in one of n rows, to about n^(-1 / samples) of its size.
  const double chance = std::pow(static_cast<double>(rows.global_size()) + 1, 1.0 / samples);
  const double spread = std::max(spread_of(context, sizes, Counted::all_but_zeros) / chance, 1.0);
  return {std::move(sampled), {spread, spread, spread}, sizes};
}

}  // namespace kaon::detail
