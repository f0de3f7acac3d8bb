#include "kaon/bindings/c/fixed_preconditioner.hpp"

#include <exception>

#include "kaon/bindings/c/preconditioner_choice.hpp"
#include "kaon/solve/automatic/inspection.hpp"
#include "kaon/solve/block/fields.hpp"
#include "kaon/solve/block/hint_check.hpp"
#include "kaon/solve/interface/input_checks.hpp"
#include "kaon/solve/maxwell/edge_geometry.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/partition/repartition.hpp"

namespace kaon::detail {
namespace {

constexpr const char* fixed_label = "kaon::preconditioner::vector";
/// Once a row's shape has moved by more, the first matrix's aggregates may no longer suit.
constexpr double most_change_of_shape = 0.3;

/// For each row, the mean of its entries times random weights between -1 and 1, relative to their mean magnitude. It
/// ignores the row's scale, and follows the proportions of its entries, from which multigrid chose its aggregates.
Vector shape_of_rows(Context& context, const Matrix& matrix) {
  Vector shape(fixed_label, matrix.row_partition());
  const Vector weights = with_ghosts(context, noise_vector(context, matrix.row_partition()), matrix.halo());
  const double* weight = weights.data();
  const RowPointers rows = matrix.local();
  double* out = shape.data();
  for_each(
      context, {fixed_label, 12.0 * matrix.local_entries()}, matrix.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
        double weighted = 0, size = 0;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
          weighted += weight[rows.columns[entry]] * rows.values[entry];
          size += fabs(rows.values[entry]);
        }
        out[row] = size > 0 ? weighted / size : 0;
      });
  return shape;
}

void require_no_inner_iteration(const SolveOptions& options) {
  for (const InnerSolver& inner : options.inner_solvers) {
    if (inner.options.method != Method::automatic)
      fail("a preconditioner must be the same linear map at each step, so {} cannot iterate", name_of(inner.part));
    if (named_preconditioner(inner.options) == Preconditioner::block)
      fail("a preconditioner for another library's method cannot have block for {}", name_of(inner.part));
  }
}

/// Whole nodes for each rank, out of a matrix that lists each component for all nodes in turn.
std::vector<GlobalIndex> rows_by_node(const Communicator& ranks, GlobalIndex rows, int block_size) {
  const IndexRange nodes = Partition::even(ranks, rows / block_size).owned();
  std::vector<GlobalIndex> sources;
  for (GlobalIndex row = nodes.begin * block_size; row < nodes.end * block_size; ++row)
    sources.push_back(row_by_component(row, rows, block_size));
  return sources;
}

}  // namespace

FixedPreconditioner::FixedPreconditioner(Context& context, const Matrix& matrix, SolveOptions options,
                                         MultigridHints hints)
    : context_(context), options_(std::move(options)), hints_(std::move(hints)), method_(options_.method) {
  require_no_inner_iteration(options_);
  require_consistent_tree(options_);
  options_.preconditioner = named_preconditioner(options_);
  // Kaon's own CG takes only positive definite matrices. The caller's may take negative ones.
  options_.method = Method::automatic;
  const MatrixTraits traits = inspect(context, matrix);
  arrange(matrix, traits);
  const Matrix free = split(reordering_ ? reordering_->of(matrix) : matrix, traits);
  if (options_.reusable) {
    fingerprint_ = pattern_fingerprint(context, free);
    first_shape_ = shape_of_rows(context, free);
  }
  choose(free);
}

void FixedPreconditioner::arrange(const Matrix& matrix, const MatrixTraits& traits) {
  const Communicator& ranks = context_.communicator();
  const Partition& rows = matrix.row_partition();
  require_fitting_hints(ranks, hints_, rows);
  if (hints_.fields) require_valid_fields(context_, *hints_.fields, rows);
  require_fitting_edges(context_, matrix, hints_);
  int& block_size = hints_.block_size;
  if (hints_.gradient) {
    block_size = 1;
    hints_.near_null_space.clear();
  }
  if (block_size == 0 && hints_.fields) block_size = components_of_nodes(context_, *hints_.fields);
  const bool looks_by_component = block_size == 0 && traits.components_in_turn > 1;
  if (block_size == 0) block_size = std::max(traits.block_size, traits.components_in_turn);
  CheckedHints checked = check_hints(context_, matrix, hints_);
  hints_ = std::move(checked.hints);
  hint_warning_ = checked.warning;
  auto sources = looks_by_component || checked.is_by_component ? rows_by_node(ranks, rows.global_size(), block_size)
                                                               : whole_blocks(ranks, rows, block_size);
  if (!sources) return;
  reordering_.emplace(context_, rows, std::move(*sources));
  for (Vector& mode : hints_.near_null_space) mode = reordering_->of(mode);
  if (hints_.fields) hints_.fields = reordering_->of(*hints_.fields);
  inner_r_ = Vector(fixed_label, reordering_->partition());
  inner_z_ = Vector(fixed_label, reordering_->partition());
}

Matrix FixedPreconditioner::split(const Matrix& ordered, const MatrixTraits& traits) {
  dirichlet_.reset();
  if (traits.couples_to_fixed_unknowns || traits.diagonal_sign == 0) {
    if (auto found = DirichletRows::find(context_, ordered)) dirichlet_.emplace(std::move(*found));
  }
  Matrix free = dirichlet_ ? dirichlet_->free_part(ordered) : ordered;
  traits_ = dirichlet_ ? inspect(context_, free) : traits;
  traits_.block_size = hints_.block_size;
  traits_.has_fields = hints_.fields.has_value();
  traits_.has_edges = hints_.gradient.has_value();
  return free;
}

void FixedPreconditioner::choose(const Matrix& free) {
  const bool is_symmetric = needs_symmetry(method_);
  const ScaleSpread spread = traits_.is_evenly_scaled ? ScaleSpread{} : measure_magnitudes(context_, free).scale_spread;
  const auto balance = is_symmetric ? std::nullopt : balance_if_uneven(context_, free, traits_, spread);
  const SetupInputs inputs{
      .traits = traits_,
      .options = options_,
      .hints = hints_,
      .scale_spread = spread,
      .balance = balance ? &*balance : nullptr,
      .direct = {traits_.may_be_definite() && !traits_.has_waves, is_symmetric, false, hints_.block_size},
      .must_be_linear = true};
  const std::vector<Attempt> candidates = fixed_candidates(traits_, options_, method_);
  if (candidates.empty())
    fail("the preconditioner {} cannot serve {}", name_of(options_.preconditioner), name_of(method_));
  std::exception_ptr first_failure;
  double least_residual = HUGE_VAL;
  for (const Attempt& candidate : candidates) {
    std::shared_ptr<ApproximateInverse> inverse;
    try {
      inverse = set_up_candidate(context_, free, candidate, inputs);
    } catch (const Unsuitable& failure) {
      const bool was_moved = reordering_ && failure.row() >= 0;
      const Unsuitable for_caller = was_moved ? failure.for_row(reordering_->old_number(failure.row())) : failure;
      if (!first_failure) first_failure = std::make_exception_ptr(for_caller);
      notes_.push_back(fmt::format("Passed over {}. {}", name_alone(candidate), for_caller.what()));
      continue;
    }
    const bool needs_trial = candidates.size() > 1 && !is_dependable(candidate, traits_);
    const double residual = needs_trial ? trial_residual(context_, free, inverse) : 0;
    if (!inverse_ || residual < least_residual) {
      inverse_ = inverse;
      attempt_ = candidate;
      least_residual = residual;
    }
    if (residual <= trial_tolerance) {
      has_passed_trial_ = needs_trial;
      return;
    }
    notes_.push_back(fmt::format("A trial of {} ended at a residual of {:.1e}.", name_alone(candidate), residual));
  }
  if (!inverse_) std::rethrow_exception(first_failure);
}

bool FixedPreconditioner::try_values(const Matrix& matrix) {
  // Inner solvers keep nothing, and the multipliers of a saddle point may be others now.
  if (!options_.reusable || attempt_.preconditioner.is_composite()) return false;
  const MatrixTraits before = traits_;
  const Matrix free = split(reordering_ ? reordering_->of(matrix) : matrix, inspect(context_, matrix));
  if (traits_.diagonal_sign != before.diagonal_sign || traits_.is_symmetric() != before.is_symmetric() ||
      fixed_candidates(traits_, options_, method_) != fixed_candidates(before, options_, method_) ||
      context_.communicator().any(pattern_fingerprint(context_, free) != fingerprint_))
    return false;
  if (!attempt_.is_direct()) {
    const Vector change = shape_of_rows(context_, free);
    add(context_, change, first_shape_, -1);
    if (largest_magnitude(context_, change) > most_change_of_shape) return false;
  }
  try {
    inverse_->set_values(free);
  } catch (const Unsuitable&) {
    return false;
  }
  return !has_passed_trial_ || trial_residual(context_, free, inverse_) <= trial_tolerance;
}

bool FixedPreconditioner::try_method(Method method) {
  const bool is_for_minres = attempt_.preconditioner.definite && attempt_.method == Method::minres;
  const bool suits = needs_symmetry(method)
                         ? attempt_.preconditioner.definite && (traits_.diagonal_sign != 0 || is_for_minres)
                         : !needs_symmetry(attempt_.method) || traits_.may_be_definite();
  if (method != method_ && !suits) return false;
  method_ = method;
  return true;
}

void FixedPreconditioner::apply(const Vector& r, const Vector& z) {
  if (reordering_) reordering_->forward(r, inner_r_);
  const Vector& in = reordering_ ? inner_r_ : r;
  const Vector& out = reordering_ ? inner_z_ : z;
  if (dirichlet_) {
    dirichlet_->apply(*inverse_, method_, in, out);
  } else {
    inverse_->apply(in, out);
  }
  if (needs_symmetry(method_) && traits_.diagonal_sign < 0 && attempt_.preconditioner.kind != Preconditioner::block)
    assign(context_, out, out, -1);
  if (reordering_) reordering_->backward(inner_z_, z);
}

SolveResult FixedPreconditioner::description() const {
  SolveResult result{.method = method_, .preconditioner = attempt_.preconditioner.kind, .notes = notes_};
  result.notes.push_back(fmt::format("Chose {}: {}.", name_alone(attempt_), rationale_for(traits_, options_)));
  if (dirichlet_) result.notes.emplace_back("Rows that have only a diagonal entry are solved apart.");
  if (result.preconditioner == Preconditioner::amg) {
    result.notes.push_back(fmt::format("Block size {}, with {} near-null vectors given.", hints_.block_size,
                                       hints_.near_null_space.size()));
    if (hint_warning_) result.warnings.push_back(*hint_warning_);
  }
  inverse_->describe(result);
  return result;
}

}  // namespace kaon::detail
