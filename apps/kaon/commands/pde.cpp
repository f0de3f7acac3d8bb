#include "command.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/pde/cases/run_case.hpp"
#include "kaon/pde/mesh/place_name.hpp"
#include "progress.hpp"

namespace kaon::detail::cli {
namespace {

/// An option that changes one key of the case.
struct KeyOption {
  std::string name;
  std::string key;
  std::string placeholder;
  std::string help;
  std::string value;
};

void report_problem(const CaseResult& result, Report& report) {
  const Case& problem = result.problem;
  report.set("equation", name_of(problem.equation));
  report.set("discretization", name_of(problem.discretisation));
  report.set("order", problem.order);
  report.set("dimension", problem.dimension);
  report.set("unknowns", result.unknowns);
  report.set("domain_measure", result.domain_measure);
  if (result.cells > 0) report.set("cells", result.cells);
  report.line("{}: {} by {} of order {} on {}, {} unknowns", problem.name, name_of(problem.equation),
              name_of(problem.discretisation), problem.order,
              result.cells > 0 ? fmt::format("{} {}", result.cells, problem.dimension == 2 ? "triangles" : "tetrahedra")
                               : problem.grid->name() + " points",
              result.unknowns);
}

void report_iterations(const CaseResult& result, Report& report) {
  report.set("solver", name_of(result.problem.solver));
  report.set("relative_residual", result.relative_residual);
  report.set("preconditioner_setups", result.setups);
  if (result.problem.solver == NonlinearMethod::fas) {
    report.set("levels", result.levels);
    report.set("seconds/residual", result.residual_seconds);
  }
  if (!result.converged) return;
  report.line(
      "Converged to a relative residual of {:.2e} in {}", result.relative_residual,
      result.levels > 1
          ? fmt::format("{} cycles on {} grids, the time of {:.0f} residuals", result.nonlinear_iterations,
                        result.levels, result.solve_seconds / result.residual_seconds)
          : fmt::format("{} Newton and {} linear iterations", result.nonlinear_iterations, result.linear_iterations));
}

void report_implicit_steps(const CaseResult& result, Report& report) {
  report.set("steps", result.steps);
  report.set("time", result.time);
  report.set("rejected_steps", result.rejected_steps);
  report.set("preconditioner_setups", result.setups);
  if (!result.converged) return;
  report.line("Reached t = {:.6g} in {} steps, and {} rejected ones, with {} linear iterations", result.time,
              result.steps, result.rejected_steps, result.linear_iterations);
  if (result.estimated_error)
    report.line("The steps left an error of about {:.1e} of the range of u", *result.estimated_error);
}

void report_flow(const CaseResult& result, Report& report) {
  report.set("steps", result.steps);
  report.set("time", result.time);
  report.set("limited_steps", result.limited_steps);
  report.set("mass", result.mass);
  report.set("mass_change", result.mass - result.initial_mass);
  if (!result.converged) return;
  report.line("Reached t = {:.6g} in {} steps; the mass of {:.6g} changed by {:.2e}", result.time, result.steps,
              result.initial_mass, result.mass - result.initial_mass);
}

void report_solution(const CaseResult& result, Report& report) {
  report.set("converged", result.converged);
  report.set("nonlinear_iterations", result.nonlinear_iterations);
  report.set("linear_iterations", result.linear_iterations);
  report.set("max_u", result.max_u);
  report.set("min_u", result.min_u);
  if (result.estimated_error) report.set("estimated_error", *result.estimated_error);
  if (result.l2_error) report.set("l2_error", *result.l2_error);
  for (const std::string& warning : result.warnings) report.warn(warning);
  if (!result.converged) {
    report.set("message", result.message);
    report.warn(result.message);
    return;
  }
  const Equation equation = result.problem.equation;
  report.line("{} lies between {:.10g} and {:.10g}{}",
              equation == Equation::euler        ? "The density"
              : equation == Equation::elasticity ? "|u|"
                                                 : "u",
              result.min_u, result.max_u,
              result.l2_error ? fmt::format("; the L2 error is {:.4e}", *result.l2_error) : "");
}

/// A name as one key of a JSON pointer.
std::string as_key(std::string_view name) {
  std::string key;
  for (const char letter : name) key += letter == '~' ? "~0" : letter == '/' ? "~1" : std::string(1, letter);
  return key;
}

void report_stress(const CaseResult& result, Report& report) {
  const int dimension = result.problem.dimension;
  const auto set = [&](const std::string& key, const StressPeak& peak) {
    report.set(key, peak.von_mises);
    for (int axis = 0; axis < dimension; ++axis) report.set(fmt::format("{}_at/{}", key, axis), peak.place[axis]);
  };
  const std::optional<StressPeak>& singular = result.singular_stress;
  const std::optional<StressPeak>& regular = result.regular_stress;
  set("max_von_mises", singular ? *singular : regular.value());
  report.set("max_von_mises_is_singular", singular.has_value());
  if (singular) {
    report.line("The stress has no finite limit at {}, beside a sharp corner, a clamp's rim or a joint of materials",
                place_name(singular->place.data(), dimension));
  }
  if (!regular) return report.line("It has no peak elsewhere; round that corner, or read the field away from it");
  set("regular_von_mises", *regular);
  report.line("{} von Mises stress reaches {:.6g}, at {}", singular ? "At its highest peak elsewhere, the" : "The",
              regular->von_mises, place_name(regular->place.data(), dimension));
}

void report_boundaries(const CaseResult& result, Report& report) {
  const int dimension = result.problem.dimension;
  report.set_object("boundaries");
  for (const auto& [name, measure, total] : result.boundaries) {
    const std::string path = "boundaries/" + as_key(name);
    if (result.problem.equation == Equation::diffusion) {
      report.set(path + "/flux", total[0]);
      report.line("The flux in through {} is {:.6g}", name, total[0]);
    } else {
      for (int axis = 0; axis < dimension; ++axis) report.set(fmt::format("{}/force/{}", path, axis), total[axis]);
      report.line("The force on {} is {}", name, place_name(total.data(), dimension));
    }
    report.set(path + "/measure", measure);
  }
}

class PdeCommand final : public Command {
 public:
  std::string name() const override { return "pde"; }
  std::string description() const override { return "Solve a partial differential equation"; }

  void declare(Arguments& arguments) override {
    arguments.positional("CASE", case_, fmt::format("A TOML file, or one of {}", built_in_case_names));
    for (KeyOption& option : key_options_) arguments.option(option.name, option.placeholder, option.value, option.help);
    arguments.excludes("--grid", {"--mesh"});
    arguments.repeated("--set", "NAME=FORMULA", definitions_, "Change a name that the case defines");
    arguments.flag("--matrix-free", options_.matrix_free, "Apply Newton's Jacobian without a matrix (fd)");
    arguments.flag("--to-discretization-error", options_.to_discretisation_error,
                   "Stop FAS once the grid's own error dominates");
    arguments.option(
        "-o,--output", "FILE.vtu", options_.output,
        "Write the solution for ParaView; FILE.pvtu has a piece for each rank, and FILE.pvd a series in time");
  }

  ExitStatus run(Context& context, Report& report) override {
    for (const KeyOption& option : key_options_) {
      if (!option.value.empty()) options_.changes.emplace_back(option.key, option.value);
    }
    for (const std::string& definition : definitions_) {
      const std::size_t sign = definition.find('=');
      if (sign == std::string::npos) fail("--set takes NAME=FORMULA, not {}", quote(definition));
      options_.changes.emplace_back(fmt::format("define.{}", trimmed(std::string_view(definition).substr(0, sign))),
                                    definition.substr(sign + 1));
    }
    Progress progress(context.communicator());
    options_.monitor = [&](const std::string& line) {
      progress.show("{}", line);
      caller.stop_if_wanted(context.communicator());
    };
    options_.take_solution = caller.take_solution;
    const CaseResult result = run_case(context, case_, options_);

    report_problem(result, report);
    for (const std::string& note : result.notes) report.line("{}", note);
    const Case& problem = result.problem;
    (problem.is_flow() ? report_flow : problem.is_steady() ? report_iterations : report_implicit_steps)(result, report);
    report_solution(result, report);
    if (result.converged && problem.equation == Equation::elasticity) report_stress(result, report);
    if (result.converged && !problem.is_flow()) report_boundaries(result, report);
    report.set("seconds/read", result.read_seconds);
    report.set("seconds/setup", result.setup_seconds);
    report.set("seconds/solve", result.solve_seconds);
    report.set("seconds/derive", result.derive_seconds);
    report.set("seconds/write", result.write_seconds);
    report.line("Read in {:.3g} s, set up in {:.3g} s, solved in {:.3g} s", result.read_seconds, result.setup_seconds,
                result.solve_seconds);
    if (!options_.output.empty()) report.line("{} {}", result.converged ? "Wrote" : "Did not write", options_.output);
    return result.converged ? done : missed_tolerance;
  }

 private:
  std::string case_;
  std::vector<std::string> definitions_;
  CaseOptions options_;
  std::vector<KeyOption> key_options_{
      {"--grid", "grid", "65x65[x65]", "The points of a grid, the boundary included"},
      {"--mesh", "mesh", "FILE.msh", "Triangles or tetrahedra from Gmsh"},
      {"--cracks", "cracks", "true|false", "Allow cells of a mesh to touch without sharing a face"},
      {"--curved", "curved", "true|false", "false makes the edges of a second-order mesh straight"},
      {"--periodic", "periodic", "true|false", "Join a grid's opposite sides; false also ignores a mesh's $Periodic"},
      {"--refine", "refine", "K", "Halve every edge K times"},
      {"--discretization", "discretization", "fd|fem|dg",
       "Finite differences, finite elements or discontinuous Galerkin"},
      {"--order", "order", "P", "The polynomial degree: 1 or 2 for fem, 1 to 4 for dg; fd has order 2"},
      {"--solver", "solver", "newton|fas", "Newton-Krylov, or nonlinear multigrid (fd)"},
      {"--rtol", "rtol", "X", "The tolerance on the nonlinear residual (default: 1e-8; in time, 1e-6)"},
      {"--max-iterations", "max_iterations", "N", "Give up after this many steps or cycles (default: 50)"},
      {"--lambda", "define.lambda", "X", "Bratu's parameter (default: 6)"},
      {"--end-time", "time.end", "T", "The time to step to"},
      {"--dt", "time.step", "X", "A fixed time step (default: a stable one, or one by the error)"},
      {"--time-tolerance", "time.tolerance", "X",
       "The error of an implicit step, as a share of u's range (default: 1e-4)"},
      {"--frames", "time.frames", "N", "The spans of time between the files of a .pvd series (default: 20)"},
      {"--cfl", "time.cfl", "X", "A flow's time step as a share of a stable one (default: 1)"},
      {"--steps", "time.steps", "N", "Stop after this many time steps"}};
};

}  // namespace

std::unique_ptr<Command> make_pde_command() { return std::make_unique<PdeCommand>(); }

}  // namespace kaon::detail::cli
