#pragma once

// Which preconditioner to give a Krylov method that is not Kaon's. Such a method cannot move on to another when it
// stalls, and need not be flexible.

#include <memory>
#include <vector>

#include "kaon/solve/automatic/preconditioners.hpp"

namespace kaon::detail {

/// Those to try in turn, each a linear map in double precision. `method` is the caller's.
std::vector<Attempt> fixed_candidates(const MatrixTraits& traits, const SolveOptions& options, Method method);

/// For a person, without a method.
std::string name_alone(const Attempt& attempt);

/// Whether theory vouches for it once it has been set up, so that it needs no trial.
bool is_dependable(const Attempt& attempt, const MatrixTraits& traits);

/// A trial that ends below this has passed.
inline constexpr double trial_tolerance = 1e-3;

/// The relative residual that a short run of GMRES reaches with it, on a made-up right-hand side. It shows a cycle or
/// incomplete factors that are unstable. Collective.
double trial_residual(Context& context, const Matrix& matrix, const std::shared_ptr<ApproximateInverse>& inverse);

/// Sets one candidate up, or throws Unsuitable. Collective.
std::shared_ptr<ApproximateInverse> set_up_candidate(Context& context, const Matrix& matrix, const Attempt& attempt,
                                                     const SetupInputs& inputs);

/// Entries between -1 and 1 that depend on their global index alone.
Vector noise_vector(Context& context, const Partition& rows);

}  // namespace kaon::detail
