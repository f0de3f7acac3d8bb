#include <cmath>

#include "command.hpp"
#include "kaon/core/io/file_endings.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/solve/block/given_hints.hpp"
#include "kaon/solve/complex_solver.hpp"
#include "kaon/sparse/files.hpp"
#include "kaon/sparse/formats/matrix_properties.hpp"
#include "kaon/sparse/gallery/model_problems.hpp"
#include "progress.hpp"
#include "solve_report.hpp"
#include "solver_flags.hpp"

namespace kaon::detail::cli {
namespace {

class SolveCommand final : public Command {
 public:
  std::string name() const override { return "solve"; }
  std::string description() const override { return "Solve a sparse linear system A x = b"; }

  void declare(Arguments& arguments) override {
    arguments.positional("MATRIX", matrix_,
                         fmt::format("A Matrix Market or PETSc binary file, or one of {}", model_problem_names));
    arguments.option("--rhs", "ones|rowsums|FILE", rhs_,
                     "The right-hand side, or several as columns; rowsums is A times ones");
    arguments.option("--x0", "FILE", guess_, "The starting guess (default: zero)");
    flags_.declare(arguments);
    arguments.option("--fields", "FILE", fields_, "Each unknown's field or component, from 0 (default: detected)");
    arguments.option("--gradient", "FILE", gradient_, "For edge elements: the discrete gradient, edges by nodes");
    arguments.count("--block-size", block_size_, 1, MultigridHints::most_modes,
                    "Unknowns at each node, for multigrid (default: detected)");
    arguments.option("--coordinates", "FILE", coordinates_,
                     "The nodes' coordinates, for --gradient or for elasticity's rigid-body modes");
    arguments.option("--near-null-space", "FILE", near_null_space_,
                     "Columns that the matrix nearly annihilates, for multigrid");
    arguments.excludes("--coordinates", {"--near-null-space"});
    arguments.needs("--gradient", "--coordinates");
    arguments.option("-o,--output", "FILE", output_,
                     "Write the solution as .mtx, .csv, .tsv or .petsc; - is standard output");
    arguments.option("--history", "FILE", history_, "Write the residual by iteration as CSV");
  }

  void plan(RunFiles& files) override {
    const bool has_rhs_file = rhs_ != "ones" && rhs_ != "rowsums";
    files.will_read(
        {matrix_, has_rhs_file ? rhs_ : "", coordinates_, near_null_space_, fields_, gradient_, flags_.tree_file()});
    // A solution may replace the guess that it started from.
    files.will_write(output_, guess_);
    files.will_write(history_);
    require_vector_format(output_);
    require_ending(history_, "a history", {".csv"});
    if (!output_.empty()) last_iterate_ = files.name_beside(output_, "unconverged");
  }

  ExitStatus run(Context& context, Report& report) override {
    try {
      return solve(context, report);
    } catch (const Error& error) {
      throw Error(with_flags(error.what()));
    }
  }

 private:
  ExitStatus solve(Context& context, Report& report) const {
    const Communicator& ranks = context.communicator();
    SolveOptions options{.repartition = !is_model_problem(matrix_), .reusable = false};
    flags_.apply(ranks, options);

    const Stopwatch reading;
    std::optional<ComplexMatrix> matrix = load_complex_matrix(context, matrix_);
    require_square(matrix->real, matrix_);
    const Partition rows = matrix->real.row_partition();
    const std::vector<ComplexVector> b = right_hand_sides(context, *matrix);
    const std::vector<ComplexVector> x = guesses(context, rows, b.size(), matrix->imaginary || b[0].imaginary);
    const bool is_complex = x[0].imaginary.has_value();
    if (is_complex) require_complex_format(output_);
    MultigridHints hints = load_hints(context, rows);
    const double read_seconds = context.wall_seconds(reading);
    report.set("rows", rows.global_size());
    report.set("nnz", matrix->real.entries());
    report.set("complex", is_complex);
    report.line("{}: {} rows, {} {}entries", matrix_, rows.global_size(), matrix->real.entries(),
                matrix->imaginary ? "complex " : "");

    Progress progress(ranks);
    std::string method;
    options.announce = [&](const std::string& name) { progress.show_now("setting up {}", method = name); };
    options.monitor = [&](std::int64_t iteration, double residual) {
      progress.show("{}: iteration {}, relative residual {:.2e}", method, iteration, residual);
    };
    const Stopwatch setting_up;
    std::optional<Solver> solver;
    std::optional<ComplexSolver> complex_solver;
    if (is_complex) {
      complex_solver.emplace(context, *matrix, options, hints);
    } else {
      solver.emplace(context, std::move(matrix->real), options, std::move(hints));
    }
    matrix.reset();
    const double setup_seconds = context.wall_seconds(setting_up);

    const Stopwatch solving;
    std::vector<SolveResult> results;
    for (std::size_t column = 0; column < b.size(); ++column) {
      results.push_back(is_complex ? complex_solver->solve(b[column], x[column])
                                   : solver->solve(b[column].real, x[column].real));
    }
    const double solve_seconds = context.wall_seconds(solving);
    const SolveResult result = combined(results);
    report_results(results, report);
    report.set("seconds/read", read_seconds);
    report.set("seconds/setup", setup_seconds);
    report.set("seconds/solve", solve_seconds);
    report.line("Read in {:.3g} s, set up in {:.3g} s, solved in {:.3g} s", read_seconds, setup_seconds, solve_seconds);

    if (!output_.empty()) save_solution(context, x, result, report);
    if (!history_.empty()) save_history(ranks, history_, results);
    return result.converged() ? done : missed_tolerance;
  }

  void save_solution(Context& context, const std::vector<ComplexVector>& x, const SolveResult& result,
                     Report& report) const {
    if (result.converged()) {
      save_complex_vectors(context, output_, x);
      report.line("Wrote {}", output_);
      return;
    }
    if (last_iterate_ != output_) report.line("Did not write {}", output_);
    if (!std::isfinite(result.relative_residual)) return;
    save_complex_vectors(
        context, last_iterate_, x,
        fmt::format("NOT CONVERGED: the last iterate, with a relative residual of {:.3e}", result.relative_residual));
    report.set("last_iterate", last_iterate_);
    report.line("Wrote {}, which holds the last iterate and is no solution", last_iterate_);
  }

  std::vector<ComplexVector> right_hand_sides(Context& context, const ComplexMatrix& matrix) const {
    if (rhs_ == "ones") return {{make_vector(context, "kaon::solve::b", matrix.real.row_partition(), 1)}};
    if (rhs_ != "rowsums") return load_complex_vectors(context, rhs_, matrix.real.rows());
    ComplexVector sums{row_sums(context, matrix.real)};
    if (matrix.imaginary) sums.imaginary = row_sums(context, *matrix.imaginary);
    return {sums};
  }

  /// One column serves every right-hand side. They have imaginary parts if the system is complex.
  std::vector<ComplexVector> guesses(Context& context, const Partition& rows, std::size_t count,
                                     bool is_complex) const {
    const std::vector<ComplexVector> given =
        guess_.empty() ? std::vector<ComplexVector>() : load_complex_vectors(context, guess_, rows.global_size());
    if (given.size() > 1 && given.size() != count)
      fail("{} has {} columns, but the right-hand side has {}", guess_, given.size(), count);
    if (!given.empty() && given[0].imaginary && !is_complex) fail("{} is complex, but the system is real", guess_);
    std::vector<ComplexVector> x(count);
    for (std::size_t column = 0; column < count; ++column) {
      x[column].real = make_vector(context, "kaon::solve::x", rows);
      if (is_complex) x[column].imaginary = make_vector(context, "kaon::solve::x", rows);
      if (given.empty()) continue;
      const ComplexVector& guess = given[column % given.size()];
      assign(context, x[column].real, guess.real);
      if (guess.imaginary) assign(context, x[column].imaginary.value(), *guess.imaginary);
    }
    return x;
  }

  MultigridHints load_hints(Context& context, const Partition& rows) const {
    MultigridHints hints{static_cast<int>(block_size_)};
    if (!near_null_space_.empty()) hints.near_null_space = load_vectors(context, near_null_space_, rows.global_size());
    if (!gradient_.empty()) {
      hints.gradient = load_matrix(context, gradient_);
      // A gradient of the wrong shape is the solver's to refuse, and not the coordinates' fault.
      if (hints.gradient->rows() == rows.global_size())
        hints.coordinates = load_coordinates(context, coordinates_, hints.gradient->columns(), 1);
    } else if (!coordinates_.empty()) {
      hints.coordinates = load_coordinates(context, coordinates_, rows.global_size(), hints.block_size);
    }
    if (!fields_.empty()) hints.fields = load_vector(context, fields_, rows.global_size());
    return resolve_given_hints(context, rows, std::move(hints));
  }

  std::string matrix_;
  std::string rhs_ = "ones";
  std::string guess_;
  std::string output_;
  std::string last_iterate_;
  std::string history_;
  std::string coordinates_;
  std::string near_null_space_;
  std::string fields_;
  std::string gradient_;
  std::int64_t block_size_ = 0;
  SolverFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_solve_command() { return std::make_unique<SolveCommand>(); }

}  // namespace kaon::detail::cli
