#pragma once

#include <memory>

#include "kaon/solve/approximate_inverse.hpp"
#include "kaon/solve/automatic/strategy.hpp"
#include "kaon/solve/convergence/balance.hpp"
#include "kaon/solve/factor/direct.hpp"
#include "kaon/solve/hints.hpp"
#include "kaon/sparse/formats/slices.hpp"

namespace kaon::detail {

/// All that a preconditioner may be set up from, besides the matrix.
struct SetupInputs {
  const MatrixTraits& traits;
  const SolveOptions& options;
  const MultigridHints& hints;
  /// Of a sliced copy of the matrix, or null.
  const SlicePattern* pattern = nullptr;
  ScaleSpread scale_spread;
  /// Null for a matrix that needs none.
  const Balance* balance = nullptr;
  DirectOptions direct;
  /// The outer method is another library's and may not be flexible, so inner solvers must be linear maps.
  bool must_be_linear = false;
};

/// SolveOptions::user_preconditioner, as it is.
std::unique_ptr<ApproximateInverse> share_users_preconditioner(const SolveOptions& options);

/// Whether make_preconditioner() would scale the matrix first.
bool gains_from_balance(const PreconditionerSpec& spec, const SetupInputs& inputs);

/// Throws Unsuitable if the matrix does not allow it. Collective.
std::unique_ptr<ApproximateInverse> make_preconditioner(Context& context, const Matrix& matrix, const Attempt& attempt,
                                                        const SetupInputs& inputs);

}  // namespace kaon::detail
