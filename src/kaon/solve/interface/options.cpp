#include "kaon/solve/options.hpp"

#include <cmath>

#include "kaon/core/text/choice.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr std::string_view method_names[] = {"auto", "cg", "pipecg", "gmres", "bicgstab", "minres"};
constexpr std::string_view preconditioner_names[] = {"auto",   "none",      "jacobi", "ilu",     "amg",
                                                     "direct", "chebyshev", "block",  "maxwell", "user"};
constexpr std::string_view complement_names[] = {"auto", "product", "viscous", "commutator", "control"};
constexpr std::string_view part_names[] = {"primal", "schur", "gradients", "vectors"};
constexpr std::string_view reason_names[] = {
    "converged",     "max_iterations", "stagnated",  "breakdown", "not_positive_definite",
    "not_symmetric", "inconsistent",   "zero_pivot", "too_large"};

}  // namespace

std::string_view name_of(Method method) { return method_names[static_cast<int>(method)]; }
std::string_view name_of(Preconditioner preconditioner) {
  return preconditioner_names[static_cast<int>(preconditioner)];
}
std::string_view name_of(Complement complement) { return complement_names[static_cast<int>(complement)]; }
std::string_view name_of(Part part) { return part_names[static_cast<int>(part)]; }
std::string_view name_of(StopReason reason) { return reason_names[static_cast<int>(reason)]; }

Method parse_method(std::string_view name) { return parse_choice<Method>("method", method_names, name); }
Preconditioner parse_preconditioner(std::string_view name) {
  // The last name is no choice for a text, but validate() has a message for it.
  if (name == name_of(Preconditioner::user)) return Preconditioner::user;
  const std::span offered(preconditioner_names, std::size(preconditioner_names) - 1);
  return parse_choice<Preconditioner>("preconditioner", offered, name);
}
Complement parse_complement(std::string_view name) {
  return parse_choice<Complement>("complement", complement_names, name);
}
Part parse_part(std::string_view name) { return parse_choice<Part>("inner solver", part_names, name); }

SolveOptions& SolveOptions::inner(Part part) {
  const auto found = std::ranges::find(inner_solvers, part, &InnerSolver::part);
  if (found != inner_solvers.end()) return found->options;
  return inner_solvers.emplace_back(InnerSolver{part, {.relative_tolerance = 0.01, .max_iterations = 100}}).options;
}

void validate(const SolveOptions& options) {
  for (const double tolerance : {options.relative_tolerance, options.absolute_tolerance}) {
    if (!std::isfinite(tolerance) || tolerance < 0)
      fail("a tolerance must be finite and not negative, not {}", tolerance);
  }
  if (options.max_iterations < 0) fail("the limit on iterations must not be negative, not {}", options.max_iterations);
  const auto require_within = [](std::string_view what, int value, int most) {
    if (value < 0 || value > most) fail("{} must be from 0 to {}, not {}", what, most, value);
  };
  require_within("the restart length", options.restart, most_restart);
  require_within("the level of fill", options.fill, most_fill);
  require_within("the overlap", options.overlap, most_overlap);
  const bool names_user = options.preconditioner == Preconditioner::user;
  if (names_user && !options.user_preconditioner)
    fail("the preconditioner 'user' must be given as an object, from C++");
  if (options.user_preconditioner && !names_user && options.preconditioner != Preconditioner::automatic)
    fail("a preconditioner of the user's cannot be combined with {}", name_of(options.preconditioner));
  for (const InnerSolver& inner : options.inner_solvers) validate(inner.options);
}

}  // namespace kaon
