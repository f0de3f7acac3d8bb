// An ordinary PETSc program, with nothing of Kaon's in it or linked to it. Its options bring Kaon in:
//
//   mpirun -n 2 ./inside_petsc -dll_append PREFIX/lib/libkaon_petsc.so -pc_type kaon -ksp_view
//
// PETSc keeps its matrix and its Krylov method: try -ksp_type gmres -ksp_monitor, or -pc_type gamg. The second solve
// has new values on the same pattern, for which Kaon redoes only the numeric part of its set-up.

#include <petscksp.h>

#include <initializer_list>

namespace {

// The five-point Laplacian.
PetscErrorCode make_laplacian(PetscInt side, Mat* matrix) {
  PetscInt first = 0, end = 0;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, side * side, side * side, 5, nullptr, 4, nullptr,
                         matrix));
  PetscCall(MatGetOwnershipRange(*matrix, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    // PETSc skips negative columns.
    const PetscInt columns[] = {row - side, row % side > 0 ? row - 1 : -1, row, row % side + 1 < side ? row + 1 : -1,
                                row + side < side * side ? row + side : -1};
    const PetscScalar values[] = {-1, -1, 4, -1, -1};
    PetscCall(MatSetValues(*matrix, 1, &row, 5, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY);
}

PetscErrorCode solve_twice() {
  Mat matrix = nullptr;
  Vec x = nullptr, b = nullptr;
  KSP ksp = nullptr;
  PetscCall(make_laplacian(200, &matrix));
  PetscCall(MatCreateVecs(matrix, &x, &b));
  PetscCall(VecSet(b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, matrix, matrix));
  PetscCall(KSPSetType(ksp, KSPCG));
  // Without multigrid, CG would need some 350 iterations.
  PetscCall(KSPSetTolerances(ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 30));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(ksp));

  for (const double shift : {0.0, 0.01}) {
    PetscInt iterations = 0;
    PetscCall(MatShift(matrix, shift));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "Shift %g: %" PetscInt_FMT " iterations\n", shift, iterations));
  }
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  return MatDestroy(&matrix);
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(solve_twice());
  return PetscFinalize();
}
