#pragma once

// An attempt is one way to solve a system: a Krylov method with a preconditioner.

#include <cmath>

#include "kaon/solve/automatic/matrix_traits.hpp"
#include "kaon/solve/options.hpp"

namespace kaon::detail {

constexpr bool is_cg(Method method) { return method == Method::cg || method == Method::pipelined_cg; }
constexpr bool needs_symmetry(Method method) { return is_cg(method) || method == Method::minres; }
/// The sign that a definite preconditioner takes. CG that the user asked for insists on a positive definite matrix.
inline int definite_sign(const MatrixTraits& traits, const SolveOptions& options) {
  return traits.diagonal_sign < 0 && !is_cg(options.method) ? -1 : 1;
}

/// All that sets one preconditioner apart from another.
struct PreconditionerSpec {
  enum class Multigrid { single_precision, double_precision, upwind, general };

  Preconditioner kind = Preconditioner::none;
  /// It relies on a definite matrix, and is definite itself.
  bool definite = false;
  Multigrid multigrid = Multigrid::single_precision;
  int fill = 0;
  /// A direct solve that would take more nominal seconds is passed over.
  double most_seconds = HUGE_VAL;
  /// It is for the matrix without its dense rows and columns, which block elimination takes care of.
  bool is_bordered = false;
  /// It is for the matrix without the couplings between its fields.
  bool separates_fields = false;

  bool operator==(const PreconditionerSpec&) const = default;
  /// Whether it is the same linear map at each call, to within double precision. If not, GMRES must be flexible.
  bool is_linear() const {
    return !is_bordered && !is_composite() && kind != Preconditioner::user &&
           (kind != Preconditioner::amg || multigrid != Multigrid::single_precision);
  }
  /// Whether it holds inner solvers.
  bool is_composite() const { return kind == Preconditioner::block || kind == Preconditioner::maxwell; }
};

/// An attempt, and when to make it.
struct Attempt {
  enum class Needs { nothing, definite, indefinite };

  Method method = Method::cg;
  PreconditionerSpec preconditioner;
  /// It is given up once it looks like needing more further iterations than this; 0 for never.
  int iteration_budget = 0;
  /// `definite` is passed over once the matrix has proved not to be definite, and `indefinite` until then.
  Needs needs = Needs::nothing;
  int restart = 30;
  /// It is no first choice for such a matrix, and likely to be slow.
  bool is_fallback = false;

  bool operator==(const Attempt&) const = default;
  bool is_direct() const { return preconditioner.kind == Preconditioner::direct; }
  /// For a person, such as "cg with multigrid".
  std::string name() const;
  /// The work of an iteration, roughly, in products with the matrix.
  double work() const;
};

}  // namespace kaon::detail
