#include "kaon/solve/automatic/strategy.hpp"

#include <fmt/core.h>

namespace kaon::detail {
namespace {

using Multigrid = PreconditionerSpec::Multigrid;
using Needs = Attempt::Needs;

/// Up to this size a factorisation is the first resort.
constexpr std::int64_t tiny_rows = 2000;
/// The longest that it may take as the last resort.
constexpr double bearable_seconds = 1800;
/// Multigrid scales vectors by the root of the diagonal. If that spans at most this many decades, they span half as
/// many, and still have room to shrink within the range of single precision.
constexpr double most_single_decades = 24;

class AttemptPlanner {
 public:
  AttemptPlanner(const MatrixTraits& traits, const SolveOptions& options) : traits_(traits), options_(options) {}

  std::vector<Attempt> plan() && {
    const bool is_tiny = traits_.rows <= tiny_rows;
    switch (named_preconditioner(options_)) {
      case Preconditioner::none:
      case Preconditioner::jacobi: add_diagonal(options_.preconditioner); break;
      case Preconditioner::ilu: add_incomplete(); break;
      case Preconditioner::amg: add_multigrid(); break;
      case Preconditioner::direct: add_direct(HUGE_VAL); break;
      case Preconditioner::chebyshev:
        add(traits_.is_symmetric() ? Method::cg : Method::gmres, {Preconditioner::chebyshev, true}, 0);
        break;
      case Preconditioner::block: add_block(); break;
      case Preconditioner::maxwell: add_maxwell(); break;
      case Preconditioner::user: add(Method::gmres, {Preconditioner::user, needs_definite_preconditioner()}, 0); break;
      case Preconditioner::automatic:
        if (options_.method == Method::minres && traits_.is_saddle_point()) add_block();
        if (needs_definite_preconditioner() && !traits_.may_be_definite()) {
          add_diagonal(Preconditioner::jacobi);
          if (options_.method == Method::minres) add_diagonal(Preconditioner::none);
          break;
        }
        if (is_tiny && options_.method == Method::automatic) add_direct(bearable_seconds);
        add_automatic_sequence();
    }
    if (attempts_.size() == 1) attempts_[0].iteration_budget = 0;
    return std::move(attempts_);
  }

 private:
  bool needs_definite_preconditioner() const { return needs_symmetry(options_.method); }
  bool takes_definite_path() const { return traits_.may_be_definite() || needs_definite_preconditioner(); }

  /// Whether to plan for an indefinite matrix like Helmholtz's. The trait rests on the rows' sums, which mean nothing
  /// for edge elements. A user who names CG gets it all the same, and is told that it fails.
  bool plans_for_waves() const { return traits_.has_waves && !traits_.has_edges && !is_cg(options_.method); }

  /// While a matrix may be definite, the methods for other matrices wait until it has proved not to be.
  Needs once_not_definite() const {
    return traits_.may_be_definite() && !plans_for_waves() ? Needs::indefinite : Needs::nothing;
  }

  PreconditionerSpec incomplete_cholesky() const {
    return {.kind = Preconditioner::ilu, .definite = true, .fill = options_.fill};
  }
  PreconditionerSpec incomplete_lu(int more_fill) const {
    return {.kind = Preconditioner::ilu, .fill = options_.fill + more_fill};
  }

  /// `method` stands unless the user named one. An attempt that cannot work with that, or is no stronger than an
  /// earlier one, is left out.
  void add(Method method, const PreconditionerSpec& preconditioner, int iteration_budget, Needs needs = Needs::nothing,
           int restart = 30) {
    if (options_.method != Method::automatic) method = options_.method;
    if (is_cg(method)) needs = Needs::definite;
    if (needs_definite_preconditioner() && !preconditioner.definite && preconditioner.kind != Preconditioner::direct)
      return;
    for (const Attempt& earlier : attempts_) {
      if (earlier.method == method && earlier.preconditioner == preconditioner && earlier.restart >= restart) return;
    }
    attempts_.push_back({method, preconditioner, iteration_budget, needs,
                         options_.restart > 0 ? options_.restart : restart, is_past_first_choices_});
  }

  void add_diagonal(Preconditioner kind) {
    const PreconditionerSpec definite{kind, true};
    if (needs_definite_preconditioner()) return add(options_.method, definite, 0);
    if (options_.method == Method::automatic && traits_.is_symmetric()) {
      if (traits_.may_be_definite()) add(Method::cg, definite, 0);
      return add(Method::minres, definite, 0, once_not_definite());
    }
    add(Method::gmres, {kind}, 1000);
    add(Method::bicgstab, {kind}, 1000);
  }

  void add_incomplete() {
    if (takes_definite_path()) add(Method::cg, incomplete_cholesky(), 0, Needs::definite);
    const Needs needs = takes_definite_path() ? Needs::indefinite : Needs::nothing;
    add(Method::bicgstab, incomplete_lu(0), 1000, needs);
    add(Method::gmres, incomplete_lu(0), 1000, needs);
  }

  void add_smoothed_multigrid(Multigrid precision, bool separates_fields = false) {
    const bool must_be_linear = options_.method == Method::pipelined_cg || options_.method == Method::minres;
    if (precision == Multigrid::single_precision &&
        (must_be_linear || traits_.diagonal_decades > most_single_decades)) {
      precision = Multigrid::double_precision;
    }
    add(traits_.is_symmetric() ? Method::cg : Method::gmres,
        {.kind = Preconditioner::amg, .definite = true, .multigrid = precision, .separates_fields = separates_fields},
        takes_definite_path() ? 400 : 100, Needs::definite);
  }

  /// Fields that form no nodes are coarsened one by one, since an aggregate of several would mean nothing.
  void add_first_multigrid() {
    if (traits_.has_fields && traits_.block_size == 1) add_smoothed_multigrid(Multigrid::single_precision, true);
    add_smoothed_multigrid(Multigrid::single_precision);
  }

  bool suits_smoothed_multigrid() const {
    return takes_definite_path() || (traits_.is_nearly_symmetric() && traits_.diagonal_sign != 0);
  }

  void add_general_multigrid(Needs needs) {
    add(Method::gmres, {Preconditioner::amg, false, Multigrid::general}, 120, needs);
  }

  /// Jacobi's smoother may diverge unless the matrix is upwinded, but on a GPU that is quickly found out.
  void add_upwind_multigrid() {
    if (traits_.has_slow_sweeps && traits_.diagonal_sign != 0 && !suits_smoothed_multigrid())
      add(Method::gmres, {Preconditioner::amg, false, Multigrid::upwind}, 120);
  }

  void add_multigrid() {
    add_upwind_multigrid();
    if (traits_.diagonal_sign == 0) add_bordered_multigrid(Needs::nothing);
    if (suits_smoothed_multigrid()) add_first_multigrid();
    if (takes_definite_path()) add_smoothed_multigrid(Multigrid::double_precision);
    add_general_multigrid(takes_definite_path() ? Needs::indefinite : Needs::nothing);
  }

  void add_bordered_multigrid(Needs needs) {
    if (!traits_.has_border()) return;
    const Multigrid cycle = traits_.is_nearly_symmetric() ? Multigrid::double_precision : Multigrid::general;
    add(Method::gmres, {.kind = Preconditioner::amg, .multigrid = cycle, .is_bordered = true}, 120, needs);
  }

  void add_block() {
    add(Method::gmres, {Preconditioner::block, needs_definite_preconditioner()}, 400, Needs::nothing, 60);
  }

  /// Waves make the matrix indefinite, although its diagonal is positive.
  void add_maxwell() {
    if (takes_definite_path()) add(Method::cg, {Preconditioner::maxwell, true}, 400, Needs::definite);
    add(Method::gmres, {Preconditioner::maxwell}, 400, takes_definite_path() ? Needs::indefinite : Needs::nothing, 100);
  }

  void add_direct(double most_seconds) {
    // The factors are nearly the inverse, so GMRES has only to refine their answer.
    add(Method::gmres,
        {.kind = Preconditioner::direct, .definite = needs_definite_preconditioner(), .most_seconds = most_seconds},
        60);
  }

  /// From the method that is cheapest if it works to the one that is most likely to work. The direct solve stands
  /// near the end, and is brought forward when it would be quicker (direct_alternative.hpp).
  void add_automatic_sequence() {
    // Neither multigrid nor incomplete factors without fill gain on waves.
    if (!plans_for_waves()) add_first_choices();
    is_past_first_choices_ = true;
    if (!plans_for_waves()) add_stronger_preconditioners();
    add_general_methods();
    add_last_resorts();
  }

  void add_first_choices() {
    if (traits_.is_strongly_dominant) add_jacobi(200);
    // Hubs bring all nodes close together, and then no error is smooth unless the weights are rough.
    if (traits_.has_hubs && traits_.may_be_definite()) add_jacobi(60);
    if (traits_.has_edges && traits_.diagonal_sign != 0) return add_maxwell();
    // Both signs on an unsymmetric matrix's diagonal need not mean any structure.
    if (traits_.is_saddle_point() && (traits_.is_nearly_symmetric() || traits_.has_fields || !traits_.has_both_signs))
      add_block();
    if (traits_.diagonal_sign == 0) add_bordered_multigrid(Needs::nothing);
    if (suits_smoothed_multigrid()) {
      add_first_multigrid();
    } else if (!traits_.is_symmetric() && !traits_.has_zero_on_diagonal) {
      add_upwind_multigrid();
      add(Method::bicgstab, incomplete_lu(0), 100);
    }
  }

  void add_stronger_preconditioners() {
    add_bordered_multigrid(once_not_definite());
    if (traits_.is_saddle_point() || (traits_.has_fields && !suits_smoothed_multigrid())) add_block();
    if (traits_.may_be_definite()) {
      add_smoothed_multigrid(Multigrid::double_precision);
      add(Method::cg, incomplete_cholesky(), 1000, Needs::definite);
    } else if (!traits_.is_symmetric() && !traits_.has_zero_on_diagonal) {
      add_general_multigrid(Needs::nothing);
    }
  }

  /// Those that need no definite matrix.
  void add_general_methods() {
    if (!traits_.is_symmetric() || traits_.has_zero_on_diagonal) {
      add(Method::gmres, incomplete_lu(1), 600, once_not_definite(), 100);
    }
    if (traits_.is_symmetric() && !is_cg(options_.method)) {
      const Preconditioner diagonal = traits_.has_zero_on_diagonal ? Preconditioner::none : Preconditioner::jacobi;
      add(Method::minres, {diagonal, true}, 3000, once_not_definite());
    }
  }

  void add_last_resorts() {
    add_direct(bearable_seconds);
    add(Method::bicgstab, incomplete_lu(1), 1000, once_not_definite());
    add(Method::gmres, incomplete_lu(2), 1000, once_not_definite(), 100);
    // For a matrix that leaves memory for nothing else.
    if (!traits_.has_zero_on_diagonal) add_jacobi(1000);
  }

  void add_jacobi(int iteration_budget) {
    const bool definite = traits_.may_be_definite();
    add(definite ? Method::cg : Method::bicgstab, {Preconditioner::jacobi, definite}, iteration_budget);
  }

  const MatrixTraits& traits_;
  const SolveOptions& options_;
  std::vector<Attempt> attempts_;
  bool is_past_first_choices_ = false;
};

}  // namespace

Preconditioner named_preconditioner(const SolveOptions& options) {
  if (options.user_preconditioner) return Preconditioner::user;
  if (options.preconditioner != Preconditioner::automatic) return options.preconditioner;
  if (options.complement != Complement::automatic) return Preconditioner::block;
  return options.inner_solvers.empty() ? Preconditioner::automatic : holder_of(options.inner_solvers[0].part);
}

std::vector<Attempt> plan_attempts(const MatrixTraits& traits, const SolveOptions& options) {
  return AttemptPlanner(traits, options).plan();
}

std::string rationale_for(const MatrixTraits& traits, const SolveOptions& options) {
  if (options.method != Method::automatic && options.preconditioner != Preconditioner::automatic) return "";
  const std::string_view diagonal = traits.has_zero_on_diagonal   ? "zeros on the diagonal"
                                    : traits.is_strongly_dominant ? "a strongly dominant diagonal"
                                    : traits.diagonal_sign > 0    ? "a positive diagonal"
                                    : traits.diagonal_sign < 0    ? "a negative diagonal"
                                                                  : "both signs on the diagonal";
  const std::string_view symmetric = traits.is_complex ? "Hermitian" : "symmetric";
  const std::string_view how = traits.is_symmetric() ? "" : traits.is_nearly_symmetric() ? "nearly " : "not ";
  const int unknowns = traits.block_size / (traits.is_complex ? 2 : 1);
  const std::string structure = traits.has_waves  ? " and an indefinite spectrum, as for waves"
                                : traits.has_hubs ? " and hubs"
                                : unknowns > 1    ? fmt::format(" and {} unknowns a node", unknowns)
                                                  : "";
  return fmt::format("the matrix is {}{}{}, with {}{}", traits.rows <= tiny_rows ? "small and " : "", how, symmetric,
                     diagonal, structure);
}

}  // namespace kaon::detail
