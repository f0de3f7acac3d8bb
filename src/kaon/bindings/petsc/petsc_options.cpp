#include "kaon/bindings/petsc/petsc_options.hpp"

#include <algorithm>

namespace kaon::detail::petsc {
namespace {

struct OptionHelp {
  const char* name;
  const char* usual;
  const char* text;
};

constexpr OptionHelp of_the_whole[] = {
    {"block-size", "the matrix's", "How many consecutive rows belong to a node"},
    {"reuse", "true", "Keep the aggregates for new values on the same pattern"},
    {"complement", "auto", "For block: auto, product, viscous, commutator or control"}};
constexpr OptionHelp of_a_preconditioner[] = {
    {"pc", "auto", "auto, amg, ilu, jacobi, chebyshev, block, maxwell, direct or none"},
    {"fill", "0", "The incomplete factors' level of fill"},
    {"overlap", "0", "The layers of other ranks' rows in the incomplete factors"}};
constexpr OptionHelp of_an_iteration[] = {{"method", "auto", "auto, cg, pipecg, gmres, bicgstab or minres"},
                                          {"rtol", "1e-8, and 0.01 in a part", "The relative tolerance"},
                                          {"atol", "0", "The absolute tolerance"},
                                          {"max-iterations", "20000, and 100 in a part", "The limit on iterations"},
                                          {"restart", "auto", "GMRES's iterations between restarts"}};
constexpr const char* solver_paths[] = {"", "primal.", "schur.", "gradients.", "vectors."};

/// In PETSc's style: schur.pc becomes -pc_kaon_schur_type.
std::string flag_for(const std::string& path, const std::string& name) {
  std::string words = path + (name == "pc" ? "type" : name);
  std::ranges::replace_if(
      words, [](char letter) { return letter == '.' || letter == '-'; }, '_');
  return "-pc_kaon_" + words;
}

}  // namespace

void read_options(OptionItems PetscOptionsObject, Settings& settings) {
  const auto read = [&](const std::string& path, const OptionHelp& option, std::map<std::string, std::string>& into) {
    char value[256] = "";
    PetscBool is_set = PETSC_FALSE;
    check(PetscOptionsString(flag_for(path, option.name).c_str(), option.text, "PCKAON", option.usual, value,
                             sizeof value, &is_set));
    // PETSc's switches are on if they have no value.
    const bool is_bare_switch = value[0] == 0 && std::string_view(option.usual) == "true";
    if (is_set != PETSC_FALSE) into[path + option.name] = is_bare_switch ? "true" : value;
  };
  PetscBool solves = settings.solves() ? PETSC_TRUE : PETSC_FALSE, is_set = PETSC_FALSE;
  check(PetscOptionsBool("-pc_kaon_solve", "Solve to a tolerance with Kaon's own method; on for an outermost preonly",
                         "PCKAON", solves, &solves, &is_set));
  if (is_set != PETSC_FALSE) settings.is_asked_to_solve = solves != PETSC_FALSE;
  for (const OptionHelp& option : of_the_whole) read("", option, settings.options);
  for (const char* path : solver_paths) {
    for (const OptionHelp& option : of_a_preconditioner) read(path, option, settings.options);
    for (const OptionHelp& option : of_an_iteration) read(path, option, settings.options_of_solves);
  }
}

}  // namespace kaon::detail::petsc
