#pragma once

// Smoothing by a polynomial of degree d, as d steps of Richardson's iteration
//
//   x <- x + w_k (b - A x).
//
// It needs only products with A, so it runs in parallel without colouring and acts alike on any number of ranks. The
// level is scaled to a unit diagonal, which builds Jacobi's preconditioner into A, so that a step is one kernel and
// reads no other vector.
//
// Source: PyAMG, pyamg/relaxation/chebyshev.py.

#include <utility>
#include <vector>

#include "kaon/solve/amg/smoothers/smoother.hpp"
#include "kaon/solve/amg/smoothers/spectrum.hpp"

namespace kaon::detail::amg {

enum class Polynomial {
  /// 1 / w_k are the roots of the Chebyshev polynomial on the upper part of a real spectrum.
  chebyshev,
  /// All w_k are the same. The eigenvalues of an upwinded flow fill the disc |1 - z| < 1, and on a disc no polynomial
  /// is smaller than a power.
  damped_jacobi
};

template <class Precision, Polynomial polynomial>
class PolynomialSmoother {
 public:
  using Real = Precision;
  using Values = FieldOf<Real>;
  static constexpr Units units = Units::scaled;
  static constexpr bool needs_definite_matrix = polynomial == Polynomial::chebyshev;
  static constexpr const char* finest_label = "kaon::amg::smooth";
  static constexpr const char* coarse_label = "kaon::amg::smooth_coarse";

  void set_up(Context&, const LevelSystem<Real>& system, const Matrix&, const LevelScales& scales,
              const LevelRole& role) {
    if (next_x_.halo() != system.x.halo()) next_x_ = system.matrix->make_operand();
    role_ = role;
    spectral_bound_ = scales.spectral_bound;
    if constexpr (polynomial == Polynomial::damped_jacobi) steps_.assign(jacobi_steps, role.sign * jacobi_damping);
  }

  SpectrumProblem<Real> spectrum_problem(const LevelSystem<Real>& system) const {
    return {&*system.matrix, spectral_bound_, system.x, next_x_};
  }

  void set_spectral_radius(double radius) {
    steps_ = chebyshev_steps(radius, degree_for(role_));
    for (double& step : steps_) step *= role_.sign;
  }

  void presmooth(LevelSystem<Real>& system, const Values& b) {
    // From zero, the first two steps take one product: x = (w_0 + w_1) b - w_0 w_1 A b.
    system.matrix->combine(b, {b, steps_[0] + steps_[1], b, 0, -steps_[0] * steps_[1]}, system.x);
    for (std::size_t step = 2; step < steps_.size(); ++step) take_step(system, b, steps_[step]);
  }

  void smooth(LevelSystem<Real>& system, const Values& b) {
    for (const double step : steps_) take_step(system, b, step);
  }

  /// `result` is anything that LevelMatrix::combine() can write to.
  template <class Result>
  void postsmooth(LevelSystem<Real>& system, const Values& b, const Result& result) {
    for (std::size_t step = steps_.size() - 1; step > 0; --step) take_step(system, b, steps_[step]);
    system.matrix->combine(system.x, {system.x, 1, b, steps_[0], -steps_[0]}, result);
  }

  template <class Result>
  void solve(LevelSystem<Real>& system, const Values& b, const Result& result) {
    presmooth(system, b);
    postsmooth(system, b, result);
  }

 private:
  /// With these a cycle takes hardly more iterations on an upwinded flow than one with incomplete LU.
  static constexpr int jacobi_steps = 6;
  static constexpr double jacobi_damping = 0.8;

  /// Deep levels cost next to nothing. Above an inexact coarse solve, a system repays a third step in iterations.
  static int degree_for(const LevelRole& role) {
    if (role.depth >= 2) return 4;
    return role.depth == 0 && role.is_system && !role.is_last ? 3 : 2;
  }

  void take_step(LevelSystem<Real>& system, const Values& b, double step) {
    system.matrix->combine(system.x, {system.x, 1, b, step, -step}, next_x_);
    std::swap(system.x, next_x_);
  }

  LevelRole role_;
  double spectral_bound_ = 0;
  /// The w_k, with the sign of the diagonal.
  std::vector<double> steps_;
  Values next_x_;
};

template <class Precision>
using ChebyshevSmoother = PolynomialSmoother<Precision, Polynomial::chebyshev>;
using JacobiSmoother = PolynomialSmoother<double, Polynomial::damped_jacobi>;

}  // namespace kaon::detail::amg
