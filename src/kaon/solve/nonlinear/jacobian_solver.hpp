#pragma once

#include "kaon/solve/nonlinear/system.hpp"
#include "kaon/solve/solver.hpp"

namespace kaon::detail {

/// The linear solves of Newton's method. It keeps the preconditioner's set-up from step to step, for as long as the
/// iterations stay few. Every member that is not const is collective.
class JacobianSolver {
 public:
  static constexpr const char* not_finite = "the Jacobian is not finite; try another starting guess";

  /// The Jacobian is taken at `u`, as that is at each call. A solve may overwrite the state `spare`. All must outlive
  /// this object.
  JacobianSolver(Context& context, NonlinearSystem& system, const Vector& u, const Vector& spare,
                 const NonlinearOptions& options)
      : context_(context), system_(system), u_(u), spare_(spare), options_(options) {}

  /// False if it is not finite.
  bool form_jacobian();
  /// The last one that was formed, or null.
  const Matrix* jacobian() const { return jacobian_; }

  /// Solves F'(u) step = r to a relative tolerance. Returns what stopped it, or nothing if the step is of use.
  std::string solve(const Vector& r, const Vector& step, double tolerance);
  /// Whether the last solve met its tolerance, or came as close as rounding allows.
  bool was_accurate() const { return was_accurate_; }

  /// Of all solves so far.
  std::int64_t iterations() const { return iterations_; }
  int setups() const { return setups_; }

 private:
  /// False if the Jacobian is not finite.
  bool renew_solver();

  Context& context_;
  NonlinearSystem& system_;
  const Vector& u_;
  const Vector& spare_;
  const NonlinearOptions& options_;
  const Matrix* jacobian_ = nullptr;
  std::unique_ptr<Solver> solver_;
  /// Linear iterations for each factor of e in the residual, just after a full set-up.
  double first_iterations_per_e_fold_ = 0;
  bool is_preconditioner_stale_ = false;
  bool was_accurate_ = false;
  std::int64_t iterations_ = 0;
  int setups_ = 0;
};

}  // namespace kaon::detail
