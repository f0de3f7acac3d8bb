// Notay and Vassilevski's K-cycle: each coarse level is solved by two minimal-residual steps that the next level
// preconditions. That makes up for piecewise constant transfers, which keep an upwind matrix's signs on every level.

#include <deque>

#include "kaon/solve/amg/coarsest.hpp"
#include "kaon/solve/amg/multigrid.hpp"
#include "kaon/solve/amg/tune.hpp"
#include "kaon/solve/factor/incomplete.hpp"
#include "kaon/solve/jacobi.hpp"
#include "kaon/sparse/sliced_matrix.hpp"

namespace kaon {
namespace amg {
namespace {

struct Level {
  std::optional<Transfer> transfer;
  std::optional<SlicedMatrix> matrix, prolongator, restriction;
  std::unique_ptr<ApproximateInverse> smoother;
  std::optional<CoarsestInverse> inverse;
  Vector b, x, residual, change, correction;
  /// The matrix times each of the two steps.
  Vector first_product, second_product;
};

class KCycle final : public ApproximateInverse {
 public:
  KCycle(Context& context, const Matrix& matrix, const MultigridHints& hints) : context_(context) {
    Coarsening coarsening(context, matrix, hints, Coarsening::Kind::plain);
    build(matrix, &coarsening);
  }

  void set_values(const Matrix& matrix) override { build(matrix, nullptr); }
  void describe(SolveResult& result) const override { result.levels = summaries_; }

  void apply(const Vector& r, const Vector& z) override {
    cycle(0, r);
    assign(context_, z, levels_[0].x);
  }

 private:
  /// Without a coarsening, the levels keep their transfers.
  void build(Matrix matrix, Coarsening* coarsening) {
    LevelScales scales = finest_scales(context_, matrix);
    summaries_.clear();
    for (std::size_t depth = 0;; ++depth) {
      summaries_.push_back(summary_of(context_.communicator(), matrix));
      Level& level = coarsening != nullptr ? levels_.emplace_back() : levels_[depth];
      if (coarsening != nullptr) {
        level.transfer = coarsening->next(matrix);
        allocate_level(depth, matrix.row_partition());
      }
      if (depth > 0 && is_coarsest(matrix)) {
        level.inverse.emplace(context_, matrix, scales, CoarsestInverse::Units::original);
        return;
      }
      level.x = level.matrix.emplace(context_, matrix).make_operand("kaon::amg::x");
      if (tune("JAC", 99) <= depth)
        level.smoother = std::make_unique<Jacobi>(context_, matrix);
      else
        level.smoother = make_incomplete_factors(context_, matrix, {.skips_empty_rows = true});
      if (!level.transfer) return;
      matrix = level.transfer->coarsen(context_, matrix);
      scales = coarse_scales(context_, matrix, *level.transfer, scales);
    }
  }

  void allocate_level(std::size_t depth, const Partition& rows) {
    Level& level = levels_[depth];
    level.residual = Vector("kaon::amg::residual", rows);
    level.change = Vector("kaon::amg::change", rows);
    if (level.transfer) {
      level.prolongator.emplace(context_, level.transfer->prolongator);
      level.residual =
          level.restriction.emplace(context_, level.transfer->restriction).make_operand("kaon::amg::residual");
    }
    if (depth == 0) return;
    level.correction = levels_[depth - 1].prolongator->make_operand("kaon::amg::correction");
    for (Vector* vector : {&level.b, &level.first_product, &level.second_product})
      *vector = Vector("kaon::amg::coarse", rows);
  }

  /// Leaves an approximate solution in the level's x.
  void cycle(std::size_t depth, const Vector& b) {
    Level& level = levels_[depth];
    const bool pre = !level.transfer || tune(depth == 0 ? "PRE" : "PRE1", 1) > 0;
    const bool jac = tune("JAC", 99) <= depth;
    const double damping = jac ? tune("DAMP", 0.8) : 1;
    const int sweeps = jac ? tune("SWEEPS", 2) : 1;
    const auto smooth = [&] {
      level.matrix->residual(b, level.x, level.residual);
      level.smoother->apply(level.residual, level.change);
      add(context_, level.x, level.change, damping);
    };
    if (pre) level.smoother->apply(b, level.x);
    if (pre && jac) assign(context_, level.x, level.x, damping);
    for (int s = 1; s < sweeps && pre; ++s) smooth();
    if (!level.transfer) return;
    Level& below = levels_[depth + 1];
    if (pre)
      level.matrix->residual(b, level.x, level.residual);
    else
      assign(context_, level.residual, b);
    level.restriction->multiply(level.residual, below.b);
    solve_coarse(depth + 1);
    level.prolongator->multiply(below.correction, pre ? level.change : level.x);
    if (pre) add(context_, level.x, level.change);
    for (int s = 0; s < sweeps; ++s) smooth();
  }

  /// From the level's b, which is overwritten, to its correction.
  void solve_coarse(std::size_t depth) {
    Level& level = levels_[depth];
    if (level.inverse) return level.inverse->apply(context_, level.b, level.correction);
    const Vector& first = level.first_product;
    const Vector& second = level.second_product;
    const auto quotient = [](double numerator, double denominator) {
      return denominator > 0 ? numerator / denominator : 0;
    };
    cycle(depth, level.b);
    level.matrix->multiply(level.x, first);
    const double first_square = dot(context_, first, first);
    const double first_step = quotient(dot(context_, first, level.b), first_square);
    assign(context_, level.correction, level.x, first_step);
    // Two visits to a level that is not much smaller would make the cycle's cost grow with its depth.
    if (3 * summaries_[depth].entries > summaries_[depth - 1].entries && depth % 2 == 0) return;
    add(context_, level.b, first, -first_step);
    cycle(depth, level.b);
    level.matrix->multiply(level.x, second);
    const double overlap = quotient(dot(context_, first, second), first_square);
    add(context_, second, first, -overlap);
    const double second_step = quotient(dot(context_, second, level.b), dot(context_, second, second));
    if (first_step != 0) assign(context_, level.correction, level.correction, 1 - overlap * second_step / first_step);
    add(context_, level.correction, level.x, second_step);
  }

  Context& context_;
  std::deque<Level> levels_;
  std::vector<LevelSummary> summaries_;
};

}  // namespace
}  // namespace amg

std::unique_ptr<ApproximateInverse> make_general_multigrid(Context& context, const Matrix& matrix,
                                                           const MultigridHints& hints) {
  validate(context.communicator(), hints, matrix.row_partition());
  return std::make_unique<amg::KCycle>(context, matrix, hints);
}

}  // namespace kaon
