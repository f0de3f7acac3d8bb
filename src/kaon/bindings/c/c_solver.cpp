#include "kaon/bindings/c/array_solver.hpp"
#include "kaon/bindings/c/c_calls.hpp"

using kaon::detail::Scalar;
using kaon::detail::c_calls::required;
using kaon::detail::c_calls::status_of;

struct kaon_solver : kaon::detail::ArraySolver {
  using ArraySolver::ArraySolver;

  /// What kaon_solver_describe() has pointed to.
  std::string text;
};

namespace {

kaon::detail::ArraySolver& running(kaon_solver* solver) {
  kaon::detail::ArraySolver& checked = required(solver, "the solver");
  kaon::detail::c_calls::require_running();
  return checked;
}

int solve_with(kaon_solver* solver, Scalar scalar, const double* b, double* x, int64_t* iterations,
               double* relative_residual) {
  return status_of([&] {
    const kaon::SolveResult result = running(solver).solve(scalar, b, x);
    if (iterations != nullptr) *iterations = result.iterations;
    if (relative_residual != nullptr) *relative_residual = result.relative_residual;
    kaon::detail::c_calls::warn(result.warnings);
    if (!result.converged()) throw kaon::detail::c_calls::NotConverged(result.message);
  });
}

}  // namespace

int kaon_solver_create(kaon_solver** solver, MPI_Comm ranks) {
  return status_of([&] {
    required(solver, "the place for the solver") = nullptr;
    kaon::detail::c_calls::start(ranks);
    *solver = new kaon_solver(ranks);
  });
}

int kaon_solver_create_fortran(kaon_solver** solver, const MPI_Fint* ranks) {
  return kaon::detail::c_calls::with_fortran_ranks(ranks,
                                                   [&](MPI_Comm own) { return kaon_solver_create(solver, own); });
}

int kaon_solver_set_memory(kaon_solver* solver, int memory) {
  return status_of([&] { running(solver).set_memory(memory); });
}

int kaon_solver_set_option(kaon_solver* solver, const char* name, const char* value) {
  return status_of([&] { running(solver).set_option(name != nullptr ? name : "", value != nullptr ? value : ""); });
}

int kaon_solver_set_coordinates(kaon_solver* solver, int32_t nodes, int axes, const double* coordinates) {
  return status_of([&] { running(solver).set_coordinates(nodes, axes, coordinates); });
}

int kaon_solver_set_near_null_space(kaon_solver* solver, int32_t rows, int vectors, const double* values) {
  return status_of([&] { running(solver).set_near_null_space(rows, vectors, values); });
}

int kaon_solver_set_fields(kaon_solver* solver, int32_t rows, const int32_t* fields) {
  return status_of([&] { running(solver).set_fields(rows, fields); });
}

int kaon_solver_set_edges(kaon_solver* solver, int32_t rows, const int64_t* nodes, int base) {
  return status_of([&] { running(solver).set_edges(rows, nodes, base); });
}

int kaon_solver_set_up(kaon_solver* solver, int32_t rows, const int32_t* offsets, const int64_t* columns,
                       const double* values, int base) {
  return status_of([&] {
    running(solver).set_up({rows, offsets, columns, values, base, Scalar::real});
    kaon::detail::c_calls::warn(solver->warnings());
  });
}

int kaon_solver_set_matrix(kaon_solver* solver, int32_t rows, const int32_t* offsets, const int64_t* columns,
                           const double* values, int base) {
  return status_of([&] { running(solver).set_matrix({rows, offsets, columns, values, base, Scalar::real}); });
}

int kaon_solver_prepare(kaon_solver* solver) {
  return status_of([&] {
    running(solver).prepare_if_due();
    kaon::detail::c_calls::warn(solver->warnings());
  });
}

int kaon_solver_set_values(kaon_solver* solver, const double* values) {
  return status_of([&] {
    running(solver).set_values(Scalar::real, values);
    kaon::detail::c_calls::warn(solver->warnings());
  });
}

int kaon_solver_solve(kaon_solver* solver, const double* b, double* x, int64_t* iterations, double* relative_residual) {
  return solve_with(solver, Scalar::real, b, x, iterations, relative_residual);
}

int kaon_solver_precondition(kaon_solver* solver, const double* r, double* z) {
  return status_of([&] { running(solver).precondition(r, z); });
}

int kaon_solver_describe(kaon_solver* solver, const char** text) {
  return status_of([&] {
    solver->text = running(solver).description();
    required(text, "the place for the text") = solver->text.c_str();
  });
}

int kaon_solver_set_up_complex(kaon_solver* solver, int32_t rows, const int32_t* offsets, const int64_t* columns,
                               const double* values, int base) {
  return status_of([&] { running(solver).set_up({rows, offsets, columns, values, base, Scalar::complex}); });
}

int kaon_solver_set_values_complex(kaon_solver* solver, const double* values) {
  return status_of([&] { running(solver).set_values(Scalar::complex, values); });
}

int kaon_solver_solve_complex(kaon_solver* solver, const double* b, double* x, int64_t* iterations,
                              double* relative_residual) {
  return solve_with(solver, Scalar::complex, b, x, iterations, relative_residual);
}

int kaon_solver_destroy(kaon_solver* solver) {
  return status_of([&] {
    if (solver != nullptr) kaon::detail::c_calls::require_running();
    delete solver;
  });
}
