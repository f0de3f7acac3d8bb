// The levels of algebraic multigrid, and the cycle over them. With a prolongator P and a restriction R from Coarsening,
// the next level's matrix is R A P, and a cycle for A x = b is
//
//   x = presmooth(b),   x += P cycle(R (b - A x)),   x = postsmooth(b, x).
//
// The coarsest level is solved by a dense pseudo-inverse. If the smoother asks for it, all levels work in the variables
// that give them a unit diagonal: with S = |diag A|^(-1/2), they hold S A S, S_coarse R S^-1 and S^-1 P S_coarse.
//
// Source: Vanek, Mandel and Brezina's smoothed aggregation, as described in PyAMG's smoothed_aggregation_solver.

#include "kaon/solve/amg/hierarchy.hpp"

#include <deque>

#include "kaon/core/access.hpp"
#include "kaon/solve/amg/coarsest.hpp"
#include "kaon/solve/amg/smoothers/ilu_smoother.hpp"
#include "kaon/solve/amg/smoothers/polynomial_smoother.hpp"
#include "kaon/solve/interface/input_checks.hpp"
#include "kaon/sparse/formats/normalising_factor.hpp"

namespace kaon {
namespace detail::amg {
namespace {

/// b = factor * scales * r, in the cycle's precision.
template <class Real>
void scale_into(Context& context, const Vector& r, const Vector& scales, double factor, const FieldOf<Real>& b) {
  const double* in = r.data();
  const double* factors = scales.data();
  Real* out = b.data();
  launch(
      context, {"kaon::amg::enter"}, Access().reads(r).reads(scales).writes(b), r.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = static_cast<Real>(factor * factors[row] * in[row]); });
}

/// smoothers/smoother.hpp lists what a Smoother provides.
template <class Smoother>
class Hierarchy final : public ApproximateInverse {
 public:
  Hierarchy(Context& context, const Matrix& matrix, Coarsening::Kind coarsening, MultigridOptions options,
            const SlicePattern* pattern)
      : context_(context),
        coarsening_(coarsening),
        options_(std::move(options)),
        finest_pattern_(pattern != nullptr ? *pattern : make_slice_pattern(context, matrix, SliceSearch::thorough)) {
    build(matrix);
  }

  void set_values(const Matrix& matrix) override {
    if (!options_.keeps_transfers) levels_.clear();
    build(matrix);
  }

  void apply(const Vector& r, const Vector& z) override {
    if constexpr (is_scaled) {
      scale_into(context_, r, finest_scales_, range_factor_, levels_[0].b);
      cycle(0, levels_[0].b, ScaledResult{finest_scales_, 1 / range_factor_, z});
    } else {
      cycle(0, r, z);
    }
  }

  void describe(SolveResult& result) const override {
    if (coarsening_ != Coarsening::Kind::none) result.levels = summaries_;
  }

 private:
  using Real = typename Smoother::Real;
  using Values = FieldOf<Real>;
  static constexpr bool is_scaled = Smoother::units == Units::scaled;

  /// The coarsest level has only `inverse`, `b` and `correction`.
  struct Level {
    LevelSystem<Real> system;
    Smoother smoother;
    std::optional<LevelMatrix<Real>> prolongator;
    std::optional<LevelMatrix<Real>> restriction;
    /// The same two in CSR form, from which new values get their Galerkin product.
    std::optional<Transfer> kept_transfer;
    std::optional<CoarsestInverse> inverse;
    Values b;
    /// The level's answer, which the level above interpolates.
    Values correction;
  };

  void build(const Matrix& matrix) {
    // A pool keeps what it has once held, which a matrix that nearly fills the device cannot afford.
    const MemoryPool pool(on_gpu &&
                          100.0 * matrix.local_entries() + 600.0 * matrix.local_rows() < context_.device_bytes());
    summaries_.clear();
    build_levels(matrix);
    // One reduction counts the ranks of all levels.
    std::vector<int> ranks;
    for (const LevelSummary& summary : summaries_) ranks.push_back(summary.ranks);
    context_.communicator().reduce_in_place(std::span(ranks), MPI_SUM);
    for (std::size_t depth = 0; depth < ranks.size(); ++depth) summaries_[depth].ranks = ranks[depth];
    if constexpr (Smoother::needs_definite_matrix) fit_smoothers_to_spectra();
  }

  void fit_smoothers_to_spectra() {
    std::vector<SpectrumProblem<Real>> problems;
    for (const Level& level : levels_) {
      if (level.system.matrix) problems.push_back(level.smoother.spectrum_problem(level.system));
    }
    const std::vector<double> radii = estimate_spectral_radii(context_, std::move(problems), sign_);
    for (std::size_t depth = 0; depth < radii.size(); ++depth)
      levels_[depth].smoother.set_spectral_radius(radii[depth]);
  }

  /// Makes the levels, or gives new values to those that exist, which keep their transfers. To bound the peak of
  /// memory, each CSR matrix is let go as soon as it has been sliced.
  void build_levels(Matrix matrix) {
    std::optional<Coarsening> coarsening;
    if (levels_.empty()) coarsening.emplace(context_, matrix, options_.hints, coarsening_, options_.keeps_transfers);
    LevelScales scales = lasting_finest_scales(matrix);
    for (std::size_t depth = 0;; ++depth) {
      if constexpr (Smoother::needs_definite_matrix) require_one_sign(scales);
      summaries_.push_back({matrix.rows(), matrix.entries(), matrix.local_rows() > 0 ? 1 : 0});
      Level& level = coarsening ? add_level() : levels_[depth];
      if (depth > 0 && is_coarsest(matrix)) return set_inverse(level, matrix, scales);
      std::optional<Transfer> transfer = coarsening ? coarsening->next(matrix) : level.kept_transfer;
      if (!transfer) return set_smoother(level, matrix, scales, {depth, true, is_system(), sign_});
      const Matrix coarse = transfer->coarsen(context_, matrix);
      const LevelScales scales_below = coarse_scales(context_, coarse, *transfer, scales);
      if (options_.keeps_transfers) level.kept_transfer = transfer;
      // Unscaled transfers do not depend on the values.
      if (coarsening || is_scaled) set_transfers(level, transfer, scales, scales_below);
      set_smoother(level, matrix, scales, {depth, is_coarsest(coarse), is_system(), sign_});
      matrix = coarse;
      scales = scales_below;
    }
  }

  LevelScales lasting_finest_scales(const Matrix& matrix) {
    const MemoryPool::Bypass lasting;
    LevelScales scales = finest_scales(context_, matrix);
    sign_ = scales.has_positive ? 1 : -1;
    if constexpr (is_scaled) {
      finest_scales_ = scales.factors;
      range_factor_ = normalising_factor(scales.largest_factor);
    }
    return scales;
  }

  /// A coarse diagonal entry is v.Av for a column v of the prolongators, so one of the other sign disproves
  /// definiteness.
  void require_one_sign(const LevelScales& scales) const {
    if (sign_ > 0 ? scales.has_negative : scales.has_positive) {
      throw Unsuitable(StopReason::not_positive_definite,
                       "The matrix is not positive definite: multigrid found a vector v with v.Av < 0.");
    }
  }

  Level& add_level() {
    const MemoryPool::Bypass lasting;
    const Level* above = levels_.empty() ? nullptr : &levels_.back();
    Level& level = levels_.emplace_back();
    if (above != nullptr) level.correction = above->prolongator->make_operand();
    return level;
  }

  void set_inverse(Level& level, const Matrix& matrix, const LevelScales& scales) {
    if (!level.inverse) level.b = Values("kaon::amg::b", matrix.row_partition());
    level.inverse.emplace(context_, matrix, scales, Smoother::units);
  }

  void copy_values(LevelMatrix<Real>& sliced, const Matrix& matrix, const Vector& row_factors,
                   const Vector& column_factors) {
    if constexpr (is_scaled) {
      sliced.set_values(matrix, row_factors, column_factors);
    } else {
      sliced.set_values(matrix);
    }
  }

  /// Empties `transfer` on the way.
  void set_transfers(Level& level, std::optional<Transfer>& transfer, const LevelScales& fine,
                     const LevelScales& coarse) {
    const Vector inverse_fine = is_scaled ? reciprocals(context_, fine.factors) : Vector();
    const Matrix prolongator = transfer->prolongator;
    const MemoryPool::Bypass lasting;
    if (!level.restriction) {
      level.restriction.emplace(context_, "kaon::amg::restrict", transfer->restriction);
      level.system.residual = level.restriction->make_operand();
    }
    copy_values(*level.restriction, transfer->restriction, coarse.factors, inverse_fine);
    transfer.reset();
    if (!level.prolongator) level.prolongator.emplace(context_, "kaon::amg::prolong", prolongator);
    copy_values(*level.prolongator, prolongator, inverse_fine, coarse.factors);
  }

  void set_smoother(Level& level, const Matrix& matrix, const LevelScales& scales, const LevelRole& role) {
    const MemoryPool::Bypass lasting;
    LevelSystem<Real>& system = level.system;
    const bool is_finest = role.depth == 0;
    // A coarse matrix with another halo was made anew, and its rows may list their entries in another order.
    if (!system.matrix || (!is_finest && system.x.halo() != matrix.halo().get())) {
      if (is_finest) {
        system.matrix.emplace(context_, Smoother::finest_label, matrix, finest_pattern_);
      } else {
        system.matrix.emplace(context_, Smoother::coarse_label, matrix);
      }
      system.x = system.matrix->make_operand();
      // Unscaled, the finest level reads the caller's vector.
      if (is_scaled || !is_finest) level.b = system.matrix->make_operand();
    }
    // An M-matrix's energy x.Ax is a sum of positive terms, one for each coupling. With the rows' sums kept, rounding
    // a coupling changes only its own term, by 0.4% at most, however ill-conditioned the matrix is.
    if (std::is_same_v<Real, float> && is_finest && !is_system() && scales.is_m_matrix) {
      system.matrix->set_bfloat16_values(matrix, scales.factors);
    } else {
      copy_values(*system.matrix, matrix, scales.factors, scales.factors);
    }
    level.smoother.set_up(context_, system, matrix, scales, role);
  }

  bool is_system() const { return options_.hints.block_size > 1; }

  template <class Result>
  void cycle(std::size_t depth, const Values& b, const Result& result) {
    Level& level = levels_[depth];
    if (!level.prolongator) return level.smoother.solve(level.system, b, result);
    level.smoother.presmooth(level.system, b);
    correct(depth, b);
    if constexpr (Smoother::needs_definite_matrix) {
      // A system's errors add up over levels faster than a scalar problem's, so its first coarse levels correct twice,
      // as in a W-cycle.
      if (is_system() && (depth == 1 || depth == 2)) {
        level.smoother.smooth(level.system, b);
        correct(depth, b);
      }
    }
    level.smoother.postsmooth(level.system, b, result);
  }

  /// x += P cycle(R (b - A x))
  void correct(std::size_t depth, const Values& b) {
    const Level& level = levels_[depth];
    const Level& below = levels_[depth + 1];
    const Values& x = level.system.x;
    level.system.compute_residual(b);
    level.restriction->multiply(level.system.residual, below.b);
    if (below.inverse) {
      below.inverse->apply(context_, below.b, below.correction);
    } else {
      cycle(depth + 1, below.b, below.correction);
    }
    level.prolongator->combine(below.correction, {x, 1, x, 0, 1}, x);
  }

  Context& context_;
  Coarsening::Kind coarsening_;
  MultigridOptions options_;
  SlicePattern finest_pattern_;
  std::deque<Level> levels_;
  std::vector<LevelSummary> summaries_;
  /// Of the finest matrix's diagonal.
  double sign_ = 1;
  /// S on the finest level, and a power of two that keeps S r within the range of single precision.
  Vector finest_scales_;
  double range_factor_ = 1;
};

}  // namespace

std::unique_ptr<ApproximateInverse> make_hierarchy(Context& context, const Matrix& matrix, CycleChoice choice,
                                                   const MultigridOptions& options, const SlicePattern* pattern) {
  require_fitting_hints(context.communicator(), options.hints, matrix.row_partition());
  if (choice.smoother == CycleChoice::Smoother::incomplete_lu) {
    return std::make_unique<Hierarchy<IluSmoother>>(context, matrix, choice.coarsening, options, pattern);
  }
  if (choice.smoother == CycleChoice::Smoother::jacobi) {
    return std::make_unique<Hierarchy<JacobiSmoother>>(context, matrix, choice.coarsening, options, pattern);
  }
  if (options.single_precision) {
    return std::make_unique<Hierarchy<ChebyshevSmoother<float>>>(context, matrix, choice.coarsening, options, pattern);
  }
  return std::make_unique<Hierarchy<ChebyshevSmoother<double>>>(context, matrix, choice.coarsening, options, pattern);
}

}  // namespace detail::amg

std::unique_ptr<ApproximateInverse> make_multigrid(Context& context, const Matrix& matrix,
                                                   const MultigridOptions& options) {
  return detail::amg::make_hierarchy(context, matrix, detail::amg::definite_cycle, options, nullptr);
}

std::unique_ptr<ApproximateInverse> make_general_multigrid(Context& context, const Matrix& matrix,
                                                           const MultigridOptions& options) {
  return detail::amg::make_hierarchy(context, matrix, detail::amg::general_cycle, options, nullptr);
}

}  // namespace kaon
