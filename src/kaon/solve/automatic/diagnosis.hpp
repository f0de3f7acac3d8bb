#pragma once

// Failures in words.

#include "kaon/solve/krylov/iteration.hpp"

namespace kaon::detail {

/// Why an attempt was left for another, in a few words.
std::string why_abandoned(const AttemptOutcome& outcome);

/// The cause of a failure, and what to try.
std::string explain(const AttemptOutcome& outcome, const SolveResult& result, const MatrixTraits& traits,
                    const SolveOptions& options);

/// For a b whose part along the constant null vector leaves this relative residual.
std::string explain_inconsistency(double least_residual);

/// What to try, as a sentence with a space before it.
std::string advice(StopReason reason, const MatrixTraits& traits, const SolveOptions& options);

}  // namespace kaon::detail
