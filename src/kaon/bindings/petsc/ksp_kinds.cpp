#include "kaon/bindings/petsc/ksp_kinds.hpp"

#include <algorithm>

namespace kaon::detail::petsc {
namespace {

std::string prefix_of(PC pc) {
  const char* prefix = nullptr;
  check(PCGetOptionsPrefix(pc, &prefix));
  return prefix != nullptr ? prefix : "";
}

/// Positive for a block of block Jacobi or of Schwarz's method. Older versions show that only by indenting its output.
PetscInt depth_of(PC pc) {
  PetscInt indent = 0, nesting = 0;
  check(PetscObjectGetTabLevel(object_of(pc), &indent));
#if PETSC_VERSION_GE(3, 20, 0)
  check(PCGetKSPNestLevel(pc, &nesting));
#endif
  return indent + nesting;
}

std::optional<bool> names_no_iteration(PC pc, const std::string& prefix) {
  PetscOptions options = nullptr;
  char type[64] = "";
  PetscBool is_set = PETSC_FALSE;
  check(PetscObjectGetOptions(object_of(pc), &options));
  check(PetscOptionsGetString(options, prefix.empty() ? nullptr : prefix.c_str(), "-ksp_type", type, sizeof type,
                              &is_set));
  if (is_set == PETSC_FALSE) return std::nullopt;
  return std::string_view(type) == KSPPREONLY || std::string_view(type) == "none";
}

}  // namespace

bool iterates(KSP ksp) { return !has_type(ksp, KSPPREONLY, "none"); }

std::string method_like(KSP ksp) {
  if (has_type(ksp, KSPCG, KSPGROPPCG, KSPPIPECG, KSPPIPECGRR, KSPPIPELCG, KSPPIPEPRCG, KSPPIPECG2, KSPFCG, KSPPIPEFCG,
               KSPNASH, KSPSTCG, KSPGLTR))
    return "cg";
  return has_type(ksp, KSPMINRES, KSPSYMMLQ, KSPCR, KSPPIPECR) ? "minres" : "gmres";
}

bool is_flexible(KSP ksp) {
  return !iterates(ksp) || has_type(ksp, KSPRICHARDSON, KSPFGMRES, KSPPIPEFGMRES, KSPFCG, KSPPIPEFCG, KSPGCR,
                                    KSPPIPEGCR, KSPFBCGS, KSPFBCGSR);
}

bool takes_a_guess(KSP ksp) {
  // A trust region is centred on zero.
  if (has_type(ksp, KSPNASH, KSPSTCG, KSPGLTR)) return false;
  return method_like(ksp) != "gmres" || has_type(ksp, KSPGMRES, KSPFGMRES, KSPLGMRES, KSPGCR, KSPBCGS);
}

std::optional<bool> options_name_no_iteration(PC pc) { return names_no_iteration(pc, prefix_of(pc)); }

// PETSc's objects do not know their owners, but PETSc's preconditioners give their parts these prefixes. A program
// might choose "sub_" for a solver of its own. What is not recognised counts as outermost, which costs time but no
// accuracy.
bool is_part_of_another(PC pc) {
  const std::string prefix = prefix_of(pc);
  const bool is_block = prefix.ends_with("sub_") && depth_of(pc) > 0;
  const std::size_t start = std::min({prefix.find("fieldsplit_"), prefix.find("mg_levels_"), prefix.find("mg_coarse_"),
                                      is_block ? prefix.find("sub_") : std::string::npos});
  return start != std::string::npos && !names_no_iteration(pc, prefix.substr(0, start)).value_or(false);
}

}  // namespace kaon::detail::petsc
