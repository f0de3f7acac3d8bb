#pragma once

// What kind of KSP a PC serves.

#include <optional>
#include <string>

#include "kaon/bindings/petsc/petsc_calls.hpp"

namespace kaon::detail::petsc {

/// False if it applies its preconditioner once, and calls that the solution.
bool iterates(KSP ksp);

/// What a Krylov method asks of its preconditioner, as the option `method`: cg, minres, or gmres for no symmetry.
std::string method_like(KSP ksp);

/// Whether the method allows a preconditioner that is not the same linear map at each step.
bool is_flexible(KSP ksp);

/// Whether the method is known to work from a guess other than zero.
bool takes_a_guess(KSP ksp);

/// Whether the options name a type for this PC's KSP that does not iterate; nothing if they name none.
std::optional<bool> options_name_no_iteration(PC pc);

/// Whether the PC is a block, a field or a level of another preconditioner, whose errors an outer iteration corrects.
bool is_part_of_another(PC pc);

}  // namespace kaon::detail::petsc
