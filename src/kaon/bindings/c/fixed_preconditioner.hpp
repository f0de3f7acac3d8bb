#pragma once

#include <memory>
#include <optional>

#include "kaon/bindings/c/dirichlet_rows.hpp"
#include "kaon/solve/automatic/strategy.hpp"
#include "kaon/solve/hints.hpp"
#include "kaon/sparse/partition/reordering.hpp"

namespace kaon::detail {

/// Any of Kaon's preconditioners, for a Krylov method that is the caller's. It is the same linear map at each call, in
/// double precision. If the options name CG or MINRES and the matrix is symmetric, the map is symmetric and
/// positive definite. Every member is collective.
class FixedPreconditioner {
 public:
  /// Throws Error for options or hints that do not suit, and Unsuitable if nothing can be set up.
  FixedPreconditioner(Context& context, const Matrix& matrix, SolveOptions options, MultigridHints hints);
  FixedPreconditioner(const FixedPreconditioner&) = delete;
  FixedPreconditioner& operator=(const FixedPreconditioner&) = delete;

  /// Redoes the numeric part of the set-up, for a matrix with the same rows. False if it differs too much from the
  /// first one, and this object is then of no further use.
  bool try_values(const Matrix& matrix);
  /// False if the caller's method cannot be this one without a new set-up.
  bool try_method(Method method);

  /// Sets z to about A^-1 r. They are different vectors.
  void apply(const Vector& r, const Vector& z);

  /// With the notes, the warnings and the levels.
  SolveResult description() const;

 private:
  /// Settles the hints and the order of the rows.
  void arrange(const Matrix& matrix, const MatrixTraits& traits);
  /// What is left for `inverse_` of a matrix in that order, whose traits are given.
  Matrix split(const Matrix& ordered, const MatrixTraits& traits);
  void choose(const Matrix& free);

  Context& context_;
  /// Block preconditioners and auxiliary spaces refer to these two.
  SolveOptions options_;
  MultigridHints hints_;
  Method method_;
  std::optional<std::string> hint_warning_;
  std::optional<Reordering> reordering_;
  Vector inner_r_, inner_z_;
  std::optional<DirichletRows> dirichlet_;
  /// These three describe the matrix without its Dirichlet rows.
  MatrixTraits traits_;
  std::uint64_t fingerprint_ = 0;
  Vector first_shape_;
  Attempt attempt_;
  bool has_passed_trial_ = false;
  std::shared_ptr<ApproximateInverse> inverse_;
  std::vector<std::string> notes_;
};

}  // namespace kaon::detail
