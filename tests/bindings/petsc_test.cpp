// The plug-in as a PETSc program meets it. Every answer is judged by its true residual.

#include <gtest/gtest.h>
#include <petscdmda.h>
#include <petscksp.h>

#include <functional>
#include <string>

#include "petsc_problems.hpp"

#define OK(call) EXPECT_EQ(call, 0)

namespace kaon::detail::test {
namespace {

class Plugin : public testing::Test {
 protected:
  ~Plugin() override {
    OK(KSPDestroy(&ksp));
    for (Mat& owned : matrices) OK(MatDestroy(&owned));
    for (Vec* owned : {&b, &x}) OK(VecDestroy(owned));
  }

  /// A new solver with these options alone.
  void start(const std::string& options) {
    OK(KSPDestroy(&ksp));
    OK(PetscOptionsClear(nullptr));
    OK(PetscOptionsInsertString(nullptr, ("-pc_type kaon -ksp_rtol 1e-10 -ksp_max_it 300 " + options).c_str()));
    OK(KSPCreate(PETSC_COMM_WORLD, &ksp));
    OK(KSPSetFromOptions(ksp));
    OK(KSPGetPC(ksp, &pc));
  }

  static void insert(Mat into, const Entries& rows) {
    PetscInt first = 0, end = 0;
    OK(MatGetOwnershipRange(into, &first, &end));
    for (PetscInt row = first; row < end; ++row) {
      for (const auto& [column, value] : rows[row]) OK(MatSetValue(into, row, column, value, INSERT_VALUES));
    }
    OK(MatAssemblyBegin(into, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(into, MAT_FINAL_ASSEMBLY));
  }

  Mat assemble(const Entries& rows, PetscInt block_size = 1, PetscInt columns = 0) {
    const auto size = static_cast<PetscInt>(rows.size());
    Mat& made = matrices.emplace_back();
    OK(MatCreate(PETSC_COMM_WORLD, &made));
    OK(MatSetSizes(made, PETSC_DECIDE, PETSC_DECIDE, size, columns > 0 ? columns : size));
    OK(MatSetBlockSize(made, block_size));
    OK(MatSetType(made, MATAIJ));
    OK(MatSeqAIJSetPreallocation(made, 20, nullptr));
    OK(MatMPIAIJSetPreallocation(made, 20, nullptr, 20, nullptr));
    OK(MatSetOption(made, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    insert(made, rows);
    return made;
  }

  Mat with_dirichlet_rows(int side) { return assemble(fixed_on_one_side(side, 3, Columns::kept)); }

  /// A shell that can only multiply.
  Mat without_entries(Mat original) {
    PetscErrorCode (*multiply)(Mat, Vec, Vec) = [](Mat shell, Vec in, Vec out) {
      Mat hidden = nullptr;
      OK(MatShellGetContext(shell, static_cast<void*>(&hidden)));
      return MatMult(hidden, in, out);
    };
    PetscInt rows = 0;
    OK(MatGetLocalSize(original, &rows, nullptr));
    Mat& made = matrices.emplace_back();
    OK(MatCreateShell(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, original, &made));
    OK(MatShellSetOperation(made, MATOP_MULT, reinterpret_cast<void (*)()>(multiply)));
    return made;
  }

  static void fill(Vec vector, const std::function<double(PetscInt)>& entry) {
    PetscInt first = 0, end = 0;
    OK(VecGetOwnershipRange(vector, &first, &end));
    for (PetscInt row = first; row < end; ++row) OK(VecSetValue(vector, row, entry(row), INSERT_VALUES));
    OK(VecAssemblyBegin(vector));
    OK(VecAssemblyEnd(vector));
  }

  /// Gives the solver a matrix, and makes a right-hand side in its range.
  void pose(Mat posed) {
    matrix = posed;
    for (Vec* owned : {&b, &x}) OK(VecDestroy(owned));
    OK(MatCreateVecs(matrix, &x, &b));
    fill(x, [](PetscInt row) { return 2 + std::sin(1e-3 * row) + 0.01 * std::sin(1.0 * row * row); });
    OK(MatMult(matrix, x, b));
    OK(KSPSetOperators(ksp, matrix, matrix));
  }

  KSPConvergedReason solve(bool is_transposed = false) {
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    OK(is_transposed ? KSPSolveTranspose(ksp, b, x) : KSPSolve(ksp, b, x));
    OK(KSPGetConvergedReason(ksp, &reason));
    return reason;
  }

  double relative_residual(bool is_transposed = false) {
    Vec r = nullptr;
    PetscReal residual = 0, size = 0;
    OK(VecDuplicate(b, &r));
    OK(is_transposed ? MatMultTranspose(matrix, x, r) : MatMult(matrix, x, r));
    OK(VecAXPY(r, -1, b));
    OK(VecNorm(r, NORM_2, &residual));
    OK(VecNorm(b, NORM_2, &size));
    OK(VecDestroy(&r));
    return residual / size;
  }

  PetscInt iterations(bool is_transposed = false) {
    EXPECT_GT(solve(is_transposed), 0);
    EXPECT_LT(relative_residual(is_transposed), 1e-7);
    PetscInt count = 0;
    OK(KSPGetIterationNumber(ksp, &count));
    return count;
  }

  testing::AssertionResult view_has(const std::string& words) {
    // Only the first rank prints.
    testing::internal::CaptureStdout();
    OK(PCView(pc, PETSC_VIEWER_STDOUT_WORLD));
    const std::string text = testing::internal::GetCapturedStdout();
    if (PetscGlobalRank > 0 || text.find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << text;
  }

  /// The first message of an error that the solve must raise.
  std::string error_of_solve() {
    std::string message;
    const auto keep = [](MPI_Comm, int, const char*, const char*, PetscErrorCode code, PetscErrorType type,
                         const char* text, void* kept) {
      if (type == PETSC_ERROR_INITIAL) *static_cast<std::string*>(kept) = text;
      return code;
    };
    OK(PetscPushErrorHandler(keep, &message));
    EXPECT_NE(KSPSolve(ksp, b, x), 0);
    OK(PetscPopErrorHandler());
    return message;
  }

  std::vector<Mat> matrices;
  Mat matrix = nullptr;
  Vec b = nullptr, x = nullptr;
  KSP ksp = nullptr;
  PC pc = nullptr;
};

TEST_F(Plugin, ServesPetscsMethodsWithOneSetUp) {
  Mat positive = assemble(membrane(60)), negative = assemble(membrane(60));
  OK(MatScale(negative, -1e-20));
  for (const std::string method : {"cg", "pipecg", "minres", "gmres", "bcgs", "bicg"}) {
    for (Mat each : {positive, negative}) {
      SCOPED_TRACE(method);
      start("-ksp_atol 0 -ksp_type " + method);
      pose(each);
      if (method == "minres" && each == negative) OK(MatScale(negative, 1e20));
      EXPECT_LT(iterations(), 16);
      EXPECT_TRUE(view_has("Set-ups: 1 from the start"));
    }
  }
}

TEST_F(Plugin, CgWorksWithDirichletRowsThatKeepTheirColumns) {
  for (const double sign : {1, -1}) {
    for (const std::string method : {"cg", "minres", "gmres"}) {
      SCOPED_TRACE(method);
      Mat posed = assemble(membrane(60, 0));
      std::vector<PetscInt> boundary;
      for (PetscInt row = 0; row < 3600; row += 60) boundary.push_back(row);
      OK(MatScale(posed, sign * 1e3));
      OK(MatZeroRows(posed, 60, boundary.data(), 1, nullptr, nullptr));
      start("-ksp_type " + method);
      pose(posed);
      EXPECT_LT(iterations(), 16);
      PetscBool has_guess = PETSC_TRUE;
      OK(KSPGetInitialGuessNonzero(ksp, &has_guess));
      EXPECT_FALSE(has_guess);
    }
  }
}

TEST_F(Plugin, SolvesANeumannProblemOnlyIfItHasASolution) {
  for (const int side : {8, 40}) {
    Mat singular = assemble(membrane(side, 0));
    for (const std::string options : {"-ksp_type cg", "-ksp_type gmres", "-pc_kaon_type direct"}) {
      SCOPED_TRACE(options);
      start(options + " -ksp_max_it 60");
      pose(singular);
      EXPECT_LT(iterations(), 16);
      OK(VecShift(b, 0.1));
      OK(KSPSetTolerances(ksp, 1e-5, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
      EXPECT_LT(solve(), 0);
    }
    MatNullSpace constants = nullptr;
    OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, &constants));
    OK(MatSetNullSpace(singular, constants));
    OK(MatNullSpaceDestroy(&constants));
    start("-ksp_type cg");
    pose(singular);
    EXPECT_LT(iterations(), 16);
  }
}

TEST_F(Plugin, TellsTheOperatorFromThePreconditioningMatrix) {
  const auto scaled = [&](Mat original, double factor) {
    Mat& copy = matrices.emplace_back();
    OK(MatDuplicate(original, MAT_COPY_VALUES, &copy));
    OK(MatScale(copy, factor));
    return copy;
  };
  Entries identity(400);
  for (int row = 0; row < 400; ++row) identity[row][row] = 1e-8;
  Mat held = assemble(membrane(20)), fixed = with_dirichlet_rows(20), singular = assemble(membrane(20, 0));
  for (const bool is_matrix_free : {false, true}) {
    const auto pose_with = [&](const std::string& method, Mat posed, Mat preconditioning) {
      start("-ksp_atol 0 -ksp_type " + method);
      pose(is_matrix_free ? without_entries(posed) : posed);
      OK(KSPSetOperators(ksp, matrix, preconditioning));
    };
    pose_with("cg", held, assemble(identity));
    EXPECT_LT(iterations(), 200);
    for (const double factor : {1e-14, 1.0, 1e14}) {
      SCOPED_TRACE(testing::Message() << factor << (is_matrix_free ? ", matrix-free" : ""));
      pose_with("gmres", held, scaled(held, factor));
      EXPECT_LT(iterations(), 16);
      pose_with("cg", fixed, scaled(fixed, factor));
      EXPECT_LT(iterations(), 16);
      pose_with("gmres -ksp_rtol 1e-5 -pc_kaon_type direct", singular, scaled(singular, factor));
      OK(VecShift(b, 0.1));
      EXPECT_LT(solve(), 0);
    }
  }
  start("-ksp_type cg -ksp_reuse_preconditioner");
  pose(fixed);
  EXPECT_LT(iterations(), 16);
  OK(MatScale(fixed, 1e8));
  EXPECT_LT(iterations(), 16);
}

TEST_F(Plugin, LeavesTheGuessZeroAfterAnError) {
  start("-ksp_type cg");
  pose(with_dirichlet_rows(20));
  const auto refuse = [](KSP, PetscInt, PetscReal, void*) -> PetscErrorCode {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_USER, "the monitor has failed");
  };
  OK(KSPMonitorSet(ksp, refuse, nullptr, nullptr));
  EXPECT_EQ(error_of_solve(), "the monitor has failed");
  PetscBool has_guess = PETSC_TRUE;
  OK(KSPGetInitialGuessNonzero(ksp, &has_guess));
  EXPECT_FALSE(has_guess);
}

TEST_F(Plugin, FollowsOptionsThatChangeBetweenSolves) {
  const auto change = [&](const char* options) {
    OK(PetscOptionsInsertString(nullptr, options));
    OK(KSPSetFromOptions(ksp));
  };
  start("-ksp_type preonly -pc_kaon_solve false");
  pose(assemble(membrane(60)));
  EXPECT_GT(solve(), 0);
  EXPECT_TRUE(view_has("Chose multigrid"));
  change("-pc_kaon_solve");
  EXPECT_EQ(iterations(), 1);
  change("-pc_kaon_type amg -pc_kaon_rtol 1e-2");
  EXPECT_GT(solve(), 0);
  change("-pc_kaon_rtol 1e-10");
  EXPECT_EQ(iterations(), 1);
  change("-ksp_type cg -pc_kaon_solve false");
  EXPECT_GT(iterations(), 3);
  change("-pc_kaon_type direct");
  OK(PCApply(pc, b, x));
  EXPECT_TRUE(view_has("direct"));
  EXPECT_LT(iterations(), 3);
  change("-pc_kaon_type multigrid");
  EXPECT_NE(error_of_solve().find("the choices are auto"), std::string::npos);
  change("-pc_kaon_type amg");
  EXPECT_LT(iterations(), 16);
}

TEST_F(Plugin, FollowsNewValuesAndPatterns) {
  start("-ksp_type cg");
  pose(assemble(membrane(60)));
  EXPECT_LT(iterations(), 16);
  OK(MatShift(matrix, 0.01));
  OK(MatScale(matrix, 7));
  EXPECT_LT(iterations(), 16);
  pose(assemble(membrane(60, 2)));
  EXPECT_LT(iterations(), 16);
  EXPECT_TRUE(view_has("1 from the start, 2 for new values"));

  Entries rows = membrane(60);
  add_square(rows, 1e4, {{70, 1}, {3500, -1}});
  OK(MatZeroEntries(matrix));
  insert(matrix, rows);
  EXPECT_LT(iterations(), 25);
  EXPECT_TRUE(view_has("2 from the start"));

  // An active set: half the rows are fixed, and then free again, in the same pattern.
  std::vector<PetscInt> active;
  for (PetscInt row = 900; row < 2700; ++row) active.push_back(row);
  OK(MatZeroRowsColumns(matrix, 1800, active.data(), 1, nullptr, nullptr));
  EXPECT_LT(iterations(), 25);
  insert(matrix, rows);
  EXPECT_LT(iterations(), 25);
}

TEST_F(Plugin, FindsTheRigidBodyModesWhereverPetscHasThem) {
  constexpr int length = 24, height = 180;
  // The grid's slow axis is the long one, so a DMDA that is cut along it numbers the nodes as the truss does.
  Mat beam = assemble(truss(length, height), 2);
  DM grid = nullptr;
  Vec points = nullptr;
  OK(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_BOX, length, height, 1,
                  PETSC_DECIDE, 2, 1, nullptr, nullptr, &grid));
  OK(DMSetUp(grid));
  OK(DMDASetUniformCoordinates(grid, 0, length - 1, 0, height - 1, 0, 0));
  OK(DMGetCoordinates(grid, &points));
  const auto expect_modes = [&](const char* count) {
    EXPECT_LT(iterations(), 25);
    EXPECT_TRUE(view_has(std::string("Block size 2, with ") + count + " near-null"));
  };

  start("-ksp_type cg");
  pose(beam);
  expect_modes("0");
  PetscInt size = 0;
  PetscScalar* coordinates = nullptr;
  OK(VecGetLocalSize(points, &size));
  OK(VecGetArray(points, &coordinates));
  OK(PCSetCoordinates(pc, 2, size / 2, coordinates));
  OK(VecRestoreArray(points, &coordinates));
  OK(MatScale(beam, 2));
  expect_modes("3");

  start("-ksp_type cg");
  OK(PCSetDM(pc, grid));
  pose(beam);
  expect_modes("3");
  start("-ksp_type cg -pc_kaon_block_size 1");
  OK(PCSetDM(pc, grid));
  pose(beam);
  EXPECT_GT(solve(), 0);
  EXPECT_TRUE(view_has("Block size 1, with 0"));

  MatNullSpace modes = nullptr;
  OK(MatNullSpaceCreateRigidBody(points, &modes));
  OK(MatSetOption(beam, MAT_SYMMETRIC, PETSC_TRUE));
  for (const MatType format : {MATAIJ, MATBAIJ, MATSBAIJ}) {
    SCOPED_TRACE(format);
    Mat& converted = matrices.emplace_back();
    OK(MatConvert(beam, format, MAT_INITIAL_MATRIX, &converted));
    OK(MatSetNearNullSpace(converted, modes));
    start("-ksp_type cg");
    pose(converted);
    expect_modes("3");
  }
  OK(MatNullSpaceDestroy(&modes));
  OK(DMDestroy(&grid));
}

TEST_F(Plugin, TakesANestedSaddlePoint) {
  // Darcy's flow, with fluxes on a grid's edges and pressures on its nodes.
  constexpr int side = 30;
  const Entries edges = grid_gradient(side);
  Entries mass(edges.size());
  for (int edge = 0; edge < std::ssize(mass); ++edge) mass[edge][edge] = 2 + std::sin(edge);
  Mat blocks[] = {assemble(mass), assemble(edges, 1, side * side), nullptr, nullptr};
  OK(MatTranspose(blocks[1], MAT_INITIAL_MATRIX, &blocks[2]));
  matrices.push_back(blocks[2]);
  Mat nest = nullptr;
  OK(MatCreateNest(PETSC_COMM_WORLD, 2, nullptr, 2, nullptr, blocks, &nest));
  matrices.push_back(nest);
  for (const std::string options : {"-ksp_type gmres", "-ksp_type minres", "-pc_kaon_schur_type direct"}) {
    SCOPED_TRACE(options);
    start(options);
    pose(nest);
    EXPECT_LT(iterations(), 60);
    EXPECT_TRUE(view_has("1740 primal unknowns and 900 multipliers"));
  }
}

#ifdef PETSC_HAVE_HYPRE
TEST_F(Plugin, TakesTheGradientThatAProgramGivesHypre) {
  constexpr int side = 30;
  Mat gradient = assemble(grid_gradient(side), 1, side * side);
  PetscInt first = 0, end = 0;
  OK(MatGetOwnershipRangeColumn(gradient, &first, &end));
  std::vector<PetscReal> coordinates;
  for (PetscInt node = first; node < end; ++node) {
    for (const PetscInt place : {node % side, node / side}) coordinates.push_back(place / (side - 1.0));
  }
  start("-ksp_type cg");
  pose(assemble(grid_curl_curl(side)));
  OK(PCHYPRESetDiscreteGradient(pc, gradient));
  OK(PCSetCoordinates(pc, 2, end - first, coordinates.data()));
  EXPECT_LT(iterations(), 25);
}
#endif

TEST_F(Plugin, SolvesAFlowAndItsAdjoint) {
  start("");
  pose(assemble(membrane(60, 1, 5)));
  EXPECT_LT(iterations(), 20);
  EXPECT_LT(iterations(true), 20);
  OK(MatScale(matrix, -3));
  EXPECT_LT(iterations(true), 20);
}

TEST_F(Plugin, WorksInsideOtherPreconditioners) {
  for (const std::string options :
       {"-pc_type bjacobi -sub_pc_type kaon", "-pc_type fieldsplit -fieldsplit_pc_type kaon"}) {
    start("-ksp_type cg " + options);
    pose(assemble(truss(20, 20), 2));
    EXPECT_LT(iterations(), 100);
  }
}

TEST_F(Plugin, SolvesWholeInPlaceOfAFactorisation) {
  start("-ksp_type preonly");
  pose(assemble(membrane(60, 0)));
  EXPECT_EQ(iterations(), 1);
  EXPECT_TRUE(view_has("Set-ups: 1 from the start"));
  OK(VecShift(b, 0.1));
  EXPECT_EQ(solve(), KSP_DIVERGED_PC_FAILED);
  OK(VecShift(b, -0.1));
  EXPECT_EQ(iterations(), 1);
  start("-ksp_type fgmres -pc_kaon_solve -pc_kaon_max_iterations 2");
  pose(assemble(membrane(60)));
  EXPECT_LT(iterations(), 10);
  OK(KSPSetType(ksp, KSPGMRES));
  EXPECT_NE(error_of_solve().find("flexible method"), std::string::npos);
}

TEST_F(Plugin, SolvesWholeWhereverNoIterationFollows) {
  Mat held = assemble(membrane(60));
  start("-pc_kaon_rtol 1e-9");
  pose(held);
  EXPECT_LT(iterations(), 16);
  OK(KSPSetType(ksp, KSPPREONLY));
  EXPECT_EQ(iterations(), 1);
  EXPECT_EQ(iterations(true), 1);
  OK(KSPSetType(ksp, KSPCG));
  EXPECT_GT(iterations(), 3);
  for (const std::string wrapper : {"-pc_type redundant -redundant_pc_type kaon",
                                    "-pc_type bjacobi -pc_bjacobi_blocks 1 -sub_ksp_type preonly -sub_pc_type kaon"}) {
    SCOPED_TRACE(wrapper);
    start("-ksp_type preonly " + wrapper);
    pose(held);
    EXPECT_EQ(iterations(), 1);
  }

  start("");
  OK(KSPSetType(ksp, KSPPREONLY));
  pose(held);
  PetscInt rows = 0;
  PetscScalar *loads = nullptr, *unknowns = nullptr;
  OK(VecGetLocalSize(b, &rows));
  OK(VecSet(x, 0));
  OK(VecGetArray(b, &loads));
  OK(VecGetArray(x, &unknowns));
  for (PetscScalar* column : {loads, unknowns})
    OK(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, PETSC_DETERMINE, 1, column, &matrices.emplace_back()));
  OK(KSPMatSolve(ksp, matrices.end()[-2], matrices.end()[-1]));
  OK(VecRestoreArray(x, &unknowns));
  OK(VecRestoreArray(b, &loads));
  EXPECT_LT(relative_residual(), 1e-8);
}

TEST_F(Plugin, IsOneCycleAsAPartOfAnotherPreconditioner) {
  start("-ksp_type cg -pc_type bjacobi -pc_bjacobi_blocks 1 -sub_ksp_type preonly -sub_pc_type kaon");
  pose(assemble(membrane(60)));
  EXPECT_GT(iterations(), 3);
  start("-ksp_type cg -pc_type fieldsplit -pc_fieldsplit_type additive -fieldsplit_pc_type kaon");
  // The two fields are not coupled, so whole solves would end the outer iteration at once.
  Entries rows(std::size_t{2} * 3600);
  for (PetscInt row = 0; const auto& entries : membrane(60)) {
    for (const auto& [column, value] : entries) rows[row][2 * column] = rows[row + 1][2 * column + 1] = value;
    row += 2;
  }
  pose(assemble(rows, 2));
  EXPECT_GT(iterations(), 3);
}

TEST_F(Plugin, ConvergesInAllRowsHoweverTheyAreScaled) {
  constexpr int side = 40;
  const auto error_beside = [&](Vec exact) {
    PetscReal error = 0;
    OK(VecPointwiseDivide(x, x, exact));
    OK(VecShift(x, -1));
    OK(VecNorm(x, NORM_INFINITY, &error));
    return error;
  };
  struct Case {
    Entries rows;
    /// Of the solution in the odd rows.
    double size;
  };
  std::vector<Case> cases = {{fixed_on_one_side(side, 1e-10, Columns::removed), 1e10},
                             {fixed_on_one_side(side, 1e-10, Columns::kept), 1},
                             {fixed_on_one_side(side, 1e30, Columns::kept), 1},
                             {membrane(side, 0), 1}};
  for (int row = 0; row < side * side; row += side) cases.back().rows[row][row] += 1e30;
  for (const auto& [rows, size] : cases) {
    Mat posed = assemble(rows);
    for (const std::string method : {"cg", "cg -ksp_initial_guess_nonzero", "cg -ksp_norm_type unpreconditioned",
                                     "minres", "gmres", "fgmres", "bcgs", "tfqmr"}) {
      SCOPED_TRACE(testing::Message() << method << " with " << rows[0].at(0) << " and " << size);
      start("-ksp_rtol 1e-8 -ksp_type " + method);
      pose(posed);
      Vec exact = nullptr;
      OK(VecDuplicate(x, &exact));
      const double odd = size;
      fill(exact, [&](PetscInt row) { return (2 + std::sin(1e-2 * row)) * (row % side == 0 ? odd : 1); });
      OK(MatMult(posed, exact, b));
      OK(VecSet(x, 0));
      EXPECT_GT(solve(), 0);
      EXPECT_LT(relative_residual(), 1e-6);
      EXPECT_LT(error_beside(exact), 1e-5);
      OK(VecDestroy(&exact));
    }
  }
}

TEST_F(Plugin, MinresReachesAHugeSolution) {
  start("-ksp_type minres");
  pose(assemble(membrane(60)));
  OK(VecScale(b, 1e20));
  EXPECT_LT(iterations(), 40);
}

TEST_F(Plugin, ExplainsEveryFailure) {
  start("-ksp_type preonly");
  pose(assemble(membrane(20, 0)));
  for (int step = 0; step < 25; ++step) {
    OK(VecShift(b, step % 2 == 0 ? 0.1 : 0));
    testing::internal::CaptureStderr();
    EXPECT_EQ(solve(), KSP_DIVERGED_PC_FAILED);
    const std::string text = testing::internal::GetCapturedStderr();
    EXPECT_TRUE(PetscGlobalRank > 0 || text.starts_with("Kaon: The solve has failed: ")) << step << text;
  }
}

TEST_F(Plugin, RecoversFromAMatrixThatIsNotFinite) {
  start("-ksp_type cg");
  Entries rows = membrane(30);
  pose(assemble(rows));
  EXPECT_LT(iterations(), 16);
  const double diagonal = std::exchange(rows[899][899], NAN);
  insert(matrix, rows);
  EXPECT_EQ(solve(), KSP_DIVERGED_PC_FAILED);
  rows[899][899] = diagonal;
  insert(matrix, rows);
  EXPECT_LT(iterations(), 16);
}

TEST_F(Plugin, RefusesWithTheCause) {
  start("-pc_kaon_type multigrid");
  pose(assemble(membrane(10)));
  EXPECT_NE(error_of_solve().find("the choices are auto"), std::string::npos);
  start("");
  Mat& shell = matrices.emplace_back();
  OK(MatCreateShell(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 100, 100, nullptr, &shell));
  OK(KSPSetOperators(ksp, shell, shell));
  EXPECT_NE(error_of_solve().find("type shell has no entries"), std::string::npos);
}

}  // namespace
}  // namespace kaon::detail::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  const int status = RUN_ALL_TESTS();
  PetscCall(PetscFinalize());
  return status;
}
