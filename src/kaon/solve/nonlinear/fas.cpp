// Nonlinear multigrid by the full approximation scheme (FAS), for N(u) = f. A coarse grid solves for the whole
// solution, not for a correction. With I the sampling of a state, R the restriction of a residual and P the
// interpolation,
//
//   N_coarse(v) = N_coarse(I u) - R (N(u) - f),   u <- u + P (v - I u).
//
// Full multigrid gives the first guess: it solves on the coarsest grid, and works upwards with one cycle on each.
//
// Source: the PETSc manual, "The Full Approximation Scheme".

#include "kaon/solve/nonlinear/fas.hpp"

#include <cmath>

#include "kaon/solve/convergence/convergence.hpp"
#include "kaon/solve/nonlinear/newton.hpp"
#include "kaon/solve/nonlinear/resume.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr int smoothing_sweeps = 2;
constexpr int sweeps_on_coarsest = 12;
/// A cycle that leaves more of the residual gets too little from its coarse grids.
constexpr double slowest_cycle = 0.5;

class FullApproximation {
 public:
  FullApproximation(Context& context, NonlinearLevel& finest, const Vector& u, const NonlinearOptions& options)
      : context_(context), options_(options) {
    // The grids need a hundred small arrays, whose allocation would take a GPU longer than a cycle.
    const MemoryPool pool(on_gpu);
    const MemoryPool::Bypass large_arrays;
    levels_.push_back({nullptr, &finest, u});
    while (auto coarser = levels_.back().system->coarsen()) {
      NonlinearLevel* system = coarser.get();
      levels_.push_back({std::move(coarser), system, system->make_state(), system->make_state()});
    }
    for (Level& level : levels_) level.r = level.system->make_residual();
  }

  NonlinearResult solve() {
    start_norm_ = residual_norm();
    first_residual_ = Vector("kaon::fas::first_residual", levels_[0].r.partition());
    assign(context_, first_residual_, levels_[0].r);
    tolerance_ = std::max(options_.relative_tolerance * start_norm_, options_.absolute_tolerance);
    if (levels_.size() > 1 && std::isfinite(start_norm_) && start_norm_ > tolerance_) {
      // The guess on the second grid is all that full multigrid uses of it.
      const Vector guess = levels_[1].system->make_state();
      levels_[0].system->sample(levels_[0].u, guess);
      for (coarsest_ = levels_.size() - 1; coarsest_ > 0; --coarsest_) {
        if (!try_grids(guess)) continue;
        if (needs_newton_) finish_with_newton();
        result_.levels = static_cast<int>(coarsest_) + 1;
        if (coarsest_ + 1 < levels_.size()) {
          result_.notes.push_back(fmt::format("Only {} of {} grids helped.", coarsest_ + 1, levels_.size()));
        }
        return result_;
      }
      levels_[0].system->interpolate(guess, 1, 0, levels_[0].u);
    }
    NonlinearResult result =
        detail::resume_with_newton(context_, *levels_[0].system, levels_[0].u, options_, first_residual_);
    if (result.iterations > 0) result.notes.emplace_back("No coarser grid helped, so Newton's method worked alone.");
    return result;
  }

 private:
  struct Level {
    std::unique_ptr<NonlinearLevel> owned_system;
    NonlinearLevel* system;
    Vector u;
    /// The finer level's u, sampled here.
    Vector sampled;
    Vector r;
  };

  double residual_norm() {
    levels_[0].system->residual(levels_[0].u, levels_[0].r);
    return norm(context_, levels_[0].r);
  }

  /// The Jacobian's magnitudes are sampled where that saves assembling it.
  Verdict judge(double residual_norm) {
    NonlinearLevel& system = *levels_[0].system;
    const Vector& u = levels_[0].u;
    const auto magnitudes = [&]() -> Magnitudes {
      if (!system.has_jacobian_action()) return measure_magnitudes(context_, system.jacobian(u));
      const auto action = [&](const Vector& v, const Vector& y) { system.jacobian_action(u, v, y); };
      // The rows may be of any size, while a grid's unknowns have one unit.
      return {sampled_magnitude_product(
                  context_, [&] { return system.make_state(); }, action),
              {.rows = HUGE_VAL}};
    };
    ConvergenceTest test(context_, magnitudes(), first_residual_, start_norm_, tolerance_ / start_norm_);
    return test.judge(u, levels_[0].r, residual_norm);
  }

  void finish_with_newton() {
    const NonlinearResult cycles = result_;
    result_ = detail::resume_with_newton(context_, *levels_[0].system, levels_[0].u, options_, first_residual_);
    result_.notes.push_back(fmt::format("The cycles stalled close to the solution, and {} of Newton's steps followed.",
                                        result_.iterations));
    result_.iterations = cycles.iterations;
    result_.linear_iterations += cycles.linear_iterations;
    result_.setups += cycles.setups;
  }

  bool solve_coarsest() {
    const Level& level = levels_[coarsest_];
    if (coarsest_ + 1 == levels_.size()) {
      for (int sweep = 0; sweep < sweeps_on_coarsest; ++sweep) level.system->smooth(level.u);
      return true;
    }
    NonlinearOptions options;
    options.relative_tolerance = 1e-3;
    options.absolute_tolerance = 1e-4 * tolerance_;
    options.linear = options_.linear;
    const NonlinearResult result = solve_newton(context_, *level.system, level.u, options);
    result_.linear_iterations += result.linear_iterations;
    result_.setups += result.setups;
    return result.converged;
  }

  bool cycle(std::size_t depth) {
    if (depth == coarsest_) return solve_coarsest();
    const Level& fine = levels_[depth];
    const Level& coarse = levels_[depth + 1];
    for (int sweep = 0; sweep < smoothing_sweeps; ++sweep) fine.system->smooth(fine.u);
    fine.system->residual(fine.u, fine.r);
    fine.system->sample(fine.u, coarse.u);
    assign(context_, coarse.sampled, coarse.u);
    // The coarse load becomes N(sampled) - restricted residual.
    fine.system->restrict_residual(fine.r, coarse.system->load());
    coarse.system->residual(coarse.u, coarse.r);
    assign(context_, coarse.system->load(), coarse.r);
    if (!cycle(depth + 1)) return false;
    add(context_, coarse.sampled, coarse.u, -1);
    fine.system->interpolate(coarse.sampled, -1, 1, fine.u);
    for (int sweep = 0; sweep < smoothing_sweeps; ++sweep) fine.system->smooth(fine.u);
    return true;
  }

  /// Leaves the second grid's solution interpolated on the finest.
  bool full_multigrid(const Vector& guess) {
    assign(context_, levels_[1].u, guess);
    for (std::size_t depth = 0; depth < coarsest_; ++depth) {
      const Level& fine = levels_[depth];
      if (depth > 0) fine.system->sample(fine.u, levels_[depth + 1].u);
      assign(context_, fine.r, fine.system->load());
      fine.system->restrict_residual(fine.r, levels_[depth + 1].system->load());
    }
    for (std::size_t depth = coarsest_; depth > 0; --depth) {
      if (!cycle(depth)) return false;
      levels_[depth - 1].system->interpolate(levels_[depth].u, 1, 0, levels_[depth - 1].u);
    }
    return true;
  }

  /// How far the finest u has moved from `earlier`, on the second grid. `earlier` then catches up.
  double movement(const Vector& earlier) {
    const Vector& now = levels_[1].sampled;
    levels_[0].system->sample(levels_[0].u, now);
    add(context_, earlier, now, -1);
    const double distance = norm(context_, earlier);
    assign(context_, earlier, now);
    return distance;
  }

  /// With second-order differences, the solutions on two grids differ by three times the finer one's error. The first
  /// cycle moves u by about that difference.
  bool is_within_grid_error(const Vector& earlier) {
    const double moved = movement(earlier);
    if (result_.iterations == 1) grid_error_ = moved / 3;
    return result_.iterations > 1 && moved <= grid_error_;
  }

  /// Solves with the grids down to coarsest_. False if that grid is to blame for a failure.
  bool try_grids(const Vector& guess) {
    if (!full_multigrid(guess)) return false;
    Vector earlier;
    if (options_.to_discretisation_error) {
      earlier = levels_[1].system->make_state();
      assign(context_, earlier, levels_[1].u);
    }
    double previous = HUGE_VAL;
    result_.relative_residual = 1;
    for (result_.iterations = 0; result_.iterations < options_.max_iterations;) {
      if (!cycle(0)) return false;
      ++result_.iterations;
      const double current = residual_norm();
      result_.relative_residual = current / start_norm_;
      if (options_.monitor) options_.monitor(result_.iterations, result_.relative_residual);
      // A first cycle that passes proves nothing if the guess was so poor as to inflate the tolerance.
      const bool may_pass = current <= tolerance_ && result_.iterations > 1;
      const bool is_slow = !(current <= slowest_cycle * previous) || !std::isfinite(current);
      if (may_pass || is_slow) {
        const Verdict verdict = judge(current);
        result_.converged = verdict.passes();
        needs_newton_ = !result_.converged && is_slow && (verdict.passes_plain || verdict.is_near_rounding);
        if (result_.converged || needs_newton_) return true;
        if (is_slow) return false;
      }
      previous = current;
      result_.converged = options_.to_discretisation_error && is_within_grid_error(earlier);
      if (result_.converged) return true;
    }
    result_.message = fmt::format("no solution was found in {} cycles", options_.max_iterations);
    return true;
  }

  Context& context_;
  const NonlinearOptions& options_;
  std::vector<Level> levels_;
  std::size_t coarsest_ = 0;
  Vector first_residual_;
  /// The cycles have met rounding errors, or no longer show whether rows with small numbers improve.
  bool needs_newton_ = false;
  double start_norm_ = 0;
  double tolerance_ = 0;
  double grid_error_ = 0;
  NonlinearResult result_;
};

}  // namespace

NonlinearResult solve_fas(Context& context, NonlinearLevel& finest, const Vector& u, const NonlinearOptions& options) {
  return FullApproximation(context, finest, u, options).solve();
}

}  // namespace kaon
