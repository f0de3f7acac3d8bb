#pragma once

// Which methods to try on a matrix, and in what order.

#include "kaon/solve/automatic/attempt.hpp"

namespace kaon::detail {

/// The preconditioner that has this part.
constexpr Preconditioner holder_of(Part part) {
  return part == Part::primal || part == Part::schur ? Preconditioner::block : Preconditioner::maxwell;
}

/// The preconditioner that the options ask for: by its name, by giving the user's own, or by setting its inner solvers
/// or its complement.
Preconditioner named_preconditioner(const SolveOptions& options);

/// The attempts for a matrix, from the cheapest that may work to the surest.
std::vector<Attempt> plan_attempts(const MatrixTraits& traits, const SolveOptions& options);

/// The matrix's traits that decided those attempts, for a person. Empty if the user chose everything.
std::string rationale_for(const MatrixTraits& traits, const SolveOptions& options);

}  // namespace kaon::detail
