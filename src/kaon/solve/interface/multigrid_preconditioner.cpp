#include "kaon/solve/multigrid_preconditioner.hpp"

#include "kaon/solve/automatic/inspection.hpp"
#include "kaon/solve/automatic/preconditioners.hpp"
#include "kaon/solve/interface/input_checks.hpp"
#include "kaon/sparse/formats/normalising_factor.hpp"
#include "kaon/sparse/partition/reordering.hpp"
#include "kaon/sparse/partition/repartition.hpp"

namespace kaon {

using namespace detail;

namespace {

SolveOptions multigrid_only(bool is_reusable = true) {
  return {.preconditioner = Preconditioner::amg, .reusable = is_reusable};
}

/// The caller's iteration cannot move on to another cycle, so it gets none that is only worth a try.
std::vector<Attempt> cycles_for(MatrixTraits traits) {
  traits.has_slow_sweeps = false;
  return plan_attempts(traits, multigrid_only());
}

}  // namespace

MultigridPreconditioner::MultigridPreconditioner(Context& context, const Matrix& matrix, MultigridHints hints,
                                                 Precision precision, bool is_reusable)
    : context_(context),
      rows_(matrix.row_partition()),
      hints_(std::move(hints)),
      precision_(precision),
      is_reusable_(is_reusable) {
  require_system(context.communicator(), matrix, rows_);
  require_fitting_hints(context.communicator(), hints_, rows_);
  const MatrixTraits traits = inspect(context, matrix);
  if (hints_.block_size == 0) hints_.block_size = traits.block_size;
  if (auto sources = whole_blocks(context.communicator(), rows_, hints_.block_size)) {
    reordering_ = std::make_unique<Reordering>(context, rows_, std::move(*sources));
    for (Vector& mode : hints_.near_null_space) mode = reordering_->of(mode);
    inner_z_ = Vector("kaon::multigrid::z", reordering_->partition());
  }
  if (reordering_ || precision == Precision::single_precision) {
    inner_r_ = Vector("kaon::multigrid::r", reordering_ ? reordering_->partition() : rows_);
  }
  build(reordering_ ? reordering_->of(matrix) : matrix, traits);
}

MultigridPreconditioner::~MultigridPreconditioner() = default;

void MultigridPreconditioner::build(const Matrix& ordered, const MatrixTraits& traits) {
  cycle_.reset();
  traits_ = std::make_unique<MatrixTraits>(traits);
  fingerprint_ = pattern_fingerprint(context_, ordered);
  std::vector<Attempt> attempts = cycles_for(traits);
  for (Attempt& attempt : attempts) {
    if (precision_ == Precision::double_precision && !attempt.preconditioner.is_linear()) {
      attempt.preconditioner.multigrid = PreconditionerSpec::Multigrid::double_precision;
    }
    try {
      cycle_ = make_preconditioner(context_, ordered, attempt, {traits, multigrid_only(is_reusable_), hints_, nullptr});
      return;
    } catch (const Unsuitable& failure) {
      if (&attempt != &attempts.back()) continue;
      if (reordering_ && failure.row() >= 0) throw failure.for_row(reordering_->old_number(failure.row()));
      throw;
    }
  }
}

void MultigridPreconditioner::set_values(const Matrix& matrix) {
  require_system(context_.communicator(), matrix, rows_);
  const MatrixTraits traits = inspect(context_, matrix);
  const Matrix ordered = reordering_ ? reordering_->of(matrix) : matrix;
  if (!cycle_ || traits.diagonal_sign != traits_->diagonal_sign || cycles_for(traits) != cycles_for(*traits_) ||
      context_.communicator().any(pattern_fingerprint(context_, ordered) != fingerprint_)) {
    return build(ordered, traits);
  }
  try {
    cycle_->set_values(ordered);
  } catch (const Unsuitable&) {
    build(ordered, traits);
  }
}

void MultigridPreconditioner::apply(const Vector& r, const Vector& z) {
  if (!cycle_) fail("multigrid has no matrix, since its last one was refused");
  if (r.local_size() != rows_.local_size() || z.local_size() != rows_.local_size()) {
    fail("vectors with {} and {} entries on a rank do not fit its {} rows", r.local_size(), z.local_size(),
         rows_.local_size());
  }
  if (reordering_) reordering_->forward(r, inner_r_);
  const Vector& in = reordering_ ? inner_r_ : r;
  const Vector& out = reordering_ ? inner_z_ : z;
  if (precision_ == Precision::double_precision) {
    cycle_->apply(in, out);
  } else {
    // The caller's units may lie outside single precision's range.
    const double factor = normalising_factor(norm(context_, in));
    assign(context_, inner_r_, in, factor);
    cycle_->apply(inner_r_, out);
    assign(context_, out, out, 1 / factor);
  }
  if (reordering_) reordering_->backward(inner_z_, z);
}

void MultigridPreconditioner::describe(SolveResult& result) const {
  if (cycle_) cycle_->describe(result);
}

}  // namespace kaon
