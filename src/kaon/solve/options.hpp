#pragma once

// What a linear solve is asked to do, and what it reports.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kaon {

enum class Method { automatic, cg, pipelined_cg };
enum class Preconditioner { automatic, none, jacobi };

struct SolveOptions {
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  /// Success means that |b - A x|, recomputed, is at most the larger of relative_tolerance * |b| and
  /// absolute_tolerance.
  double relative_tolerance = 1e-8;
  double absolute_tolerance = 0;
  std::int64_t max_iterations = 20000;
  /// Called on every rank with the iteration's number and its residual relative to |b|.
  std::function<void(std::int64_t, double)> monitor;
};

enum class StopReason { converged, max_iterations, stagnated, breakdown, not_positive_definite, not_symmetric };

struct SolveResult {
  StopReason reason = StopReason::converged;
  /// After a failure, its cause and what to try, for a person.
  std::string message;
  std::int64_t iterations = 0;
  /// How often the iteration began again from the true residual.
  int restarts = 0;
  /// |b - A x| / |b|, recomputed; 0 when b is 0.
  double relative_residual = 0;
  /// The relative residual at the start and after each iteration: the recurrence's, or the true one where known.
  std::vector<double> history;
  Method method = Method::cg;
  Preconditioner preconditioner = Preconditioner::none;

  bool converged() const { return reason == StopReason::converged; }
};

/// The names of the command line and of JSON. Parsing refuses any other, and lists the choices.
std::string_view name_of(Method method);
std::string_view name_of(Preconditioner preconditioner);
std::string_view name_of(StopReason reason);
Method parse_method(std::string_view name);
Preconditioner parse_preconditioner(std::string_view name);

/// Refuses tolerances and limits that make no sense.
void validate(const SolveOptions& options);

}  // namespace kaon
