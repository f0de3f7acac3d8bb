#include "kaon/pde/cases/equations/lame.hpp"
#include "kaon/pde/cases/equations/steady.hpp"
#include "kaon/pde/cases/guards/locking.hpp"
#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/finite_elements.hpp"
#include "kaon/solve/nonlinear/newton.hpp"

namespace kaon::detail {
namespace {

/// Hooke's law for small strains, by Lame's parameters.
template <int D>
struct Elasticity {
  static constexpr int dimension = D;
  static constexpr int components = D;

  Formula lambda;
  Formula mu;

  KAON_INLINE void flux(const auto& at, auto& stress) const {
    auto divergence = at.gradient[0][0];
    KAON_UNROLL
    for (int axis = 1; axis < D; ++axis) divergence += at.gradient[axis][axis];
    const auto pressure = lambda(at) * divergence;
    const auto shear = mu(at);
    KAON_UNROLL
    for (int c = 0; c < D; ++c) {
      KAON_UNROLL
      for (int axis = 0; axis < D; ++axis) stress[c][axis] = shear * (at.gradient[c][axis] + at.gradient[axis][c]);
      stress[c][c] += pressure;
    }
  }

  bool is_linear() const { return true; }
  int quadrature_degree(int order) const {
    return lambda.is_constant() && mu.is_constant() ? 2 * (order - 1) : 2 * order;
  }
};

template <int D>
void solve_elasticity(CaseRun& run, const Formula& lambda, const Formula& mu) {
  for (LockingGuard guard(run, lambda, mu);;) {
    FiniteElements system(run.context, run.mesh.value(), run.problem.order, Elasticity<D>{lambda, mu});
    solve_steady(run, system, [&](const NonlinearOptions& options) {
      record_solve(solve_newton(run.context, system, system.solution(), options), run);
    });
    if (guard.accepts(system)) return finish_solution(run, system);
  }
}

}  // namespace

void run_elasticity(CaseRun& run) {
  run.require_between(run.coefficient(&Material::young), "young", 0, HUGE_VAL);
  run.require_between(run.coefficient(&Material::poisson), "poisson", -1, 0.5);
  const auto [lambda, mu] = LameParameters(run);
  run.problem.dimension == 2 ? solve_elasticity<2>(run, lambda, mu) : solve_elasticity<3>(run, lambda, mu);
}

}  // namespace kaon::detail
