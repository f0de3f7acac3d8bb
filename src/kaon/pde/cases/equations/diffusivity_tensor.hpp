#pragma once

#include "kaon/pde/cases/case_run.hpp"

namespace kaon::detail {

/// Where row a and column b of a symmetric tensor stand in VTK's order: xx, yy, zz, xy, yz, xz.
KAON_INLINE constexpr int symmetric_entry(int a, int b) { return a == b ? a : a + b == 1 ? 3 : a + b == 3 ? 4 : 5; }

/// The anisotropic part K of the diffusivity, which is zero in regions that have a scalar one. Construction is
/// collective.
class DiffusivityTensor {
 public:
  explicit DiffusivityTensor(CaseRun& run);

  /// Adds K gradient to `flux`.
  template <int D, class Real, class T>
  KAON_INLINE void add_flux(const PlaceOf<Real>& at, const T (&gradient)[D], T (&flux)[D]) const {
    KAON_UNROLL
    for (int a = 0; a < D; ++a) {
      KAON_UNROLL
      for (int b = 0; b <= a; ++b) {
        const Real entry = entries_[symmetric_entry(a, b)](at);
        flux[a] += gradient[b] * entry;
        if (b != a) flux[b] += gradient[a] * entry;
      }
    }
  }

  /// The diffusivity that it gives along a direction, or zero if that is none.
  KAON_INLINE double along(const Place& at, const double (&direction)[3]) const {
    const double square = direction[0] * direction[0] + direction[1] * direction[1] + direction[2] * direction[2];
    if (is_zero_ || square == 0) return 0;
    double flux[3] = {};
    add_flux(at, direction, flux);
    return (direction[0] * flux[0] + direction[1] * flux[1] + direction[2] * flux[2]) / square;
  }

  bool is_constant() const { return std::ranges::all_of(entries_, &Formula::is_constant); }

 private:
  Formula entries_[6];
  bool is_zero_;
};

/// The check that a case's tensors are symmetric and positive definite. Every member is collective.
class TensorCheck {
 public:
  explicit TensorCheck(CaseRun& run);

  /// Refuses them if they are not.
  void require_definite(const CaseRun& run) const;

  /// Negative where they are not.
  KAON_INLINE double operator()(const Place& at) const {
    double k[3][3];
    for (int entry = 0; entry < 9; ++entry) k[entry / 3][entry % 3] = rows_[entry](at);
    // Gaussian elimination, whose pivots must be positive.
    for (int pivot = 0; pivot < 3; ++pivot) {
      if (!(k[pivot][pivot] > 0 && k[pivot][pivot] < HUGE_VAL)) return -1;
      for (int row = pivot + 1; row < 3; ++row) {
        if (!(std::abs(k[row][pivot] - k[pivot][row]) <= 1e-6 * std::sqrt(k[pivot][pivot] * k[row][row]))) return -1;
        for (int column = pivot + 1; column < 3; ++column)
          k[row][column] -= k[row][pivot] / k[pivot][pivot] * k[pivot][column];
      }
    }
    return 0;
  }

 private:
  /// Those of the identity where the case states none.
  Formula rows_[9];
};

}  // namespace kaon::detail
