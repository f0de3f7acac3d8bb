#pragma once

// Parton densities and the strong coupling on the device, by the default rules of LHAPDF (Buckley et al., "LHAPDF6:
// parton density access in the LHC precision era", arXiv:1412.7420).
//
// Between two knots that are h apart, at the fraction t of the way, the value is the cubic Hermite polynomial
//
//   y = (1 - t^2 (3 - 2 t)) y_0 + t^2 (3 - 2 t) y_1 + h t (1 - t)^2 y'_0 + h t^2 (t - 1) y'_1.
//
// x f is interpolated so in log x and in log Q^2. Beyond the grid it follows LHAPDF's ContinuationExtrapolator.

#include "kaon/events/kinematics/arithmetic.hpp"
#include "kaon/events/pdf/pdf_set.hpp"
#include "kaon/events/pdf/strong_coupling.hpp"

namespace kaon::detail::events {

/// The weights of a cubic's two values, and of its two slopes times the interval's length.
struct Hermite {
  KAON_INLINE explicit Hermite(double t)
      : upper(t * t * (3 - 2 * t)), lower(1 - upper), lower_slope(t * square(1 - t)), upper_slope(t * t * (t - 1)) {}

  double upper, lower, lower_slope, upper_slope;
};

/// A view of a StrongCoupling, for kernels.
struct CouplingTable {
  const CouplingKnot* knots = nullptr;
  int count = 0;
  double power_below = 0;

  KOKKOS_INLINE_FUNCTION double at(double log_q2) const {
    const int index = last_not_above(log_q2, count, [&](int knot) { return knots[knot].log_q2; });
    const CouplingKnot& lower = knots[index];
    if (log_q2 < lower.log_q2) return lower.value * std::exp(power_below * (log_q2 - lower.log_q2));
    if (index + 1 == count) return lower.value;
    const CouplingKnot& upper = knots[index + 1];
    const double length = upper.log_q2 - lower.log_q2;
    const Hermite cubic((log_q2 - lower.log_q2) / length);
    return cubic.lower * lower.value + cubic.upper * upper.value +
           length * (cubic.lower_slope * lower.slope + cubic.upper_slope * upper.slope);
  }
};

/// alpha_s at a scale in GeV, on the host.
inline double alpha_s_at(const StrongCoupling& coupling, double scale) {
  return CouplingTable{coupling.knots.data(), static_cast<int>(coupling.knots.size()), coupling.power_below}.at(
      2 * std::log(scale));
}

/// Interpolation along one axis. A knot's slope is the mean of the secants beside it, so the cubic is a weighted sum of
/// four knots' values. All partons share those weights.
struct KnotWeights {
  KOKKOS_INLINE_FUNCTION KnotWeights(const double* knots, int count, double place, bool is_linear) {
    const int lower = last_not_above(place, count - 1, [&](int knot) { return knots[knot]; });
    for (int offset = 0; offset < 4; ++offset) {
      const int knot = lower - 1 + offset;
      index[offset] = knot < 0 ? 0 : knot < count ? knot : count - 1;
    }
    const double length = knots[lower + 1] - knots[lower];
    const Hermite cubic((place - knots[lower]) / length);
    const double before = lower > 0 && !is_linear ? cubic.lower_slope / 2 : 0;
    const double after = lower + 2 < count && !is_linear ? cubic.upper_slope / 2 : 0;
    const double across = cubic.lower_slope - before + cubic.upper_slope - after;
    weight[0] = before == 0 ? 0 : -before * length / (knots[lower] - knots[lower - 1]);
    weight[3] = after == 0 ? 0 : after * length / (knots[lower + 2] - knots[lower + 1]);
    weight[1] = cubic.lower - weight[0] - across;
    weight[2] = cubic.upper - weight[3] + across;
  }

  int index[4];
  double weight[4];
};

/// A view of a PdfSet, for kernels.
struct PdfTable {
  const PdfSubgrid* subgrids = nullptr;
  int subgrid_count = 0;
  const double* knots = nullptr;
  const double* values = nullptr;
  double least_value = 0;
  /// Beyond the grid, the values are those at its edge.
  bool takes_nearest = false;

  /// Sets x f for the partons in a set of bits, from log x and log Q^2.
  KOKKOS_INLINE_FUNCTION void at(double log_x, double log_q2, std::uint32_t partons, double* densities) const {
    const double* lowest = knots + subgrids[0].first_scale;
    const PdfSubgrid& last = subgrids[subgrid_count - 1];
    const double* highest = knots + last.first_scale + last.scales - 1;
    if (takes_nearest) {
      log_x = larger(log_x, knots[0]);
      log_q2 = larger(*lowest, smaller(log_q2, *highest));
    }
    if (log_q2 < *lowest) {
      continue_down(log_x, log_q2, partons, densities);
    } else if (log_q2 > *highest || log_x < knots[0]) {
      continue_out(log_x, log_q2, highest, partons, densities);
    } else {
      interpolate(log_x, log_q2, partons, densities);
    }
    for (int parton = 0; parton < parton_count; ++parton) {
      if (has_bit(partons, parton)) densities[parton] = larger(densities[parton], least_value);
    }
  }

  KAON_INLINE const PdfSubgrid& subgrid_at(double log_q2) const {
    return subgrids[last_not_above(log_q2, subgrid_count,
                                   [&](int index) { return knots[subgrids[index].first_scale]; })];
  }

  KOKKOS_INLINE_FUNCTION void interpolate(double log_x, double log_q2, std::uint32_t partons, double* densities) const {
    const PdfSubgrid& grid = subgrid_at(log_q2);
    const bool is_beyond = log_x > knots[grid.first_x + grid.xs - 1];
    const KnotWeights in_x(knots + grid.first_x, grid.xs, log_x, grid.scales == 2);
    const KnotWeights in_scale(knots + grid.first_scale, grid.scales, log_q2, grid.scales == 2);
    for (int parton = 0; parton < parton_count; ++parton) {
      if (!has_bit(partons, parton)) continue;
      double sum = 0;
      for (int row = 0; row < 4; ++row) {
        // Offsets fit an int, as the limit on a file's size bounds the number of values.
        const int row_start = in_x.index[row] * grid.scales * parton_count;
        const double* line = values + grid.first_value + row_start + parton;
        double along = 0;
        for (int column = 0; column < 4; ++column) {
          const int offset = in_scale.index[column] * parton_count;
          along += in_scale.weight[column] * line[offset];
        }
        sum += in_x.weight[row] * along;
      }
      densities[parton] = is_beyond ? 0 : sum;
    }
  }

  /// A straight line through two knots, in the logarithm of the values if they are safely positive.
  KAON_INLINE static double extrapolate(double fraction, double nearer, double farther) {
    return nearer > 1e-3 && farther > 1e-3 ? nearer * std::pow(farther / nearer, fraction)
                                           : nearer + fraction * (farther - nearer);
  }

  /// For small x, a high scale, or both.
  KOKKOS_INLINE_FUNCTION void continue_out(double log_x, double log_q2, const double* highest, std::uint32_t partons,
                                           double* densities) const {
    const int xs = log_x < knots[0] ? 2 : 1;
    const int scales = log_q2 > *highest ? 2 : 1;
    double corners[4][parton_count];
    for (int corner = 0; corner < xs * scales; ++corner) {
      interpolate(xs == 2 ? knots[corner / scales] : log_x, scales == 2 ? highest[-(corner % 2)] : log_q2, partons,
                  corners[corner]);
    }
    for (int parton = 0; parton < parton_count; ++parton) {
      if (!has_bit(partons, parton)) continue;
      double ends[2] = {};
      for (int end = 0; end < xs; ++end) {
        const int edge = end * scales;
        ends[end] = scales == 1 ? corners[edge][parton]
                                : extrapolate((log_q2 - *highest) / (highest[-1] - *highest), corners[edge][parton],
                                              corners[edge + 1][parton]);
      }
      densities[parton] = xs == 1 ? ends[0] : extrapolate((log_x - knots[0]) / (knots[1] - knots[0]), ends[0], ends[1]);
    }
  }

  /// Below the lowest scale Q_0, x f goes with r^(gamma r + 1 - r), where r = Q^2 / Q_0^2 and gamma is the slope of
  /// log(x f) in log Q^2 at Q_0. So it joins the grid smoothly, and vanishes with Q^2.
  KOKKOS_INLINE_FUNCTION void continue_down(double log_x, double log_q2, std::uint32_t partons,
                                            double* densities) const {
    constexpr double step = 0.01;
    const double lowest = knots[subgrids[0].first_scale];
    const double ratio = std::exp(log_q2 - lowest);
    double edge[2][parton_count];
    for (int end = 0; end < 2; ++end) {
      continue_out(log_x, lowest + std::log(1 + end * step), knots + subgrids[0].first_scale + 1, partons, edge[end]);
    }
    for (int parton = 0; parton < parton_count; ++parton) {
      if (!has_bit(partons, parton)) continue;
      const double value = edge[0][parton];
      const double power = std::abs(value) >= 1e-5 ? larger(-2.5, (edge[1][parton] / value - 1) / step) : 1;
      densities[parton] = value * std::pow(ratio, power * ratio + 1 - ratio);
    }
  }
};

}  // namespace kaon::detail::events
