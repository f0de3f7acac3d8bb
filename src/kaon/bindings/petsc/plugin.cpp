// The PC of type "kaon". PETSc opens this library for -dll_append, and calls the function at the end of this file.

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <set>

#include "kaon/bindings/petsc/growth.hpp"
#include "kaon/bindings/petsc/matrix_rows.hpp"
#include "kaon/bindings/petsc/matrix_solver.hpp"
#include "kaon/core/config.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::petsc {
namespace {

void intercept_next_solve(KSP ksp);

/// What a PC keeps. Every member is collective.
class KaonPc {
 public:
  explicit KaonPc(PC pc) : pc_(pc) {}

  Settings settings;
  Told told;

  void set_up() {
    pc_->failedreason = PC_NOERROR;
    is_transposed_current_ = false;
    // An error must leave nothing that looks ready.
    has_matrix_ = false;
    settings_in_use_.reset();
    has_matrix_ = succeeds(PC_FACTOR_OTHER, [&] { update(solver_, readable_form(pc_->pmat).get()); });
    settings_in_use_ = settings;
  }

  /// PETSc names the Krylov method only now, after the set-up.
  void start_solve(KSP ksp, Vec x) {
    if (settings.solves && !is_flexible(ksp))
      fail("-pc_kaon_solve is no fixed linear map, so it needs -ksp_type preonly or a flexible method such as fgmres");
    method_ = method_like(ksp);
    // For a matrix that has changed in place, PETSc would wait until the first application.
    check(PCSetUp(pc_));
    follow_settings();
    if (has_matrix_) {
      // PETSc 3.18 would otherwise let the last solve's failure spoil this one.
      pc_->failedreason = PC_NOERROR;
      ksp->reason = KSP_CONVERGED_ITERATING;
    }
    is_applied_once_ = has_type(ksp, KSPPREONLY, "none");
    guess_size_ = 0;
    if (ksp->guess_zero == PETSC_FALSE) check(VecNorm(x, NORM_INFINITY, &guess_size_));
    // Methods with a trust region must start from zero.
    if (has_matrix_ && method_ != "gmres" && !has_type(ksp, KSPNASH, KSPSTCG, KSPGLTR)) intercept_next_solve(ksp);
  }

  /// A Dirichlet row's column makes a matrix unsymmetric, which CG and MINRES do not notice if that row starts solved.
  /// Returns whether x has changed.
  bool satisfy_dirichlet_rows(Vec b, Vec x) const {
    if (!has_matrix_) return false;
    const DiagonalRows& rows = solver_->dirichlet_rows();
    const bool has_read_the_operator = pc_->mat == pc_->pmat && pc_->reusepreconditioner == PETSC_FALSE;
    return has_read_the_operator ? satisfy(rows, b, x) : satisfy(confirmed_in(pc_->mat, rows), b, x);
  }

  void end_solve(KSP ksp, Vec b, Vec x) {
    // A smoother or a single application claims no accuracy.
    if (ksp->reason <= 0 || ksp->reason == KSP_CONVERGED_ITS) return;
    if (!is_lost_to_rounding(pc_->mat, b, x, guess_size_)) return;
    warn(
        "The solve has failed: the matrix is singular to within rounding, and the right-hand side is outside its "
        "range. If the null space is known, give it to MatSetNullSpace and MatSetTransposeNullSpace.");
    ksp->reason = KSP_DIVERGED_BREAKDOWN;
  }

  void apply(Vec x, Vec y, bool is_transposed) {
    follow_settings();
    const auto work = [&] {
      if (is_transposed && !is_transposed_current_) set_up_transposed();
      MatrixSolver& solver = is_transposed ? *transposed_ : *solver_;
      solver.set_method(method_);
      warn(solver.apply(x, y, is_applied_once_));
    };
    if (!has_matrix_ || !succeeds(PC_SUBPC_ERROR, work)) spoil(y);
  }

  void view(PetscViewer viewer) const {
    if (!has_type(viewer, PETSCVIEWERASCII)) return;
    const std::string text = fmt::format("Kaon {}, back end {}\n{}", KAON_VERSION, KAON_BACKEND_NAME,
                                         has_matrix_ ? solver_->description() : "It is not set up.");
    for (const std::string_view line : lines_of(text))
      check(PetscViewerASCIIPrintf(viewer, "  %s\n", std::string(line).c_str()));
  }

  void reset() {
    has_matrix_ = false;
    solver_.reset();
    transposed_.reset();
    told = {};
  }

 private:
  /// PETSc asks for a set-up only when the matrix has changed.
  void follow_settings() {
    if (settings_in_use_ != settings) set_up();
  }

  void update(std::optional<MatrixSolver>& solver, Mat matrix) {
    Hints hints = find_hints(pc_->pmat, told, pc_->dm);
    if (!solver || !solver->has(settings, hints)) solver.emplace(ranks_of(pc_), settings, std::move(hints));
    solver->set_method(method_);
    warn(solver->set_matrix(matrix));
  }

  /// Adjoint solves get the preconditioner of the transposed matrix.
  void set_up_transposed() {
    Mat transposed = nullptr;
    check(MatTranspose(readable_form(pc_->pmat).get(), MAT_INITIAL_MATRIX, &transposed));
    update(transposed_, Owned<Mat>(transposed).get());
    is_transposed_current_ = true;
  }

  /// As with PETSc's own, such a failure ends the solve and not the program, so that a time step can be tried again.
  template <class Work>
  bool succeeds(PCFailedReason reason, const Work& work) {
    try {
      work();
      return true;
    } catch (const NumericalFailure& failure) {
      if (pc_->erroriffailure != PETSC_FALSE) throw;
      warn(fmt::format("The preconditioner has failed: {}", failure.what()));
      pc_->failedreason = reason;
      return false;
    }
  }

  /// Infinite entries are how a KSP learns of a failure.
  static void spoil(Vec vector) {
    PetscInt size = 0;
    PetscScalar* entries = nullptr;
    check(VecGetLocalSize(vector, &size));
    check(VecGetArrayWrite(vector, &entries));
    std::fill_n(entries, size, HUGE_VAL);
    check(VecRestoreArrayWrite(vector, &entries));
  }

  /// A long run is not flooded: each sentence comes once, and only so many come at all.
  void warn(const std::string& text) {
    constexpr std::size_t most_sentences = 20;
    for (const std::string_view line : lines_of(text)) {
      if (line.empty() || said_.size() == most_sentences || !said_.emplace(line).second) continue;
      check(PetscFPrintf(ranks_of(pc_), PETSC_STDERR, "Kaon: %s\n", std::string(line).c_str()));
    }
  }

  PC pc_;
  std::optional<MatrixSolver> solver_, transposed_;
  std::optional<Settings> settings_in_use_;
  bool has_matrix_ = false;
  bool is_transposed_current_ = false;
  std::string method_ = "gmres";
  /// No outer iteration will judge what a whole solve gives.
  bool is_applied_once_ = true;
  double guess_size_ = 0;
  std::set<std::string> said_;
};

KaonPc& state_of(PC pc) { return *static_cast<KaonPc*>(pc->data); }

constexpr const char* own_solve_name = "KaonInterceptedSolve_C";

/// Stands in for the method's own solve, once. The KSP must be told that its guess is no longer zero, and only a caller
/// of that solve can take this back after an error, since PETSc then skips the PC's postsolve.
PetscErrorCode solve_from_dirichlet_values(KSP ksp) {
  const PetscBool was_zero = ksp->guess_zero;
  const PetscErrorCode code = code_of([&] {
    check(PetscObjectQueryFunction(object_of(ksp), own_solve_name, &ksp->ops->solve));
    check(PetscObjectComposeFunction(object_of(ksp), own_solve_name, nullptr));
    if (has_type(ksp->pc, "kaon") && state_of(ksp->pc).satisfy_dirichlet_rows(ksp->vec_rhs, ksp->vec_sol))
      ksp->guess_zero = PETSC_FALSE;
    check(ksp->ops->solve(ksp));
  });
  ksp->guess_zero = was_zero;
  return code;
}

void intercept_next_solve(KSP ksp) {
  if (ksp->ops->solve == solve_from_dirichlet_values) return;
  check(PetscObjectComposeFunction(object_of(ksp), own_solve_name, ksp->ops->solve));
  ksp->ops->solve = solve_from_dirichlet_values;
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
  PetscCall(code_of([&] { read_options(PetscOptionsObject, state_of(pc).settings); }));
  return {};
}

PetscErrorCode create(PC pc) {
  pc->ops->setfromoptions = set_from_options;
  pc->ops->setup = [](PC own) { return code_of([&] { state_of(own).set_up(); }); };
  pc->ops->presolve = [](PC own, KSP ksp, Vec, Vec x) { return code_of([&] { state_of(own).start_solve(ksp, x); }); };
  pc->ops->postsolve = [](PC own, KSP ksp, Vec b, Vec x) {
    return code_of([&] { state_of(own).end_solve(ksp, b, x); });
  };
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

}  // namespace
}  // namespace kaon::detail::petsc

/// PETSc derives this name from the library's.
extern "C" PetscErrorCode PetscDLLibraryRegister_kaon_petsc() {
  if (kaon::detail::petsc::is_built_for_this_petsc()) return PCRegister("kaon", kaon::detail::petsc::create);
  std::fprintf(stderr,
               "Kaon: the plug-in was built for PETSc %d.%d with real doubles and %zu-bit indices, and this "
               "program has another PETSc. Build it again with PETSC_DIR and PETSC_ARCH set.\n",
               PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, 8 * sizeof(PetscInt));
  return PETSC_ERR_LIB;
}
