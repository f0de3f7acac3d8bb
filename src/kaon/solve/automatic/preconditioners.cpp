#include "kaon/solve/automatic/preconditioners.hpp"

#include "kaon/solve/amg/hierarchy.hpp"
#include "kaon/solve/block/bordered.hpp"
#include "kaon/solve/block/derived_matrix.hpp"
#include "kaon/solve/block/fields.hpp"
#include "kaon/solve/block/saddle_point.hpp"
#include "kaon/solve/factor/incomplete.hpp"
#include "kaon/solve/krylov/jacobi.hpp"
#include "kaon/solve/maxwell/auxiliary_space.hpp"
#include "kaon/sparse/formats/real_form.hpp"

namespace kaon::detail {
namespace {

void require_positive_diagonal(Context& context, const Matrix& matrix) {
  const auto entry = Jacobi(context, matrix).first_nonpositive();
  if (!entry) return;
  throw Unsuitable(
      StopReason::not_positive_definite,
      fmt::format("The matrix is not positive definite: row {{row}} has {} on the diagonal.", entry->value),
      entry->row);
}

std::unique_ptr<ApproximateInverse> make_jacobi(Context& context, const Matrix& matrix, Jacobi::Use use) {
  auto jacobi = std::make_unique<Jacobi>(context, matrix, use);
  if (const auto& zero = jacobi->first_zero()) {
    throw Unsuitable(StopReason::zero_pivot,
                     "Jacobi's preconditioner cannot divide by the zero on the diagonal of row {row}.", zero->row);
  }
  return jacobi;
}

/// Lets a solver own what the user shares with it.
class UsersPreconditioner final : public ApproximateInverse {
 public:
  explicit UsersPreconditioner(std::shared_ptr<ApproximateInverse> shared) : shared_(std::move(shared)) {}

  void apply(const Vector& r, const Vector& z) override {
    shared_->apply(r, z);
    // The user may have written through data(), which leaves the ghosts unmarked.
    z.mark_written();
  }
  void set_values(const Matrix& matrix) override { shared_->set_values(matrix); }
  void describe(SolveResult& result) const override { shared_->describe(result); }

 private:
  std::shared_ptr<ApproximateInverse> shared_;
};

/// Refuses an attempt whose peak of memory, estimated in bytes for each entry and each row, is more than a rank has.
void require_room(const Context& context, const Attempt& attempt, const MatrixTraits& traits) {
  const PreconditionerSpec& spec = attempt.preconditioner;
  if (spec.kind != Preconditioner::amg && spec.kind != Preconditioner::ilu && !spec.is_composite()) return;
  const bool has_factors = spec.kind == Preconditioner::ilu || spec.multigrid == PreconditionerSpec::Multigrid::general;
  const double for_entry = 24 + (has_factors ? 14 * (1 + spec.fill) : 0) + (spec.is_composite() ? 14 : 0);
  // A GPU stores A P for the Galerkin product.
  constexpr double for_multigrid = on_gpu ? 270 : 170;
  const double for_row = (spec.kind == Preconditioner::ilu ? 80 : for_multigrid) +
                         (attempt.method == Method::gmres ? 8 * attempt.restart : 0);
  const double bytes = (for_entry * static_cast<double>(traits.entries) + for_row * static_cast<double>(traits.rows)) /
                       context.communicator().size();
  if (bytes <= context.device_bytes()) return;
  throw Unsuitable(StopReason::too_large, fmt::format("A rank has {:.3g} GB of memory, and {} needs about {:.3g} GB.",
                                                      context.device_bytes() / 1e9, attempt.name(), bytes / 1e9));
}

amg::CycleChoice cycle_of(PreconditionerSpec::Multigrid kind) {
  switch (kind) {
    case PreconditionerSpec::Multigrid::general: return amg::general_cycle;
    case PreconditionerSpec::Multigrid::upwind: return amg::upwind_cycle;
    default: return amg::definite_cycle;
  }
}

std::unique_ptr<ApproximateInverse> set_up(Context& context, const Matrix& matrix, const PreconditionerSpec& spec,
                                           const SetupInputs& inputs) {
  switch (spec.kind) {
    case Preconditioner::ilu:
      return make_incomplete_factors(context, matrix, {spec.fill, inputs.options.overlap, spec.definite});
    case Preconditioner::direct: {
      auto solver = std::make_unique<DirectSolver>(context, matrix, inputs.direct);
      solver->factorise(spec.most_seconds);
      return solver;
    }
    case Preconditioner::amg: {
      const MultigridOptions options{inputs.hints, spec.multigrid == PreconditionerSpec::Multigrid::single_precision,
                                     inputs.options.reusable};
      return amg::make_hierarchy(context, matrix, cycle_of(spec.multigrid), options, inputs.pattern);
    }
    case Preconditioner::chebyshev:
      return amg::make_hierarchy(context, matrix, amg::polynomial_cycle, {.single_precision = false}, inputs.pattern);
    default: return make_jacobi(context, matrix, Jacobi::Use::values);
  }
}

std::unique_ptr<ApproximateInverse> set_up_composite(Context& context, const Matrix& matrix, const Attempt& attempt,
                                                     const SetupInputs& inputs) {
  const bool must_be_symmetric = attempt.method == Method::minres || attempt.method == Method::pipelined_cg;
  const NestingOptions nesting{inputs.options, inputs.must_be_linear || must_be_symmetric, must_be_symmetric};
  if (attempt.preconditioner.kind == Preconditioner::block)
    return make_block_preconditioner(context, matrix, inputs.hints, nesting);
  if (!inputs.traits.is_complex) return make_auxiliary_space(context, matrix, inputs.hints, nesting, inputs.pattern);
  return std::make_unique<ForDerivedMatrix>(
      matrix, [&context](const Matrix& form) { return sum_of_parts(context, form); },
      [&](const Matrix& real) { return make_auxiliary_space(context, real, inputs.hints, nesting, nullptr); });
}

}  // namespace

std::unique_ptr<ApproximateInverse> share_users_preconditioner(const SolveOptions& options) {
  return std::make_unique<UsersPreconditioner>(options.user_preconditioner);
}

// Scaling changes a factorisation only through its tests of pivots, so it never does harm there. Multigrid
// interpolates the vector that is constant in the user's units, and scaling would lose that. Rough coefficients spread
// the rows too, so multigrid is scaled only beyond any spread that materials could cause.
bool gains_from_balance(const PreconditionerSpec& spec, const SetupInputs& inputs) {
  const ScaleSpread& scale_spread = inputs.scale_spread;
  if (inputs.balance == nullptr || spec.definite || !scale_spread.misleads_factorisation()) return false;
  if (spec.kind != Preconditioner::amg) return spec.kind == Preconditioner::ilu || spec.kind == Preconditioner::direct;
  return inputs.hints.near_null_space.empty() && scale_spread.coupled_rows > 1e12;
}

std::unique_ptr<ApproximateInverse> make_preconditioner(Context& context, const Matrix& matrix, const Attempt& attempt,
                                                        const SetupInputs& inputs) {
  const PreconditionerSpec& spec = attempt.preconditioner;
  const MatrixTraits& traits = inputs.traits;
  const int sign = definite_sign(traits, inputs.options);
  if (spec.kind == Preconditioner::none) return std::make_unique<NoPreconditioner>(context, sign);
  if (spec.kind == Preconditioner::jacobi && attempt.method == Method::minres && traits.diagonal_sign == 0) {
    return make_jacobi(context, matrix, Jacobi::Use::magnitudes);
  }
  if (spec.kind == Preconditioner::user) {
    inputs.options.user_preconditioner->set_values(matrix);
    return share_users_preconditioner(inputs.options);
  }
  if (spec.definite && spec.kind != Preconditioner::block && traits.diagonal_sign != sign)
    require_positive_diagonal(context, matrix);
  require_room(context, attempt, traits);
  if (spec.is_composite()) return set_up_composite(context, matrix, attempt, inputs);
  // A part of the matrix has a pattern of its own.
  const auto make_for_part = [&](const Matrix& part) {
    return set_up(context, part, spec, {traits, inputs.options, inputs.hints});
  };
  if (spec.is_bordered) return make_bordered(context, matrix, traits.sparse_diagonal_sign, make_for_part);
  if (spec.separates_fields) {
    const auto separate = [&context, fields = inputs.hints.fields.value()](const Matrix& whole) {
      return within_fields(context, whole, fields);
    };
    return std::make_unique<ForDerivedMatrix>(matrix, separate, make_for_part);
  }
  const auto make = [&](const Matrix& of) { return set_up(context, of, spec, inputs); };
  return gains_from_balance(spec, inputs) ? make_balanced(context, matrix, *inputs.balance, make) : make(matrix);
}

}  // namespace kaon::detail
