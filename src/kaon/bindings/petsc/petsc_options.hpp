#pragma once

#include <map>
#include <string>

#include "kaon/bindings/petsc/petsc_calls.hpp"

namespace kaon::detail::petsc {

/// What -pc_kaon_* has set.
struct Settings {
  /// Each application is a whole solve by Kaon's own method.
  bool solves = false;
  /// By their names in kaon_solver_set_option().
  std::map<std::string, std::string> options;

  bool operator==(const Settings&) const = default;
};

/// PETSc 3.23 made this type a pointer, which it was a structure before.
using OptionItems = std::conditional_t<std::is_pointer_v<PetscOptionItems>, PetscOptionItems, PetscOptionItems*>;

/// Reads the options, and lists them for -help. PETSc's macros need the first argument to have this name.
void read_options(OptionItems PetscOptionsObject, Settings& settings);

/// What a Krylov method asks of its preconditioner, as the option `method`: cg, minres, or gmres for no symmetry.
std::string method_like(KSP ksp);

/// Whether the method allows a preconditioner that is not the same linear map at each step.
bool is_flexible(KSP ksp);

}  // namespace kaon::detail::petsc
