// The interval that a Chebyshev smoother damps. A few Lanczos steps give a tridiagonal matrix whose largest eigenvalue
// approaches A's from below; a margin makes that an upper end rho. For degree d the interval is [l, rho], with
// l = rho / (3 d), and the polynomial's roots are l + (rho - l) (1 + cos(pi (k + 1/2) / d)) / 2.
//
// Source: PyAMG, pyamg/relaxation/chebyshev.py.

#include "kaon/solve/amg/smoothers/spectrum.hpp"

#include <numbers>

#include "kaon/core/access.hpp"
#include "kaon/core/comm/global_sums.hpp"
#include "kaon/core/math/hash.hpp"
#include "kaon/solve/factor/dense.hpp"

namespace kaon::detail::amg {
namespace {

constexpr const char* spectrum_label = "kaon::amg::spectrum";

template <class Real>
void start_vectors(Context& context, const FieldOf<Real>& current, const FieldOf<Real>& previous) {
  const GlobalIndex first_row = current.partition().owned().begin;
  Real* start = current.owned_to_write().data();
  Real* zeros = previous.owned_to_write().data();
  const auto fill_both = KOKKOS_LAMBDA(LocalIndex row) {
    start[row] = noise(first_row + row) < 0 ? -1 : 1;
    zeros[row] = 0;
  };
  for_each(context, {spectrum_label, 2 * current.owned_bytes()}, current.local_size(), fill_both);
}

/// Leaves v . v, v . w and w . w in `sums`.
template <class Real>
void lanczos_products(Context& context, const FieldOf<Real>& v, const FieldOf<Real>& w,
                      const DeviceView<double>& sums) {
  const Real *first = v.data(), *second = w.data();
  const auto body = KOKKOS_LAMBDA(LocalIndex row, Sums<3> & parts) {
    const double left = first[row], right = second[row];
    parts[0] += left * left;
    parts[1] += left * right;
    parts[2] += right * right;
  };
  launch_sum<3>(context, {spectrum_label}, Access().reads(v).reads(w), v.local_size(), sums, body);
}

/// w -= factor v
template <class Real>
void subtract_multiple(Context& context, const FieldOf<Real>& w, double factor, const FieldOf<Real>& v) {
  Real* updated = w.data();
  const Real* subtracted = v.data();
  const auto weight = static_cast<Real>(factor);
  const auto body = KOKKOS_LAMBDA(LocalIndex row) { updated[row] -= weight * subtracted[row]; };
  launch(context, {spectrum_label}, Access().reads(v).updates(w), w.local_size(), body);
}

/// Lanczos's recurrence with one reduction a step: with w = A v - beta^2 v_previous and alpha = v . w / v . v, the next
/// vector is w - alpha v, and the next beta^2 = w . w / v . v - alpha^2. The vectors are not normalised; a few steps
/// with a unit diagonal keep them in range.
template <class Real>
class Lanczos {
 public:
  Lanczos(Context& context, SpectrumProblem<Real> problem) : context_(context), problem_(std::move(problem)) {
    start_vectors(context, problem_.current, problem_.previous);
  }

  bool is_done() const { return is_done_; }
  double radius() const { return std::max(std::min(estimate_, problem_.bound), 1.0); }

  void start_step(double sign, const DeviceView<double>& sums) {
    const FieldOf<Real>& w = problem_.previous;
    problem_.matrix->combine(problem_.current, {w, -beta_squared_, w, 0, sign}, w);
    lanczos_products(context_, problem_.current, w, sums);
  }

  void finish_step(std::span<const double> totals) {
    constexpr int most_steps = 7;
    constexpr double margin = 1.1;
    is_done_ = true;
    if (!(totals[0] > 0)) return;
    const double alpha = diagonal_.emplace_back(totals[1] / totals[0]);
    estimate_ = margin * largest_eigenvalue(diagonal_, beside_);
    if (std::ssize(diagonal_) == most_steps || estimate_ >= problem_.bound) return;
    beta_squared_ = totals[2] / totals[0] - alpha * alpha;
    if (!(beta_squared_ > 1e-8)) {
      // On a tiny matrix the start may span an invariant subspace that misses the top.
      estimate_ = problem_.bound;
      return;
    }
    beside_.push_back(std::sqrt(beta_squared_));
    subtract_multiple(context_, problem_.previous, alpha, problem_.current);
    std::swap(problem_.current, problem_.previous);
    is_done_ = false;
  }

 private:
  Context& context_;
  SpectrumProblem<Real> problem_;
  /// The tridiagonal matrix.
  std::vector<double> diagonal_;
  std::vector<double> beside_;
  double beta_squared_ = 0;
  double estimate_ = 0;
  bool is_done_ = false;
};

}  // namespace

template <class Real>
std::vector<double> estimate_spectral_radii(Context& context, std::vector<SpectrumProblem<Real>> problems,
                                            double sign) {
  const auto count = static_cast<int>(problems.size());
  std::vector<Lanczos<Real>> levels;
  for (SpectrumProblem<Real>& problem : problems) levels.emplace_back(context, std::move(problem));
  GlobalSums sums(context, spectrum_label, 3 * count);
  while (!std::ranges::all_of(levels, &Lanczos<Real>::is_done)) {
    for (int level = 0; level < count; ++level) {
      if (!levels[level].is_done()) levels[level].start_step(sign, sums.local(3 * level, 3));
    }
    const std::span<const double> totals = sums.totals();
    for (std::size_t level = 0; level < levels.size(); ++level) {
      if (!levels[level].is_done()) levels[level].finish_step(totals.subspan(3 * level, 3));
    }
  }
  std::vector<double> radii(count);
  std::ranges::transform(levels, radii.begin(), &Lanczos<Real>::radius);
  return radii;
}

template std::vector<double> estimate_spectral_radii(Context&, std::vector<SpectrumProblem<double>>, double);
template std::vector<double> estimate_spectral_radii(Context&, std::vector<SpectrumProblem<float>>, double);

std::vector<double> chebyshev_steps(double spectral_radius, int degree) {
  const double lowest = spectral_radius / (3 * degree);
  std::vector<double> steps;
  for (int root = 0; root < degree; ++root) {
    const double place = (1 + std::cos(std::numbers::pi * (root + 0.5) / degree)) / 2;
    steps.push_back(1 / (lowest + place * (spectral_radius - lowest)));
  }
  return steps;
}

}  // namespace kaon::detail::amg
