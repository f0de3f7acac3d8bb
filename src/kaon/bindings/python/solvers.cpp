// Linear solves and preconditioners.

#include "caller.hpp"
#include "commands/solve_report.hpp"
#include "kaon/bindings/python/device_arrays.hpp"
#include "kaon/bindings/python/linear_preconditioner.hpp"
#include "kaon/bindings/python/matrices.hpp"
#include "kaon/bindings/python/session.hpp"
#include "kaon/solve/complex_solver.hpp"
#include "kaon/solve/solver_tree.hpp"

namespace kaon::detail::python {
namespace {

/// Several ranks must stop together, and asking them all costs a reduction.
constexpr int iterations_between_votes = 16;

SolveOptions options_of(const Communicator& ranks, const Options& given, Lifetime lifetime) {
  SolveOptions options{.reusable = lifetime == Lifetime::lasting};
  if (!given.first.empty()) load_options(ranks, given.first, options);
  for (const auto& [name, value] : given.second) set_option(options, name, value);
  return options;
}

/// A matrix with its solver and its preconditioner, each of which is set up when it is first needed.
class LinearSystem final : public Resident {
 public:
  LinearSystem(Session& session, const SparseRows& matrix, const Options& options, const Hints& hints,
               Lifetime lifetime)
      : session_(session),
        options_(options_of(context().communicator(), options, lifetime)),
        matrix_(square_matrix_of(context(), matrix, lifetime)),
        hints_(hints_of(context(), hints, matrix_.real.row_partition())),
        is_complex_(matrix_.imaginary.has_value()) {}

  void need_solver() {
    if (solver_ || complex_solver_) return;
    SolveOptions options = options_;
    options.monitor = [this](std::int64_t iteration, double) {
      const Communicator& ranks = context().communicator();
      const bool votes = ranks.size() == 1 || iteration % iterations_between_votes == 0;
      if (votes && ranks.any(solving_for_->is_given_up)) throw cli::Stopped();
    };
    if (is_complex_) {
      complex_solver_.emplace(context(), matrix_, options, hints_);
    } else {
      solver_.emplace(context(), matrix_.real, options, hints_);
    }
  }

  void need_preconditioner(cli::Report& report) {
    if (preconditioner_) return;
    const SolveResult description = preconditioner_.emplace(context(), matrix_, options_, hints_).description();
    for (const std::string& warning : description.warnings) report.warn(warning);
  }

  /// Returns whether the solver's set-up was reused.
  bool set_values(const SparseRows& rows) {
    matrix_ = square_matrix_of(context(), rows, Lifetime::lasting);
    if (is_complex_ && !matrix_.imaginary)
      matrix_.imaginary = matrix_.real.with_values(DeviceView<double>("kaon::python::zeros", std::get<2>(rows).size));
    preconditioner_.reset();
    return solver_ ? solver_->set_values(matrix_.real) : complex_solver_ && complex_solver_->set_values(matrix_);
  }

  void solve(Call& call, int columns, const Numbers& b, const Array<double>& x) {
    solving_for_ = &call;
    const Stopwatch solving;
    std::vector<SolveResult> results;
    for_each_column(columns, b, x, [&](const ComplexVector& load, const ComplexVector& unknown) {
      require_finite_entries(context(), unknown.real, "x0");
      if (is_complex_) require_finite_entries(context(), *unknown.imaginary, "x0");
      results.push_back(is_complex_ ? complex_solver_->solve(load, unknown) : solver_->solve(load.real, unknown.real));
    });
    cli::report_results(results, call.report);
    call.report.set("seconds/solve", context().wall_seconds(solving));
    call.report.set("summary", call.report.summary());
    for (const SolveResult& result : results)
      std::ranges::copy(result.history, std::back_inserter(call.arrays["history"]));
  }

  void precondition(int columns, const Numbers& r, const Array<double>& z) {
    for_each_column(columns, r, z,
                    [&](const ComplexVector& in, const ComplexVector& out) { preconditioner_->apply(in, out); });
  }

 private:
  Context& context() const { return session_.context(); }

  void for_each_column(int columns, const Numbers& in, const Array<double>& out,
                       const std::function<void(const ComplexVector&, const ComplexVector&)>& work) const {
    DeviceView<double> from, to;
    context().communicator().agree([&] {
      from = borrow_on_device(context(), in);
      to = borrow_on_device(context(), out);
    });
    for (int column = 0; column < columns; ++column) work(column_of(from, column), column_of(to, column));
    write_back(context(), to, out);
  }

  ComplexVector column_of(const DeviceView<double>& all, std::size_t column) const {
    const Partition& rows = matrix_.real.row_partition();
    const auto vector = [&](std::size_t place) {
      return Vector(rows, part_of(all, place * rows.local_size(), rows.local_size()));
    };
    return is_complex_ ? ComplexVector{vector(2 * column), vector(2 * column + 1)} : ComplexVector{vector(column)};
  }

  Session& session_;
  SolveOptions options_;
  ComplexMatrix matrix_;
  MultigridHints hints_;
  bool is_complex_;
  std::optional<Solver> solver_;
  std::optional<ComplexSolver> complex_solver_;
  std::optional<LinearPreconditioner> preconditioner_;
  /// Valid while a solve runs.
  const Call* solving_for_ = nullptr;
};

}  // namespace

void make_solver(Call& call, int session, const SparseRows& matrix, const Options& options, const Hints& hints,
                 bool only_preconditions) {
  Session& own = Session::numbered(session);
  auto system = std::make_unique<LinearSystem>(own, matrix, options, hints, Lifetime::lasting);
  only_preconditions ? system->need_preconditioner(call.report) : system->need_solver();
  call.made = own.adopt(std::move(system));
}

void set_values(Call& call, const Handle& solver, const SparseRows& matrix) {
  call.report.set("reused", solver.as<LinearSystem>().set_values(matrix));
}

void solve(Call& call, const Handle& solver, int columns, const Numbers& b, const Array<double>& x) {
  solver.as<LinearSystem>().need_solver();
  solver.as<LinearSystem>().solve(call, columns, b, x);
}

void solve_once(Call& call, int session, const SparseRows& matrix, const Options& options, const Hints& hints,
                int columns, const Numbers& b, const Array<double>& x) {
  Session& own = Session::numbered(session);
  const Stopwatch setting_up;
  LinearSystem system(own, matrix, options, hints, Lifetime::call);
  system.need_solver();
  call.report.set("seconds/setup", own.context().wall_seconds(setting_up));
  system.solve(call, columns, b, x);
}

void precondition(Call& call, const Handle& solver, int columns, const Numbers& r, const Array<double>& z) {
  solver.as<LinearSystem>().need_preconditioner(call.report);
  solver.as<LinearSystem>().precondition(columns, r, z);
}

}  // namespace kaon::detail::python
