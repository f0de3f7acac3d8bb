#include "kaon/solve/complex_solver.hpp"

#include "kaon/solve/interface/input_checks.hpp"
#include "kaon/solve/interface/real_system.hpp"
#include "kaon/sparse/formats/real_form.hpp"

namespace kaon {

using namespace detail;

ComplexSolver::ComplexSolver(Context& context, const ComplexMatrix& matrix, SolveOptions options,
                             const MultigridHints& hints)
    : context_(context),
      rows_(matrix.real.row_partition()),
      real_rows_(doubled(context.communicator(), rows_)),
      may_rotate_(!options.user_preconditioner && !hints.gradient) {
  const Matrix system = real_system(matrix);
  solver_ = std::make_unique<Solver>(context, RealForm{system}, std::move(options),
                                     real_hints(context, matrix.real, hints, real_rows_));
}

Matrix ComplexSolver::real_system(const ComplexMatrix& matrix) {
  require_system(context_.communicator(), matrix.real, rows_);
  const ComplexMatrix parts = with_common_pattern(context_, matrix);
  if (may_rotate_) rotation_ = rotation_to_real_axis(context_, parts);
  return real_form(context_, parts, real_rows_, real_rows_, rotation_);
}

bool ComplexSolver::set_values(const ComplexMatrix& matrix) { return solver_->set_values(real_system(matrix)); }

SolveResult ComplexSolver::solve(const ComplexVector& b, const ComplexVector& x) {
  if (!x.imaginary) fail("the solution of a complex system needs an imaginary part");
  for (const Vector& part : {b.real, b.imaginary.value_or(b.real), x.real, *x.imaginary})
    require_fitting_vector(context_.communicator(), part, rows_);
  const Vector solution = real_form(context_, x, real_rows_);
  SolveResult result = solver_->solve(real_form(context_, b, real_rows_, rotation_), solution);
  split_real_form(context_, solution, x.real, *x.imaginary);
  return result;
}

}  // namespace kaon
