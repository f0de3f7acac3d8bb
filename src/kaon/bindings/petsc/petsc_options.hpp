#pragma once

#include <map>
#include <optional>
#include <string>

#include "kaon/bindings/petsc/petsc_calls.hpp"

namespace kaon::detail::petsc {

/// What -pc_kaon_* has set, and what the PC is used for.
struct Settings {
  std::optional<bool> is_asked_to_solve;
  /// No iteration will correct what an application gives, as in a program that was written for LU.
  bool is_the_answer = false;
  /// By their names in kaon_solver_set_option(). The second kind holds only if solves().
  std::map<std::string, std::string> options, options_of_solves;

  /// Whether each application is a whole solve by Kaon's own method.
  bool solves() const { return is_asked_to_solve.value_or(is_the_answer); }
  bool operator==(const Settings&) const = default;
};

/// PETSc 3.23 made this type a pointer, which it was a structure before.
using OptionItems = std::conditional_t<std::is_pointer_v<PetscOptionItems>, PetscOptionItems, PetscOptionItems*>;

/// Reads the options, and lists them for -help. PETSc's macros need the first argument to have this name.
void read_options(OptionItems PetscOptionsObject, Settings& settings);

}  // namespace kaon::detail::petsc
