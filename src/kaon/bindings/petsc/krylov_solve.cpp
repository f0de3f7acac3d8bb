// PETSc's test of convergence takes one norm, of r = b - A x or of the preconditioned r. If the rows differ widely in
// size, a few of them can fill that norm: the first beside a penalty of 1e30, and the second beside a diagonal of
// 1e-10. So the true residual is also measured, as it is and with each row divided by its size. While either is far
// above the tolerance, the same method solves A e = r, and x becomes x + e.

#include "kaon/bindings/petsc/krylov_solve.hpp"

#include <petsc/private/kspimpl.h>

#include <array>
#include <cfloat>
#include <cmath>

namespace kaon::detail::petsc {
namespace {

/// Null if the program has a test of its own.
KSPConvergedDefaultCtx* default_test_of(KSP ksp) {
  return ksp->converged == KSPConvergedDefault ? static_cast<KSPConvergedDefaultCtx*>(ksp->cnvP) : nullptr;
}

/// A least-squares solution leaves a residual, and products by finite differences are too noisy to show a small one.
bool can_reach_a_small_residual(KSP ksp, Mat matrix) {
  MatNullSpace null_space = nullptr;
  check(MatGetNullSpace(matrix, &null_space));
  return null_space == nullptr && !has_type(ksp, KSPLSQR, KSPCGLS) && !has_type(matrix, MATMFFD);
}

/// Recent versions of MINRES call it a success if they stop for the size of x, even without a trust region. SNES's
/// trust regions have a test of their own, and do not come here.
bool has_stopped_at_a_large_solution(KSP ksp) {
  if (ksp->reason != KSP_CONVERGED_STEP_LENGTH || !has_type(ksp, KSPMINRES)) return false;
  PetscBool has_radius = PETSC_FALSE;
  check(PetscOptionsHasName(object_of(ksp)->options, object_of(ksp)->prefix, "-ksp_minres_radius", &has_radius));
  return has_radius == PETSC_FALSE;
}

bool differ_widely(MPI_Comm ranks, const std::vector<double>& row_sizes) {
  constexpr double most_spread = 100;
  double extremes[] = {0, -HUGE_VAL};
  for (const double size : row_sizes) {
    extremes[0] = std::max(extremes[0], size);
    if (size > 0) extremes[1] = std::max(extremes[1], -size);
  }
  MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_DOUBLE, MPI_MAX, ranks);
  return extremes[0] > most_spread * -extremes[1];
}

/// The 2-norms of a residual as it is, and with its rows scaled.
using Norms = std::array<double, 2>;

Norms norms_of(MPI_Comm ranks, const std::vector<double>& residual, const std::vector<double>& row_sizes) {
  Norms squares{};
  for (std::size_t row = 0; row < residual.size(); ++row) {
    const double scaled = row_sizes[row] > 0 ? residual[row] / row_sizes[row] : 0;
    squares[0] += residual[row] * residual[row];
    squares[1] += scaled * scaled;
  }
  MPI_Allreduce(MPI_IN_PLACE, squares.data(), 2, MPI_DOUBLE, MPI_SUM, ranks);
  return {std::sqrt(squares[0]), std::sqrt(squares[1])};
}

}  // namespace

KrylovSolve::KrylovSolve(KSP ksp, OwnSolve own_solve) : ksp_(ksp), own_solve_(own_solve) {
  check(KSPGetOperators(ksp, &operator_, nullptr));
  // A smoother has a guess at each call, and nothing to be judged.
  if (ksp->guess_zero != PETSC_FALSE || ksp->normtype == KSP_NORM_NONE) return;
  guess_ = vector_like(ksp->vec_sol);
  check(VecCopy(ksp->vec_sol, guess_.get()));
  check(VecNorm(guess_.get(), NORM_INFINITY, &guess_size_));
}

void KrylovSolve::run(const DiagonalRows& dirichlet_rows) {
  const bool was_zero = ksp_->guess_zero != PETSC_FALSE;
  if (!satisfy(dirichlet_rows, ksp_->vec_rhs, ksp_->vec_sol) || !was_zero) return check(own_solve_(ksp_));
  const Replaced guess(ksp_->guess_zero, PETSC_FALSE);
  // As from a guess of zero, the tolerance is relative to the first residual, in which those rows now have no part.
  std::optional<Replaced<PetscBool>> reference;
  if (KSPConvergedDefaultCtx* test = default_test_of(ksp_)) reference.emplace(test->initialrtol, PETSC_TRUE);
  check(own_solve_(ksp_));
}

std::optional<double> KrylovSolve::refine(const std::vector<double>& row_sizes) {
  MPI_Comm ranks = ranks_of(ksp_);
  if (default_test_of(ksp_) == nullptr || !can_reach_a_small_residual(ksp_, operator_)) return std::nullopt;
  if (has_stopped_at_a_large_solution(ksp_)) {
    ksp_->reason = KSP_CONVERGED_RTOL;
  } else if ((ksp_->reason != KSP_CONVERGED_RTOL && ksp_->reason != KSP_CONVERGED_HAPPY_BREAKDOWN) ||
             !differ_widely(ranks, row_sizes)) {
    return std::nullopt;
  }
  const Norms of_b = norms_of(ranks, entries_of(ksp_->vec_rhs), row_sizes);
  // PETSc's tolerance is relative to the first residual if the program asks for that, or if b is zero.
  const bool is_from_guess = guess_ && (default_test_of(ksp_)->initialrtol != PETSC_FALSE || of_b[0] == 0);
  const Norms reference = is_from_guess ? norms_of(ranks, residual_of(guess_.get()), row_sizes) : of_b;
  const auto relative = [&](const std::vector<double>& residual) {
    const Norms norms = norms_of(ranks, residual, row_sizes);
    return std::max(norms[0] / std::max(reference[0], DBL_MIN), norms[1] / std::max(reference[1], DBL_MIN));
  };
  // These are not the norms that the program has asked for, so they get some slack.
  const double limit = std::min(100 * ksp_->rtol, std::sqrt(ksp_->rtol));
  Vec x = ksp_->vec_sol;
  if (relative(residual_of(x)) <= limit) return std::nullopt;

  std::vector<double> residual = reducible_residual_of(x);
  double reached = relative(residual);
  const Owned<Vec> r = vector_like(ksp_->vec_rhs), corrected = vector_like(x);
  // A first correction only makes up the shortfall. If that gains little, a thorough one tells whether more is to be
  // had.
  const double thorough = std::min(ksp_->rtol, 1e-3);
  for (double tolerance = std::clamp(0.1 * limit / reached, thorough, 0.1); !(reached <= limit); tolerance = thorough) {
    if (ksp_->its >= ksp_->max_it) return reached;
    set_entries(r.get(), residual);
    solve_for_correction(r.get(), corrected.get(), tolerance);
    check(VecAXPY(corrected.get(), 1, x));
    std::vector<double> next = reducible_residual_of(corrected.get());
    const double now = relative(next);
    if (now < 0.5 * reached) {
      check(VecCopy(corrected.get(), x));
      residual = std::move(next);
      reached = now;
    } else if (tolerance == thorough) {
      return reached;
    }
  }
  return std::nullopt;
}

std::vector<double> KrylovSolve::residual_of(Vec x) const {
  const Owned<Vec> r = vector_like(ksp_->vec_rhs);
  check(KSP_MatMult(ksp_, operator_, x, r.get()));
  check(VecAYPX(r.get(), -1, ksp_->vec_rhs));
  return entries_of(r.get());
}

// Rounding leaves about eps (|b| + |A| |x|). Products with x under random signs estimate |A| |x| for any operator.
std::vector<double> KrylovSolve::reducible_residual_of(Vec x) const {
  constexpr unsigned draws = 4;
  const auto add_magnitudes = [](std::vector<double>& sums, const std::vector<double>& terms) {
    std::ranges::transform(sums, terms, sums.begin(), [](double sum, double term) { return sum + std::abs(term); });
  };
  std::vector<double> residual = residual_of(x), sizes(residual.size());
  add_magnitudes(sizes, entries_of(ksp_->vec_rhs));
  const Owned<Vec> operand = vector_like(x), product = vector_like(ksp_->vec_rhs);
  for (unsigned draw = 0; draw < draws; ++draw) {
    set_entries(operand.get(), random_signs(operator_, draw));
    check(VecPointwiseMult(operand.get(), operand.get(), x));
    check(KSP_MatMult(ksp_, operator_, operand.get(), product.get()));
    add_magnitudes(sizes, entries_of(product.get()));
  }
  std::ranges::transform(residual, sizes, residual.begin(), [](double entry, double size) {
    return std::abs(entry) < 2 * DBL_EPSILON * size ? 0 : entry;
  });
  return residual;
}

void KrylovSolve::solve_for_correction(Vec r, Vec e, double tolerance) {
  const PetscInt done = std::exchange(ksp_->its, 0);
  const Replaced rhs(ksp_->vec_rhs, r), solution(ksp_->vec_sol, e);
  const Replaced guess(ksp_->guess_zero, PETSC_TRUE), errors(ksp_->errorifnotconverged, PETSC_FALSE);
  const Replaced relative(ksp_->rtol, tolerance), absolute(ksp_->abstol, 0);
  const Replaced iterations(ksp_->max_it, ksp_->max_it - done);
  // The true residual, and not this run's reason, tells what it has gained.
  const Replaced reason(ksp_->reason, KSP_CONVERGED_ITERATING);
  check(VecSet(e, 0));
  // MINRES limits the size of its solution.
  PetscReal size = 0;
  check(VecNormalize(r, &size));
  check(own_solve_(ksp_));
  check(VecScale(e, size));
  ksp_->its += done;
}

}  // namespace kaon::detail::petsc
