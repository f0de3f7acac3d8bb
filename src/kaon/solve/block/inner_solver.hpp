#pragma once

#include <memory>

#include "kaon/solve/approximate_inverse.hpp"

namespace kaon::detail {

/// What a block or auxiliary-space preconditioner asks of all its inner solvers.
struct NestingOptions {
  /// Those of the solver that holds them.
  const SolveOptions& outer;
  /// The outer method is not flexible, and needs the same map at each call.
  bool must_be_linear = false;
  /// That map must also be symmetric and definite, as for MINRES.
  bool must_be_symmetric = false;
};

/// The solver of one part of a preconditioner. Every member is collective.
class PartSolver {
 public:
  /// `usual` is the preconditioner unless the options name one. Throws Unsuitable.
  PartSolver(Context& context, const Matrix& matrix, Part part, Preconditioner usual, const NestingOptions& nesting);

  /// Sets z to about the matrix's inverse times r.
  void apply(const Vector& r, const Vector& z) const { inverse_->apply(r, z); }
  /// Enters what it uses in the outer solver's tree.
  void describe(SolveResult& outer) const;

 private:
  Part part_;
  SolveOptions options_;
  std::shared_ptr<ApproximateInverse> inverse_;
};

}  // namespace kaon::detail
