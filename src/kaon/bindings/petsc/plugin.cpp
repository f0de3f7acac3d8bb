// The PC of type "kaon". PETSc opens this library for -dll_append, and calls the function at the end of this file.

#include <dlfcn.h>
#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

#include <cstdio>

#include "kaon/bindings/petsc/kaon_pc.hpp"
#include "kaon/bindings/petsc/ksp_kinds.hpp"

namespace kaon::detail::petsc {
namespace {

KaonPc& state_of(PC pc) { return *static_cast<KaonPc*>(pc->data); }

constexpr const char* own_solve_name = "KaonInterceptedSolve_C";

/// Stands in for a Krylov method's own solve, once. A PC's presolve and postsolve would not do: PETSc has printed the
/// reason before the second, and skips it after an error, which would leave the KSP changed.
PetscErrorCode overseen_solve(KSP ksp) {
  return code_of([&] {
    check(PetscObjectQueryFunction(object_of(ksp), own_solve_name, &ksp->ops->solve));
    check(PetscObjectComposeFunction(object_of(ksp), own_solve_name, nullptr));
    has_type(ksp->pc, "kaon") ? state_of(ksp->pc).oversee(ksp, ksp->ops->solve) : check(ksp->ops->solve(ksp));
  });
}

PetscErrorCode start_solve(PC pc, KSP ksp, Vec, Vec) {
  return code_of([&] {
    state_of(pc).start_solve(ksp);
    if (!iterates(ksp) || ksp->ops->solve == overseen_solve) return;
    check(PetscObjectComposeFunction(object_of(ksp), own_solve_name, ksp->ops->solve));
    ksp->ops->solve = overseen_solve;
  });
}

PetscErrorCode set_coordinates(PC pc, PetscInt axes, PetscInt points, PetscReal* coordinates) {
  return code_of([&] {
    state_of(pc).told.coordinates = {static_cast<int>(axes), {coordinates, coordinates + std::int64_t{axes} * points}};
  });
}

PetscErrorCode set_gradient(PC pc, Mat gradient) {
  return code_of([&] { state_of(pc).told.gradient = shared(gradient); });
}

/// A program may name its splits again before each solve.
PetscErrorCode add_split(PC pc, const char*, IS rows) {
  return code_of([&] {
    if (pc->setupcalled == 0) state_of(pc).told.splits.push_back(shared(rows));
  });
}

/// PETSc's calls of these names reach a PC that offers them, and do nothing for any other.
void offer_calls(PC pc, bool are_offered) {
  PetscObject object = object_of(pc);
  check(PetscObjectComposeFunction(object, "PCSetCoordinates_C", are_offered ? set_coordinates : nullptr));
  check(PetscObjectComposeFunction(object, "PCHYPRESetDiscreteGradient_C", are_offered ? set_gradient : nullptr));
  check(PetscObjectComposeFunction(object, "PCFieldSplitSetIS_C", are_offered ? add_split : nullptr));
}

PetscErrorCode set_from_options(PC pc, OptionItems PetscOptionsObject) {
  PetscOptionsHeadBegin(PetscOptionsObject, "Kaon options");
  PetscCall(code_of([&] { state_of(pc).set_from_options(PetscOptionsObject); }));
  return {};
}

PetscErrorCode create(PC pc) {
  pc->ops->setfromoptions = set_from_options;
  pc->ops->setup = [](PC own) { return code_of([&] { state_of(own).set_up(); }); };
  pc->ops->presolve = start_solve;
  pc->ops->matapply = [](PC own, Mat x, Mat y) { return code_of([&] { state_of(own).apply_to_columns(x, y); }); };
  pc->ops->apply = [](PC own, Vec x, Vec y) { return code_of([&] { state_of(own).apply(x, y, false); }); };
  pc->ops->applytranspose = [](PC own, Vec x, Vec y) { return code_of([&] { state_of(own).apply(x, y, true); }); };
  pc->ops->view = [](PC own, PetscViewer viewer) { return code_of([&] { state_of(own).view(viewer); }); };
  pc->ops->reset = [](PC own) { return code_of([&] { state_of(own).reset(); }); };
  pc->ops->destroy = [](PC own) {
    delete static_cast<KaonPc*>(std::exchange(own->data, nullptr));
    return code_of([&] { offer_calls(own, false); });
  };
  return code_of([&] {
    pc->data = new KaonPc(pc);
    offer_calls(pc, true);
  });
}

/// With another PETSc, the same calls would read structures and arrays wrongly. If the program's symbols are private,
/// as Python's are, they go to a second PETSc that nobody has started.
bool is_built_for_this_petsc() {
  PetscInt major = 0, minor = 0;
  std::size_t index_bytes = 0;
  PetscDataType scalar = PETSC_DATATYPE_UNKNOWN;
  PetscBool is_found = PETSC_FALSE;
  return PETSC_COMM_WORLD != MPI_COMM_NULL && PetscDataTypeGetSize(PETSC_INT, &index_bytes) == 0 &&
         index_bytes == sizeof(PetscInt) && PetscDataTypeFromString("scalar", &scalar, &is_found) == 0 &&
         scalar == PETSC_DOUBLE && PetscGetVersionNumber(&major, &minor, nullptr, nullptr) == 0 &&
         major == PETSC_VERSION_MAJOR && minor == PETSC_VERSION_MINOR;
}

/// A static Kokkos is hidden within the plug-in. Calls to a shared one go to any Kokkos that the program has already.
bool has_rival_kokkos() {
  constexpr const char* is_initialized = "_ZN6Kokkos14is_initializedEv";
  void* own = *KAON_SHARED_KOKKOS != 0 ? dlopen(KAON_SHARED_KOKKOS, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return own != nullptr && dlsym(own, is_initialized) != dlsym(RTLD_DEFAULT, is_initialized);
}

}  // namespace
}  // namespace kaon::detail::petsc

/// PETSc derives this name from the library's.
extern "C" PetscErrorCode PetscDLLibraryRegister_kaon_petsc() {
  if (kaon::detail::petsc::has_rival_kokkos()) {
    std::fputs(
        "Kaon: this program has a Kokkos of its own, which would take the calls to Kaon's. Build Kaon with a static "
        "Kokkos (-DBUILD_SHARED_LIBS=OFF), which the plug-in keeps to itself.\n",
        stderr);
    return PETSC_ERR_LIB;
  }
  if (kaon::detail::petsc::is_built_for_this_petsc()) return PCRegister("kaon", kaon::detail::petsc::create);
  std::fprintf(stderr,
               "Kaon: the plug-in was built for PETSc %d.%d with real doubles and %zu-bit indices, and this "
               "program has another PETSc. Build it again with PETSC_DIR and PETSC_ARCH set.\n",
               PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, 8 * sizeof(PetscInt));
  return PETSC_ERR_LIB;
}
