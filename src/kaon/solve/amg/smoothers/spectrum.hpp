#pragma once

#include "kaon/solve/amg/level_matrix.hpp"

namespace kaon::detail::amg {

/// A symmetric matrix, a bound on its eigenvalues, and two of its operands as work space.
template <class Real>
struct SpectrumProblem {
  const LevelMatrix<Real>* matrix;
  double bound;
  FieldOf<Real> current;
  FieldOf<Real> previous;
};

/// For each problem, a number a little above the largest eigenvalue of `sign` times its matrix, and at most its bound.
/// All take their Lanczos steps together, with one collective call a step.
template <class Real>
std::vector<double> estimate_spectral_radii(Context& context, std::vector<SpectrumProblem<Real>> problems, double sign);

/// The step lengths with which Richardson's iteration applies the Chebyshev polynomial that damps the upper part of
/// a spectrum; the higher the degree, the larger that part.
std::vector<double> chebyshev_steps(double spectral_radius, int degree);

}  // namespace kaon::detail::amg
