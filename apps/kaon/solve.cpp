#include <cmath>

#include "command.hpp"
#include "kaon/core/output_file.hpp"
#include "kaon/solve/solver.hpp"
#include "kaon/sparse/files.hpp"
#include "kaon/sparse/matrix_properties.hpp"
#include "progress.hpp"

namespace kaon::cli {
namespace {

void save_history(const Communicator& ranks, const std::string& path, const std::vector<double>& history) {
  std::string text = "iteration,relative_residual\n";
  for (std::size_t iteration = 0; iteration < history.size(); ++iteration)
    text += fmt::format("{},{}\n", iteration, history[iteration]);
  OutputFile file(ranks, path);
  file.write(text);
  file.commit();
}

void report_result(const SolveResult& result, Report& report) {
  report.set("converged", result.converged());
  report.set("reason", name_of(result.reason));
  report.set("message", result.message);
  report.set("iterations", result.iterations);
  report.set("restarts", result.restarts);
  report.set("relative_residual", result.relative_residual);
  report.set("method", name_of(result.method));
  report.set("pc", name_of(result.preconditioner));
  report.line("{} after {} iterations of {} with preconditioner {}{}",
              result.converged() ? "Converged" : "NOT CONVERGED", result.iterations, name_of(result.method),
              name_of(result.preconditioner),
              result.restarts > 0 ? fmt::format(" (restarts from the true residual: {})", result.restarts) : "");
  report.line("Relative residual {:.3e}, recomputed from b - Ax", result.relative_residual);
  if (!result.converged()) report.warn(result.message);
}

class SolveCommand final : public Command {
 public:
  std::string name() const override { return "solve"; }
  std::string description() const override { return "Solve a sparse linear system A x = b"; }

  void declare(Arguments& arguments) override {
    arguments.positional(
        "MATRIX", matrix_,
        "A Matrix Market or PETSc binary file, or poisson7:N, poisson27:N, aniso:N, jump:N or diagonal:N");
    arguments.option("--rhs", "ones|rowsums|FILE", rhs_, "The right-hand side; rowsums is A times ones");
    arguments.option("--x0", "FILE", guess_, "The starting guess (default: zero)");
    arguments.option("--method", "auto|cg|pipecg", method_, "The Krylov method");
    arguments.option("--pc", "auto|none|jacobi", preconditioner_, "The preconditioner");
    arguments.number("--rtol", options_.relative_tolerance, "The tolerance on |b - Ax| relative to |b|");
    arguments.number("--atol", options_.absolute_tolerance, "The absolute tolerance on |b - Ax| (default: 0)");
    arguments.count("--max-iterations", options_.max_iterations, 0, INT32_MAX, "Give up after this many");
    arguments.option("-o,--output", "FILE", output_, "Write the solution as a Matrix Market array");
    arguments.option("--history", "FILE", history_, "Write the residual by iteration as CSV");
  }

  ExitStatus run(Context& context, Report& report) override {
    const Communicator& ranks = context.communicator();
    options_.method = parse_method(method_);
    options_.preconditioner = parse_preconditioner(preconditioner_);
    for (const std::string& path : {output_, history_}) {
      if (!path.empty()) OutputFile::check(ranks, path);
    }

    const Stopwatch reading;
    std::optional<Matrix> matrix = load_matrix(context, matrix_);
    require_square(*matrix, matrix_);
    const Vector b = right_hand_side(context, *matrix);
    const Vector x = guess_.empty() ? make_vector(context, "kaon::solve::x", matrix->row_partition())
                                    : load_vector(context, guess_, matrix->rows());
    const double read_seconds = context.wall_seconds(reading);
    report.set("rows", matrix->rows());
    report.set("nnz", matrix->entries());
    report.line("{}: {} rows, {} entries", matrix_, matrix->rows(), matrix->entries());

    Progress progress(ranks);
    SolveOptions options = options_;
    options.monitor = [&](std::int64_t iteration, double residual) {
      progress.show("iteration {}, relative residual {:.2e}", iteration, residual);
    };
    const Stopwatch setting_up;
    Solver solver(context, *matrix, options);
    matrix.reset();
    const double setup_seconds = context.wall_seconds(setting_up);

    const Stopwatch solving;
    const SolveResult result = solver.solve(b, x);
    const double solve_seconds = context.wall_seconds(solving);
    report_result(result, report);
    report.set("seconds/read", read_seconds);
    report.set("seconds/setup", setup_seconds);
    report.set("seconds/solve", solve_seconds);
    report.line("Read in {:.3g} s, set up in {:.3g} s, solved in {:.3g} s", read_seconds, setup_seconds, solve_seconds);

    if (!history_.empty()) save_history(ranks, history_, result.history);
    if (!output_.empty() && std::isfinite(result.relative_residual)) {
      save_vector(context, output_, x);
      report.line("Wrote {}{}", output_, result.converged() ? "" : ", which holds the last iterate and is no solution");
    }
    return result.converged() ? done : missed_tolerance;
  }

 private:
  Vector right_hand_side(Context& context, const Matrix& matrix) const {
    if (rhs_ == "ones") return make_vector(context, "kaon::solve::b", matrix.row_partition(), 1);
    return rhs_ == "rowsums" ? row_sums(context, matrix) : load_vector(context, rhs_, matrix.rows());
  }

  std::string matrix_;
  std::string rhs_ = "ones";
  std::string guess_;
  std::string method_ = "auto";
  std::string preconditioner_ = "auto";
  std::string output_;
  std::string history_;
  SolveOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_solve_command() { return std::make_unique<SolveCommand>(); }

}  // namespace kaon::cli
