// Kaon's multigrid as the preconditioner of a PETSc solver, through PCSHELL.
//
// PETSc keeps its matrix, its Krylov method and its options: try -ksp_type gmres -ksp_monitor. This PETSc works in
// host memory, so a GPU build of Kaon copies each vector there and back.

#include <petscksp.h>

#include <kaon/core/runtime.hpp>
#include <kaon/solve/multigrid_preconditioner.hpp>
#include <kaon/sparse/device_crs.hpp>
#include <optional>

namespace {

struct Shell {
  kaon::Context context{PETSC_COMM_WORLD};
  std::optional<kaon::MultigridPreconditioner> multigrid;
  kaon::Vector r, z;
};

// No exception may pass through PETSc's C.
template <class Work>
PetscErrorCode reporting_to_petsc(const Work& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "Kaon: %s", error.what());
  }
}

// PETSc calls this before the first solve, and again whenever the matrix has changed.
PetscErrorCode set_up(PC pc) {
  Shell* shell = nullptr;
  Mat source = nullptr;
  PetscInt first = 0, end = 0;
  PetscCall(PCShellGetContext(pc, static_cast<void*>(&shell)));
  PetscCall(PCGetOperators(pc, nullptr, &source));
  PetscCall(MatGetOwnershipRange(source, &first, &end));
  return reporting_to_petsc([&]() -> PetscErrorCode {
    std::vector<PetscInt> offsets{0}, columns;
    std::vector<double> values;
    for (PetscInt row = first; row < end; ++row) {
      PetscInt length = 0;
      const PetscInt* row_columns = nullptr;
      const PetscScalar* row_values = nullptr;
      PetscCall(MatGetRow(source, row, &length, &row_columns, &row_values));
      columns.insert(columns.end(), row_columns, row_columns + length);
      values.insert(values.end(), row_values, row_values + length);
      offsets.push_back(offsets.back() + length);
      PetscCall(MatRestoreRow(source, row, &length, &row_columns, &row_values));
    }
    kaon::Context& context = shell->context;
    const kaon::Matrix matrix =
        kaon::matrix_from_device(context, kaon::upload(context, "offsets", offsets),
                                 kaon::upload(context, "columns", columns), kaon::upload(context, "values", values));
    if (shell->multigrid) {
      shell->multigrid->set_values(matrix);
    } else {
      shell->multigrid.emplace(context, matrix);
      shell->r = kaon::Vector("r", matrix.row_partition());
      shell->z = kaon::Vector("z", matrix.row_partition());
    }
    return {};
  });
}

PetscErrorCode apply(PC pc, Vec r, Vec z) {
  Shell* shell = nullptr;
  const PetscScalar* in = nullptr;
  PetscScalar* out = nullptr;
  PetscCall(PCShellGetContext(pc, static_cast<void*>(&shell)));
  PetscCall(VecGetArrayRead(r, &in));
  PetscCall(VecGetArrayWrite(z, &out));
  PetscCall(reporting_to_petsc([&]() -> PetscErrorCode {
    const kaon::LocalIndex rows = shell->r.local_size();
    kaon::copy_to_device(shell->context, shell->r.owned_to_write(), kaon::HostView<const double>(in, rows));
    shell->multigrid->apply(shell->r, shell->z);
    kaon::copy_to_host(shell->context, kaon::HostView<double>(out, rows), shell->z.owned());
    return {};
  }));
  PetscCall(VecRestoreArrayWrite(z, &out));
  return VecRestoreArrayRead(r, &in);
}

// The five-point Laplacian, as any PETSc program would make it.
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

PetscErrorCode solve_twice(Shell& shell) {
  Mat matrix = nullptr;
  Vec x = nullptr, b = nullptr;
  KSP ksp = nullptr;
  PC pc = nullptr;
  PetscCall(make_laplacian(200, &matrix));
  PetscCall(MatCreateVecs(matrix, &x, &b));
  PetscCall(VecSet(b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, matrix, matrix));
  PetscCall(KSPSetType(ksp, KSPCG));
  // Without multigrid, CG would need some 350 iterations.
  PetscCall(KSPSetTolerances(ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 30));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));

  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCSHELL));
  PetscCall(PCShellSetContext(pc, &shell));
  PetscCall(PCShellSetSetUp(pc, set_up));
  PetscCall(PCShellSetApply(pc, apply));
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
  // PETSc finds MPI running, and leaves it to the Runtime to end.
  const kaon::Runtime runtime;
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  Shell shell;
  PetscCallAbort(PETSC_COMM_WORLD, solve_twice(shell));
  return PetscFinalize();
}
